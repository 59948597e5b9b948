//! The zip archive that holds the parts of an office file.

use std::io::Cursor;

use zip::ZipArchive;
use zip::result::ZipError;

use crate::DocumentError;
use crate::unpack::unpack;

pub(super) struct Package<'a>(pub ZipArchive<Cursor<&'a [u8]>>);

impl Package<'_> {
    /// The text of a part; empty if there is none of that name.
    pub fn part(&mut self, name: &str) -> Result<String, DocumentError> {
        let bytes = match self.0.by_name(name) {
            Ok(part) => unpack(part)?,
            Err(ZipError::FileNotFound) => Vec::new(),
            Err(ZipError::UnsupportedArchive(ZipError::PASSWORD_REQUIRED)) => {
                return Err(DocumentError::Encrypted);
            }
            Err(error) => return Err(DocumentError::damaged(error)),
        };
        String::from_utf8(bytes).map_err(|_| DocumentError::damaged(format!("{name} is not UTF-8")))
    }
}
