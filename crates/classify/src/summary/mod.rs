//! Content summaries: what a database holds, from a small sample of its documents.

mod rank;
mod sample;

use std::collections::BTreeMap;
use std::fmt::Write;
use std::path::{Path, PathBuf};

pub use self::rank::{DatabaseScore, rank};
pub use self::sample::{Sampled, TOP, summarise};
use crate::{ClassifyError, files};

/// The words of a database.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Summary {
    /// What is known of each word.
    pub words: BTreeMap<String, Frequency>,
}

/// How many documents hold a word.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Frequency {
    /// In the sample.
    pub sampled: u32,
    /// In the whole database, if the word was probed alone.
    pub hits: Option<u64>,
}

impl Summary {
    /// Writes `<category>-<database>.txt`, sorted lines of `word#sample frequency#hits`.
    ///
    /// # Errors
    /// If the file can't be written.
    pub fn save(
        &self,
        folder: &Path,
        category: &str,
        database: &str,
    ) -> Result<PathBuf, ClassifyError> {
        let mut text = String::new();
        for (word, Frequency { sampled, hits }) in &self.words {
            let _ = writeln!(text, "{word}#{sampled}#{}", hits.map_or(-1, i128::from));
        }
        files::write(folder, &files::safe_name(&format!("{category}-{database}.txt")), &text)
    }

    /// Reads the root's summary of each database in `folder`, by the database's name.
    ///
    /// # Errors
    /// If there is none, or one can't be read or is malformed.
    pub fn load_all(folder: &Path) -> Result<BTreeMap<String, Self>, ClassifyError> {
        let mut summaries = BTreeMap::new();
        for (name, path) in files::list(folder)? {
            if let Some(database) =
                name.strip_prefix("Root-").and_then(|it| it.strip_suffix(".txt"))
            {
                summaries.insert(database.to_owned(), Self::load(&path)?);
            }
        }
        if summaries.is_empty() {
            let problem = "it has no Root-*.txt; write summaries with `classify --summary DIR`";
            return Err(ClassifyError::file(folder, problem));
        }
        Ok(summaries)
    }

    fn load(path: &Path) -> Result<Self, ClassifyError> {
        let text = files::read(path)?;
        let entries = files::lines(&text).map(|(number, line)| {
            let problem = "expected `word#sample frequency#hits`, such as `insulin#12#-1`";
            parse_line(line).ok_or_else(|| ClassifyError::line(path, number, problem))
        });
        Ok(Self { words: entries.collect::<Result<_, _>>()? })
    }
}

/// Reads from the right, as a word such as `c#` may hold the separator.
fn parse_line(line: &str) -> Option<(String, Frequency)> {
    let mut fields = line.rsplitn(3, '#').map(str::trim);
    let (hits, sampled, word) = (fields.next()?, fields.next()?, fields.next()?);
    let hits = if hits == "-1" { None } else { Some(hits.parse().ok()?) };
    Some((word.to_lowercase(), Frequency { sampled: sampled.parse().ok()?, hits }))
}
