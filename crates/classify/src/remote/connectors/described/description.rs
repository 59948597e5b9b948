//! What a connector's file says.

use std::path::Path;

use regex::{Regex, RegexBuilder};
use serde::{Deserialize, Deserializer};
use serde_json::Value;
use trawline_extract::Extractor;

use super::number;
use crate::{ClassifyError, Count};

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub(super) struct Description {
    /// What summaries are named by.
    pub name: Option<String>,
    pub url: String,
    /// JSON to post.
    pub body: Option<Value>,
    /// What stands between the words of a probe.
    #[serde(default = "space")]
    pub separator: String,
    pub count: Counting,
    pub results: Option<Listing>,
}

/// Where the count is.
#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub(super) struct Counting {
    pub pointer: Option<String>,
    pub selector: Option<String>,
    /// Its first group, or else all that it matches, holds the count.
    #[serde(default, deserialize_with = "pattern")]
    pattern: Option<Regex>,
    /// What a reply says in place of a count of zero.
    none: Option<String>,
    /// The pointer to a flag that marks a count as incomplete.
    pub partial: Option<String>,
    #[serde(default)]
    pub estimate: bool,
    pub cap: Option<u64>,
}

/// Where the results are.
#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub(super) struct Listing {
    pub pointer: Option<String>,
    pub selector: Option<String>,
    /// The pointer, within a result, to its address.
    pub url: Option<String>,
    /// The pointers, within a result, to its text.
    #[serde(default)]
    pub text: Vec<String>,
}

impl Description {
    pub fn parse(text: &str, path: &Path) -> Result<Self, ClassifyError> {
        // The parser's own message would quote the line, which may hold an API key.
        let description: Self = toml::from_str(text).map_err(|error| {
            let before = text.get(..error.span().map_or(0, |span| span.start)).unwrap_or_default();
            ClassifyError::line(path, before.split('\n').count(), error.message())
        })?;
        description.check().map_err(|problem| ClassifyError::file(path, problem))?;
        Ok(description)
    }

    pub fn has_slot(&self, slot: &str) -> bool {
        self.url.contains(slot)
            || self.body.as_ref().is_some_and(|it| it.to_string().contains(slot))
    }

    fn check(&self) -> Result<(), String> {
        let Self { count, results, .. } = self;
        let is_json = count.pointer.is_some();
        let is_mismatched =
            |it: &Listing| (it.pointer.is_some(), it.selector.is_some()) != (is_json, !is_json);
        let problems = [
            (!self.has_slot("{query}"), "put {query} where the words go, in url or body"),
            (
                is_json == count.selector.is_some() && (is_json || count.pattern.is_none()),
                "give [count] a pointer for JSON, or else a selector or a pattern for HTML",
            ),
            (
                results.as_ref().is_some_and(is_mismatched),
                "give [results] a pointer if [count] has one, and a selector if not",
            ),
            (
                count.none.as_ref().is_some_and(|none| none.trim().is_empty()),
                "`none` is empty; remove it",
            ),
            (
                self.name.as_ref().is_some_and(|name| name.trim().is_empty()),
                "`name` is empty; remove it",
            ),
        ];
        if let Some((_, problem)) = problems.into_iter().find(|(applies, _)| *applies) {
            return Err(problem.to_owned());
        }
        let listed = results.iter().flat_map(|it| it.pointer.iter().chain(&it.url).chain(&it.text));
        let mut pointers = count.pointer.iter().chain(&count.partial).chain(listed);
        if let Some(pointer) = pointers.find(|it| !it.is_empty() && !it.starts_with('/')) {
            return Err(format!("{pointer:?} is not a JSON pointer; write it like /hits/total"));
        }
        let mut selectors = count.selector.iter().chain(results.iter().flat_map(|it| &it.selector));
        selectors
            .try_for_each(|it| Extractor::new(Some(it), &[]).map(drop).map_err(|it| it.to_string()))
    }
}

impl Counting {
    /// The count in a piece of text.
    pub fn read(&self, text: &str) -> Option<Count> {
        let Some(pattern) = &self.pattern else {
            return self.says_none(text).or_else(|| number::in_text(text, 0..text.len()));
        };
        let captures = pattern.captures(text)?;
        number::in_text(text, captures.get(1).or_else(|| captures.get(0))?.range())
    }

    /// Zero, if `text` says that there are no results.
    pub fn says_none(&self, text: &str) -> Option<Count> {
        let none = self.none.as_ref()?.to_lowercase();
        let text = text.to_lowercase();
        // "0 results" is not said by "10 results".
        let stands_alone = |(at, _)| !text[..at].ends_with(|c: char| c.is_ascii_digit());
        text.match_indices(&none).any(stands_alone).then_some(Count::exact(0))
    }
}

fn space() -> String {
    " ".to_owned()
}

fn pattern<'de, D: Deserializer<'de>>(deserializer: D) -> Result<Option<Regex>, D::Error> {
    let pattern =
        RegexBuilder::new(&String::deserialize(deserializer)?).case_insensitive(true).build();
    pattern.map(Some).map_err(serde::de::Error::custom)
}
