//! The sections that are like a stored page or section.

use serde::Serialize;
use trawline_search::{Hit, Post, Recommendation};

use super::RecommendRequest;
use crate::{Document, Engine, Error};

/// What is related to a stored page or section.
#[derive(Clone, Debug, PartialEq, Serialize, utoipa::ToSchema)]
pub struct Related {
    /// The page's own id, else its path below the site.
    pub id: String,
    /// The name of its site.
    pub site: String,
    /// Its web address, else its id; with the anchor, for a section.
    pub url: String,
    /// The page's title, or the section's heading.
    pub title: String,
    /// Best first, each from another page.
    pub hits: Vec<Recommendation>,
    /// The highest score for its text, which is usually its own. Those of `hits` can be compared with it.
    #[serde(skip)]
    pub own_score: f32,
}

impl Engine {
    /// The sections that are most like the page with this URL or id, or like the section that its
    /// fragment names. A section's hits may include one from elsewhere on its own page.
    pub fn related(
        &self,
        name: &str,
        site: Option<&str>,
        request: &RecommendRequest,
    ) -> Result<Related, Error> {
        let batch_recommender = self.batch_recommender(request)?;
        let Document { id, site, url, content } = self.show(name, site)?;
        let is_section = url != id && url.contains('#');
        let title = match content.sections.first() {
            Some(section) if is_section && !section.heading.is_empty() => section.heading.clone(),
            _ => content.title,
        };
        let is_itself = |hit: &Hit| {
            let mut own = content.sections.iter();
            hit.is_page(&site, &id)
                && (!is_section
                    || own.any(|section| {
                        section.anchor == hit.best.anchor
                            || hit.best.is_in(
                                section.anchor.as_deref(),
                                &section.heading,
                                &section.trail,
                            )
                    }))
        };
        let post = Post { title, text: content.text, code: String::new() };
        let shortlist = batch_recommender
            .recommender_for(&post)?
            .for_stored_text()
            .shortlist(&post, request.limit + 1)?;
        let hits = shortlist.describe(request.limit, |hit| !is_itself(hit))?;
        let own_score =
            shortlist.describe(1, |_| true)?.first().map_or(0.0, |it| it.hit.best.score);
        Ok(Related { id, site, url, title: post.title, hits, own_score })
    }
}
