use proptest::prelude::*;
use trawline_cloud::{MAX_TABLE_BYTES, TableError, Word, parse_table};

use crate::seeded;

#[test]
fn a_table_reads_the_same_however_it_was_saved() {
    let expected = Ok(vec![Word::new("hot standby", 1200.0), Word::new("disk", 1.5)]);
    for table in [
        "hot standby\t1200\ndisk\t1.5",
        "\u{feff}hot standby\t1200\r\n\r\n\t\r\n disk \t 1.5\r\n",
        "disk\t1\rhot standby\t1.2e3\rdisk\t.5\r",
        "Top words, 2024\n\nWORD,Weight\nhot standby,1200\n,\ndisk,1.5\n",
        "Häufige Wörter;\nWort;Anzahl\nhot standby;1.200\ndisk;1,5\n",
        "disk;1,5\nhot standby;1200,0\n",
        "Top words\nhot standby\t1 200\ndisk\t1,5\n",
        "\"hot standby\",\"1,200\"\n\"disk\",\"1.5\"\n",
        "hot standby,1200\ndisk,\"1,5\"\n",
        "rank|count|phrase\n1|1200|hot standby\n2|1.5|disk\n",
        "text,count,density,score\nhot standby,3,0.1,1200\ndisk,4,0.2,1.5\n",
        "source,text,words,count,score\na,hot standby,2,3,1200\na,disk,1,4,1.5\n",
        "Rank\tWords\tOccurrences\n1\thot standby\t1200\n2\tdisk\t1.5\n",
        "hot standby\t1200\ndisk\t1.5\n\nTotal:\t1202\n",
        "Wort;Anzahl\nhot standby;1200\ndisk;1,5\nSUMME;1201,5\n",
        "\thot standby\t1200\n\tdisk\t1.5\n",
    ] {
        assert_eq!(parse_table(table), expected, "{table:?}");
    }
}

#[test]
fn rows_that_resemble_headers_or_hold_separators_are_data() {
    let expected =
        vec![Word::new("word", 3.0), Word::new("a, b; c", 2.0), Word::new("27\" screen", 1.0)];
    assert_eq!(parse_table("word\t3\na, b; c\t2\n27\" screen\t1\n"), Ok(expected));
}

#[test]
fn a_bad_row_is_named_by_its_line() {
    for weight in ["many", "-3", "NaN", "inf", "1e999", "12x"] {
        for ending in ["\n", "\r\n"] {
            let table =
                format!("word\tweight\n\ndisk\t2\n\n\ncache\t{weight}\n").replace('\n', ending);
            assert_eq!(parse_table(&table), Err(TableError::Weight(6, weight.into())));
        }
    }
    assert_eq!(parse_table("disk\tNaN\ncache\t2"), Err(TableError::Weight(1, "NaN".into())));
    assert_eq!(parse_table("disk\t12x\ncache\t2"), Err(TableError::Weight(1, "12x".into())));
    assert_eq!(parse_table("disk\t2\ncache\n"), Err(TableError::Incomplete(2)));
    assert_eq!(parse_table("disk\ncache\n"), Err(TableError::Incomplete(1)));
}

#[test]
fn a_comma_that_reads_two_ways_is_refused() {
    assert_eq!(parse_table("disk\t7\ncache\t1,234"), Err(TableError::Ambiguous(2, "1,234".into())));
    assert_eq!(parse_table("disk,1,5\ncache,2"), Err(TableError::Ambiguous(1, "1,5".into())));
}

#[test]
fn an_empty_or_oversized_table_is_refused() {
    for table in ["", "\n \n", "word\tweight\n"] {
        assert_eq!(parse_table(table), Err(TableError::Empty));
    }
    assert_eq!(parse_table(&" ".repeat(MAX_TABLE_BYTES + 1)), Err(TableError::TooLarge));
}

proptest! {
    #![proptest_config(seeded(300))]

    #[test]
    fn any_text_gives_usable_words_or_an_error(table in "([aé\"]{0,2}[\t,;][-0-9.,e ]{0,4}[\r\n]{1,2}){0,4}") {
        if let Ok(words) = parse_table(&table) {
            prop_assert!(words.iter().all(|word| !word.text.is_empty() && word.weight >= 0.0));
        }
    }
}

#[test]
fn a_bad_weight_in_the_first_row_is_not_taken_for_a_header() {
    for weight in ["n/a", "about 9"] {
        let error = parse_table(&format!("oak\t{weight}\nelm\t5\n")).unwrap_err();
        assert_eq!(error, TableError::Weight(1, weight.to_owned()));
    }
}

#[test]
fn a_last_row_is_a_word_unless_both_name_and_weight_make_it_a_total() {
    for table in ["oak\t3\nelm\t2\ntotal\t1", "oak\t3\nelm\t2\nyew\t5"] {
        assert_eq!(parse_table(table).unwrap().len(), 3, "{table:?}");
    }
}

#[test]
fn a_workbook_is_refused_as_such() {
    assert_eq!(parse_table("PK\u{3}\u{4}\u{14}\0\0\0"), Err(TableError::Binary));
}
