//! Why a document was not converted.

use std::fmt::Display;

use serde::{Deserialize, Serialize};

use crate::limits::{INSTRUCTION_BYTES, MEMORY_BYTES, UNPACKED_BYTES};

/// Why a document was not converted. Each message names the cause and a remedy.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, thiserror::Error)]
pub enum DocumentError {
    /// Its bytes are not what its name or media type promised.
    #[error("not a PDF, Word or OpenDocument text file; check what it really holds")]
    UnknownKind,
    /// It needs a password or a certificate.
    #[error("encrypted; save a copy that opens without a password")]
    Encrypted,
    /// It is in the container that Word uses for both of these.
    #[error("encrypted, or in Word's old .doc format; save it as .docx without a password")]
    CompoundFile,
    /// Its end is missing.
    #[error("truncated; copy or download it again")]
    Truncated,
    /// Its structure can't be followed.
    #[error("damaged ({0}); save or download it again")]
    Damaged(String),
    /// Its pages are pictures, or blank.
    #[error("no text on any page, as in a scan; add a text layer with an OCR program")]
    NoText,
    /// Its glyphs can be drawn, but not read.
    #[error("its fonts do not say which letters they show; export it again, or use an OCR program")]
    UnmappedFonts,
    /// It is past [`UNPACKED_BYTES`].
    #[error("it unpacks to more than the limit of {} MiB; split it", UNPACKED_BYTES >> 20)]
    TooLarge,
    /// It is past [`INSTRUCTION_BYTES`].
    #[error("its pages draw more than the limit of {} MiB; split it", INSTRUCTION_BYTES >> 20)]
    TooComplex,
    /// It is past [`NESTING`](crate::limits::NESTING), or overflowed the stack.
    #[error("its parts are nested too deep; save it again")]
    TooDeep,
    /// It is past [`MEMORY_BYTES`].
    #[error("it needs more than the limit of {} MiB of memory; split it", MEMORY_BYTES >> 20)]
    OutOfMemory,
    /// It was not done after this many seconds.
    #[error("not read within the time limit of {0} s; split it, or save it again")]
    TimedOut(u64),
    /// The converter panicked, was killed or could not start.
    #[error("the converter failed ({0}); if other programs open the file, please report it")]
    Failed(String),
}

impl DocumentError {
    pub(crate) fn damaged(cause: impl Display) -> Self {
        Self::Damaged(excerpt(&cause.to_string()))
    }

    pub(crate) fn failed(cause: impl Display) -> Self {
        Self::Failed(excerpt(&cause.to_string()))
    }

    /// Whether the document may be sound, but is past a limit.
    #[must_use]
    pub fn is_past_limit(&self) -> bool {
        matches!(
            self,
            Self::TooLarge
                | Self::TooComplex
                | Self::TooDeep
                | Self::OutOfMemory
                | Self::TimedOut(_)
        )
    }
}

/// A library's message may quote any amount of the document, control characters included.
fn excerpt(message: &str) -> String {
    message.trim().chars().take(200).map(|c| if c.is_control() { ' ' } else { c }).collect()
}
