//! Answers as the rows of a spreadsheet.

use trawline_search::Recommendation;
use trawline_sheets::Cell;

use crate::Answer;

/// The columns that are added before the hits, for each hit, and after the hits.
const POST_COLUMNS: [&str; 3] = ["confident", "note", "keywords"];
const HIT_COLUMNS: [&str; 4] = ["section", "link", "excerpt", "terms"];
const LAST_COLUMNS: [&str; 2] = ["confidence", "covered"];

/// The shape of a table of posts with their answers.
#[derive(Clone, Debug)]
pub struct AnswerTable {
    columns: Vec<String>,
}

impl AnswerTable {
    /// The user's `own` columns, then ours for `limit` hits, under names that are not taken.
    #[must_use]
    pub fn new(own: &[String], limit: usize) -> Self {
        let of_hits = (1..=limit).flat_map(|rank| HIT_COLUMNS.map(|name| format!("{name} {rank}")));
        let mut columns = own.to_vec();
        for mut name in POST_COLUMNS
            .map(str::to_owned)
            .into_iter()
            .chain(of_hits)
            .chain(LAST_COLUMNS.map(str::to_owned))
        {
            while own.iter().any(|taken| taken.eq_ignore_ascii_case(&name)) {
                name.insert_str(0, "new ");
            }
            columns.push(name);
        }
        Self { columns }
    }

    /// The names of its columns.
    #[must_use]
    pub fn columns(&self) -> &[String] {
        &self.columns
    }

    /// A cell for each column.
    #[must_use]
    pub fn cells(&self, answer: &Answer) -> Vec<Cell> {
        let mut cells = answer.row.cells.all.clone();
        let (remark, keywords) = (answer.remark().into(), answer.keyword_list().into());
        cells.extend([Cell::Bool(answer.confident), remark, keywords]);
        for Recommendation { hit, terms } in &answer.hits {
            let trail = hit.best.trail.iter().chain([&hit.best.heading]).map(String::as_str);
            cells.extend([
                trail.collect::<Vec<_>>().join(" › ").into(),
                Cell::Link(hit.best.url.clone()),
                hit.best.snippet.text.clone().into(),
                terms.join(", ").into(),
            ]);
        }
        cells.resize(self.columns.len() - LAST_COLUMNS.len(), Cell::Empty);
        let confidence = format!("{:.2}", answer.confidence);
        cells.extend([Cell::Number(confidence), Cell::Bool(answer.covered)]);
        cells
    }
}

impl Answer {
    /// Why its hits are no answer, if they are not.
    #[must_use]
    pub fn remark(&self) -> &'static str {
        match self {
            Self { empty: true, .. } => "empty post",
            Self { confident: false, covered: true, .. } => "no section is sure to answer it",
            Self { confident: false, .. } => "nothing seems to answer it",
            _ => "",
        }
    }

    /// Its keywords, between commas.
    #[must_use]
    pub fn keyword_list(&self) -> String {
        self.keywords.iter().map(|keyword| &*keyword.text).collect::<Vec<_>>().join(", ")
    }
}
