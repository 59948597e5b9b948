//! Tables: rows come in order with a cell for each column, and their numbers are finite.
#![no_main]

use trawline_sheets::{Column, Layout, Table};

const COLUMNS: [Column<'_>; 2] = [
    Column::new("word").also(&["text"]).required(),
    Column::new("weight").failing_that(&["count"]).numeric().required(),
];

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    for layout in [Layout::default(), Layout::of(&COLUMNS), Layout::of(&COLUMNS).or_in_order()] {
        let Ok(mut table) = Table::from_bytes(bytes.to_vec(), "", &layout) else { continue };
        let (weight, mut previous) = (table.position("weight"), 0);
        while let Some(Ok(row)) = table.next() {
            assert!(row.number > previous && row.cells.len() == table.columns().len());
            assert!(table.number(&row, weight).ok().is_none_or(f64::is_finite));
            previous = row.number;
        }
    }
});
