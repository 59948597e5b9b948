//! Reads the tables that users bring (xlsx, xls, ods, CSV, TSV, JSON Lines) into one shape, and
//! writes xlsx and CSV.
//!
//! The caller says which columns it wants. That is also how the table is found: the sheet, the
//! separator and the header row are those that show most of the wanted names.
//!
//! ```
//! use trawline_sheets::{Column, Layout, Table};
//!
//! let file = "Tickets of May\n\nID;Body\n007;The printer jams\n";
//! let columns = [Column::new("id"), Column::new("text").also(&["body"]).required()];
//! let mut table = Table::from_bytes(file.into(), "may.csv", &Layout::of(&columns))?;
//! let (id, text) = (table.position("id"), table.position("text"));
//! let row = table.next().expect("one row")?;
//! assert_eq!((row.text(id), row.text(text)), ("007", "The printer jams"));
//! # Ok::<(), trawline_sheets::SheetError>(())
//! ```

mod cell;
mod column;
mod error;
mod header;
mod headerless;
mod number;
mod read;
mod table;
mod write;

pub use cell::{Cell, Row};
pub use column::{Column, Layout};
pub use error::{Problem, SheetError, WriteError};
pub use number::{NumberFault, Numerals};
pub use table::Table;
pub use write::{Format, Writer};
