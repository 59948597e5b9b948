//! A generation as some of its sites see it.

use serde_json::json;
use trawline_model::StoreError;
use trawline_model::index::Filter;

use super::{Reader, matching};
use crate::opensearch::blob::{Blob, Contents};
use crate::opensearch::layout::digest::{self, Shape};
use crate::opensearch::ledger::{DIGESTS, Ledger};
use crate::opensearch::search::Hit;

impl Reader {
    /// Counts the pages of `sites`, or takes the others off the generation's count if they are fewer.
    pub(super) fn of_sites(&self, sites: &[String]) -> Result<Self, StoreError> {
        let mut catalog = self.contents.catalog.view(sites);
        let counted = Filter { sites: sites.to_vec(), ..Filter::default() };
        let (shown, columns) = (matching::passing(&counted), digest::all_columns());
        let scan = |query, each: &mut dyn FnMut(&Hit) -> _| {
            self.client.scan(&self.alias, &query, (&columns, DIGESTS), each)
        };
        let mut ledger = Ledger::default();
        if catalog.hidden < catalog.pages.len() / 2 {
            ledger = Ledger::load(&self.client, &self.name)?;
            scan(json!({ "bool": { "must_not": shown } }), &mut |hit| {
                ledger.remove(hit, &columns)
            })?;
        } else {
            scan(json!(shown), &mut |hit| ledger.add(hit, &Shape::of(hit)?, &columns).map(drop))?;
        }
        ledger.complete(&mut catalog);
        let contents = Contents { catalog, since: self.contents.since.clone() };
        Ok(Self::new(self.client.clone(), &self.name, contents, counted))
    }
}
