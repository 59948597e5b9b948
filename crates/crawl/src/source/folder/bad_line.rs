//! The report of a JSON line that holds no document, and what can be read back from it.

use serde_json::value::RawValue;
use trawline_model::{FetchStatus, Status};

use super::json_fields::text_of;

const ID_LABEL: &str = " (id ";
/// Longer ids would swamp the report.
const LONGEST_ID: usize = 2048;

/// A bad line, known by its file and its problem, since its number sessions with every edit.
#[derive(PartialEq, Eq, Hash)]
pub(crate) struct BadLine {
    file: String,
    problem: String,
}

impl BadLine {
    /// The fetch status of `line`, which names its id if that can be made out.
    pub(crate) fn fetch_status(number: usize, line: &[u8], problem: &str) -> FetchStatus {
        let id = ["\"id\"", "\"_id\"", "\"url\""].iter().find_map(|key| value_after(line, key));
        let id = id.filter(|id| id.len() <= LONGEST_ID).map(serde_json::Value::from);
        let id = id.map(|id| format!("{ID_LABEL}{id})")).unwrap_or_default();
        FetchStatus::new(Status::Unreadable, format!("line {number}: {problem}{id}"))
    }

    /// The bad line that a record reports, if it reports one.
    pub fn of(url: &str, fetch_status: &FetchStatus) -> Option<Self> {
        let (number, problem) = fetch_status.detail.strip_prefix("line ")?.split_once(": ")?;
        Some(Self { file: url.strip_suffix(number)?.to_owned(), problem: problem.to_owned() })
    }

    pub fn id(&self) -> Option<String> {
        serde_json::from_str(self.problem.split_once(ID_LABEL)?.1.strip_suffix(')')?).ok()
    }
}

fn value_after(line: &[u8], key: &str) -> Option<String> {
    let at = memchr::memmem::find(&line.to_ascii_lowercase(), key.as_bytes())?;
    let rest = line[at + key.len()..].trim_ascii_start().strip_prefix(b":")?;
    let value: &RawValue =
        serde::Deserialize::deserialize(&mut serde_json::Deserializer::from_slice(rest)).ok()?;
    text_of(value.get())
}
