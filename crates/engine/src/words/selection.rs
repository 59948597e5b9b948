//! Which pages the words are taken from.

use percent_encoding::percent_decode_str;
use rayon::prelude::*;
use trawline_corpus::{each_page, restore};
use trawline_insights::WordsError;
use trawline_model::index::Filter;
use trawline_model::{Page, PageRecord, Published, Site};

use crate::extract::read_pages;
use crate::locate::{chosen_sites, locate};
use crate::{CrawlEvent, CrawlRequest, Engine, Error, SearchRequest};

/// Pages are handed on in batches that keep all cores busy, and that are not kept.
const BATCH_PAGES: usize = 512;
const BATCH_BYTES: usize = 8 << 20;

/// Some pages.
#[derive(Clone)]
pub enum Selection {
    /// The documents of these sources, read now and not stored. A URL stands for that one page.
    Sources(Vec<CrawlRequest>),
    /// Pages of the data folder.
    Stored(Stored),
    /// Plain text.
    Text(String),
}

/// Some of the stored pages: by default, all.
#[derive(Clone, Debug, Default)]
pub struct Stored {
    /// Only those of this site.
    pub site: Option<String>,
    /// Only those with these URLs or ids.
    pub pages: Vec<String>,
    /// Only the best hits of this query, and how many.
    pub query: Option<(String, usize)>,
}

impl Stored {
    /// The number of a query's hits that nobody has chosen.
    pub const HITS: usize = 20;
}

/// Pages, and what each is called.
#[derive(Default)]
pub(crate) struct Batch {
    pub ids: Vec<String>,
    pub pages: Vec<Page>,
}

impl Engine {
    /// Passes on the pages of a selection, and gives a name for them as a whole.
    pub(crate) fn read_selection<E: From<Error>>(
        &self,
        selection: &Selection,
        observe: &mut dyn FnMut(CrawlEvent<'_>),
        each: &mut dyn FnMut(Batch) -> Result<(), E>,
    ) -> Result<String, E> {
        let (mut count, mut first) = (0, None);
        let mut each = |batch: Batch| {
            count += batch.ids.len();
            first = first.take().or_else(|| batch.ids.first().cloned());
            each(batch)
        };
        let names = match selection {
            Selection::Sources(sources) => read_sources(sources, observe, &mut each)?,
            Selection::Stored(stored) => self.read_stored(stored, &mut each)?,
            Selection::Text(text) => {
                let pages = vec![trawline_extract::document("", text)];
                each(Batch { ids: vec!["-".to_owned()], pages })?;
                Vec::new()
            }
        };
        Ok(first.filter(|_| count == 1).unwrap_or_else(|| names.join(", ")))
    }

    fn read_stored<E: From<Error>>(
        &self,
        stored: &Stored,
        each: &mut dyn FnMut(Batch) -> Result<(), E>,
    ) -> Result<Vec<String>, E> {
        let store = self.published()?;
        let mut sites = chosen_sites(&*store, stored.site.as_deref())?;
        let records = self.selected_records(&*store, stored)?;
        sites.retain(|site| records.iter().any(|record| record.site == site.spec.name));
        for records in records.chunks(BATCH_PAGES) {
            each(load_batch(&*store, &sites, records)?)?;
        }
        Ok(sites.into_iter().map(|site| site.spec.name).collect())
    }

    fn selected_records(
        &self,
        store: &dyn Published,
        stored: &Stored,
    ) -> Result<Vec<PageRecord>, Error> {
        let site = stored.site.as_deref();
        let mut records = Vec::new();
        for name in &stored.pages {
            let page = locate(store, name, site)?.page;
            if !records.contains(&page) {
                records.push(page);
            }
        }
        if !stored.pages.is_empty() {
            return Ok(records);
        }
        let hits = stored.query.as_ref().map(|(query, limit)| self.pages_hit(query, *limit, site));
        let hits = hits.transpose()?;
        each_page(store, site, usize::MAX, |record| {
            let is_hit = |hits: &foldhash::HashSet<_>| {
                hits.contains(&(record.site.clone(), record.id.clone()))
            };
            if hits.as_ref().is_none_or(is_hit) {
                records.push(record);
            }
            Ok::<_, Error>(())
        })??;
        Ok(records)
    }

    /// The site and id of each hit. Pages that lack a word count only if no page has them all.
    fn pages_hit(
        &self,
        query: &str,
        limit: usize,
        site: Option<&str>,
    ) -> Result<foldhash::HashSet<(String, String)>, Error> {
        let filter =
            Filter { sites: site.into_iter().map(str::to_owned).collect(), ..Filter::default() };
        let mut hits =
            self.search(&SearchRequest { limit, filter, ..SearchRequest::new(query) })?.hits;
        if hits.iter().any(|hit| !hit.partial) {
            hits.retain(|hit| !hit.partial);
        }
        if hits.is_empty() {
            return Err(WordsError::NoHits(query.to_owned()).into());
        }
        Ok(hits.into_iter().map(|hit| (hit.site, hit.id)).collect())
    }
}

fn read_sources<E: From<Error>>(
    sources: &[CrawlRequest],
    observe: &mut dyn FnMut(CrawlEvent<'_>),
    each: &mut dyn FnMut(Batch) -> Result<(), E>,
) -> Result<Vec<String>, E> {
    let (mut names, mut batch, mut bytes) = (Vec::new(), Batch::default(), 0);
    for request in sources {
        read_pages(request, |read| {
            match read {
                Ok((id, page)) => {
                    bytes += page.body.text.len();
                    batch.ids.push(id);
                    batch.pages.push(page);
                }
                Err(unread) => observe(CrawlEvent::Failed(&unread)),
            }
            if batch.pages.len() < BATCH_PAGES && bytes < BATCH_BYTES {
                return Ok(());
            }
            bytes = 0;
            each(std::mem::take(&mut batch))
        })?;
        let source = trawline_crawl::Source::parse(&request.source).map_err(Error::from)?;
        names.push(source.default_name());
    }
    each(batch)?;
    Ok(names)
}

/// Reads pages in turn, and unpacks them on all cores.
fn load_batch(
    store: &dyn Published,
    sites: &[Site],
    records: &[PageRecord],
) -> Result<Batch, Error> {
    let packed: Vec<_> =
        records.iter().map(|record| store.content(record.content)).collect::<Result<_, _>>()?;
    let pages = packed.par_iter().zip(records).map(|(packed, record)| {
        let site = sites.iter().find(|site| site.spec.name == record.site);
        let mut page =
            restore(packed, site.ok_or_else(|| Error::UnknownSite(record.site.clone()))?)?;
        // A page without a title is listed under its file's name, which is none of its words.
        let file = record.url.split('?').next().and_then(|path| path.rsplit('/').next());
        if percent_decode_str(file.unwrap_or_default()).decode_utf8_lossy() == page.metadata.title {
            page.metadata.title.clear();
        }
        Ok(page)
    });
    let pages = pages.collect::<Result<_, Error>>()?;
    Ok(Batch { ids: records.iter().map(|record| record.id.clone()).collect(), pages })
}
