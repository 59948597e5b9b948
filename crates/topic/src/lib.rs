//! How much a page has to do with a topic.
//!
//! The topic's words are counted, with their inflections, in the page's title, headings and
//! body. A fuzzy controller turns the three counts into a relevance from 0 to 1.

mod mentions;
mod topic;

pub use topic::{MAX_WORDS, Topic, TopicError};
pub use trawline_fuzzy::{Explanation, Occurrences};
