//! Text analysis for indexing: the terms, position increments and fieldnorms that every back end
//! stores.

use tantivy::fieldnorm::FieldNormReader;
use trawline_model::index::{Field, FieldSet};
use trawline_text::{TokenKind, tokenize};

/// The largest position increment. It also separates two values of a field, so that no phrase spans
/// them.
pub const MAX_INCREMENT: u32 = 3;

/// Calls `each` with every term of one value of a field and its position increment. Returns the
/// number of words, which leaves out the parts of compound tokens.
#[inline]
pub fn each_term(field: Field, text: &str, mut each: impl FnMut(&str, u32)) -> u32 {
    if FieldSet::NAMES.contains(field) {
        each(text, 0);
        return 1;
    }
    let (mut last, mut words) = (None, 0);
    tokenize(text, |token| {
        let increment = last.map_or(MAX_INCREMENT, |last| MAX_INCREMENT.min(token.position - last));
        last = Some(token.position);
        words += u32::from(matches!(token.kind, TokenKind::Word | TokenKind::Symbol));
        each(token.term, increment);
    });
    words
}

/// A field's length in words, in Tantivy's one-byte encoding.
pub(crate) fn fieldnorm_id(words: u32) -> u8 {
    FieldNormReader::fieldnorm_to_id(words)
}

/// The field length that a fieldnorm id encodes, accurate to about a tenth.
#[inline]
#[expect(clippy::cast_precision_loss, reason = "lengths are approximate already")]
pub(crate) fn field_length(fieldnorm_id: u8) -> f32 {
    FieldNormReader::id_to_fieldnorm(fieldnorm_id) as f32
}
