//! The language of a page.

use trawline_model::{BlockKind, Body, language_code, narrow};

const SAMPLE_BYTES: usize = 400;
const SENTENCE_BYTES: usize = 40;

/// Fewer bytes than this never give a reliable answer, so they are not worth the detector's time.
const MIN_SAMPLE_BYTES: usize = 24;

/// Frequent English words that are not also frequent in another language.
const ENGLISH: [&str; 16] = [
    "the", "and", "that", "with", "this", "from", "which", "are", "you", "have", "were", "not",
    "can", "when", "how", "it",
];

/// Frequent English words that some other language has too, so that they only add weight.
const ALSO_ENGLISH: [&str; 6] = ["of", "to", "is", "for", "by", "be"];

/// The primary subtag of a language tag such as `pt-BR`, in lower case; empty if it names none.
pub(crate) fn primary_subtag(tag: &str) -> String {
    language_code(tag).unwrap_or_default()
}

/// The language of a body's prose, where a small sample leaves no doubt.
pub(crate) fn detect(body: &Body) -> Option<String> {
    let sample = sample(body);
    if sample.len() < MIN_SAMPLE_BYTES {
        return None;
    }
    if is_plainly_english(&sample) {
        return Some("en".to_owned());
    }
    if is_mostly_names(&sample) {
        return None;
    }
    let code = whatlang::detect(&sample).filter(whatlang::Info::is_reliable)?.lang().code();
    language_code(code).ok()
}

/// The first sentences, or failing those the first words. Names and code mislead the detector.
fn sample(body: &Body) -> String {
    let texts = || {
        let blocks =
            body.blocks.iter().filter(|block| !matches!(block.kind, BlockKind::Code { .. }));
        blocks.map(|block| block.text.of(&body.text))
    };
    let is_sentence = |text: &&str| {
        text.len() >= SENTENCE_BYTES && (!text.is_ascii() || text.split(' ').nth(5).is_some())
    };
    let mut sample = String::with_capacity(SAMPLE_BYTES + 1);
    let has_sentences = texts().any(|text| is_sentence(&text));
    for text in texts().filter(|text| !has_sentences || is_sentence(text)) {
        sample.push_str(&text[..text.floor_char_boundary(SAMPLE_BYTES - sample.len())]);
        sample.push(' ');
        if sample.len() >= SAMPLE_BYTES {
            break;
        }
    }
    sample
}

/// The detector takes many times longer than the rest of a short document's extraction, and most
/// documents that declare no language are English.
fn is_plainly_english(sample: &str) -> bool {
    let (mut words, mut english, mut seen) = (0, 0, 0u32);
    for word in sample.split(' ') {
        words += 1;
        let mut known = ENGLISH.iter().chain(&ALSO_ENGLISH);
        if let Some(at) = known.position(|known| known.eq_ignore_ascii_case(word)) {
            english += 1;
            seen |= 1 << at;
        }
    }
    let is_distinctive = seen.trailing_zeros() < narrow(ENGLISH.len()) && seen.count_ones() >= 2;
    let foreign = sample.bytes().filter(|byte| !byte.is_ascii()).count();
    is_distinctive && english * 10 >= words && foreign * 20 <= sample.len()
}

/// Whether so much of a sample is names such as `java.util` or `toString` that a guess is worthless.
fn is_mostly_names(sample: &str) -> bool {
    let is_name = |word: &&str| {
        word.as_bytes().windows(2).any(|pair| match *pair {
            [b'.' | b'_', next] => next.is_ascii_alphabetic(),
            [first, next] => first.is_ascii_lowercase() && next.is_ascii_uppercase(),
            _ => false,
        })
    };
    let names: usize = sample.split(' ').filter(is_name).map(str::len).sum();
    sample.is_ascii() && names * 4 >= sample.len()
}

#[cfg(test)]
mod tests {
    #[test]
    fn every_language_of_the_detector_has_a_two_letter_code() {
        for language in whatlang::Lang::all() {
            assert_eq!(super::primary_subtag(language.code()).len(), 2, "{language}");
        }
    }
}
