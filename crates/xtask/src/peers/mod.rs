//! The programs that Trawline is measured against, and those that serve it or load it.

pub mod conda;
pub mod fuzzylite;
pub mod igraph;
pub mod lychee;
pub mod meilisearch;
pub mod nginx;
pub mod omindex;
pub mod onnxruntime;
pub mod pagefind;
pub mod pip;
pub mod sklearn;
pub mod spider;
pub mod wordcloud;
pub mod wrk;
pub mod yake;
