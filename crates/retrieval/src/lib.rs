//! Candidate retrieval, the first stage of ranking: BM25F over the [`Postings`] of any back end.
//!
//! 1. `matching` finds the documents that a word or a phrase matches.
//! 2. `clause` scores one clause on every page. That depends on no other clause, so it is cached.
//! 3. `accumulators` adds the clauses up for each page, which counts the matching pages and gives
//!    each an upper bound on its score.
//! 4. `max_score` scores section by section only the pages whose bounds could make the top `k`.
//! 5. `candidates` gives those pages the counts, lengths and positions that ranking needs.
//!
//! The crate uses no file, thread or C library, so that it compiles to WebAssembly.

mod accumulators;
mod candidates;
mod catalog;
mod clause;
mod collection;
mod matching;
mod max_score;
mod postings;

pub use catalog::{
    Catalog, Collapsed, DocId, FieldLengths, Labels, NO_PAGE, PageRow, VariantRow, top_folder,
};
pub use clause::{DocFrequency, MatchKey};
pub use collection::{Collection, CollectionStatistics, RetrievedPages};
pub use postings::{Posting, Postings};
