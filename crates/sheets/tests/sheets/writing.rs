use std::io::Cursor;

use calamine::{Reader, Xlsx};
use trawline_sheets::{Cell, Format, Writer};

use crate::open;

fn written(format: Format, cells: &[Cell]) -> (Vec<u8>, usize) {
    let mut bytes = Vec::new();
    let mut writer = Writer::new(&mut bytes, format, &["text"]).unwrap();
    for cell in cells {
        writer.row(std::slice::from_ref(cell)).unwrap();
    }
    let cut = writer.finish().unwrap();
    (bytes, cut)
}

fn read(bytes: Vec<u8>) -> Vec<Cell> {
    open(bytes).unwrap().flat_map(|row| row.unwrap().cells).collect()
}

#[test]
fn text_stays_text_in_csv() {
    let cells = ["打印机", "=1+1", "@x", "-5"].map(Cell::from);
    let (bytes, _) = written(Format::Csv, &cells);
    assert_eq!(bytes, "\u{FEFF}text\n打印机\n'=1+1\n'@x\n-5\n".as_bytes());
    assert_eq!(read(bytes), cells);
}

#[test]
fn a_workbook_keeps_each_kind_of_cell() {
    let mut cells = ["打印机", "=1+1", "007", "a_x000D_b"].map(Cell::from).to_vec();
    cells.extend([Cell::number(1.5), Cell::Date("2024-01-31 09:30:00".into()), Cell::Bool(true)]);
    assert_eq!(read(written(Format::Xlsx, &cells).0), cells);
    let long_id = "12345678901234567891";
    assert_eq!(read(written(Format::Xlsx, &[Cell::number(long_id)]).0), [long_id.into()]);
}

#[test]
fn only_web_addresses_become_links() {
    let cells =
        ["https://example.com/a#b", "file:///c", "a.html"].map(|url| Cell::Link(url.into()));
    let (bytes, _) = written(Format::Xlsx, &cells);
    let mut workbook = Xlsx::new(Cursor::new(&bytes)).unwrap();
    assert_eq!(workbook.hyperlinks_by_sheet_id(0).unwrap().len(), 1);
    assert_eq!(read(bytes), cells.map(|cell| Cell::from(cell.as_str())));
}

#[test]
fn a_cell_too_long_for_excel_says_where_it_goes_on() {
    for whole in ["😀".repeat(40_000), "T-0007; ".repeat(10_000)] {
        let (bytes, cut) = written(Format::Xlsx, &[whole.as_str().into()]);
        let sheets = Xlsx::new(Cursor::new(&bytes)).unwrap().worksheets();
        let first = sheets[0].1[(1, 0)].to_string();
        let first = first.strip_suffix(" […goes on in the sheet Overflow]").unwrap();
        let rest = sheets[1].1.rows().skip(1).inspect(|row| assert_eq!(row[0], "A2"));
        assert_eq!(rest.fold(first.to_owned(), |all, row| all + &row[1].to_string()), whole);
        assert_eq!(cut, 1);
    }
}
