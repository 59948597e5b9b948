//! Database selection: which of the summarised databases is worth searching for a query.

use std::collections::{BTreeMap, BTreeSet};

use serde::Serialize;
use trawline_text::{Language, TokenKind, tokenize};

use super::Summary;
use crate::{ClassifyError, real};

/// A word that a sample missed is taken to be in this much of one of its documents.
const UNSEEN: f64 = 0.05;

/// How well a database suits a query.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct DatabaseScore {
    /// The database's name.
    pub database: String,
    /// The estimated number of its documents that hold every word; zero if it shows none of them.
    pub score: f64,
    /// For each word that its summary has, the estimated number of documents.
    pub words: BTreeMap<String, f64>,
    /// The words that its summary lacks.
    pub missing: Vec<String>,
}

/// Ranks databases by their estimated matches, taking words as independent, as `bGlOSS` does.
///
/// # Errors
/// If the query has no words.
pub fn rank(
    summaries: &BTreeMap<String, Summary>,
    query: &str,
    language: Language,
) -> Result<Vec<DatabaseScore>, ClassifyError> {
    let mut words = BTreeSet::new();
    tokenize(query, |token| {
        words.extend((token.kind == TokenKind::Word).then(|| token.term.to_owned()));
    });
    let is_telling = |word: &String| !language.stop_words().contains(&word.as_str());
    if words.iter().any(is_telling) {
        words.retain(is_telling);
    }
    if words.is_empty() {
        return Err(ClassifyError::option("the query", "it has no words; give some to search for"));
    }
    let prospect = |(name, summary): (&String, &Summary)| {
        let scale = Scale::of(summary);
        let mut prospect = DatabaseScore {
            database: name.clone(),
            score: scale.documents,
            words: BTreeMap::new(),
            missing: Vec::new(),
        };
        for word in &words {
            let documents = scale.documents_with(summary, word, language);
            prospect.score *= (documents.max(UNSEEN * scale.ratio) / scale.documents).min(1.0);
            if documents > 0.0 {
                prospect.words.insert(word.clone(), documents);
            } else {
                prospect.missing.push(word.clone());
            }
        }
        if prospect.words.is_empty() {
            prospect.score = 0.0;
        }
        prospect
    };
    let mut prospects: Vec<DatabaseScore> = summaries.iter().map(prospect).collect();
    prospects.sort_by(|a, b| b.score.total_cmp(&a.score));
    Ok(prospects)
}

/// How a sample relates to its database.
struct Scale {
    /// How many of the database's documents one sampled document stands for.
    ratio: f64,
    /// The size of the database.
    documents: f64,
}

impl Scale {
    /// Words with both frequencies give the ratio, and the commonest word the size of the sample.
    fn of(summary: &Summary) -> Self {
        let (mut hits, mut sampled, mut most_hits, mut sample) = (0.0, 0.0, 1.0_f64, 0);
        for frequency in summary.words.values() {
            sample = sample.max(frequency.sampled);
            if let Some(count) = frequency.hits.map(real) {
                hits += count;
                sampled += f64::from(frequency.sampled);
                most_hits = most_hits.max(count);
            }
        }
        let ratio = if sampled > 0.0 { (hits / sampled).max(1.0) } else { 1.0 };
        Self { ratio, documents: most_hits.max(ratio * f64::from(sample)) }
    }

    /// The estimated number of documents with the commonest inflection of `word`.
    fn documents_with(&self, summary: &Summary, word: &str, language: Language) -> f64 {
        let stem = language.stem(word);
        // Stemmers work from the end, so inflections start alike.
        let start: String = stem.chars().take(2).collect();
        let nearby =
            summary.words.range(start.clone()..).take_while(|(it, _)| it.starts_with(&start));
        let forms = nearby.filter(|(form, _)| language.stem(form) == stem).map(|(_, it)| it);
        let forms = forms.chain(summary.words.get(word));
        forms.map(|it| it.hits.map_or(f64::from(it.sampled) * self.ratio, real)).fold(0.0, f64::max)
    }
}
