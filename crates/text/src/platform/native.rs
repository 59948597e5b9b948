//! The tables that are compiled into a native build.

use std::borrow::Cow;

use frostem::Algorithm;
use icu_normalizer::{ComposingNormalizerBorrowed, DecomposingNormalizerBorrowed};
use icu_properties::props::{DefaultIgnorableCodePoint, GeneralCategory, GeneralCategoryGroup};
use icu_properties::{CodePointMapData, CodePointSetData};
use icu_segmenter::WordSegmenter;
use icu_segmenter::options::WordBreakInvariantOptions;

use super::Category;

/// A Snowball stemmer.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Stemmer(Algorithm);

impl Stemmer {
    pub fn of(code: &str) -> Option<Self> {
        Algorithm::from_name(code).ok().map(Self)
    }

    pub fn name(self) -> &'static str {
        self.0.name()
    }

    #[inline]
    pub fn stem(self, word: &str) -> Cow<'_, str> {
        frostem::Stemmer::new(self.0).stem(word)
    }
}

pub(crate) fn stop_words(code: &str) -> &'static [&'static str] {
    stop_words::lookup(code).unwrap_or_default()
}

#[inline]
pub(crate) fn category(letter: char) -> Category {
    match CodePointMapData::<GeneralCategory>::new().get(letter) {
        GeneralCategory::DecimalNumber | GeneralCategory::LetterNumber => Category::Letter,
        other if GeneralCategoryGroup::Letter.contains(other) => Category::Letter,
        other if GeneralCategoryGroup::Mark.contains(other) => Category::Mark,
        _ => Category::Other,
    }
}

/// Soft hyphens, zero-width spaces and joiners, direction marks and their kin.
#[inline]
pub(crate) fn is_invisible(letter: char) -> bool {
    CodePointSetData::new::<DefaultIgnorableCodePoint>().contains(letter)
}

/// Appends `letters` in NFKC, and then each in lower case.
#[inline]
pub(crate) fn push_normalised(text: &mut String, letters: impl Iterator<Item = char>) {
    let composed = ComposingNormalizerBorrowed::new_nfkc().normalize_iter(letters);
    text.extend(composed.flat_map(char::to_lowercase));
}

/// A letter in NFD.
#[inline]
pub(crate) fn decomposed(letter: char) -> impl Iterator<Item = char> {
    DecomposingNormalizerBorrowed::new_nfd().normalize_iter(std::iter::once(letter))
}

/// The end of each word in a run of an unspaced script.
pub(crate) fn word_ends(run: &str) -> impl Iterator<Item = usize> {
    WordSegmenter::new_dictionary(WordBreakInvariantOptions::default()).segment_str(run).skip(1)
}
