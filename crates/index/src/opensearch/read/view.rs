//! A view of a generation that holds only some sites.

use serde_json::json;
use trawline_model::StoreError;
use trawline_model::index::Filter;

use super::{Reader, matching};
use crate::opensearch::blob::{Blob, Manifest};
use crate::opensearch::layout::term_vectors::{self, PageHeader};
use crate::opensearch::search::Hit;
use crate::opensearch::statistics::{IndexStatistics, TERM_VECTOR_BATCH};

impl Reader {
    /// Adds up the statistics of `sites`. If the other sites have fewer pages, it subtracts those
    /// from the generation's statistics instead.
    pub(super) fn restrict_to(&self, sites: &[String]) -> Result<Self, StoreError> {
        let mut catalog = self.manifest.catalog.view(sites);
        let counted = Filter { sites: sites.to_vec(), ..Filter::default() };
        let (shown, columns) = (matching::filter_conditions(&counted), term_vectors::all_columns());
        let scan = |query, each: &mut dyn FnMut(&Hit) -> _| {
            self.client.scan(&self.alias, &query, (&columns, TERM_VECTOR_BATCH), each)
        };
        let mut statistics = IndexStatistics::default();
        if catalog.hidden < catalog.pages.len() / 2 {
            statistics = IndexStatistics::load(&self.client, &self.name)?;
            scan(json!({ "bool": { "must_not": shown } }), &mut |hit| {
                statistics.remove(hit, &columns)
            })?;
        } else {
            scan(json!(shown), &mut |hit| {
                statistics.add(hit, &PageHeader::of(hit)?, &columns).map(drop)
            })?;
        }
        statistics.complete(&mut catalog);
        let manifest = Manifest { catalog, since: self.manifest.since.clone() };
        Ok(Self::new(self.client.clone(), &self.name, manifest, counted))
    }
}
