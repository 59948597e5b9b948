//! Reading a table of words and their weights.

use std::path::Path;

use trawline_cloud::Word;
use trawline_sheets::{Cell, Column, Layout, Table};

use crate::WordsError;

/// Plurals come last, since `words` beside `text` is a count.
const WORD: &[&str] =
    &["text", "phrase", "term", "keyword", "tag", "words", "phrases", "terms", "keywords", "tags"];
const WEIGHT: &[&str] = &[
    "score",
    "count",
    "occurrences",
    "occurrence",
    "frequency",
    "freq",
    "value",
    "size",
    "weights",
    "scores",
    "counts",
];
const COLUMNS: [Column<'_>; 2] = [
    Column::new("word").failing_that(WORD).required(),
    Column::new("weight").failing_that(WEIGHT).numeric().required(),
];

/// What sheets call the row that adds up the others.
const TOTALS: [&str; 12] = [
    "total",
    "totals",
    "grand total",
    "sum",
    "summe",
    "gesamt",
    "gesamtergebnis",
    "total général",
    "totale",
    "totaal",
    "итого",
    "合計",
];
/// Weights that are shown rounded may miss their total by this share.
const ROUNDING: f64 = 0.02;

/// The words of a table, each once, heaviest first.
#[derive(Clone, Debug, PartialEq)]
pub struct WordWeights(pub(crate) Vec<Word>);

impl WordWeights {
    /// Reads a table, or standard input for `-`. A header can name the two columns among others;
    /// without one they are the first two.
    pub fn open(path: &Path) -> Result<Self, WordsError> {
        Self::read(Table::open(path, &Layout::of(&COLUMNS).or_in_order())?)
    }

    /// Reads an upload, which messages call `name`.
    pub fn from_bytes(bytes: Vec<u8>, name: &str) -> Result<Self, WordsError> {
        Self::read(Table::from_bytes(bytes, name, &Layout::of(&COLUMNS).or_in_order())?)
    }

    fn read(mut table: Table) -> Result<Self, WordsError> {
        let (word, weight) = (table.position("word"), table.position("weight"));
        let mut words = Vec::new();
        while let Some(mut row) = table.next().transpose()? {
            // Only the proportions between weights matter.
            if let Some(Cell::Text(typed)) = weight.and_then(|at| row.cells.get_mut(at)) {
                typed.truncate(typed.trim_end_matches('%').len());
            }
            let word = Word::new(row.text(word), table.number(&row, weight)?);
            if word.text.is_empty() || word.weight < 0.0 {
                let (file, row) = (table.name().to_owned(), row.number);
                return Err(WordsError::BadRow { file, row });
            }
            words.push(word);
        }
        if ends_in_total(&words) {
            words.pop();
        }
        Ok(Self(Word::merge(words)))
    }
}

/// Whether the last row adds up the others. "total" is a word too, so its name alone is no proof.
fn ends_in_total(words: &[Word]) -> bool {
    let [others @ .., last] = words else { return false };
    let sum: f64 = others.iter().map(|word| word.weight).sum();
    others.len() > 1
        && TOTALS.contains(&last.text.to_lowercase().trim_end_matches([':', ' ']))
        && (last.weight - sum).abs() <= ROUNDING * last.weight
}

#[cfg(test)]
mod tests {
    use super::{Word, WordWeights};

    fn read(table: &str) -> Result<Vec<Word>, String> {
        let read = WordWeights::from_bytes(table.into(), "w");
        read.map(|weights| weights.0).map_err(|error| error.to_string())
    }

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
            "hot standby\t1200 %\ndisk\t1,5%\n",
            "rank|count|phrase\n1|1200|hot standby\n2|1.5|disk\n",
            "text,count,density,score\nhot standby,3,0.1,1200\ndisk,4,0.2,1.5\n",
            "source,text,words,count,score\na,hot standby,2,3,1200\na,disk,1,4,1.5\n",
            "Rank\tWords\tOccurrences\n1\thot standby\t1200\n2\tdisk\t1.5\n",
            "hot standby\t1200\ndisk\t1.5\n\nTotal:\t1202\n",
            "Wort;Anzahl\nhot standby;1200\ndisk;1,5\nSUMME;1201,5\n",
            "\thot standby\t1200\n\tdisk\t1.5\n",
            "```tsv\nhot standby\t1200\ndisk\t1.5\n```\n",
            r#"{"text":"disk","weight":1.5} {"text":"hot standby","weight":1200}"#,
        ] {
            assert_eq!(read(table), expected, "{table:?}");
        }
    }

    #[test]
    fn rows_that_resemble_headers_or_hold_separators_are_data() {
        let expected =
            vec![Word::new("word", 3.0), Word::new("a, b; c", 2.0), Word::new("27\" screen", 1.0)];
        assert_eq!(read("word\t3\na, b; c\t2\n27\" screen\t1\n"), Ok(expected));
    }

    #[test]
    fn a_bad_row_is_named() {
        for weight in ["many", "-3", "NaN", "inf", "1e999", "12x", "", "1,234"] {
            let error = read(&format!("word\tweight\n\ndisk\t2\n\n\ncache\t{weight}\n"));
            assert!(error.unwrap_err().starts_with("w: row 6"), "{weight}");
        }
        for weight in ["NaN", "12x", "n/a", "about 9", ""] {
            let error = read(&format!("oak\t{weight}\nelm\t5\n")).unwrap_err();
            assert!(error.starts_with("w: row 1"), "{error}");
        }
        for (table, place) in [
            ("disk\t2\ncache\n", "row 2"),
            ("disk\t2\n\t3\n", "row 2"),
            ("disk\ncache\n", "row 1"),
            ("disk;7\ncache;1.200\n", "row 2"),
            ("disk,1,5\ncache,2,5", "line 1"),
            ("id,year,word\n1,2024,disk\n", "no column \"weight\""),
        ] {
            assert!(read(table).unwrap_err().contains(place), "{table:?}");
        }
    }

    #[test]
    fn a_last_row_is_a_word_unless_both_name_and_weight_make_it_a_total() {
        for table in ["oak\t3\nelm\t2\ntotal\t1", "oak\t3\nelm\t2\nyew\t5"] {
            assert_eq!(read(table).unwrap().len(), 3, "{table:?}");
        }
    }
}
