//! The features of a candidate, which the model weighs.

use foldhash::HashMap;
use trawline_model::narrow;

use super::Candidate;
use crate::read::{Class, PageTokens, Word};

/// The value of each of [`FEATURES`] for one candidate.
pub type Features = [f32; FEATURES.len()];

/// The rarity and the number of letters of an average content word.
const USUAL_RARITY: f32 = 13.0;
const USUAL_LETTERS: f32 = 7.0;

/// What a page as a whole says of its words.
#[derive(Default)]
pub(super) struct PageStatistics {
    /// Near 0 for a sentence, 0.7 for an abstract, 1.8 for a news story and 4 for a paper.
    pub length: f32,
    /// The place of each word's key in `counts`.
    index: HashMap<u64, u32>,
    counts: Vec<f32>,
    /// For each token, the place of its word in `counts`.
    places: Vec<u32>,
}

impl PageStatistics {
    /// Takes the next page, in place of the last.
    pub fn read(&mut self, page: PageTokens<'_>) {
        self.length = (float(page.tokens.len()) / 150.0).ln_1p();
        self.index.clear();
        self.index.shrink_to(page.tokens.len() * 2);
        self.counts.clear();
        self.places.clear();
        for at in 0..page.tokens.len() {
            let mut place = 0;
            if !page.word(at).is_stop {
                place = *self.index.entry(page.key(at)).or_insert_with(|| {
                    self.counts.push(0.0);
                    narrow(self.counts.len() - 1)
                });
                self.counts[place as usize] += 1.0;
            }
            self.places.push(place);
        }
    }
}

/// What the features are computed from. Figures over the candidate's words leave out stop words.
struct Evidence<'a> {
    it: &'a Candidate,
    first: &'a Word,
    length: f32,
    words: f32,
    /// The mean logarithm of its words' counts on the page, and the least of those counts.
    frequency: f32,
    least_count: f32,
    /// The means of its words' rarity and letters, less the usual ones.
    rarity: f32,
    letters: f32,
    // The rest are 0 or 1.
    single: f32,
    once: f32,
    linked: f32,
    named: f32,
    english: f32,
    vague: f32,
    possessive: f32,
}

impl<'a> Evidence<'a> {
    fn of(it: &'a Candidate, page: PageTokens<'a>, statistics: &PageStatistics) -> Self {
        let (mut words, mut product, mut least_count) = (0.0, 1.0, f32::MAX);
        let (mut rarity, mut letters, mut vague, mut possessive) = (0.0, 0.0, false, false);
        for at in it.first.clone().filter(|&at| !page.word(at).is_stop) {
            let (word, count) = (page.word(at), statistics.counts[statistics.places[at] as usize]);
            (words, product, least_count) = (words + 1.0, product * count, least_count.min(count));
            rarity += f32::from(word.rarity);
            letters += f32::from(word.letters);
            vague |= word.class == Class::Vague;
            possessive |= word.spelling.ends_with("'s");
        }
        let first = page.word(it.first.start);
        Self {
            it,
            first,
            length: statistics.length,
            words,
            frequency: f32::min(product, f32::MAX).ln() / words,
            least_count,
            rarity: rarity / words - USUAL_RARITY,
            letters: letters / words - USUAL_LETTERS,
            single: f32::from(it.first.len() == 1),
            once: f32::from(it.count < 2.0),
            linked: f32::from(float(it.first.len()) > words),
            named: f32::from(it.named > 0.0),
            english: first.is_english.into(),
            vague: vague.into(),
            possessive: possessive.into(),
        }
    }

    /// From 4 if its first word is among the commonest, to 0.
    fn commonness(&self) -> f32 {
        11u8.saturating_sub(self.first.rarity).into()
    }
}

/// Defines the names of the features and the function that computes them, from one list.
macro_rules! features {
    (|$e:ident| $($name:ident: $value:expr,)*) => {
        /// The names of the features.
        pub const FEATURES: &[&str] = &[$(stringify!($name)),*];

        pub(super) fn features(
            candidate: &Candidate,
            page: PageTokens<'_>,
            statistics: &PageStatistics,
        ) -> Features {
            let $e = Evidence::of(candidate, page, statistics);
            [$($value),*]
        }
    };
}

features! { |e|
    bias: 1.0,
    length: e.length,
    not_english: 1.0 - e.english,

    // Whether it stands on its own, or only as a part of longer noun phrases.
    whole: f32::from(e.it.whole > 0.0),
    whole_count: e.it.whole.ln_1p(),
    closed: e.it.closed / e.it.count,
    opened: e.it.opened / e.it.count,
    punctuated: e.it.punctuated / e.it.count,
    introduced: e.it.introduced / e.it.count,
    before_link: e.it.linked / e.it.count,
    splits_name: e.it.splits_name / e.it.count,

    // How often and how early it comes, and its words do.
    count: e.it.count.ln(),
    once: e.once,
    lateness: float(e.it.first.start + 10).ln(),
    in_title: f32::from(e.it.in_title),
    single_in_title: e.single * f32::from(e.it.in_title),
    word_frequency: (1.0 - e.single) * e.frequency,
    cohesion: (1.0 - e.single) * e.it.count / e.least_count,

    // Its shape. English makes its compounds of nouns side by side, so it has weights of its own.
    single_english: e.single * e.english,
    single_not_english: e.single * (1.0 - e.english),
    four_words: f32::from(e.words > 3.5),
    link_english: e.linked * e.english,
    link_not_english: e.linked * (1.0 - e.english),
    link_repeated: e.linked * (1.0 - e.once),
    link_named: e.linked * e.named,

    // What its words are.
    named: e.named,
    named_once: e.named * e.once,
    named_not_english: e.named * (1.0 - e.english),
    single_acronym: e.single * f32::from(e.first.capitals > 1),
    rarity: e.rarity,
    single_rarity: e.single * e.rarity,
    letters: e.letters,
    common_adjective: f32::from(e.first.class == Class::Adjective) * e.commonness(),
    participle: f32::from(e.first.class == Class::Participle),
    gerund: f32::from(e.first.class == Class::Gerund),
    possessive: e.possessive,
    vague: e.vague * (1.0 - e.linked),
}

#[expect(clippy::cast_precision_loss, reason = "only its logarithm or a ratio is taken")]
fn float(count: usize) -> f32 {
    count as f32
}
