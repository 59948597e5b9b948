//! `trawline learn`.

use std::io::{self, Write};
use std::path::PathBuf;

use trawline_engine::topics::{LearnRequest, Learning, learn};

use super::output::{Report, branches};
use super::{Failure, Output};
use crate::terminal::{Plain, counted, warn};

#[derive(clap::Args)]
pub struct Args {
    /// JSON Lines or a sheet with label and text, or a folder with a folder for each label.
    /// Labels are paths, such as science/space
    labelled: PathBuf,
    /// The documents' language, for stems and stop words
    #[arg(long, value_name = "CODE", default_value = "en")]
    language: String,
    /// The sheet of a workbook
    #[arg(long, value_name = "NAME")]
    sheet: Option<String>,
    /// The column of the labels
    #[arg(long, value_name = "NAME")]
    label_column: Option<String>,
    /// The column of the texts
    #[arg(long, value_name = "NAME")]
    text_column: Option<String>,
}

impl Args {
    /// Here `-o` names a `folder`, and the report goes to standard output.
    pub fn run(self, folder: Option<PathBuf>, output: &mut Output) -> Result<(), Failure> {
        let folder = folder.filter(|folder| folder.as_os_str() != "-");
        let folder = folder
            .ok_or_else(|| Failure::Usage("name the folder for the probes with -o DIR".into()))?;
        let Self { labelled, language, sheet, label_column, text_column } = self;
        let request = LearnRequest { labelled, folder, language, sheet, label_column, text_column };
        let learning = learn(&request).map_err(trawline_engine::Error::from)?;
        if let Some(first) = &learning.first_skipped {
            let skipped = counted(learning.skipped, "document");
            warn(format_args!("left out {skipped}; the first: {first}"));
        }
        output.emit(&learning)?;
        if output.is_for_people() {
            let folder = Plain(request.folder.display());
            writeln!(output, "Use them with `trawline classify TARGET --probes {folder}`.")?;
        }
        Ok(())
    }
}

impl Report for Learning {
    fn describe(&self, out: &mut dyn Write) -> io::Result<()> {
        let share =
            |share: Option<f64>| share.map_or("-".to_owned(), |share| format!("{share:.2}"));
        let labels = branches(self.nodes.iter().map(|node| node.path.as_str()));
        let width = labels.iter().map(|label| label.chars().count()).max().unwrap_or_default();
        writeln!(out, "{:width$}  documents  held out  probes  precision  recall", "Root")?;
        for (label, node) in labels.iter().zip(&self.nodes) {
            let (label, precision, recall) =
                (Plain(label), share(node.precision), share(node.recall));
            let (documents, held_out, probes) = (node.documents, node.held_out, node.probes);
            writeln!(
                out,
                "{label:width$}  {documents:>9}  {held_out:>8}  {probes:>6}  {precision:>9}  {recall:>6}"
            )?;
        }
        let (probes, documents) =
            (counted(self.probes, "probe"), counted(self.documents, "document"));
        write!(out, "\nLearned {probes} from {documents}. ")?;
        match self.precision {
            Some(precision) => {
                writeln!(out, "Their mean precision on held-out ones is {precision:.2}.")
            }
            None => writeln!(out, "Too few were held out to measure their precision; add more."),
        }
    }
}
