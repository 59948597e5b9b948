//! A database in memory, which matches words exactly.

use std::collections::HashSet;

use trawline_classify::{Answer, ClassifyError, Count, Database, Hit, Probe};

#[derive(Default)]
pub struct Memory {
    documents: Vec<(String, HashSet<String>)>,
    pub asked: Vec<String>,
    pub read: Vec<String>,
}

impl Memory {
    /// Each text as many times as its number says.
    pub fn of(texts: &[(usize, &str)]) -> Self {
        texts.iter().flat_map(|&(copies, text)| std::iter::repeat_n(text, copies)).collect()
    }
}

impl<S: AsRef<str>> FromIterator<S> for Memory {
    fn from_iter<I: IntoIterator<Item = S>>(texts: I) -> Self {
        let document = |text: S| {
            let words = text.as_ref().split(|c: char| !c.is_alphanumeric()).map(str::to_lowercase);
            (text.as_ref().to_owned(), words.collect())
        };
        Self { documents: texts.into_iter().map(document).collect(), ..Self::default() }
    }
}

impl Database for Memory {
    type Error = ClassifyError;

    fn ask(&mut self, probe: &Probe, top: usize) -> Result<Answer, ClassifyError> {
        self.asked.push(probe.to_string());
        let matches = (0..self.documents.len())
            .filter(|&at| probe.words().all(|word| self.documents[at].1.contains(word)));
        let hits = matches.clone().take(top).map(|at| Hit { id: at.to_string(), text: None });
        Ok(Answer { hits: hits.collect(), count: Count::exact(matches.count() as u64) })
    }

    fn text(&mut self, id: &str) -> Result<Result<String, String>, ClassifyError> {
        self.read.push(id.to_owned());
        let text = &self.documents[id.parse::<usize>().unwrap()].0;
        Ok(if text.contains("withdrawn") { Err("gone".to_owned()) } else { Ok(text.clone()) })
    }
}
