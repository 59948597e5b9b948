//! Judgments in BEIR's layout: a file of queries, and a table of the grades of their pages.

use std::collections::HashMap;
use std::path::Path;

use trawline_sheets::{Column, Layout, Table};

use super::judgments::{Judgment, Relevant};
use crate::Error;
use crate::input::read_records;

const COLUMNS: [Column<'_>; 3] = [
    Column::new("query-id").also(&["qid", "query"]).required(),
    Column::new("corpus-id").also(&["doc id", "document id", "pid"]).required(),
    Column::new("score").also(&["grade", "relevance", "rel"]).numeric().required(),
];

/// The queries of a folder, each with the pages that its test split finds relevant.
pub(super) fn read(folder: &Path) -> Result<Vec<Judgment>, Error> {
    let flat = Some(folder.join("qrels.tsv")).filter(|path| path.exists());
    let path = flat.unwrap_or_else(|| folder.join("qrels").join("test.tsv"));
    let mut table = Table::open(&path, &Layout::of(&COLUMNS).or_in_order())?;
    let [query, page, grade] = ["query-id", "corpus-id", "score"].map(|role| table.position(role));
    let mut relevant: HashMap<String, Vec<Relevant>> = HashMap::new();
    while let Some(row) = table.next().transpose()? {
        let page = Relevant { name: row.text(page).to_owned(), grade: table.number(&row, grade)? };
        if page.grade > 0.0 {
            relevant.entry(row.text(query).to_owned()).or_default().push(page);
        }
    }
    let queries = folder.join("queries.jsonl");
    let mut judgments = Vec::new();
    for (place, record) in read_records(&queries)?.iter().enumerate() {
        let (id, query) = (record.id(place), record.text(&["text", "query"])?);
        let relevant = relevant.remove(&id).unwrap_or_default();
        judgments.push(Judgment { id, query, post: None, relevant });
    }
    // Scores over the rest would pass for those of the whole set.
    let count = relevant.len();
    match relevant.into_keys().min() {
        Some(id) => Err(Error::MissingQueries { grades: path, count, id }),
        None => Ok(judgments),
    }
}
