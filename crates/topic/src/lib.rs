//! How much a page, or a link, has to do with a topic.
//!
//! The topic's words are counted, with their inflections, in the page's title, headings and
//! body. A fuzzy controller turns the three counts into a relevance from 0 to 1. A [`Topic`] is
//! also the [`LinkScorer`](trawline_model::LinkScorer) that steers a crawl.

mod links;
mod mentions;
mod topic;

pub use links::RELEVANT;
pub use topic::{MAX_WORDS, Topic, TopicError};
pub use trawline_fuzzy::{Explanation, Occurrences};
