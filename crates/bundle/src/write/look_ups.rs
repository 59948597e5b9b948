//! The tables that only some queries read: for typos, compounds and unspaced scripts.

use foldhash::{HashMap, HashSet};
use rayon::prelude::*;
use trawline_bundle_reader::format::{MAX_CORRECTION_LETTERS, Table, typo_buckets};
use trawline_model::narrow;
use trawline_text::{Language, TokenKind, compound_endings, english, is_unspaced, tokenize};

use super::blocks::Record;
use super::inverter::Term;

/// The records of [`Table::Typos`]. A typed word has no dot, so it is far from a name with several.
pub(super) fn typos(terms: &[Term]) -> Vec<Record> {
    let records = |term: &Term| {
        let folded = term.folded();
        let letters = u8::try_from(folded.chars().count()).ok()?;
        let is_correction = letters <= MAX_CORRECTION_LETTERS
            && folded.chars().filter(|&it| it.is_alphabetic() && !is_unspaced(it)).count() >= 2
            && !folded.starts_with('-')
            && folded.matches(['.', ':']).count() <= 1;
        let record = |bucket: Vec<u8>| {
            ([&bucket, term.key.as_bytes()].concat(), term.header.clone().into_bytes())
        };
        is_correction.then(|| typo_buckets(folded, letters).map(record))
    };
    terms.par_iter().filter(|term| term.is_word()).filter_map(records).flatten_iter().collect()
}

/// The records of [`Table::Compounds`].
pub(super) fn compounds(terms: &[Term], languages: &[Language]) -> Vec<Record> {
    let compounding = |term: &Term| {
        languages.iter().zip(&term.frequencies).any(|(it, &count)| count > 0 && it.compounds())
    };
    let stop_words: HashSet<&str> =
        languages.iter().flat_map(Language::stop_words).copied().collect();
    let words = terms.iter().filter(|term| compounding(term) && !stop_words.contains(term.text()));
    let words: HashSet<&str> = words.map(Term::folded).collect();
    let records = |term: &Term| {
        let (folded, mut value) = (term.folded(), term.header.clone());
        let endings = compound_endings(folded, compounding(term));
        let cuts = folded.char_indices().skip(1).map(|(at, _)| at).filter(|_| !endings.is_empty());
        let parts = cuts.flat_map(|at| [(at, 0, &folded[..at]), (at, 1, &folded[at..])]);
        let parts: Vec<_> = parts.filter(|it| it.2.len() > 2 && words.contains(it.2)).collect();
        value.golomb(narrow(parts.len()), 0);
        for (at, side, _) in parts {
            value.golomb(narrow(at), 2);
            value.bits(side, 1);
        }
        let (value, spelling) = (value.into_bytes(), &term.key[folded.len()..]);
        let key = |at| [&folded[at..], "\0", &folded[..at], spelling].concat();
        let record = |at: usize| (Table::Compounds.key(key(at).as_bytes()), value.clone());
        endings.into_iter().map(record).collect::<Vec<_>>()
    };
    terms.par_iter().filter(|term| term.is_word()).flat_map_iter(records).collect()
}

/// The records of [`Table::UnspacedWords`]: the terms that the segmenter would leave whole.
pub(super) fn unspaced_words(terms: &[Term]) -> Vec<Record> {
    let is_whole_word = |text: &&str| {
        let mut words = 0;
        tokenize(text, |token| words += u32::from(token.kind == TokenKind::Word));
        words == 1 && text.chars().nth(1).is_some()
    };
    let texts = terms.par_iter().filter(|term| term.is_word()).map(Term::text);
    let words = texts.filter(|text| text.starts_with(is_unspaced)).filter(is_whole_word);
    words.map(|word| (Table::UnspacedWords.key(word.as_bytes()), Vec::new())).collect()
}

/// The records of [`Table::English`], if any page is in English.
pub(super) fn english(languages: &[String]) -> Vec<Record> {
    let is_used = languages.iter().any(|it| Language::canonical_code(it) == "en");
    let record = |(word, class, rarity): (&str, &str, u8)| {
        (Table::English.key(word.as_bytes()), [&[rarity], class.as_bytes()].concat())
    };
    let latest: HashMap<_, _> = english::entries().take_while(|_| is_used).map(record).collect();
    latest.into_iter().collect()
}
