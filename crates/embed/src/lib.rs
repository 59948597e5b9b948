//! Sentence embeddings, computed in process.
//!
//! A model is a folder as sentence-transformers saves it. A [`ModelName`] names such a folder or
//! a repository on Hugging Face, the [`Hub`] brings a repository into the user's cache, and an
//! [`Embedder`] runs what it finds in a folder.

mod config;
mod embedder;
mod encoder;
mod error;
mod files;
mod hub;
mod name;
mod tokenizer;
mod weights;

pub use embedder::{Embedder, Role};
pub use error::EmbedError;
pub use hub::{Download, Hub};
pub use name::ModelName;
