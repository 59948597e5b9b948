//! Small workbooks that stand for gigabytes.

use std::io::{Cursor, Write};

use zip::write::SimpleFileOptions;

use crate::{message, posts};

fn zipped(parts: &[(&str, &[u8])]) -> Vec<u8> {
    let mut archive = zip::ZipWriter::new(Cursor::new(Vec::new()));
    for (name, bytes) in parts {
        archive.start_file(*name, SimpleFileOptions::default().compression_level(Some(6))).unwrap();
        archive.write_all(bytes).unwrap();
    }
    archive.finish().unwrap().into_inner()
}

fn assert_refused(file: Vec<u8>) {
    let message = message(file);
    assert!(message.contains("expands to more than 64 MB"), "{message}");
}

const PACKAGE: &[u8] = br#"<Relationships><Relationship Id="w" Target="xl/workbook.xml" Type="http://schemas.openxmlformats.org/officeDocument/2006/relationships/officeDocument"/></Relationships>"#;
const RELATIONSHIPS: &[u8] = br#"<Relationships><Relationship Id="a" Target="worksheets/1" Type="http://schemas.openxmlformats.org/officeDocument/2006/relationships/worksheet"/></Relationships>"#;

/// An xlsx file whose `rows` cells below the header share the first of these string items.
fn xlsx(items: &str, rows: usize) -> Vec<u8> {
    let row = |string: u8| format!(r#"<row><c t="s"><v>{string}</v></c></row>"#);
    let sheet =
        format!("<worksheet><sheetData>{}{}</sheetData></worksheet>", row(0), row(1).repeat(rows));
    zipped(&[
        ("_rels/.rels", PACKAGE),
        (
            "xl/workbook.xml",
            br#"<workbook><sheets><sheet name="May" r:id="a"/></sheets></workbook>"#,
        ),
        ("xl/_rels/workbook.xml.rels", RELATIONSHIPS),
        ("xl/sharedStrings.xml", format!("<sst><si><t>text</t></si>{items}</sst>").as_bytes()),
        ("xl/worksheets/1", sheet.as_bytes()),
    ])
}

#[test]
fn each_use_of_a_shared_string_counts_in_xlsx() {
    let item = |length| format!("<si><t>{}</t></si>", "a".repeat(length));
    assert_eq!(posts(xlsx(&item(2), 2)), ["=aa", "=aa"]);
    assert!(message(xlsx(&item(10 << 20), 400)).contains("row 2 of the workbook holds more than"));
    assert_refused(xlsx(&item(500_000), 400));
}

#[test]
fn a_table_of_countless_empty_strings_is_refused() {
    assert_refused(xlsx(&"<si/>".repeat(2_500_000), 1));
}

#[test]
fn a_zip_bomb_is_refused() {
    assert_refused(zipped(&[("xl/worksheets/1", &vec![b' '; 65 << 20])]));
}

#[test]
fn each_use_of_a_shared_string_counts_in_xlsb() {
    let varint = |mut number: usize| {
        let mut bytes = Vec::new();
        while number > 127 {
            bytes.push(number.to_le_bytes()[0] | 128);
            number >>= 7;
        }
        [bytes, vec![number.to_le_bytes()[0]]].concat()
    };
    let record = |kind, data: &[u8]| [&varint(kind), &varint(data.len()), data].concat();
    let int = |number: usize| u32::try_from(number).unwrap().to_le_bytes().to_vec();
    let wide =
        |text: &str| [int(text.len()), text.bytes().flat_map(|it| [it, 0]).collect()].concat();
    let xlsb = |text: &str, rows: usize| {
        let item = |text| record(0x13, &[vec![0], wide(text)].concat());
        let strings = [record(0x9F, &[int(2), int(2)].concat()), item("text"), item(text)];
        let row = |at: usize| {
            let cell = [int(0), int(0), int(at.min(1))].concat();
            [record(0, &[int(at), vec![0; 21]].concat()), record(7, &cell)].concat()
        };
        let rows = (0..=rows).flat_map(row).collect();
        let sheet = [record(0x94, &[0; 16]), record(0x91, &[]), rows, record(0x92, &[])];
        let bundle = record(0x9C, &[int(0), int(1), wide("a"), wide("May")].concat());
        zipped(&[
            ("xl/workbook.bin", &[bundle, record(0x90, &[]), record(0x84, &[])].concat()),
            ("xl/_rels/workbook.bin.rels", RELATIONSHIPS),
            ("xl/sharedStrings.bin", &strings.concat()),
            ("xl/worksheets/1", &sheet.concat()),
        ])
    };
    assert_eq!(posts(xlsb("jams", 2)), ["=jams", "=jams"]);
    assert_refused(xlsb(&"a".repeat(500_000), 400));
}

/// An xls file with so many sheets at one place, whose cells there share a string of `length`.
fn xls(length: u16, cells: impl Iterator<Item = (u16, u16)>, sheets: u8) -> Vec<u8> {
    let record = |kind: u16, data: &[u8]| {
        [&kind.to_le_bytes(), &u16::try_from(data.len()).unwrap().to_le_bytes(), data].concat()
    };
    let begin = |kind: u8| record(0x0809, &[[0, 6, kind, 0], [0; 4], [0; 4], [0; 4]].concat());
    let first = [&[0; 8][..], b"\x04\0\0text", &length.to_le_bytes(), b"\0a"].concat();
    let rest = vec![b'a'; usize::from(length) - 1];
    let rest = rest.chunks(8000).flat_map(|part| record(0x3C, &[&[0], part].concat()));
    let strings = [record(0xFC, &first), rest.collect(), record(0x0A, &[])].concat();
    let start = u32::try_from(20 + 13 * usize::from(sheets) + strings.len()).unwrap();
    let sheet =
        |name| record(0x85, &[&start.to_le_bytes()[..], &[0, 0, 1, 0, b'A' + name]].concat());
    let cell = |(row, column): (u16, u16)| {
        record(0xFD, &[row, column, 0, row.min(1), 0].map(u16::to_le_bytes).concat())
    };
    let cells = [(0, 0)].into_iter().chain(cells).flat_map(cell).collect();
    let sheets = (0..sheets).flat_map(sheet).collect();
    let stream = [begin(5), sheets, strings, begin(16), cells, record(0x0A, &[])].concat();
    let mut file = cfb::CompoundFile::create(Cursor::new(Vec::new())).unwrap();
    file.create_stream("Workbook").unwrap().write_all(&stream).unwrap();
    file.into_inner().into_inner()
}

#[test]
fn shared_strings_repeated_sheets_and_distant_cells_count_in_xls() {
    let down = |rows| (1..=rows).map(|row| (row, 0));
    assert_eq!(posts(xls(2, down(2), 1)), ["=aa", "=aa"]);
    assert_eq!(posts(xls(30_000, down(100), 1)).len(), 100);
    assert_refused(xls(30_000, down(5000), 1));
    assert_refused(xls(30_000, down(100), 50));
    assert_refused(xls(2, [(65_000, 255)].into_iter(), 1));
}

/// An ods file with a header, and rows each given as its repeats and its cells' texts and repeats.
fn ods(rows: &[(&str, &[(&str, u32)])]) -> Vec<u8> {
    let cell = |&(text, repeats): &(&str, u32)| {
        let value = if text.is_empty() { "" } else { r#" office:value-type="string""# };
        format!(
            r#"<table:table-cell table:number-columns-repeated="{repeats}"{value}><text:p>{text}</text:p></table:table-cell>"#
        )
    };
    let row = |(repeats, cells): &(&str, &[(&str, u32)])| {
        let cells: String = cells.iter().map(cell).collect();
        format!(
            r#"<table:table-row table:number-rows-repeated="{repeats}">{cells}</table:table-row>"#
        )
    };
    let (header, rows) = (row(&("1", &[("text", 1)])), rows.iter().map(row).collect::<String>());
    zipped(&[
        ("mimetype", b"application/vnd.oasis.opendocument.spreadsheet"),
        ("META-INF/manifest.xml", b""),
        (
            "content.xml",
            format!(r#"<table:table table:name="May">{header}{rows}</table:table>"#).as_bytes(),
        ),
    ])
}

#[test]
fn repeats_and_distant_cells_count_in_ods_but_the_empty_margin_does_not() {
    let padded = ods(&[("2", &[("jams", 1), ("", 16_383)]), ("1000000", &[("", 16_384)])]);
    assert_eq!(posts(padded), ["=jams", "=jams"]);
    assert_refused(ods(&[("1000000", &[("jams", 90)])]));
    assert_refused(ods(&[("&#49;000000", &[("jams", 90)])]));
    assert_refused(ods(&[("1000", &[(&" ".repeat(100_000), 1)])]));
    assert_refused(ods(&[("10000", &[(r#"<text:s text:c="30000"/>"#, 1)])]));
    assert_refused(ods(&[("6000", &[("", 1)]), ("1", &[("", 16_000), ("far", 1)])]));
    assert_refused(ods(&[("1", &[("", 16_000), ("", 1)][..]); 200]));
}
