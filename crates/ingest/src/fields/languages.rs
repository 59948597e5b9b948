//! The language of a page, judged with those of the rest of its site.

use std::collections::BTreeMap;

/// A detected language that fewer than one page in this many has is taken for a wrong guess.
const RARE: usize = 50;

/// Counts the languages of one site's pages.
#[derive(Default)]
pub(super) struct Languages {
    pages: usize,
    counts: BTreeMap<String, usize>,
}

impl Languages {
    pub fn add(&mut self, code: &str) {
        self.pages += 1;
        match self.counts.get_mut(code) {
            Some(count) => *count += 1,
            None => self.counts.extend((!code.is_empty()).then(|| (code.to_owned(), 1))),
        }
    }

    /// The language to treat a page as: its own, unless it has none or a rare guess, and then
    /// the site's commonest.
    pub fn of<'a>(&'a self, code: &'a str, is_guessed: bool) -> &'a str {
        let count = self.counts.get(code).copied().unwrap_or_default();
        if !code.is_empty() && (!is_guessed || count * RARE >= self.pages) {
            return code;
        }
        let commonest = self.counts.iter().max_by_key(|&(_, count)| count);
        commonest.filter(|&(_, count)| count * RARE >= self.pages).map_or("", |(code, _)| code)
    }
}

#[cfg(test)]
mod tests {
    use super::Languages;

    #[test]
    fn a_rare_guess_yields_to_the_site_and_a_declaration_does_not() {
        let mut site = Languages::default();
        for code in ["de"; 100].into_iter().chain(["fr", ""]) {
            site.add(code);
        }
        assert_eq!(
            [site.of("", false), site.of("fr", true), site.of("fr", false)],
            ["de", "de", "fr"]
        );
    }
}
