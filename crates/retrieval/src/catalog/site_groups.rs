//! The languages of each site, which decide what its stop words are.

use trawline_model::index::SiteGroup;
use trawline_text::Language;

use super::Catalog;

/// A language with fewer pages than a site's commonest has, divided by this, is none of the site's.
const MINOR_LANGUAGE: u32 = 10;

impl Catalog {
    /// As [`IndexReader::site_groups`](trawline_model::index::IndexReader::site_groups).
    pub fn site_groups(&self) -> &[SiteGroup] {
        self.site_groups.get_or_init(|| {
            let mut pages = vec![vec![0u32; self.labels.language.len()]; self.labels.site.len()];
            for row in self.pages.iter().filter(|row| row.is_shown()) {
                pages[row.labels.site as usize][row.labels.language as usize] += 1;
            }
            let (mut known, mut groups) = (Vec::new(), Vec::<SiteGroup>::new());
            for (site, pages) in (0..).zip(&pages) {
                let codes = self.main_languages(pages);
                if let Some(at) = known.iter().position(|other| *other == codes) {
                    groups[at].sites.push(site);
                } else if !codes.is_empty() {
                    let languages = codes.iter().copied().map(Language::from_code).collect();
                    groups.push(SiteGroup { sites: vec![site], languages });
                    known.push(codes);
                }
            }
            groups
        })
    }

    /// The codes of the languages of a site that has so many pages with each label.
    fn main_languages(&self, pages: &[u32]) -> Vec<&str> {
        let (most, mut codes) = (pages.iter().copied().max().unwrap_or(0), Vec::new());
        for (code, &count) in self.labels.language.iter().zip(pages) {
            let code = Language::canonical_code(code);
            if count > most / MINOR_LANGUAGE && !codes.contains(&code) {
                codes.push(code);
            }
        }
        codes
    }
}
