//! Reading judgments: our JSON Lines, or a folder in BEIR's layout.

use std::collections::BTreeMap;
use std::path::Path;

use percent_encoding::percent_decode_str;
use serde_json::Value;
use trawline_posts::PostRow;
use trawline_search::{Hit, Post};
use trawline_sheets::Numerals;

use crate::Error;
use crate::input::{Record, parse_records, read_records, scalar};

/// Queries or posts, each with the pages that answer it.
#[derive(Clone, Debug)]
pub struct Judgments(pub(super) Vec<Judgment>);

#[derive(Clone, Debug)]
pub(super) struct Judgment {
    pub id: String,
    /// The query, or the first words of the post.
    pub query: String,
    /// What is to be recommended for, if it is no search that is judged.
    pub post: Option<Post>,
    pub relevant: Vec<Relevant>,
}

#[derive(Clone, Debug)]
pub(super) struct Relevant {
    /// A page's id or URL, perhaps with an anchor.
    pub name: String,
    pub grade: f64,
}

impl Judgments {
    /// Reads lines of `{id, query, relevant}` or `{id, title, text, code, relevant}`, or a BEIR
    /// folder with its test split. Queries that have no relevant page are left out.
    pub fn read(path: &Path) -> Result<Self, Error> {
        Self::of(
            if path.is_dir() {
                super::beir::read(path)?
            } else {
                from_records(&read_records(path)?)?
            },
            path,
        )
    }

    /// Reads such lines from a text, which errors call `name`.
    pub fn parse(text: &str, name: &str) -> Result<Self, Error> {
        Self::of(from_records(&parse_records(text, name.as_ref())?)?, name.as_ref())
    }

    fn of(mut judgments: Vec<Judgment>, path: &Path) -> Result<Self, Error> {
        judgments.retain(|judgment| !judgment.relevant.is_empty());
        if judgments.is_empty() {
            return Err(Error::NoJudgments(path.into()));
        }
        Ok(Self(judgments))
    }
}

fn from_records(records: &[Record<'_>]) -> Result<Vec<Judgment>, Error> {
    let mut judgments = Vec::new();
    for (place, record) in records.iter().enumerate() {
        let judged = |name: Option<String>, grade: Option<f64>| {
            Some(Relevant { name: name?, grade: grade? })
        };
        let relevant: Option<Vec<_>> = match record.field(&["relevant"]) {
            Some(Value::Array(names)) => {
                names.iter().map(|name| judged(scalar(name), Some(1.0))).collect()
            }
            Some(Value::Object(grades)) => grades
                .iter()
                .map(|(name, grade)| judged(Some(name.clone()), number(grade)))
                .collect(),
            one => judged(one.and_then(scalar), Some(1.0)).map(|one| vec![one]),
        };
        let mut relevant = relevant.ok_or_else(|| record.lacks("relevant"))?;
        relevant.retain(|relevant| relevant.grade > 0.0);
        let post = post_of(record);
        let query =
            post.as_ref().map_or_else(|| record.text(&["query"]), |post| Ok(post.headline()))?;
        judgments.push(Judgment { id: record.id(place), query, post, relevant });
    }
    Ok(judgments)
}

/// A finite number, which a spreadsheet's export may have put in quotes.
fn number(value: &Value) -> Option<f64> {
    Numerals::default().read(&scalar(value)?).ok()
}

/// The post of a record that has no query.
fn post_of(record: &Record<'_>) -> Option<Post> {
    let part = |names: &[&str]| record.text(names).unwrap_or_default();
    let post =
        Post { title: part(&["title"]), text: part(&["text", "body"]), code: part(&["code"]) };
    (record.field(&["query"]).is_none() && !post.is_empty())
        .then(|| PostRow::alone(post).clean().question)
}

impl Judgment {
    /// What is judged about the hit's page.
    pub fn of<'a>(&'a self, hit: &'a Hit) -> impl Iterator<Item = &'a Relevant> {
        self.of_page(&hit.id, hit.best.url.split('#').next().unwrap_or_default())
    }

    /// What is judged about the page with this id and address.
    pub fn of_page<'a>(
        &'a self,
        id: &'a str,
        address: &'a str,
    ) -> impl Iterator<Item = &'a Relevant> {
        self.relevant.iter().filter(move |relevant| {
            let page = relevant.page();
            let path = percent_decode_str(page.trim_start_matches('/')).decode_utf8_lossy();
            relevant.name == id || page == address || path == id
        })
    }

    /// The best grade of each relevant page, highest first.
    pub fn ideal_grades(&self) -> Vec<f64> {
        let mut pages = BTreeMap::new();
        for relevant in &self.relevant {
            let grade = pages.entry(relevant.page()).or_insert(0.0);
            *grade = relevant.grade.max(*grade);
        }
        let mut grades: Vec<f64> = pages.into_values().collect();
        grades.sort_by(|a, b| b.total_cmp(a));
        grades
    }
}

impl Relevant {
    pub fn page(&self) -> &str {
        self.name.split('#').next().unwrap_or_default()
    }

    /// The anchor that it names in the hit's page. A `#` in the page's own id is none.
    pub fn anchor(&self, hit: &Hit) -> Option<String> {
        let (_, anchor) = self.name.split_once('#').filter(|_| self.name != hit.id)?;
        Some(percent_decode_str(anchor).decode_utf8_lossy().into_owned())
    }
}
