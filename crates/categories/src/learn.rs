//! Learning a tree of probes.

use std::path::PathBuf;

use serde::Serialize;
use trawline_classify::learn::{Learned, Report};

use crate::CategoriesError;
use crate::{labelled, language_of};

/// What to learn from, and where the probes go.
#[derive(Clone, Debug, Default)]
pub struct LearnRequest {
    /// JSON Lines, a sheet, `-`, or a folder with a folder for each label.
    pub labelled: PathBuf,
    /// The folder to write the probe files and the matrix into.
    pub folder: PathBuf,
    /// The code of the documents' language, for stems and stop words; English if it is empty.
    pub language: String,
    /// The sheet of a workbook.
    pub sheet: Option<String>,
    /// The column of the labels, if it has none of the usual names.
    pub label_column: Option<String>,
    /// The column of the texts, if it has none of the usual names.
    pub text_column: Option<String>,
}

/// What was learned.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct Learning {
    /// The number of documents that were learned from.
    pub documents: usize,
    /// The number that were left out: without a label or text, or unreadable.
    pub skipped: usize,
    /// Which was the first of those, and why.
    pub first_skipped: Option<String>,
    /// The number of probes.
    pub probes: usize,
    /// The mean precision of the categories that have one.
    pub precision: Option<f64>,
    /// How each category's probes do on held-out documents.
    pub nodes: Vec<Report>,
}

/// Learns probes and their matrix from labelled documents, and writes them.
pub fn learn(request: &LearnRequest) -> Result<Learning, CategoriesError> {
    let language = language_of(&request.language)?;
    let labelled::TrainingSet { examples, documents, skipped, first_skipped } =
        labelled::read(request)?;
    let Learned { tree, reports } = examples.learn(language)?;
    tree.save(&request.folder)?;
    let precisions = reports.iter().filter_map(|report| report.precision);
    let (sum, count) = precisions.fold((0.0, 0.0), |(sum, count), it| (sum + it, count + 1.0));
    Ok(Learning {
        documents,
        skipped,
        first_skipped,
        probes: reports.iter().map(|report| report.probes).sum(),
        precision: (count > 0.0).then(|| sum / count),
        nodes: reports,
    })
}
