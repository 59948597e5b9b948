//! The catalog of some of an index's sites, as if it had no others.

use trawline_model::narrow;

use super::{Catalog, NO_PAGE, PageRow};

impl Catalog {
    /// A copy in which the pages of other sites keep their ordinals and have no documents. Its
    /// lengths and lexicon are yet to be counted.
    #[must_use]
    pub fn view(&self, sites: &[String]) -> Self {
        let is_shown: Vec<bool> = self.labels.site.iter().map(|it| sites.contains(it)).collect();
        let hide = |&row: &PageRow| {
            if is_shown[row.labels.site as usize] {
                row
            } else {
                PageRow { section_count: 0, length: 0.0, ..row }
            }
        };
        let mut pages: Vec<PageRow> = self.pages.iter().map(hide).collect();
        rebase(&mut pages, |row| &mut row.authority);
        rebase(&mut pages, |row| &mut row.citations);
        let shown = |&ordinal: &u32| {
            if pages.get(ordinal as usize).is_some_and(PageRow::is_shown) {
                ordinal
            } else {
                NO_PAGE
            }
        };
        Self {
            page_of: self.page_of.iter().map(shown).collect(),
            hidden: pages.iter().filter(|row| !row.is_shown()).count(),
            pages,
            ids: self.ids.clone(),
            popularity: self.popularity.clone(),
            labels: self.labels.clone(),
            ..Self::default()
        }
    }

    /// The number of pages that IDF is measured against.
    #[must_use]
    pub fn page_count(&self) -> u32 {
        narrow(self.pages.len() - self.hidden)
    }
}

impl PageRow {
    /// Every page has a section, unless a [`Catalog::view`] hides it.
    #[must_use]
    pub fn is_shown(&self) -> bool {
        self.section_count > 0
    }
}

/// Turns a prior of `ln(1 + x / mean)` over all pages into that over the shown ones. Where few have
/// any `x`, the least of them stands for the mean, as a single link does in a publish.
#[expect(clippy::cast_possible_truncation, reason = "a prior needs few digits")]
fn rebase(pages: &mut [PageRow], prior: fn(&mut PageRow) -> &mut f32) {
    let mut priors: Vec<_> = pages.iter_mut().filter(|row| row.is_shown()).map(prior).collect();
    let shares = || priors.iter().map(|prior| f64::from(**prior).exp_m1());
    let mean = shares().sum::<f64>() / f64::from(narrow(priors.len()));
    let unit = mean.max(shares().filter(|&share| share > 0.0).fold(f64::INFINITY, f64::min));
    for prior in &mut priors {
        **prior = (f64::from(**prior).exp_m1() / unit).ln_1p() as f32;
    }
}
