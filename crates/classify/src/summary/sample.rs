//! Drawing the sample: the top documents of the probes that were asked anyway.

use std::collections::{BTreeMap, BTreeSet};

use foldhash::HashSet;
use trawline_text::{TokenKind, tokenize};

use super::Summary;
use crate::{Accuracy, CategoryId, ClassifyError, Database, Probe, Probing};

/// How many documents of each probe are sampled.
pub const TOP: usize = 4;

/// The summary of one visited category.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Sampled {
    /// The category's path.
    pub path: String,
    /// The category's name in a file name.
    pub file_stem: String,
    /// The number of documents in its sample.
    pub documents: usize,
    /// Their words.
    pub summary: Summary,
}

/// Summarises the root and each category that qualified, reading each document once. A document
/// that can't be read is left out, and `warn` is told why.
///
/// A category's sample comes from the probes of its children, and of those of its visited
/// descendants. A leaf has no children, so is sampled by its own probes.
///
/// # Errors
/// If the database fails, or none of its documents can be read.
pub fn summarise<D: Database>(
    probing: &Probing<'_>,
    database: &mut D,
    warn: &mut dyn FnMut(String),
) -> Result<Vec<Sampled>, D::Error> {
    let Probing { tree, classification, answers } = probing;
    let documents = read_documents(probing, database, warn)?;
    let qualified = classification.nodes.iter().filter(|node| node.qualifies);
    let visited = std::iter::once(CategoryId::ROOT).chain(qualified.map(|node| node.id));
    let sample = |id: CategoryId| {
        let is_leaf = tree[id].children.is_empty();
        let is_below = |other| tree.lineage(other).skip(usize::from(!is_leaf)).any(|it| it == id);
        let nodes = classification.nodes.iter().filter(|node| is_below(node.id));
        let probes: Vec<&Probe> = nodes.flat_map(|node| &tree[node.id].probes).collect();
        let hits = probes
            .iter()
            .filter_map(|probe| answers.get(probe))
            .flat_map(|it| it.hits.iter().take(TOP));
        let ids: BTreeSet<&str> = hits.map(|hit| hit.id.as_str()).collect();
        let sample: Vec<_> = ids.into_iter().filter_map(|id| documents.get(id)).collect();
        Sampled {
            path: tree[id].path.clone(),
            file_stem: tree.file_stem(id),
            documents: sample.len(),
            summary: tally(&sample, &probes, probing),
        }
    };
    Ok(visited.map(sample).collect())
}

/// The distinct words of each listed document that can be read, by its id.
fn read_documents<'p, D: Database>(
    probing: &'p Probing<'_>,
    database: &mut D,
    warn: &mut dyn FnMut(String),
) -> Result<BTreeMap<&'p str, HashSet<Box<str>>>, D::Error> {
    let hits = probing.answers.values().flat_map(|answer| answer.hits.iter().take(TOP));
    let listed: BTreeMap<&str, _> = hits.map(|hit| (hit.id.as_str(), &hit.text)).collect();
    let (mut documents, mut failures) = (BTreeMap::new(), Vec::new());
    for (&id, text) in &listed {
        let words = match text {
            Some(text) => Ok(distinct_words(text)),
            None => database.text(id)?.map(|text| distinct_words(&text)),
        };
        match words {
            Ok(words) => drop(documents.insert(id, words)),
            Err(why) => failures.push(format!("{id:?}: {why}")),
        }
    }
    let (failed, listed) = (failures.len(), listed.len());
    match failures.into_iter().next() {
        Some(first) if failed == listed => {
            return Err(ClassifyError::NoSample { listed, first }.into());
        }
        Some(first) => {
            warn(format!("{failed} of {listed} results are not in the sample; the first: {first}"));
        }
        None if listed == 0 && probing.answers.values().any(|it| it.count.value > 0) => {
            warn(
                "the database listed no results, so its summaries hold only hit counts".to_owned(),
            );
        }
        None => {}
    }
    Ok(documents)
}

fn distinct_words(text: &str) -> HashSet<Box<str>> {
    let mut words = HashSet::default();
    tokenize(text, |token| {
        if token.kind == TokenKind::Word && !words.contains(token.term) {
            words.insert(token.term.into());
        }
    });
    words
}

/// The words of the sample, and the single words among `probes` even where it lacks them.
fn tally(sample: &[&HashSet<Box<str>>], probes: &[&Probe], probing: &Probing<'_>) -> Summary {
    let mut summary = Summary::default();
    for word in sample.iter().copied().flatten() {
        match summary.words.get_mut(&**word) {
            Some(frequency) => frequency.sampled += 1,
            None => summary.words.entry(word.to_string()).or_default().sampled = 1,
        }
    }
    let own: HashSet<&Probe> = probes.iter().copied().collect();
    for (probe, answer) in &probing.answers {
        // The file has no way to mark a bound, which would then pass for the count.
        let is_known = probe.words().count() == 1 && answer.count.accuracy != Accuracy::LowerBound;
        if is_known && (own.contains(probe) || summary.words.contains_key(probe.as_str())) {
            summary.words.entry(probe.to_string()).or_default().hits = Some(answer.count.value);
        }
    }
    summary
}
