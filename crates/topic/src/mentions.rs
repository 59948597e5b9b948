//! Finding a topic's words, and their inflections, in text.

use std::ops::Range;

use foldhash::HashMap;
use trawline_fuzzy::Occurrences;
use trawline_model::{Block, BlockKind, Page};
use trawline_text::{Language, fold, tokenize};

/// The other words that may stand among those of a name that still stands together.
const SLOP: usize = 1;

/// What a text holds of a topic. Both lists are empty if it holds nothing.
#[derive(Clone, Debug, Default)]
struct Mentions {
    /// How often it has each word of each name.
    words: Vec<u32>,
    /// How often it has all the words of each name together.
    names: Vec<u32>,
}

impl Mentions {
    fn add(&mut self, other: &Self) {
        for (sums, counts) in [(&mut self.words, &other.words), (&mut self.names, &other.names)] {
            sums.resize(sums.len().max(counts.len()), 0);
            sums.iter_mut().zip(counts).for_each(|(sum, count)| *sum += count);
        }
    }
}

struct Name {
    /// Its words, in [`TopicMatcher::stems`].
    words: Range<usize>,
    /// The most positions that they may be spread over.
    max_span: usize,
}

/// Finds a topic in the texts of one language.
pub(crate) struct TopicMatcher {
    language: Language,
    stems: Vec<String>,
    names: Vec<Name>,
    /// For each term met so far, a bit for each of the stems that it has.
    matches: HashMap<String, u64>,
}

impl TopicMatcher {
    pub fn new(names: &[Vec<String>], language: &str) -> Self {
        let language = Language::from_code(language);
        let is_stop_word = |word: &String| language.stop_words().contains(&word.as_str());
        let mut stems = Vec::new();
        let names = names.iter().map(|words| {
            // "IT" and "The Who" are topics too.
            let keeps_all = words.iter().all(is_stop_word);
            let first = stems.len();
            let kept = words.iter().filter(|word| keeps_all || !is_stop_word(word));
            stems.extend(kept.map(|word| stem(language, word)));
            Name { words: first..stems.len(), max_span: words.len() + SLOP }
        });
        Self { language, names: names.collect(), stems, matches: HashMap::default() }
    }

    /// The topic's occurrences in a page, and their weight in each of its blocks.
    pub fn scan_page(&mut self, page: &Page) -> (Occurrences, Vec<f64>) {
        let title = self.mentions(&page.metadata.title);
        let (mut heading, mut body) = (Mentions::default(), Mentions::default());
        let weights = page.body.blocks.iter().map(|block| {
            let found = self.mentions(block.text.of(&page.body.text));
            if is_heading(block) { &mut heading } else { &mut body }.add(&found);
            self.weight(&found)
        });
        let weights = weights.collect();
        let [title, heading, body] = [title, heading, body].map(|found| self.count(&found));
        (Occurrences { title, heading, body }, weights)
    }

    /// The weight of the topic's occurrences in one text.
    pub fn weigh(&mut self, text: &str) -> f64 {
        let found = self.mentions(text);
        self.weight(&found)
    }

    fn mentions(&mut self, text: &str) -> Mentions {
        let mut found = Mentions::default();
        // Where each word last stood, and whether that is yet to count towards a whole name.
        let mut latest: Vec<Option<(u32, bool)>> = Vec::new();
        tokenize(text, |token| {
            let matches = self.matches(token.term);
            if matches == 0 {
                return;
            }
            found.words.resize(self.stems.len(), 0);
            found.names.resize(self.names.len(), 0);
            latest.resize(self.stems.len(), None);
            for (word, last) in latest.iter_mut().enumerate() {
                // An identifier and its parts share a position, and count once.
                if matches >> word & 1 == 1 && last.is_none_or(|(at, _)| at != token.position) {
                    found.words[word] += 1;
                    *last = Some((token.position, true));
                }
            }
            for (name, count) in self.names.iter().zip(&mut found.names) {
                let words = &mut latest[name.words.clone()];
                let is_near = |(at, is_free): (u32, bool)| {
                    is_free && (token.position.abs_diff(at) as usize) < name.max_span
                };
                if words.iter().all(|word| word.is_some_and(is_near)) {
                    *count += 1;
                    words.iter_mut().flatten().for_each(|(_, is_free)| *is_free = false);
                }
            }
        });
        found
    }

    /// The times that the topic is named, with fractions for scattered and missing words.
    fn weight(&self, mentions: &Mentions) -> f64 {
        let weights = self.names.iter().zip(&mentions.names).map(|(name, &together)| {
            let counts = &mentions.words[name.words.clone()];
            let logs: f64 = counts.iter().map(|&count| f64::from(count).ln_1p()).sum();
            // A geometric mean, so that one common word can't make up for a missing one.
            let scattered = (logs / f64::from(trawline_model::narrow(counts.len()))).exp_m1();
            f64::midpoint(together.into(), scattered)
        });
        weights.sum()
    }

    /// [`Self::weight`], to the nearest whole number.
    #[expect(
        clippy::cast_possible_truncation,
        clippy::cast_sign_loss,
        reason = "a weight lies between counts"
    )]
    fn count(&self, mentions: &Mentions) -> u32 {
        // One scattered occurrence weighs a half, which must not fall to a rounding error.
        (self.weight(mentions) + 1e-6).round() as u32
    }

    fn matches(&mut self, term: &str) -> u64 {
        if let Some(&bits) = self.matches.get(term) {
            return bits;
        }
        let own = stem(self.language, term);
        let bits =
            self.stems.iter().rev().fold(0, |bits, stem| bits << 1 | u64::from(*stem == own));
        self.matches.insert(term.to_owned(), bits);
        bits
    }
}

pub(crate) fn is_heading(block: &Block) -> bool {
    matches!(block.kind, BlockKind::Heading { .. } | BlockKind::Term { .. })
}

fn stem(language: Language, word: &str) -> String {
    fold(&language.stem(word)).into_owned()
}
