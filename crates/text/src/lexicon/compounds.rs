//! Dictionary decompounding at query time: the terms of an index that have a word as a part.
//!
//! The index's own words are the dictionary. A short word is a part only where the rest of the
//! compound is a word too, or `Ende` would be found in `Legende`.

use memchr::memmem;

use super::{Layer, Lexicon, Lookup, Spelling, Term, language_bit};
use crate::{Language, fold};

/// The most compounds that stand for one word. The most frequent are taken.
const MAX_COMPOUNDS: usize = 48;
/// The fewest letters in a word that is looked for in compounds.
const MIN_WORD: usize = 4;
/// The fewest letters in the rest of a compound, if that is a word of the index.
const MIN_REST: usize = 3;
/// Two parts of this many letters seldom meet by chance, so the rest need not be a known word.
const LONG_PART: usize = 5;
/// The same limits in katakana, whose letters are syllables: for the word, and for the rest.
const MIN_KATAKANA: (usize, usize) = (3, 2);
/// What may stand between two parts, as the `s` of `Arbeitszeit` does.
const LINKS: [&str; 7] = ["", "s", "n", "e", "en", "es", "-"];

/// The folded terms that may be compounds, one to a line, for a substring search.
#[derive(Debug)]
pub(super) struct CompoundIndex {
    text: String,
    /// The start of each line, and the number of its entry.
    lines: Vec<(usize, usize)>,
}

impl Lexicon {
    /// The compounds that have `term` as a part: `datenbankreplikation` for `replikation`.
    #[must_use]
    pub fn compounds(&self, term: &str) -> Vec<Spelling<'_>> {
        let word = fold(term);
        let mut found: Vec<(Term<'_>, u64)> = Vec::new();
        if is_katakana(&word) && letters(&word) >= MIN_KATAKANA.0 {
            let is_part = |&(_, before, from): &(Term<'_>, &str, &str)| {
                let after = from[word.len()..].trim_start_matches('ー');
                let is_word = |rest: &str| rest.is_empty() || letters(rest) >= MIN_KATAKANA.1;
                is_word(before) && is_word(after) && before.len() + after.len() > 0
            };
            found.extend(self.containing(&word).filter(is_part).map(|(it, ..)| (it, u64::MAX)));
        } else if letters(&word) >= MIN_WORD {
            for (number, language) in self.languages().enumerate().filter(|it| it.1.compounds()) {
                let stem = fold(&language.stem(term)).into_owned();
                let is_usable = letters(&stem) >= MIN_WORD && word.starts_with(&stem);
                let bit = language_bit(number);
                for (compound, before, from) in
                    self.containing(if is_usable { &stem } else { &word })
                {
                    if self.is_part((&word, &stem), (before, from), (language, bit)) {
                        found.push((compound, bit));
                    }
                }
            }
        }
        let mut compounds = self.spellings_in(found);
        compounds.sort_by_key(|compound| std::cmp::Reverse(compound.frequency));
        compounds.truncate(MAX_COMPOUNDS);
        compounds
    }

    /// Whether a word, given with its stem, is the part of a compound that begins at `from`.
    fn is_part(
        &self,
        (word, stem): (&str, &str),
        (before, from): (&str, &str),
        (language, bit): (Language, u64),
    ) -> bool {
        let is_known = |rest: &str| {
            let mut entries = self.find(|layer| layer.with_spelling(rest)).map(|it| it.entry);
            letters(rest) >= MIN_REST
                && entries.any(|it| it.languages & bit != 0 && !it.is_stop_word)
        };
        let is_rest = |rest: &str, unlinked: for<'r> fn(&'r str, &str) -> Option<&'r str>| {
            letters(word).min(letters(rest)) >= LONG_PART
                || LINKS.iter().filter_map(|link| unlinked(rest, link)).any(is_known)
        };
        let ends_it = !before.is_empty() && (from == word || fold(&language.stem(from)) == stem);
        let leads_on = || {
            let after = from.strip_prefix(word);
            after.is_some_and(|after| is_rest(after, |rest, link| rest.strip_prefix(link)))
        };
        (before.is_empty() || is_rest(before, |rest, link| rest.strip_suffix(link)))
            && (ends_it || leads_on())
    }

    /// Each possible compound that holds `text`, with what is before `text`, and the rest.
    fn containing<'a>(&'a self, text: &str) -> impl Iterator<Item = (Term<'a>, &'a str, &'a str)> {
        self.record(|| Lookup::Part(text.to_owned()));
        self.layers().into_iter().flat_map(move |(layer, replaced)| {
            let index = layer.compound_index.get_or_init(|| self.index_compounds(layer));
            memmem::find_iter(index.text.as_bytes(), text.as_bytes()).filter_map(move |offset| {
                let (start, at) = index.lines[index.lines.partition_point(|it| it.0 <= offset) - 1];
                let (before, from) = layer.at(at).folded().split_at(offset - start);
                replaced.binary_search(&at).is_err().then_some((layer.at(at), before, from))
            })
        })
    }

    fn index_compounds(&self, layer: &Layer) -> CompoundIndex {
        let compounding = self.languages().enumerate().filter(|it| it.1.compounds());
        let languages = compounding.fold(0, |all, (number, _)| all | language_bit(number));
        let mut index = CompoundIndex { text: String::new(), lines: Vec::new() };
        for (at, entry) in layer.entries.iter().enumerate() {
            let folded = entry.folded(&layer.text);
            if may_be_compound(folded, entry.languages & languages != 0) {
                index.lines.push((index.text.len(), at));
                index.text.extend([folded, "\n"]);
            }
        }
        index
    }
}

/// `is_compounding` tells whether the term occurs in a language that writes compounds as one word.
fn may_be_compound(folded: &str, is_compounding: bool) -> bool {
    let is_word = || is_compounding && folded.chars().all(char::is_alphabetic);
    folded.len() >= MIN_WORD + MIN_REST && (is_katakana(folded) || is_word())
}

/// The offsets in a folded term at which [`Lexicon::compounds`] could find a word to begin.
/// `is_compounding` tells whether the term occurs in a language that [`Language::compounds`].
#[must_use]
pub fn compound_endings(folded: &str, is_compounding: bool) -> Vec<usize> {
    if !may_be_compound(folded, is_compounding) {
        return Vec::new();
    }
    let (word, rest) = if is_katakana(folded) { MIN_KATAKANA } else { (MIN_WORD, MIN_REST) };
    let starts = folded.char_indices().enumerate().take((letters(folded) + 1).saturating_sub(word));
    starts.filter(|&(before, _)| before == 0 || before >= rest).map(|(_, (at, _))| at).collect()
}

fn letters(text: &str) -> usize {
    text.chars().count()
}

fn is_katakana(text: &str) -> bool {
    text.chars().all(crate::fold::is_katakana)
}
