//! Topics: placing a database in a topic tree, learning such a tree, and using what comes of it.

mod classify;

pub use classify::{Classified, ClassifyEvent, ClassifyRequest, SummaryFile};
pub(crate) use trawline_categories::PageTopics;
pub use trawline_categories::{CategoriesError, LearnRequest, Learning, learn, select};
pub use trawline_classify::learn::Report as CategoryReport;
pub use trawline_classify::remote::RemoteOptions;
pub use trawline_classify::summary::DatabaseScore;
pub use trawline_classify::{Accuracy, Classification, ClassifyError, Node, Thresholds};

use crate::{Engine, SearchRequest};

impl Engine {
    /// Has a search count its matches by category, if any site has been classified.
    #[must_use]
    pub fn counting_topics(&self, mut request: SearchRequest) -> SearchRequest {
        let wanted = &mut request.filter.categories.wanted;
        let changed = || PageTopics::changed(self.store().ok()?.key_values()).ok()?;
        if wanted.is_empty() && changed().is_some() {
            wanted.push(trawline_categories::ROOT.to_owned());
        }
        request
    }
}
