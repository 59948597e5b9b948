//! Finding what the sites lack.

use trawline_posts::{Embed, GapFinder, Gaps, Judged, PostRow};

use super::{RecommendRequest, in_order, language_of};
use crate::{Engine, Error, SheetError};

impl Engine {
    /// Groups by subject the posts that nothing answers, and counts the subjects of all.
    pub fn gaps(
        &self,
        posts: impl Iterator<Item = Result<PostRow, SheetError>>,
        request: &RecommendRequest,
    ) -> Result<Gaps, Error> {
        let batch_recommender = self.batch_recommender(request)?;
        let judge = |mut row: PostRow| {
            let question = row.clean().question;
            let found = batch_recommender.recommend(&question, 1)?;
            let first = found.hits.first().map(|first| &first.hit);
            let mut post = Judged::new(row, &question, first, language_of(&found.hits));
            (post.confident, post.covered) = (found.confident, found.covered);
            Ok(post)
        };
        let mut finder = GapFinder::default();
        in_order(posts, judge, |post| {
            finder.add(post);
            Ok::<_, Error>(())
        })?;
        let model = request
            .semantic
            .then(|| self.embedder(&batch_recommender.index, &request.filter.sites));
        let treats = |phrase: &str| batch_recommender.treats(phrase);
        finder.finish(&treats, model.flatten().as_ref().map(|embed| embed as Embed<'_>))
    }
}
