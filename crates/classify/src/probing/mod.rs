//! The walk down the tree: which probes are asked, and which categories qualify.

mod adjust;
mod uncertainty;

use std::collections::BTreeMap;

use serde::Serialize;

use self::adjust::Adjustment;
use crate::{Accuracy, Answer, CategoryId, ClassifyError, Count, Database, Probe, Tree, real};

/// With a matrix, how many probes of each category are asked before any decision.
pub(crate) const OPENING: usize = 6;
/// The most probes that are asked after those, to settle close decisions.
const FURTHER: usize = 120;
/// Lets a product of shares reach a threshold that it equals on paper.
const ROUNDING: f64 = 1e-12;

/// What a category must reach for a database to be placed in it.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, utoipa::ToSchema)]
pub struct Thresholds {
    specificity: f64,
    coverage: f64,
    /// Whether the coverage is the default, which is lower for a small database.
    #[serde(skip)]
    is_default: bool,
}

impl Thresholds {
    /// The default share of a database's documents.
    pub const SPECIFICITY: f64 = 0.6;
    /// The default number of documents, for a database that is large or of unknown size.
    pub const COVERAGE: f64 = 100.0;

    /// Thresholds on the share and the number of a database's documents that are in a category.
    ///
    /// # Errors
    /// If either is out of its range.
    pub fn new(specificity: f64, coverage: impl Into<Option<f64>>) -> Result<Self, ClassifyError> {
        let given = coverage.into();
        let coverage = given.unwrap_or(Self::COVERAGE);
        if !(0.0..=1.0).contains(&specificity) {
            return Err(ClassifyError::option("--specificity", "give a share from 0 to 1"));
        }
        if !(0.0..f64::INFINITY).contains(&coverage) {
            return Err(ClassifyError::option(
                "--coverage",
                "give a number of documents, 0 or more",
            ));
        }
        Ok(Self { specificity, coverage, is_default: given.is_none() })
    }

    /// The thresholds for a database of so many documents. The default coverage is at most a fifth
    /// of them, but more than one match.
    #[must_use]
    pub fn for_size(self, documents: u64) -> Self {
        let coverage = self.coverage.min(real(documents.div_ceil(5).max(2)));
        if self.is_default { Self { coverage, ..self } } else { self }
    }
}

/// Where a database belongs.
#[derive(Clone, Debug, PartialEq, Serialize, utoipa::ToSchema)]
pub struct Classification {
    /// The paths of the deepest categories that qualify, or `Root`.
    pub categories: Vec<String>,
    /// Every category that was measured, each before its children.
    pub nodes: Vec<Node>,
    /// Whether a confusion matrix adjusted the figures.
    pub adjusted: bool,
    /// Why no category qualifies, if none does.
    pub reason: Option<String>,
}

/// The figures of one category.
#[derive(Clone, Debug, PartialEq, Serialize, utoipa::ToSchema)]
pub struct Node {
    /// Its path, such as `Root/Health`.
    pub path: String,
    /// How many of the database's documents are in it.
    pub coverage: u64,
    /// What share of them that is.
    pub specificity: f64,
    /// How far the coverage can be trusted.
    pub accuracy: Accuracy,
    /// Whether it reaches both thresholds.
    pub qualifies: bool,
    #[serde(skip)]
    pub(crate) id: CategoryId,
}

/// A classification, with the answers that it rests on.
#[derive(Clone, Debug)]
pub struct Probing<'t> {
    /// Where the database belongs.
    pub classification: Classification,
    /// The answer to each probe that was asked. None is asked twice.
    pub answers: BTreeMap<&'t Probe, Answer>,
    pub(crate) tree: &'t Tree,
}

/// Classifies `database`, asking it for the best `top` documents along with each count.
///
/// Without a matrix, every probe of the children of each qualifying category is asked. With one,
/// only the first few are, and then those that best settle whichever decision is closest.
///
/// # Errors
/// If the database fails to answer a probe.
pub fn classify<'t, D: Database>(
    tree: &'t Tree,
    database: &mut D,
    thresholds: Thresholds,
    top: usize,
) -> Result<Probing<'t>, D::Error> {
    let adjustment = tree.matrix.as_ref().map(|matrix| Adjustment::new(tree, matrix));
    run(Walk { tree, thresholds, adjustment, pages: None, answers: BTreeMap::new() }, database, top)
}

/// Classifies a `database` for which the number of `pages` in each category has been
/// [estimated](crate::estimate_pages). That is then its coverage, in place of a sum of hit counts.
///
/// # Errors
/// If the database fails to answer a probe.
pub fn classify_pages<'t, D: Database>(
    tree: &'t Tree,
    database: &mut D,
    pages: Vec<u64>,
    thresholds: Thresholds,
    top: usize,
) -> Result<Probing<'t>, D::Error> {
    let (pages, answers) = (Some(pages), BTreeMap::new());
    run(Walk { tree, thresholds, adjustment: None, pages, answers }, database, top)
}

fn run<'t, D: Database>(
    mut walk: Walk<'t>,
    database: &mut D,
    top: usize,
) -> Result<Probing<'t>, D::Error> {
    let (tree, thresholds, mut further) = (walk.tree, walk.thresholds, FURTHER);
    loop {
        let (nodes, mut wanted) = walk.descend();
        if let Some(adjustment) = walk.adjustment.as_ref().filter(|_| wanted.is_empty()) {
            wanted = uncertainty::most_telling(adjustment, &walk.answers, &nodes, thresholds);
            wanted.truncate(further);
            further -= wanted.len();
        }
        if wanted.is_empty() {
            return Ok(Probing {
                classification: walk.conclude(nodes),
                answers: walk.answers,
                tree,
            });
        }
        for probe in wanted {
            if !walk.answers.contains_key(probe) {
                walk.answers.insert(probe, database.ask(probe, top)?);
            }
        }
        if let Some(adjustment) = &mut walk.adjustment {
            adjustment.fit(&walk.answers);
        }
    }
}

struct Walk<'t> {
    tree: &'t Tree,
    thresholds: Thresholds,
    adjustment: Option<Adjustment<'t>>,
    /// The number of pages in and below each category, if that has been estimated.
    pages: Option<Vec<u64>>,
    answers: BTreeMap<&'t Probe, Answer>,
}

impl<'t> Walk<'t> {
    /// Goes down as far as the answers so far allow. Also returns the probes that it lacked.
    fn descend(&self) -> (Vec<Node>, Vec<&'t Probe>) {
        let (mut nodes, mut lacking) = (Vec::new(), Vec::new());
        let mut pending = self.measure_children(CategoryId::ROOT, 1.0, &mut lacking);
        pending.reverse();
        while let Some(node) = pending.pop() {
            if node.qualifies {
                let children = self.measure_children(node.id, node.specificity, &mut lacking);
                pending.extend(children.into_iter().rev());
            }
            nodes.push(node);
        }
        (nodes, lacking)
    }

    /// The figures of a category's children; or none, if probes are first added to `lacking`.
    fn measure_children(
        &self,
        parent: CategoryId,
        specificity: f64,
        lacking: &mut Vec<&'t Probe>,
    ) -> Vec<Node> {
        let children = &self.tree[parent].children;
        let before = lacking.len();
        for &child in children {
            let all = || self.tree[child].probes.iter().collect();
            let needed = self.adjustment.as_ref().map_or_else(all, |it| it.opening(child));
            lacking.extend(needed.into_iter().filter(|probe| !self.answers.contains_key(probe)));
        }
        if lacking.len() > before {
            return Vec::new();
        }
        let coverages: Vec<Count> = children.iter().map(|&child| self.coverage(child)).collect();
        let total: f64 = coverages.iter().map(|count| real(count.value)).sum();
        let node = |(&id, count): (&CategoryId, Count)| {
            let coverage = real(count.value);
            let specificity = if total > 0.0 { specificity * coverage / total } else { 0.0 };
            let qualifies = total > 0.0
                && coverage >= self.thresholds.coverage
                && specificity + ROUNDING >= self.thresholds.specificity;
            let Count { value: coverage, accuracy } = count;
            Node {
                path: self.tree[id].path.clone(),
                coverage,
                specificity,
                accuracy,
                qualifies,
                id,
            }
        };
        children.iter().zip(coverages).map(node).collect()
    }

    fn is_adjusted(&self, id: CategoryId, probe: &Probe) -> bool {
        self.adjustment.as_ref().is_some_and(|adjustment| adjustment.covers(id, probe))
    }

    fn coverage(&self, id: CategoryId) -> Count {
        if let Some(pages) = &self.pages {
            return Count::exact(pages[id.0]);
        }
        let plain = self.tree[id].probes.iter().filter(|probe| !self.is_adjusted(id, probe));
        let adjusted = self.adjustment.as_ref().and_then(|adjustment| adjustment.coverage(id));
        plain.map(|probe| self.answers[probe].count).chain(adjusted).sum()
    }

    fn conclude(&self, nodes: Vec<Node>) -> Classification {
        let qualified: Vec<&Node> = nodes.iter().filter(|node| node.qualifies).collect();
        // A node comes just before its children, so is deepest unless the next one is its child.
        let is_deepest = |at: usize| {
            qualified
                .get(at + 1)
                .is_none_or(|next| self.tree[next.id].parent != Some(qualified[at].id))
        };
        let deepest = (0..qualified.len()).filter(|&at| is_deepest(at));
        let mut categories: Vec<String> = deepest.map(|at| qualified[at].path.clone()).collect();
        let reason = categories.is_empty().then(|| self.why_root(&nodes));
        if categories.is_empty() {
            categories.push(self.tree[CategoryId::ROOT].path.clone());
        }
        Classification { categories, nodes, adjusted: self.adjustment.is_some(), reason }
    }

    fn why_root(&self, nodes: &[Node]) -> String {
        let Thresholds { specificity, coverage, .. } = self.thresholds;
        let has_hits = self.answers.values().any(|answer| answer.count.value > 0);
        match nodes.iter().max_by_key(|node| node.coverage).filter(|_| has_hits) {
            Some(best) => format!(
                "no category reaches both a specificity of {specificity} and a coverage of \
                 {coverage}; the nearest is {}, with {:.3} and {}; lower --specificity or \
                 --coverage to place it",
                best.path, best.specificity, best.coverage
            ),
            None => format!(
                "none of the {} probes matched a document: the database is empty, its search \
                 reads no text, or it is not in the language of the probes",
                self.answers.len()
            ),
        }
    }
}
