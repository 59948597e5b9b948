//! Learning probes and their confusion matrix from labelled documents.

mod select;
mod vocabulary;

use std::collections::BTreeMap;

use rayon::prelude::*;
use serde::Serialize;
use trawline_model::narrow;
use trawline_text::Language;

use self::select::ProbeSelector;
use self::vocabulary::{Document, Vocabulary, Word};
use crate::tree::{Column, Matrix};
use crate::{CategoryId, ClassifyError, Probe, Tree, real};

/// Of each label's documents, one in this many has no say in the choice of probes.
const HELD_OUT_OF: u32 = 5;
const MAX_LEVELS: usize = 16;
/// Leaves room in a file name for the rest of a summary's.
const MAX_LABEL_BYTES: usize = 150;

/// Labelled documents, gathered one at a time. Their text is not kept.
pub struct Examples {
    tree: Tree,
    vocabulary: Vocabulary,
    documents: Vec<Example>,
    /// How many documents each label has.
    sizes: BTreeMap<CategoryId, u32>,
}

#[derive(Clone, Copy)]
struct Example {
    label: CategoryId,
    is_held_out: bool,
}

/// A learned tree, and how well its probes do.
#[derive(Clone, Debug)]
pub struct Learned {
    /// The tree, with its matrix.
    pub tree: Tree,
    /// A report for each category but the root, by path.
    pub reports: Vec<Report>,
}

/// How one category's probes do on documents that had no say in their choice.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct Report {
    /// The category's path.
    pub path: String,
    /// The number of labelled documents in it.
    pub documents: usize,
    /// How many of them were held out.
    pub held_out: usize,
    /// The number of its probes.
    pub probes: usize,
    /// The share of its probes' hits among its parent's held-out documents that are its own.
    pub precision: Option<f64>,
    /// The share of its held-out documents that some probe of its own hits.
    pub recall: Option<f64>,
}

impl Default for Examples {
    fn default() -> Self {
        let vocabulary = Vocabulary::default();
        Self { tree: Tree::new(), vocabulary, documents: Vec::new(), sizes: BTreeMap::new() }
    }
}

impl Examples {
    /// Adds a document whose label is a path, such as `science/space`.
    ///
    /// # Errors
    /// What is wrong with the label, and what is wanted.
    pub fn add(&mut self, label: &str, text: &str) -> Result<(), String> {
        let label = parse_label(label)?
            .into_iter()
            .fold(CategoryId::ROOT, |parent, name| self.tree.branch(parent, name));
        if self.sizes.len() == Matrix::MAX_COLUMNS && !self.sizes.contains_key(&label) {
            let most = Matrix::MAX_COLUMNS;
            return Err(format!(
                "there are more than {most} labels; merge some, or check the column"
            ));
        }
        let size = self.sizes.entry(label).or_default();
        *size += 1;
        self.vocabulary.add(narrow(self.documents.len()), text);
        self.documents.push(Example { label, is_held_out: size.is_multiple_of(HELD_OUT_OF) });
        Ok(())
    }

    /// Chooses probes for every category, and measures them.
    ///
    /// # Errors
    /// If there are fewer than two labels, or no word marks one of them.
    pub fn learn(self, language: Language) -> Result<Learned, ClassifyError> {
        let Self { mut tree, vocabulary, documents, sizes } = self;
        if sizes.len() < 2 {
            let found = sizes.len();
            let problem = format!("give documents of at least two labels; there are {found}");
            return Err(ClassifyError::Unlearnable(problem));
        }
        let words = vocabulary.into_words(language);
        let parents: Vec<_> = tree.ids().filter(|&id| !tree[id].children.is_empty()).collect();
        let outcomes: Vec<Vec<Outcome>> = parents
            .into_par_iter()
            .map(|parent| {
                choose_for_children(&ProbeSelector::new(&tree, parent, &documents), &words)
            })
            .collect::<Result<_, _>>()?;

        let columns = sizes.iter().map(|(&category, &size)| Column {
            path: tree[category].path.clone(),
            category,
            documents: size.into(),
        });
        let mut matrix = Matrix { columns: columns.collect(), rows: BTreeMap::new() };
        let mut reports = Vec::new();
        for Outcome { category, probes, report } in outcomes.into_iter().flatten() {
            let mut parsed = Vec::new();
            for words in probes {
                let text: Vec<&str> = words.iter().map(|word| &*word.spelling).collect();
                let probe = Probe::parse(&text.join(" ")).map_err(ClassifyError::Unlearnable)?;
                matrix.rows.insert(probe.clone(), row(&words, &documents, &matrix.columns));
                parsed.push(probe);
            }
            tree.set_probes(category, parsed);
            reports.push(report);
        }
        tree.matrix = Some(matrix);
        reports.sort_by(|a, b| a.path.split('/').cmp(b.path.split('/')));
        Ok(Learned { tree, reports })
    }
}

fn parse_label(label: &str) -> Result<Vec<&str>, String> {
    let names = label.split(['/', '\\']).map(str::trim).filter(|name| !name.is_empty());
    let mut names: Vec<&str> = names.collect();
    // Labels may be written as `classify` prints them.
    if names.len() > 1 && names[0].eq_ignore_ascii_case("root") {
        names.remove(0);
    }
    let problem = if names.is_empty() {
        "the label is empty".to_owned()
    } else if label.len() > MAX_LABEL_BYTES || names.len() > MAX_LEVELS {
        format!("the label has more than {MAX_LABEL_BYTES} bytes or {MAX_LEVELS} levels")
    } else if names.iter().any(|name| name.contains(|c: char| c.is_control() || c == '"')) {
        format!("the label {label:?} holds a quote or a control character")
    } else {
        return Ok(names);
    };
    Err(format!("{problem}; write labels such as science/space"))
}

/// What was chosen for one category.
struct Outcome<'w> {
    category: CategoryId,
    probes: Vec<Vec<&'w Word>>,
    report: Report,
}

fn choose_for_children<'w>(
    selector: &ProbeSelector<'_>,
    words: &'w [Word],
) -> Result<Vec<Outcome<'w>>, ClassifyError> {
    let choices = selector.choose(words).into_iter().enumerate();
    let outcomes = choices.map(|(child, probes)| {
        let category = selector.children[child];
        let path = selector.tree[category].path.clone();
        if probes.is_empty() {
            return Err(ClassifyError::Unlearnable(format!(
                "no word tells {path} from its siblings; give it more documents with text, or \
                 merge it with another label"
            )));
        }
        Ok(Outcome { category, report: report(selector, child, path, &probes), probes })
    });
    outcomes.collect()
}

fn report(
    selector: &ProbeSelector<'_>,
    child: usize,
    path: String,
    probes: &[Vec<&Word>],
) -> Report {
    let is_held_out = |document: &Document| selector.documents[*document as usize].is_held_out;
    let is_own = |document: &Document| selector.side(*document) == child;
    let all_hits = probes.iter().flat_map(|words| vocabulary::holders(words, |word| &word.exact));
    let mut hits: Vec<Document> = all_hits.filter(is_held_out).collect();
    hits.retain(|&document| selector.side(document) < selector.children.len());
    let among_siblings = hits.len();
    hits.retain(is_own);
    let right = hits.len();
    hits.sort_unstable();
    hits.dedup();

    let own = (0..narrow(selector.documents.len())).filter(is_own);
    let (documents, held_out) = (own.clone().count(), own.filter(is_held_out).count());
    let share = |part: usize, whole: usize| (whole > 0).then(|| real(part) / real(whole));
    let (precision, recall) = (share(right, among_siblings), share(hits.len(), held_out));
    Report { path, documents, held_out, probes: probes.len(), precision, recall }
}

/// A probe's hits for each label. Some databases match inflections and some do not, and the mean
/// of the two counts serves either as well as its own would.
///
/// All documents are counted: rates from the held-out ones alone are too noisy for rare words.
fn row(words: &[&Word], documents: &[Example], columns: &[Column]) -> Vec<f64> {
    let mut hits = vec![0.0; columns.len()];
    let exact = vocabulary::holders(words, |word| &word.exact);
    for document in exact.chain(vocabulary::holders(words, |word| &word.inflected)) {
        let label = documents[document as usize].label;
        hits[columns.partition_point(|column| column.category < label)] += 0.5;
    }
    hits
}
