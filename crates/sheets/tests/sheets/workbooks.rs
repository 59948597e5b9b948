use std::path::PathBuf;

use rust_xlsxwriter::{Format, Workbook};
use trawline_sheets::{Layout, Table};

use crate::{COLUMNS, message, posts};

fn workbook(sheets: &[(&str, &[&[&str]])]) -> Workbook {
    let mut workbook = Workbook::new();
    for (name, rows) in sheets {
        let sheet = workbook.add_worksheet().set_name(*name).unwrap();
        sheet.write_row_matrix(1, 1, rows.iter().map(|row| row.iter().copied())).unwrap();
    }
    workbook
}

#[test]
fn the_table_is_found_behind_notes_and_titles() {
    let rows: &[&[&str]] = &[&["May"], &[], &["ID", "Body"], &["", "jams", "", "stray"]];
    let mut workbook = workbook(&[("Notes", &[&["Read me"], &["first"]]), ("May", rows)]);
    let padded = Format::new().set_num_format("000");
    workbook.worksheet_from_index(1).unwrap().write_with_format(4, 1, 7, &padded).unwrap();
    assert_eq!(posts(workbook.save_to_buffer().unwrap()), ["007=jams"]);
}

#[test]
fn a_formatted_number_keeps_its_value_and_can_be_spelled_as_shown() {
    let cases = [
        (7.0, r#""T-"0000"#, "T-0007"),
        (1.1, "0.00", "1.10"),
        (5_551_234.0, r"000\-0000", "555-1234"),
        (1.234, "0.00", "1.234"),
        (123_456_789_012.0, "0.00E+00", "123456789012"),
        (7.0, ";;;", "7"),
    ];
    for (number, format, shown) in cases {
        let mut workbook = workbook(&[("May", &[&["id", "text"], &["", "jams"]])]);
        let (sheet, format) =
            (workbook.worksheet_from_index(0), Format::new().set_num_format(format));
        sheet.unwrap().write_with_format(2, 1, number, &format).unwrap();
        let table =
            Table::from_bytes(workbook.save_to_buffer().unwrap(), "", &Layout::of(&COLUMNS));
        let mut cell = table.unwrap().sample()[0].cells[0].clone();
        assert_eq!(cell.as_str(), number.to_string());
        cell.spell_as_shown();
        assert_eq!(cell.as_str(), shown);
    }
}

#[test]
fn two_fitting_sheets_need_the_flag() {
    let mut both = workbook(&[("May", &[&["text"], &["a"]]), ("June", &[&["text"], &["b"]])]);
    let bytes = both.save_to_buffer().unwrap();
    let message = message(bytes.clone());
    assert!(message.contains(r#""May", "June""#) && message.contains("--sheet"), "{message}");
    let layout = Layout::of(&COLUMNS).on(Some("june"));
    assert_eq!(Table::from_bytes(bytes, "posts", &layout).unwrap().sample()[0].text(0), "b");
}

#[test]
#[ignore = "needs TRAWLINE_TEST_DATA"]
fn real_workbooks_give_all_their_text() {
    let data = PathBuf::from(std::env::var_os("TRAWLINE_TEST_DATA").unwrap());
    let open = |name: &str| Table::open(&data.join(name), &Layout::default()).unwrap();
    for ending in ["xlsx", "xls", "ods"] {
        assert_eq!(open(&format!("sheets/any_sheets.{ending}")).sample()[0].text(1), "4");
    }
    assert_eq!(open("sheets/richtext-after-plain.xlsx").sample()[0].text(0), "tvalrval1rval2");
    assert_eq!(open("sheets/has_x000D_.xlsx").columns(), ["ABC\r\nDEF"]);
    assert_eq!(open("sheets/rph.xlsx").columns(), ["課きく\u{3000}毛こ"]);
    assert_eq!(open("sheets/header-row.xlsx").columns()[1], "Column A");
    let dates = open("sheets/date.xlsx");
    assert_eq!([dates.sample()[0].text(0), dates.sample()[1].text(0)], ["2021-01-02", "255:10:10"]);
    assert_eq!(open("posts/java-forum.xlsx").columns(), ["type", "text", "code"]);
}
