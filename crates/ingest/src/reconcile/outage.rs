//! Detecting outages that are served without an error status: a redirect that ends in a failure,
//! an empty page, and one short notice in place of several pages.

use foldhash::{HashMap, HashSet};
use trawline_crawl::limits;
use trawline_model::{
    Capture, CrawlId, CrawlRecord, Entry, FetchStatus, Status, StatusClass, StoreError,
    StoreWriter, UrlKey, Validators,
};

/// The most bytes of text that are taken for a notice.
const LONGEST_ERROR_PAGE: u32 = 1000;
/// So many pages must redirect to one text for it to be a notice, as two may have been merged.
const REDIRECTS_TO_AN_ERROR_PAGE: usize = 3;

/// A URL that seems to have failed, although its answer says otherwise. Its published entry stays.
pub(super) struct MaskedFailure {
    pub url: String,
    /// The failure that it amounts to; `None` if its redirect was not followed to the end.
    failure: Option<FetchStatus>,
    /// Whether the site may have made this change on purpose, so that it counts as a loss.
    pub may_be_intended: bool,
}

/// What several pages may have turned into.
#[derive(PartialEq, Eq, Hash)]
enum ErrorPage<'a> {
    Text(u64),
    /// A URL outside the site.
    Elsewhere(&'a str),
}

/// A stored page that may have turned into a notice.
struct SuspectedErrorPage<'a> {
    url: &'a str,
    old_text: u64,
    /// Where the notice is, if the page redirects to it.
    target: Option<&'a str>,
}

/// Finds the masked failures of a crawl, and records them in its frontier. If the operator accepts
/// a loss, empty pages and notices count as real content.
pub(super) fn find_masked_failures(
    store: &mut dyn StoreWriter,
    crawl: CrawlId,
    published: &HashMap<UrlKey, Entry>,
    accepts_loss: bool,
) -> Result<Vec<MaskedFailure>, StoreError> {
    // Only the records that differ are kept in memory. Usually they are few.
    let mut changed_records = HashMap::default();
    store.records(crawl, &mut |found| {
        let old = published.get(&UrlKey::of(&found.url)).and_then(Entry::text);
        if old.is_none() || old.map(text_hash) != found.text().map(text_hash) {
            changed_records.insert(found.url, found.record);
        }
    })?;
    let comparison = Comparison { published, changed_records: &changed_records };
    let mut masked = comparison.dead_ends();
    if !accepts_loss {
        masked.extend(comparison.empty_pages().chain(comparison.error_pages()));
    }
    let mut frontier = store.open_crawl(crawl)?;
    for MaskedFailure { url, failure, .. } in &masked {
        if let Some(fetch_status) = failure.clone() {
            frontier.settle(url, &CrawlRecord { fetch_status, capture: None })?;
        }
    }
    frontier.commit()?;
    Ok(masked)
}

struct Comparison<'a> {
    published: &'a HashMap<UrlKey, Entry>,
    /// Every record but those of pages whose text is as it was.
    changed_records: &'a HashMap<String, CrawlRecord>,
}

impl<'a> Comparison<'a> {
    /// The stored URLs that now give something else.
    fn changes(&self) -> impl Iterator<Item = (&'a Entry, &'a CrawlRecord)> {
        self.changed_records.iter().filter_map(|(url, found)| {
            let old = self.published.get(&UrlKey::of(url))?;
            (old.record != *found).then_some((old, found))
        })
    }

    fn was_page(&self, url: &str) -> bool {
        self.published.get(&UrlKey::of(url)).is_some_and(|old| old.text().is_some())
    }

    /// Where the redirects from `url` end, and the changed record there.
    fn end(&self, mut url: &'a str) -> (&'a str, Option<&'a CrawlRecord>) {
        for _ in 0..=limits::REDIRECTS {
            match self.changed_records.get(url).map(|found| &found.fetch_status) {
                Some(FetchStatus { status: Status::Redirect, detail }) => url = detail,
                _ => break,
            }
        }
        (url, self.changed_records.get(url))
    }

    /// New redirects that end in a failure, or at a URL that was not read.
    fn dead_ends(&self) -> Vec<MaskedFailure> {
        let redirects =
            self.changes().filter(|(_, found)| found.fetch_status.status == Status::Redirect);
        let masked = redirects.filter_map(|(old, _)| {
            let failure = match self.end(&old.url) {
                (end, Some(CrawlRecord { fetch_status: FetchStatus { status, detail }, .. }))
                    if status.class() == StatusClass::Failed && status.keeps_copy() =>
                {
                    Some(FetchStatus::new(*status, format!("{detail}, after a redirect to {end}")))
                }
                (end, None) if !self.was_page(end) => None,
                _ => return None,
            };
            Some(MaskedFailure { url: old.url.clone(), failure, may_be_intended: false })
        });
        masked.collect()
    }

    fn empty_pages(&self) -> impl Iterator<Item = MaskedFailure> {
        self.changes().filter_map(|(old, _)| {
            let (copy, found) = (old.text()?, self.end(&old.url).1?);
            let is_alike = found.capture.as_ref().is_none_or(|new| is_comparable(copy, new));
            (found.fetch_status.status == Status::Empty && is_alike)
                .then(|| suspected_loss(&old.url, "an empty page"))
        })
    }

    /// The pages that were distinct and now give one short text, and any new URL of that text.
    fn error_pages(&self) -> Vec<MaskedFailure> {
        let mut groups: HashMap<ErrorPage, Vec<SuspectedErrorPage>> = HashMap::default();
        for (error_page, suspect) in self.changes().filter_map(|(old, _)| self.suspect(old)) {
            groups.entry(error_page).or_default().push(suspect);
        }
        let mut urls = HashSet::default();
        for (error_page, group) in &groups {
            let texts = |in_place: bool| {
                let chosen = group.iter().filter(|page| !in_place || page.target.is_none());
                chosen.map(|page| page.old_text).collect::<HashSet<_>>().len()
            };
            let has_moved = group.iter().any(|page| *error_page == ErrorPage::Text(page.old_text));
            if !has_moved && (texts(true) > 1 || texts(false) >= REDIRECTS_TO_AN_ERROR_PAGE) {
                urls.extend(
                    group.iter().flat_map(|page| page.target.into_iter().chain([page.url])),
                );
            }
        }
        urls.into_iter().map(|url| suspected_loss(url, "one notice for several pages")).collect()
    }

    fn suspect(&self, old: &'a Entry) -> Option<(ErrorPage<'a>, SuspectedErrorPage<'a>)> {
        let (copy, (end, found)) = (old.text()?, self.end(&old.url));
        let mut suspect =
            SuspectedErrorPage { url: &old.url, old_text: text_hash(copy), target: None };
        let is_redirect = end != old.url;
        if is_redirect {
            suspect.target = Some(end);
        }
        let error_page = match (found?.fetch_status.status, &found?.capture) {
            // A redirect to an existing page is how sites usually remove one.
            _ if is_redirect && self.was_page(end) => return None,
            (Status::OutOfScope, _) if is_redirect => ErrorPage::Elsewhere(end),
            (
                status,
                Some(
                    new @ Capture {
                        validators: Validators { text_len: ..=LONGEST_ERROR_PAGE, .. },
                        ..
                    },
                ),
            ) if (status == Status::Indexed || is_redirect) && is_comparable(copy, new) => {
                ErrorPage::Text(text_hash(new))
            }
            _ => return None,
        };
        Some((error_page, suspect))
    }
}

fn suspected_loss(url: &str, what: &str) -> MaskedFailure {
    let detail = format!("{what}; if the site means it, add --accept-loss");
    let failure = Some(FetchStatus::new(Status::ServerError, detail));
    MaskedFailure { url: url.to_owned(), failure, may_be_intended: true }
}

/// Whether a difference between two copies comes from the site, and not from new selectors.
fn is_comparable(old: &Capture, new: &Capture) -> bool {
    old.validators.extractor_fingerprint == new.validators.extractor_fingerprint
}

fn text_hash(copy: &Capture) -> u64 {
    copy.validators.text_hash
}
