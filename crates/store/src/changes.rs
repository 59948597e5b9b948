//! The rows that a publish has to write, which both stores work out in the same way.

use foldhash::HashMap;
use trawline_model::{AnalysedRecord, Entry, UrlKey};

/// The pages that are written together.
const BATCH: usize = 1000;

/// How a site's new entries differ from those that are published.
#[derive(Default)]
pub(crate) struct EntryChanges<'a> {
    pub added: Vec<&'a Entry>,
    pub changed: Vec<&'a Entry>,
    pub removed: Vec<UrlKey>,
}

impl<'a> EntryChanges<'a> {
    /// `each_published` visits the published entries, which need not be in memory together.
    pub fn between<E>(
        each_published: impl FnOnce(&mut dyn FnMut(Entry)) -> Result<(), E>,
        entries: &'a [Entry],
    ) -> Result<Self, E> {
        let mut unmet: HashMap<_, _> = entries.iter().map(|it| (UrlKey::of(&it.url), it)).collect();
        let mut changes = Self::default();
        each_published(&mut |before| {
            let key = UrlKey::of(&before.url);
            match unmet.remove(&key) {
                Some(entry) => changes.changed.extend((before != *entry).then_some(entry)),
                None => changes.removed.push(key),
            }
        })?;
        let added = entries.iter().filter(|entry| unmet.contains_key(&UrlKey::of(&entry.url)));
        Ok(Self { added: added.collect(), ..changes })
    }
}

/// A row of the table `ranks`. One new link moves the rank of every page of its site, so ranks are
/// kept apart from the wide rows of `pages`, of which few change.
pub(crate) struct RankRow {
    /// The number of the page's row.
    pub page: i64,
    pub rank: f64,
    /// Orders the equal ranks of a site.
    pub position: i64,
    pub checksum: i64,
}

/// The number of each page's row, and its checksum if that is known.
pub(crate) type RowsByUrl = HashMap<UrlKey, (i64, Option<i64>)>;

/// The tables `pages` and `ranks`.
pub(crate) trait PageTables {
    type Error;

    /// The highest number of any row.
    fn last_number(&self) -> Result<i64, Self::Error>;

    /// The rows of a site.
    fn rows(&self, site: &str) -> Result<RowsByUrl, Self::Error>;

    /// Adds or replaces the pages with these numbers.
    fn put_pages(&self, pages: &[(i64, AnalysedRecord<'_>)]) -> Result<(), Self::Error>;

    /// Adds or replaces ranks of one site.
    fn put_ranks(&self, site: &str, ranks: &[RankRow]) -> Result<(), Self::Error>;

    /// Deletes the pages with these numbers, and their ranks.
    fn delete(&self, numbers: &[i64]) -> Result<(), Self::Error>;

    /// Deletes every page of a site.
    fn delete_pages(&self, site: &str) -> Result<(), Self::Error> {
        self.delete(&self.rows(site)?.into_values().map(|(number, _)| number).collect::<Vec<_>>())
    }

    /// Makes `pages`, which come site by site, the only ones of their sites.
    fn replace_pages<'a>(
        &self,
        pages: impl Iterator<Item = AnalysedRecord<'a>>,
    ) -> Result<(), Self::Error> {
        let (mut pages, mut last) = (pages.peekable(), self.last_number()?);
        while let Some(site) = pages.peek().map(|it| it.page.site.clone()) {
            let mut unmet = self.rows(&site)?;
            let mut of_site =
                (0..).zip(std::iter::from_fn(|| pages.next_if(|it| it.page.site == site)));
            loop {
                let (mut changed, mut ranks) = (Vec::new(), Vec::new());
                for (position, record) in of_site.by_ref().take(BATCH) {
                    let (page, before) =
                        unmet.remove(&UrlKey::of(&record.page.url)).unwrap_or_else(|| {
                            last += 1;
                            (last, None)
                        });
                    let checksum = record.checksum.cast_signed();
                    ranks.push(RankRow { page, rank: record.page.rank, position, checksum });
                    changed.extend((before != Some(checksum)).then_some((page, record)));
                }
                if ranks.is_empty() {
                    break;
                }
                self.put_pages(&changed)?;
                self.put_ranks(&site, &ranks)?;
            }
            self.delete(&unmet.into_values().map(|(number, _)| number).collect::<Vec<_>>())?;
        }
        Ok(())
    }
}
