//! The language of a page.

use trawline_model::{BlockKind, Body, narrow};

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

/// The ISO 639-3 codes that the detector gives, each followed by its ISO 639-1 code.
const CODES: &str = "afr:af aka:ak amh:am ara:ar aze:az bel:be ben:bn bul:bg cat:ca ces:cs cmn:zh \
    cym:cy dan:da deu:de ell:el eng:en epo:eo est:et fin:fi fra:fr guj:gu heb:he hin:hi hrv:hr \
    hun:hu hye:hy ind:id ita:it jav:jv jpn:ja kan:kn kat:ka khm:km kor:ko lat:la lav:lv lit:lt \
    mal:ml mar:mr mkd:mk mya:my nep:ne nld:nl nob:nb ori:or pan:pa pes:fa pol:pl por:pt ron:ro \
    rus:ru sin:si slk:sk slv:sl sna:sn spa:es srp:sr swe:sv tam:ta tel:te tgl:tl tha:th tuk:tk \
    tur:tr ukr:uk urd:ur uzb:uz vie:vi yid:yi zul:zu";

/// The primary subtag of a language tag such as `pt-BR`, in lower case; empty if it names none.
pub(crate) fn primary_subtag(tag: &str) -> String {
    let primary = tag.trim().split(['-', '_', ',']).next().unwrap_or_default().to_ascii_lowercase();
    let is_code = matches!(primary.len(), 2 | 3) && primary.bytes().all(|b| b.is_ascii_lowercase());
    if is_code && primary != "und" { primary } else { String::new() }
}

/// The language of a body's prose, where a small sample leaves no doubt.
pub(crate) fn detect(body: &Body) -> Option<&'static str> {
    let sample = sample(body);
    if sample.len() < MIN_SAMPLE_BYTES {
        return None;
    }
    if is_plainly_english(&sample) {
        return Some("en");
    }
    if is_mostly_names(&sample) {
        return None;
    }
    let code = whatlang::detect(&sample).filter(whatlang::Info::is_reliable)?.lang().code();
    let short = CODES.split(' ').find_map(|pair| pair.strip_prefix(code)?.strip_prefix(':'));
    Some(short.unwrap_or(code))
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
            assert!(super::CODES.contains(&format!("{}:", language.code())), "{language}");
        }
    }
}
