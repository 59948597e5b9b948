//! Why a document was not read.

use trawline_documents::DocumentError;

use crate::limits::{MAX_BYTES, MAX_DEPTH};

/// Why a document was not read.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
pub enum ExtractError {
    /// It nests elements past [`MAX_DEPTH`].
    #[error("elements are nested more than {MAX_DEPTH} deep; look for tags that are never closed")]
    TooDeep,
    /// It is larger than [`MAX_BYTES`].
    #[error("the document is larger than {} MiB; split it into several", MAX_BYTES >> 20)]
    TooLarge,
    /// It is a PDF or an office file that could not be converted.
    #[error(transparent)]
    Document(#[from] DocumentError),
}

impl ExtractError {
    /// Whether the document may be sound, but is past a limit.
    #[must_use]
    pub fn is_past_limit(&self) -> bool {
        match self {
            Self::TooDeep | Self::TooLarge => true,
            Self::Document(error) => error.is_past_limit(),
        }
    }
}
