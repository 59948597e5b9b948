//! The options that several commands share.

mod crawl;
mod pages;
mod semantic;
mod synonyms;
mod topic;
mod words;
mod workload;

pub use crawl::{AccessOptions, CrawlArgs, ReadOptions, one_origin_for_secrets, seconds};
pub use pages::{SelectionArgs, refuse_site_name};
pub use semantic::SemanticArgs;
pub use synonyms::SynonymsArg;
pub use words::WordsArgs;
pub use workload::WorkloadArgs;
