//! Tickets and forum posts: all that is done with them but searching for their answers.
//!
//! [`Posts`] reads them from a table, [`clean()`] finds the question in each, a [`Library`] keeps
//! such tables in the store, and a [`GapFinder`] groups by subject those that nothing answers.
#![expect(clippy::missing_errors_doc, reason = "the error types document every failure")]

mod clean;
mod columns;
mod gaps;
mod html;
mod library;
mod reader;

pub use clean::{Boilerplate, Cleaned, Kind, SetAside, clean};
pub use columns::PostColumns;
pub use gaps::{
    AskedSubject, Embed, Gap, GapExample, GapFinder, Gaps, Judged, NearestPage, Treats,
    main_subjects,
};
pub use html::without_html;
pub use library::{Library, Question, Sheet, SheetsError, StoredPost, Upload};
pub use reader::{Cells, PostRow, Posts};
