//! The weights of recommendation, the same for every site.

use trawline_model::index::{Field, PerField, Weights};

/// A post has many words, most of them beside the point. So, compared with search, it takes more
/// repeats to saturate a word, no one field can decide, and the pages and sections that a site
/// itself links to most are trusted far more.
pub(super) fn for_posts() -> Weights {
    let weight_and_dilution = |field| match field {
        Field::Title => (1.5, 0.5),
        Field::Heading | Field::Term => (3.0, 0.5),
        Field::PageLinks | Field::Links | Field::Trail => (1.0, 0.5),
        Field::PageName => (4.0, 0.0),
        Field::Name => (2.0, 0.0),
        Field::Keyword => (1.0, 0.0),
        Field::Body => (1.0, 0.6),
        Field::Code => (0.5, 0.7),
        Field::Menu => (0.0, 0.0),
    };
    Weights {
        field: PerField::from_fn(|field| weight_and_dilution(field).0),
        dilution: PerField::from_fn(|field| weight_and_dilution(field).1),
        saturation: 3.0,
        page: 0.5,
        page_dilution: 0.3,
        authority: 0.3,
        popularity: 0.07,
    }
}

/// What is related to a section is what is like it, however few pages link there.
pub(super) fn for_stored_text() -> Weights {
    Weights { authority: 0.03, popularity: 0.02, page_dilution: 0.7, ..for_posts() }
}
