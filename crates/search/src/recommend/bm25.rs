//! The weights of recommendation, the same for every site.

use trawline_model::index::{Bm25Params, Field, PerField};

/// A post has many words, most of them beside the point. So, compared with search, it takes more
/// repeats to saturate a word, no one field can decide, and the pages and sections that a site
/// itself links to most are trusted far more.
pub(super) fn for_posts() -> Bm25Params {
    let weight_and_b = |field| match field {
        Field::Title => (1.5, 0.5),
        Field::Heading | Field::Term => (3.0, 0.5),
        Field::PageAnchorText | Field::AnchorText | Field::Trail => (1.0, 0.5),
        Field::PageName => (4.0, 0.0),
        Field::Name => (2.0, 0.0),
        Field::Keyword => (1.0, 0.0),
        Field::Body => (1.0, 0.6),
        Field::Code => (0.5, 0.7),
        Field::Menu => (0.0, 0.0),
    };
    Bm25Params {
        field: PerField::from_fn(|field| weight_and_b(field).0),
        b: PerField::from_fn(|field| weight_and_b(field).1),
        k1: 3.0,
        page: 0.5,
        page_b: 0.3,
        authority: 0.3,
        popularity: 0.07,
    }
}

/// What is related to a section is what is like it, however few pages link there.
pub(super) fn for_stored_text() -> Bm25Params {
    Bm25Params { authority: 0.03, popularity: 0.02, page_b: 0.7, ..for_posts() }
}
