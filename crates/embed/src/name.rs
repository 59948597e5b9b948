//! How users name a model.

use std::fmt;
use std::path::{Path, PathBuf};
use std::str::FromStr;

use crate::EmbedError;

/// The owner of a repository that is named without one.
const USUAL_OWNER: &str = "sentence-transformers";

/// Where a model comes from. Its text parses back to it from any working folder.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum ModelName {
    /// A repository on Hugging Face, as `owner/name`.
    Hub(String),
    /// The absolute path of a folder.
    Folder(PathBuf),
}

impl ModelName {
    /// The model that `text` names as it is displayed, whatever the working folder holds.
    ///
    /// # Errors
    /// If it is neither an absolute path nor the name of a repository.
    pub fn remembered(text: &str) -> Result<Self, EmbedError> {
        if Path::new(text).is_absolute() {
            return Ok(Self::Folder(text.into()));
        }
        let (owner, name) = text.split_once('/').unwrap_or((USUAL_OWNER, text));
        let is_plain = |part: &str| {
            part.starts_with(|c: char| c.is_ascii_alphanumeric())
                && part.chars().all(|c| c.is_ascii_alphanumeric() || "-_.".contains(c))
                && !part.contains("--")
        };
        if is_plain(owner) && is_plain(name) {
            Ok(Self::Hub(format!("{owner}/{name}")))
        } else {
            Err(EmbedError::BadName(text.to_owned()))
        }
    }
}

impl Default for ModelName {
    fn default() -> Self {
        Self::Hub(format!("{USUAL_OWNER}/all-MiniLM-L6-v2"))
    }
}

/// Reads what a user typed: a folder if there is one, else a repository's name or address.
impl FromStr for ModelName {
    type Err = EmbedError;

    fn from_str(text: &str) -> Result<Self, EmbedError> {
        let path = Path::new(text);
        match path.canonicalize() {
            Ok(folder) if folder.is_dir() => Ok(Self::Folder(folder)),
            _ if path.is_absolute() => Err(EmbedError::BadName(text.to_owned())),
            _ => {
                let name = text.trim().trim_start_matches("https://huggingface.co/");
                Self::remembered(name.trim_end_matches('/'))
            }
        }
    }
}

impl fmt::Display for ModelName {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Hub(name) => f.write_str(name),
            Self::Folder(path) => path.display().fmt(f),
        }
    }
}
