//! Finding the few stretches of a text that can hold a query's terms, so that a snippet need not
//! analyse the rest.

use std::ops::Range;

use memchr::memmem::Finder;

/// The bytes of a term that are looked for. Its inflections mostly share them.
const NEEDLE_BYTES: usize = 4;
/// With more needles than this, analysing the whole text is as quick.
const MAX_NEEDLES: usize = 16;

/// Looks for the beginnings of some terms. It is empty where it can't narrow anything down.
pub(super) struct Prefilter<'a>(Vec<Finder<'a>>);

impl<'a> Prefilter<'a> {
    pub fn new(terms: impl Iterator<Item = &'a str>) -> Self {
        let mut needles: Vec<&[u8]> =
            terms.map(|term| &term.as_bytes()[..term.len().min(NEEDLE_BYTES)]).collect();
        needles.sort_unstable();
        needles.dedup_by(|longer, shorter| longer.starts_with(shorter));
        // Only ASCII is put in lower case here, so other letters would be missed.
        if needles.len() > MAX_NEEDLES || !needles.iter().all(|needle| needle.is_ascii()) {
            needles.clear();
        }
        Self(needles.into_iter().map(Finder::new).collect())
    }

    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    /// In order, the runs between white space that hold a needle.
    pub fn stretches(&self, text: &str) -> Vec<Range<usize>> {
        let lower = text.as_bytes().to_ascii_lowercase();
        let mut found: Vec<usize> =
            self.0.iter().flat_map(|needle| needle.find_iter(&lower)).collect();
        found.sort_unstable();
        let mut stretches: Vec<Range<usize>> = Vec::with_capacity(found.len());
        for at in found {
            if stretches.last().is_none_or(|last| last.end <= at) {
                let start = lower[..at]
                    .iter()
                    .rposition(u8::is_ascii_whitespace)
                    .map_or(0, |space| space + 1);
                let length = lower[at..]
                    .iter()
                    .position(u8::is_ascii_whitespace)
                    .unwrap_or(lower.len() - at);
                stretches.push(start..at + length);
            }
        }
        stretches
    }
}
