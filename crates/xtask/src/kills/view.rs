//! What readers see of a data folder.

use std::path::Path;

use anyhow::Result;
use serde_json::Value;

use crate::generated::text::push_word;
use crate::trawline::{Trawline, json_lines};

/// The queries, as places of words by frequency: from words of every page to words of a few.
const QUERIES: [&[u32]; 4] = [&[24], &[27, 35], &[300], &[1000, 2000, 3000]];

/// The fields of a page that owe nothing to the clock.
const PAGE_FIELDS: [&str; 5] = ["url", "title", "rank", "inlinks", "depth"];

/// The stored pages, and the hits of a few searches.
#[derive(Clone, Default, PartialEq)]
pub struct View {
    /// One line for each page, in the order of `pages`.
    pub pages: Vec<String>,
    /// One line for each hit, in the order of `search`.
    pub hits: Vec<String>,
}

impl View {
    /// Runs `search` and `pages` on the folder `data`.
    pub fn of(trawline: &Trawline, data: &Path) -> Result<Self> {
        let mut hits = Vec::new();
        for ranks in QUERIES {
            let mut query = String::new();
            for &rank in ranks {
                push_word(&mut query, rank);
                query.push(' ');
            }
            let mut search = trawline.command(data, "search");
            for reply in json_lines::<Value>(search.args([query.trim(), "-n", "50", "--json"]))? {
                let found = reply["hits"].as_array().into_iter().flatten();
                hits.extend(found.map(|hit| format!("{query}(total {}): {hit}", reply["total"])));
            }
        }
        let pages: Vec<Value> = json_lines(trawline.command(data, "pages").arg("--json"))?;
        let line =
            |page: &Value| PAGE_FIELDS.map(|field| format!("{field} {}", page[field])).join(", ");
        Ok(Self { pages: pages.iter().map(line).collect(), hits })
    }

    /// Where this view first departs from `expected`, if it does.
    pub fn difference(&self, expected: &Self) -> Option<String> {
        first_difference("page", &self.pages, &expected.pages)
            .or_else(|| first_difference("hit", &self.hits, &expected.hits))
    }
}

fn first_difference(kind: &str, found: &[String], expected: &[String]) -> Option<String> {
    let place = (0..found.len().max(expected.len())).find(|&n| found.get(n) != expected.get(n))?;
    let [found, expected] =
        [found, expected].map(|lines| lines.get(place).map_or("nothing", String::as_str));
    Some(format!("{kind} {place} is\n    {found}\n  instead of\n    {expected}"))
}

#[cfg(test)]
mod tests {
    use super::*;

    fn view(hits: &[&str]) -> View {
        View { pages: vec!["home".into()], hits: hits.iter().map(ToString::to_string).collect() }
    }

    #[test]
    fn a_lost_or_repeated_hit_is_a_difference() {
        assert_eq!(view(&["a"]).difference(&view(&["a"])), None);
        let lost = view(&["a"]).difference(&view(&["a", "b"])).unwrap();
        assert_eq!(lost, "hit 1 is\n    nothing\n  instead of\n    b");
        assert!(view(&["a", "a"]).difference(&view(&["a"])).is_some());
    }
}
