//! From what a post mentions to weighted clauses.

use std::collections::BTreeMap;

use trawline_model::index::{Clause, Field, FieldSet, Pattern, TermVariant};
use trawline_phrases::EnglishWord;
use trawline_text::{Lexicon, name_key};

use super::mentions::Mentions;
use crate::plan::variants::Spellings;

/// Further terms cost time and add noise.
const MAX_CLAUSES: usize = 48;

/// BM25's `k3`: the number of mentions that earns half of the greatest weight.
const HALF_SATURATED: f32 = 6.0;
/// Code repeats its variables, so all its mentions of a term count for this at most.
const MOST_FROM_CODE: f32 = 1.0;

/// Factors on the weight of a name of code, and again of one like `os.path`.
const NAME: f32 = 1.5;
const QUALIFIED_NAME: f32 = 2.0;
/// The same for a word such as "please" or "really".
const FILLER: f32 = 0.2;
/// The same for a word that stands in none of [`NAMING`], and so is no subject of the sites.
const NO_SUBJECT: f32 = 0.7;
const NAMING: FieldSet = FieldSet::of(&[
    Field::Title,
    Field::Heading,
    Field::Term,
    Field::AnchorText,
    Field::PageAnchorText,
]);

/// What another inflection counts for. A post's grammar is less deliberate than a query's.
const INFLECTED: f32 = 0.6;
/// What it counts for that a section has a name of code as its whole name.
const DEFINED: f32 = 3.0;

/// What a post is searched by.
#[derive(Default)]
pub(super) struct Terms<'a> {
    /// The most telling first.
    pub clauses: Vec<Clause<'a>>,
    /// For each clause, its word.
    pub words: Vec<Word>,
    /// The words that no page holds.
    pub unknown: Vec<Word>,
}

/// A word of a post, with its inflections.
pub(super) struct Word {
    /// As the post has it, in lower case.
    pub text: String,
    pub mentions: Mentions,
}

impl<'a> Terms<'a> {
    pub fn new(counted: BTreeMap<String, Mentions>, lexicon: &'a Lexicon) -> Self {
        let mut terms = Self::default();
        // By the first of their variants, which the inflections of a word share.
        let mut known: BTreeMap<_, (Word, Spellings<'a>)> = BTreeMap::new();
        for (text, mentions) in counted {
            let mut spellings = Spellings::of(lexicon, &text);
            if spellings.is_stop_word(&text) {
                continue;
            }
            if mentions.prose > 0.0 {
                spellings = spellings.with_inflections(lexicon, &text);
                // "Wills" shares a stem with "will", which every page has.
                spellings.0.retain(|(spelling, _)| !spelling.is_stop_word);
            }
            let word = Word { text, mentions };
            match spellings.0.iter().map(|(spelling, _)| spelling.term).min() {
                Some(first) => {
                    let entry =
                        known.entry(first).and_modify(|(held, _)| held.mentions += mentions);
                    entry.or_insert((word, spellings));
                }
                None => terms.unknown.push(word),
            }
        }
        let rate = |(word, spellings): (Word, Spellings<'a>)| {
            let variants = spellings.variants();
            let weight = word.weight(&variants);
            (weight * rough_idf(&spellings), weight, word, variants)
        };
        let mut rated: Vec<_> = known.into_values().map(rate).collect();
        rated.sort_by(|a, b| b.0.total_cmp(&a.0));
        for (_, weight, word, variants) in rated.into_iter().take(MAX_CLAUSES) {
            terms.clauses.push(word.clause(weight, variants, lexicon));
            terms.words.push(word);
        }
        terms
    }
}

impl Word {
    /// How much the post dwells on it: 1 for one mention in the text.
    pub fn emphasis(&self) -> f32 {
        let count = self.mentions.prose + self.mentions.code.min(MOST_FROM_CODE);
        count * (HALF_SATURATED + 1.0) / (count + HALF_SATURATED)
    }

    fn weight(&self, variants: &[TermVariant<'_>]) -> f32 {
        let Mentions { code, is_name, .. } = self.mentions;
        let factors = [
            (NAME, is_name),
            (QUALIFIED_NAME, is_name && self.text.contains(['.', ':', '-'])),
            (FILLER, !is_name && code == 0.0 && EnglishWord::of(&self.text).is_filler()),
            (
                NO_SUBJECT,
                variants.iter().all(|variant| variant.fields.and(NAMING) == FieldSet::default()),
            ),
        ];
        let applying =
            factors.into_iter().filter_map(|(factor, applies)| applies.then_some(factor));
        self.emphasis() * applying.product::<f32>()
    }

    fn clause<'a>(
        &self,
        weight: f32,
        mut variants: Vec<TermVariant<'a>>,
        lexicon: &Lexicon,
    ) -> Clause<'a> {
        let mut keys: Vec<_> =
            lexicon.languages().filter_map(|language| name_key(&self.text, language)).collect();
        keys.sort_unstable();
        keys.dedup();
        for variant in &mut variants {
            variant.weight = variant.weight.max(INFLECTED);
        }
        variants.extend(keys.into_iter().map(|key| TermVariant {
            term: key.into(),
            weight: if self.mentions.is_name { DEFINED } else { 1.0 },
            fields: FieldSet::NAMES,
        }));
        Clause {
            pattern: Pattern::Word(variants),
            weight,
            satisfies: 1,
            position: None,
            // A table of contents has every subject, and answers nothing.
            skipped_fields: FieldSet::of(&[Field::Menu]),
            min_frequency: 0,
        }
    }
}

/// Stands in for a word's rarity, which is known only once it has been searched.
#[expect(clippy::cast_precision_loss, reason = "a logarithm needs few digits")]
fn rough_idf(spellings: &Spellings<'_>) -> f32 {
    let frequency: f32 = spellings.0.iter().map(|(spelling, _)| spelling.frequency as f32).sum();
    (20.0 + frequency).ln().recip()
}
