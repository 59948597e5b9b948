//! Word clouds: weighted words in, one layout, PNG or SVG out.
//!
//! Each word is shaped into an outline (`text`), the outlines are packed at the largest common
//! scale at which all fit (`pack`), and the same outlines are drawn in either format (`draw`).
//!
//! ```
//! use trawline_cloud::{Cloud, Options, Word};
//!
//! let words = [Word::new("replication", 40.0), Word::new("write-ahead log", 12.0)];
//! let cloud = Cloud::new(&words, &Options::default())?;
//! assert_eq!(cloud.words().len(), 2);
//! assert!(cloud.to_svg().contains("<title>replication</title>"));
//! # Ok::<(), trawline_cloud::Error>(())
//! ```

#![expect(
    clippy::cast_possible_truncation,
    clippy::cast_precision_loss,
    clippy::cast_sign_loss,
    reason = "geometry moves between pixels and indices, all bounded by the size of the canvas"
)]

mod cloud;
mod colour;
mod draw;
mod error;
mod mask;
mod options;
mod pack;
mod text;
mod word;

pub use cloud::{Cloud, MIN_FONT_SIZE, PlacedWord};
pub use colour::{Colour, Palette};
pub use error::Error;
pub use mask::Mask;
pub use options::{MAX_PIXELS, MAX_SIDE, MIN_SIDE, Options, Size};
pub use text::{FONT_NOTICE, Font};
pub use word::{MAX_TOTAL_CHARS, MAX_WORD_CHARS, MAX_WORDS, Word};
