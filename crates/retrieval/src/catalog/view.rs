//! The catalog of some of an index's sites, as if it had no others.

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
        let pages: Vec<PageRow> = self.pages.iter().map(hide).collect();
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
            variants: self.variants.clone(),
            ids: self.ids.clone(),
            popularity: self.popularity.clone(),
            labels: self.labels.clone(),
            ..Self::default()
        }
    }
}

impl PageRow {
    /// Every page has a section, unless a [`Catalog::view`] hides it.
    #[must_use]
    pub fn is_shown(&self) -> bool {
        self.section_count > 0
    }
}
