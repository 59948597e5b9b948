//! Finding what the sites lack.

use trawline_posts::{Embed, GapFinder, Gaps, Judged, PostRow};

use super::{RecommendRequest, in_order};
use crate::{Engine, Error, SheetError};

impl Engine {
    /// Groups by subject the posts that nothing answers, and counts the subjects of all.
    pub fn gaps(
        &self,
        posts: impl Iterator<Item = Result<PostRow, SheetError>>,
        request: &RecommendRequest,
    ) -> Result<Gaps, Error> {
        let advisor = self.advisor(request)?;
        let judge = |mut row: PostRow| {
            let question = row.clean().question;
            let (advice, recommender) = (advisor.advise(&question, 1)?, advisor.recommender()?);
            let first = advice.hits.first().map(|first| &first.hit);
            let mut post =
                Judged::new(row.id, &question, first, &|word| recommender.frequency(word));
            (post.confident, post.covered) = (advice.confident, advice.covered);
            Ok(post)
        };
        let mut finder = GapFinder::default();
        in_order(posts, judge, |post| {
            finder.add(post);
            Ok::<_, Error>(())
        })?;
        let model = request.semantic.then(|| self.embedder(&advisor.index, &request.filter.sites));
        Ok(finder.finish(model.flatten().as_ref().map(|embed| embed as Embed<'_>)))
    }
}
