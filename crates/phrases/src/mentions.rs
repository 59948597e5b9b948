//! Every noun phrase of a text, unranked. A line or two is too short to have keyphrases.

use trawline_text::fold;
use xxhash_rust::xxh3::xxh3_64;

use crate::key::is_noun_phrase;
use crate::ngrams::each_phrase;
use crate::read::{Class, Gap, PageTokens, Role, Shard, english};
use crate::spelling::Speller;
use crate::{Corpus, Options};

/// One occurrence of a noun phrase, of a part of one, or of a word that modifies a noun.
#[derive(Clone, Debug, PartialEq)]
pub struct Mention {
    /// As it is spelled, without the capitals that it owes to the start of a sentence.
    pub text: String,
    /// For each of its content words, a hash that the word's inflections share, whatever their accents.
    pub words: Vec<u64>,
    /// The number of words before it.
    pub position: usize,
    /// The number of lines with words before it.
    pub line: usize,
    /// Whether it ends in a noun.
    pub is_noun_phrase: bool,
    /// Whether it is no part of a longer noun phrase.
    pub is_whole: bool,
    /// From 0 to 1, how much its rarest word says of a subject. A name says at least as much as
    /// most nouns do.
    pub information: f32,
}

/// The information of a name that is an everyday word too, such as "Stripe" or "Teams".
const NAME: f32 = 0.7;

/// The mentions in plain text, in order, of up to `max_words` words each.
///
/// `language` is a primary subtag such as `de`; an empty one stands for English.
#[must_use]
pub fn mentions(text: &str, language: &str, max_words: usize) -> Vec<Mention> {
    let mut corpus = Corpus::new(Options { max_words, ..Options::default() });
    corpus.add_text(text, language);
    let Some(page) = corpus.shards().iter().flat_map(Shard::pages).next() else {
        return Vec::new();
    };
    let stemmer = trawline_text::Language::from_code(language);
    let key = |at: usize| {
        let word = page.word(at);
        let term = word.spelling.to_lowercase();
        let bare = fold(term.strip_suffix("'s").unwrap_or(&term));
        (!word.is_stop).then(|| xxh3_64(stemmer.stem(&bare).as_bytes()))
    };
    let keys: Vec<Option<u64>> = (0..page.tokens.len()).map(key).collect();
    let (mut found, mut speller) = (Vec::new(), Speller::new(&corpus));
    let (mut line, mut counted) = (0, 0);
    each_phrase(page, &corpus.options, |_, at| {
        let is_noun_phrase = is_noun_phrase(page, &at);
        let is_modifier = at.len() == 1 && page.tokens[at.start].role == Role::Modifier;
        let information = at.clone().map(|at| information(page, at)).fold(0.0, f32::max);
        if !(is_noun_phrase || is_modifier) || information == 0.0 {
            return;
        }
        let passed = &page.tokens[counted + 1..=at.start];
        line += passed.iter().filter(|token| token.gap == Gap::Line).count();
        counted = at.start;
        let continues = |at: usize| {
            page.tokens.get(at).is_some_and(|token| {
                token.gap.joins()
                    && token.role != Role::Other
                    && page.tokens[at - 1].role != Role::Other
            })
        };
        found.push(Mention {
            text: speller.write(page, at.clone()),
            words: keys[at.clone()].iter().flatten().copied().collect(),
            position: at.start,
            line,
            is_noun_phrase,
            is_whole: !continues(at.start) && !continues(at.end),
            information,
        });
    });
    found
}

fn information(page: PageTokens<'_>, at: usize) -> f32 {
    let word = page.word(at);
    if !word.is_content() || word.class == Class::Vague {
        return 0.0;
    }
    let is_name = word.is_capitalised && page.tokens[at].is_mid_sentence();
    english::information(word.rarity).max(if is_name { NAME } else { 0.0 })
}
