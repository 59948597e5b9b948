//! The tokens and the length of a field, as every back end indexes them.

use tantivy::fieldnorm::FieldNormReader;
use trawline_model::index::{Field, FieldSet};
use trawline_text::{TokenKind, tokenize};

/// The longest step, which also parts two texts of a field so that no phrase spans them.
pub(crate) const MAX_STEP: u32 = 3;

/// Passes on each term of one text of a field, with how far its position is past that of the
/// term before. Returns the number of words.
#[inline]
pub(crate) fn each_term(field: Field, text: &str, mut each: impl FnMut(&str, u32)) -> u32 {
    if FieldSet::NAMES.contains(field) {
        each(text, 0);
        return 1;
    }
    let (mut last, mut words) = (None, 0);
    tokenize(text, |token| {
        let step = last.map_or(MAX_STEP, |last| MAX_STEP.min(token.position - last));
        last = Some(token.position);
        words += u32::from(matches!(token.kind, TokenKind::Word | TokenKind::Symbol));
        each(token.term, step);
    });
    words
}

/// A number of words as it is stored: on Tantivy's scale of one byte.
pub(crate) fn stored_length(words: u32) -> u8 {
    FieldNormReader::fieldnorm_to_id(words)
}

/// The number of words that a stored length stands for, to about a tenth.
#[inline]
#[expect(clippy::cast_precision_loss, reason = "lengths are approximate already")]
pub(crate) fn words(stored: u8) -> f32 {
    FieldNormReader::id_to_fieldnorm(stored) as f32
}
