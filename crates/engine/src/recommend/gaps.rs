//! Finding what the sites lack.

use trawline_posts::{GapExample, Gaps, PostRow, Unanswered};
use trawline_search::Post;

use super::{RecommendRequest, in_order};
use crate::{Engine, Error, SheetError};

impl Engine {
    /// Groups the posts that nothing answers under their keyphrases.
    pub fn gaps(
        &self,
        posts: impl Iterator<Item = Result<PostRow, SheetError>>,
        request: &RecommendRequest,
    ) -> Result<Gaps, Error> {
        let advisor = self.advisor(request)?;
        let examine = |mut row: PostRow| {
            let post = row.clean().question;
            let is_open = !post.is_empty() && !advisor.advise(&post, 0)?.confident;
            let example = || GapExample { id: row.id, text: post.headline() };
            let subjects =
                || Ok::<_, Error>(advisor.recommender()?.subjects(&post, &language(&post)));
            Ok((post.is_empty(), if is_open { Some((example(), subjects()?)) } else { None }))
        };
        let (mut count, mut unanswered) = (0, Unanswered::default());
        in_order(posts, examine, |(is_empty, open)| {
            count += usize::from(!is_empty);
            if let Some((post, subjects)) = open {
                unanswered.add(post, subjects);
            }
            Ok::<_, Error>(())
        })?;
        Ok(Gaps { posts: count, groups: unanswered.group() })
    }
}

fn language(post: &Post) -> String {
    trawline_extract::document("", &post.prose()).metadata.language
}
