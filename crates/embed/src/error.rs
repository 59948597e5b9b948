//! Why a model can't be had or run.

use std::fmt::Display;
use std::path::{Path, PathBuf};

/// A failure to find, download or load a model.
#[derive(Debug, thiserror::Error)]
pub enum EmbedError {
    /// The name is neither a folder nor that of a repository.
    #[error(
        "the model {0:?} is neither a folder nor a name on Hugging Face; write it like \
         sentence-transformers/all-MiniLM-L6-v2"
    )]
    BadName(String),
    /// There is no folder to keep models in.
    #[error("there is no home folder to keep models in; set HF_HOME to a folder")]
    NoCache,
    /// The model would have to be downloaded, and that is ruled out.
    #[error(
        "the model {0} is not downloaded, and HF_HUB_OFFLINE is set; unset it, or name a folder \
         that holds the model with --model"
    )]
    Offline(String),
    /// The model is not in the cache, and the caller can't wait for a download.
    #[error("the model {0} is not downloaded; run the command once with --semantic to fetch it")]
    NotDownloaded(String),
    /// The hub did not answer, or broke off.
    #[error(
        "can't download the model {model} from {host}: {cause}; check the network (HTTPS_PROXY \
         and HF_ENDPOINT are honoured), or name a folder that holds the model with --model"
    )]
    Unreachable {
        /// The model's name.
        model: String,
        /// The hub's host.
        host: String,
        /// What went wrong.
        cause: String,
    },
    /// The hub has no such model, or not in a form that can be run.
    #[error(
        "{host} gives no {file} for the model {model} (status {status}); check the name, and \
         set HF_TOKEN or run `hf auth login` if the model is private"
    )]
    NotOnHub {
        /// The model's name.
        model: String,
        /// The hub's host.
        host: String,
        /// The file that was asked for.
        file: &'static str,
        /// The HTTP status of the answer.
        status: u16,
    },
    /// The caller broke the download off.
    #[error("the download of the model was stopped; run the same command again to fetch it")]
    Stopped,
    /// The cache can't be written.
    #[error("can't save the model in {}: {cause}; set HF_HOME to another folder", path.display())]
    Cache {
        /// The folder or file.
        path: PathBuf,
        /// What went wrong.
        cause: std::io::Error,
    },
    /// A file of the model is missing or makes no sense.
    #[error(
        "can't read {}: {cause}; a model's folder needs whole copies of config.json, \
         tokenizer.json and model.safetensors (delete a downloaded folder to fetch it again)",
        path.display()
    )]
    Unreadable {
        /// The file.
        path: PathBuf,
        /// What is wrong with it.
        cause: String,
    },
    /// The model is of a kind that can't be run.
    #[error(
        "the model uses {0}, which trawline can't run; choose a sentence-transformers model of \
         the BERT, XLM-RoBERTa or MPNet family, such as all-MiniLM-L6-v2"
    )]
    Unsupported(String),
}

impl EmbedError {
    pub(crate) fn unreadable(path: &Path, cause: impl Display) -> Self {
        Self::Unreadable { path: path.to_owned(), cause: cause.to_string() }
    }
}
