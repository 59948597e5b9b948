use trawline_sheets::{Column, Layout, Table};

use crate::{message, open, posts};

#[test]
fn a_table_reads_the_same_however_it_is_saved() {
    for file in [
        "id,text\n007,\"one, two\"\n8,three\n",
        "\u{FEFF}ID,Text\r\n007,\"one, two\"\r\n\r\n8,three",
        "id,text\r007,\"one, two\"\r8,three\r",
        "sep=;\nTicket_ID ;Body\n007;one, two\n;\n8;three\n;\n",
        "text\tid\none, two\t007\n  \nthree\t8\n",
        "```csv\nid,text\n007,\"one, two\"\n8,three\n```\n",
        "id, text\n007, \"one, two\"\n8, three\n",
        "Tickets, May\nText:,all\n\nid,text,\n007,\"one, two\",,stray\n,,,,stray\n8,three,\n",
        "{\"id\":\"007\",\"text\":\"one, two\"}\r\n\n{\"text\":\"three\",\"id\":8}",
        "[{\"id\":\"007\",\"body\":\"one, two\"},\n{\"id\":8,\"body\":\"three\"}]",
    ] {
        assert_eq!(posts(file), ["007=one, two", "8=three"], "{file}");
    }
}

#[test]
fn a_line_break_in_quotes_stays_in_its_cell() {
    assert_eq!(posts("\u{FEFF}id,text\n1,\"a\n\"\"b\"\"\"\n"), ["1=a\n\"b\""]);
}

#[test]
fn a_lone_column_keeps_its_commas() {
    assert_eq!(posts("text\nit jams, and smokes\n"), ["=it jams, and smokes"]);
}

#[test]
fn windows_encodings_are_read_even_far_into_a_file() {
    let mut late = format!("id;text\n{}", "1;plain words\n".repeat(30_000)).into_bytes();
    late.extend(b"2;Le caf\xE9 est d\xE9j\xE0 pr\xEAt\n");
    assert_eq!(posts(late).last().unwrap(), "2=Le café est déjà prêt");
    let wide = "\u{FEFF}id\ttext\r\n1\t打印机\r\n".encode_utf16().flat_map(u16::to_le_bytes);
    assert_eq!(posts(wide.collect::<Vec<_>>()), ["1=打印机"]);
}

#[test]
fn json_keeps_numbers_as_typed_and_columns_that_come_late() {
    let file =
        format!("{}{{\"id\":123456789012345678901,\"text\":\"x\"}}", "{\"id\":1.10}\n".repeat(200));
    let posts = posts(file);
    assert_eq!([&posts[0], &posts[200]], ["1.10=", "123456789012345678901=x"]);
}

#[test]
fn a_value_that_is_also_a_usual_name_is_no_header() {
    let message = message("kind,Inhalt\nquestion,a\nquestion,b\n");
    assert!(
        message.contains(r#""kind", "Inhalt""#) && message.contains("--text-column"),
        "{message}"
    );
}

#[test]
fn two_fitting_columns_need_the_flag() {
    let file = "body,question,who\na,b,c\n";
    let message = message(file);
    assert!(message.contains("\"who\"") && message.contains("--text-column"), "{message}");
    let chosen = [Column::new("text").flag("--text-column", Some("QUESTION"))];
    let table = Table::from_bytes(file.into(), "posts", &Layout::of(&chosen)).unwrap();
    assert_eq!(table.position("text"), Some(1));
}

#[test]
fn a_filled_column_without_a_name_is_kept() {
    assert_eq!(open(",text\n0,a\n1,b\n").unwrap().columns(), ["column 1", "text"]);
}

#[test]
fn broken_files_are_refused_with_the_cause() {
    assert!(message("id,text\n1,\"open\n2,b\n").contains("line 2"));
    assert!(message("{\"text\":\"a\"}\n{\"text\":}\n").contains("line 2"));
    assert!(message(" \n").contains("empty"));
    assert!(message("PK\x03\x04 cut short").contains("workbook"));
}

#[test]
fn one_usual_name_in_a_row_of_data_does_not_make_it_the_header() {
    for file in [
        "Ticket,Kind,Problem\nT1,Bug,slow\nT2,Question,backup\nT3,Bug,corrupt\n",
        "Ticket,Kind,Problem,Paid\nT1,Bug,slow,yes\nT2,Question,backup,no\n",
    ] {
        assert!(message(file).contains(r#""Ticket", "Kind", "Problem""#), "{file}");
    }
    assert_eq!(posts("May\ntext\nslow\n"), ["=slow"]);
}

#[test]
fn a_stray_quote_does_not_merge_rows() {
    for end in ["\n", "\r\n", "\r"] {
        let file = ["id,text", "1,\"slow", "2,backup", "3,my 27\" screen", "4,restore"].join(end);
        assert!(message(file).contains("quote that opens on line 2"), "{end:?}");
    }
    assert_eq!(posts("text,id\n\"a\nb\" ,1\n\"c\" d,2\n"), ["1=a\nb", "2=c d"]);
}

#[test]
fn a_row_that_runs_past_the_last_column_is_refused() {
    assert!(message("id,text\n1,a\n2,vacuum, analyze\n").contains("line 3 runs on"));
}

#[test]
fn a_column_without_a_name_is_kept_if_filled_twice() {
    let table = open("id,text,\n1,a,urgent\n2,b,\n3,c,done\n4,d,\n").unwrap();
    assert_eq!(table.columns(), ["id", "text", "column 3"]);
    assert_eq!(table.sample()[2].text(2), "done");
}

#[test]
fn json_records_may_spell_a_key_differently() {
    let file = r#"{"_id":1,"body":"a"} {"id":2,"Text":"b"} {"ID":3,"body":"x","text":"c"}"#;
    assert_eq!(posts(file), ["1=a", "2=b", "3=c"]);
    assert_eq!(open(file).unwrap().columns(), ["id", "text", "body"]);
    assert!(message(r#"{"body":"a","question":"b"}"#).contains("--text-column"));
}

#[test]
fn a_vague_name_counts_only_without_a_usual_one() {
    assert_eq!(posts("No.,Key,text\n1,K-7,a\n"), ["K-7=a"]);
    assert_eq!(posts("Key,Ticket ID,text\nK-7,9,a\n"), ["9=a"]);
}

#[test]
fn repeated_names_are_numbered() {
    let table = open("text,tag,tag,tag 2\na,b,c,d\n").unwrap();
    assert_eq!(table.columns(), ["text", "tag", "tag 3", "tag 2"]);
    let file = "text,text\na,b\n";
    assert!(message(file).contains(r#"each of "text", "text 2""#));
    let chosen = [Column::new("text").flag("--text-column", Some("text 2"))];
    let table = Table::from_bytes(file.into(), "posts", &Layout::of(&chosen)).unwrap();
    assert_eq!(table.position("text"), Some(1));
}

#[test]
fn a_row_has_the_number_of_its_first_line() {
    for end in ["\n", "\r\n", "\r"] {
        let file = ["id,text", "1,a", "", "  ", "2,\"b", "c\"", ",", "3,d"].join(end);
        let numbers: Vec<_> = open(file).unwrap().map(|row| row.unwrap().number).collect();
        assert_eq!(numbers, [2, 5, 8], "{end:?}");
    }
}
