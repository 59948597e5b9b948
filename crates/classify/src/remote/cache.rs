//! The answers of a run so far, in a file that only grows, so that a broken run resumes.

use std::fs::{self, File};
use std::io::{BufRead, BufReader, ErrorKind, Write};
use std::path::{Path, PathBuf};
use std::time::{Duration, SystemTime};

use foldhash::HashMap;
use serde::{Deserialize, Serialize};
use xxhash_rust::xxh3::xxh3_128;

use crate::{Answer, ClassifyError, Probe};

/// Older answers describe another database. Two days outlast a daily quota that has run out.
const LIFETIME: Duration = Duration::from_hours(48);

pub(super) struct Cache {
    path: PathBuf,
    file: File,
    /// By probe: how many hits were asked for, and the answer.
    answers: HashMap<String, (usize, Answer)>,
    texts: HashMap<String, String>,
}

#[derive(Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
enum Record {
    Answer { probe: String, top: usize, answer: Answer },
    Text { id: String, text: String },
}

impl Cache {
    /// Opens the cache of the database that `identity` describes.
    pub fn open(folder: &Path, identity: &str, fresh: bool) -> Result<Self, ClassifyError> {
        fs::create_dir_all(folder).map_err(ClassifyError::io(folder))?;
        let path = folder.join(format!("{:032x}.jsonl", xxh3_128(identity.as_bytes())));
        if fresh {
            remove(&path)?;
        }
        let file = File::options().read(true).append(true).create(true).open(&path);
        let file = file.map_err(ClassifyError::io(&path))?;
        let (mut answers, mut texts) = (HashMap::default(), HashMap::default());
        for line in BufReader::new(&file).split(b'\n') {
            // A line that a kill cut short is simply asked for again.
            let entry = serde_json::from_slice(&line.map_err(ClassifyError::io(&path))?).ok();
            let is_recent =
                |(at, _): &(SystemTime, Record)| at.elapsed().is_ok_and(|age| age < LIFETIME);
            match entry.filter(is_recent).map(|(_, record)| record) {
                Some(Record::Answer { probe, top, answer }) => {
                    drop(answers.insert(probe, (top, answer)));
                }
                Some(Record::Text { id, text }) => drop(texts.insert(id, text)),
                None => {}
            }
        }
        Ok(Self { path, file, answers, texts })
    }

    /// The number of probes that have an answer.
    pub fn answers(&self) -> usize {
        self.answers.len()
    }

    /// The answer to a probe, if it was asked for at least `top` hits.
    pub fn answer(&self, probe: &Probe, top: usize) -> Option<&Answer> {
        self.answers
            .get(probe.as_str())
            .filter(|(asked, _)| *asked >= top)
            .map(|(_, answer)| answer)
    }

    pub fn keep_answer(
        &mut self,
        probe: &Probe,
        top: usize,
        answer: &Answer,
    ) -> Result<(), ClassifyError> {
        self.answers.insert(probe.to_string(), (top, answer.clone()));
        self.append(&Record::Answer { probe: probe.to_string(), top, answer: answer.clone() })
    }

    /// The text that an earlier run fetched. No run needs one twice.
    pub fn take_text(&mut self, id: &str) -> Option<String> {
        self.texts.remove(id)
    }

    pub fn keep_text(&mut self, id: &str, text: &str) -> Result<(), ClassifyError> {
        self.append(&Record::Text { id: id.to_owned(), text: text.to_owned() })
    }

    pub fn discard(self) -> Result<(), ClassifyError> {
        drop(self.file);
        remove(&self.path)
    }

    /// The line feed comes first, to end any line that was cut short.
    fn append(&mut self, record: &Record) -> Result<(), ClassifyError> {
        let mut line = b"\n".to_vec();
        serde_json::to_writer(&mut line, &(SystemTime::now(), record))
            .map_err(std::io::Error::from)
            .and_then(|()| self.file.write_all(&line))
            .map_err(ClassifyError::io(&self.path))
    }
}

fn remove(path: &Path) -> Result<(), ClassifyError> {
    match fs::remove_file(path) {
        Err(cause) if cause.kind() != ErrorKind::NotFound => Err(ClassifyError::io(path)(cause)),
        _ => Ok(()),
    }
}
