//! What retrieval needs of a back end.

use std::io;

use trawline_model::index::{Field, TermVariant};

use crate::DocId;

/// One document that holds a term in a field.
#[derive(Clone, Copy, Debug)]
pub struct Posting {
    /// The document. It may be a deleted one.
    pub doc: DocId,
    /// The term frequency.
    pub count: u32,
    /// The number of words in the field.
    pub field_length: u32,
}

/// The inverted index of the documents of a [`Catalog`](crate::Catalog).
pub trait Postings {
    /// Passes on the postings of `variant` in a field, in the order of documents. It may skip from
    /// any document to the one that `seek` gives for it, and stop when that is [`DocId::MAX`].
    ///
    /// # Errors
    /// If the postings can't be read.
    fn read(
        &self,
        variant: &TermVariant<'_>,
        field: Field,
        seek: impl Fn(DocId) -> DocId,
        each: impl FnMut(Posting),
    ) -> io::Result<()>;

    /// Passes on every position of any of `variants` in a field of `docs`, which are in order.
    ///
    /// # Errors
    /// If the positions can't be read.
    fn positions(
        &self,
        variants: &[TermVariant<'_>],
        field: Field,
        docs: &[DocId],
        each: impl FnMut(DocId, u32),
    ) -> io::Result<()>;
}
