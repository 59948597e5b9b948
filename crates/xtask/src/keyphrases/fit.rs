//! `cargo xtask fit-keyphrases`: the weights of the keyphrase model, and its scores on documents
//! that it was not fitted to.

use std::collections::HashSet;
use std::fmt::Write;
use std::fs;
use std::path::{Path, PathBuf};

use anyhow::Result;
use trawline_model::Page;
use trawline_phrases::{Corpus, FEATURES, Model};

use super::logistic::{self, Example};
use super::{Document, SETS, Set};
use crate::table::{Table, Target, cells};

const PENALTY: f64 = 2.0;
/// Each set counts as if it had this many keyphrases among its candidates.
const SET_WEIGHT: f64 = 1000.0;
/// The negative examples that are sampled for each positive one. They weigh as much as all would.
const NEGATIVES: f64 = 12.0;
const FOLDS: usize = 5;

/// The arguments of `fit-keyphrases`.
#[derive(clap::Args)]
pub struct Options {
    /// The folder of evaluation data
    #[arg(long, value_name = "DIR")]
    data: PathBuf,
    /// Write the weights into the crate `phrases`
    #[arg(long)]
    write: bool,
}

/// A set, read and analysed.
struct Judged {
    set: &'static Set,
    documents: Vec<Document>,
    pages: Vec<Page>,
    /// Each with the number of its document.
    examples: Vec<(usize, Example<{ FEATURES.len() }>)>,
}

pub fn run(options: &Options) -> Result<()> {
    let sets: Vec<_> =
        SETS.iter().map(|set| Judged::read(set, &options.data)).collect::<Result<_>>()?;
    // `is_left_out` takes the position of a set and the number of a document.
    let fit = |is_left_out: &dyn Fn(usize, usize) -> bool| {
        let fitted = sets.iter().enumerate().filter(|(_, judged)| judged.set.is_fitted);
        let examples = fitted.flat_map(|(at, judged)| {
            judged.examples.iter().filter(move |it| !is_left_out(at, it.0)).map(|it| &it.1)
        });
        Model(logistic::fit(&examples.collect::<Vec<_>>(), PENALTY))
    };
    let by_fold: Vec<_> =
        (0..FOLDS).map(|fold| fit(&|_, document| document % FOLDS == fold)).collect();
    let columns = ["Set", "Each fifth of its documents left out", "The whole set left out"];
    let mut table = Table::new("Keyphrases, micro F1@10", columns);
    for (at, judged) in sets.iter().enumerate() {
        let (in_folds, left_out) = (judged.f1(&by_fold), judged.f1(&[fit(&|set, _| set == at)]));
        let (name, target) = (judged.set.name(), judged.set.target.map(Target::AtLeast));
        table.row(cells!["{name}", "{in_folds:.1}", "{left_out:.1}"], left_out, target);
    }
    println!("{table}");
    if options.write {
        let mut text = "# Written by `cargo xtask fit-keyphrases --write`.\n".to_owned();
        for (name, weight) in FEATURES.iter().zip(fit(&|_, _| false).0) {
            writeln!(text, "{name} {weight:.3}")?;
        }
        fs::write(Path::new(env!("CARGO_MANIFEST_DIR")).join("../phrases/data/weights.txt"), text)?;
    }
    Ok(())
}

impl Judged {
    fn read(set: &'static Set, data: &Path) -> Result<Self> {
        let (_, documents) = set.read(data)?;
        let page = |it: &Document| trawline_extract::document(&it.title, &it.text);
        let pages: Vec<_> = documents.iter().map(page).collect();
        let (mut examples, mut corpus) =
            (Vec::new(), Corpus::new(trawline_phrases::Options::default()));
        for (number, (document, page)) in documents.iter().zip(pages.chunks(1)).enumerate() {
            let gold: HashSet<_> = document.keyphrases.iter().map(|it| set.stems(it)).collect();
            corpus.clear();
            corpus.add_pages(page);
            examples.extend(corpus.candidates().into_iter().map(|(text, features)| {
                let is_positive = gold.contains(&set.stems(&text));
                (number, Example { features, is_positive, weight: 1.0 })
            }));
        }
        let positives = examples.iter().filter(|(_, it)| it.is_positive).count() as f64;
        let share = (NEGATIVES * positives / examples.len() as f64).min(1.0);
        let mut random = fastrand::Rng::with_seed(1);
        examples.retain_mut(|(_, it)| {
            it.weight = SET_WEIGHT / positives / if it.is_positive { 1.0 } else { share };
            it.is_positive || random.f64() < share
        });
        Ok(Self { set, documents, pages, examples })
    }

    /// The set's F1@10, where the documents take the models in turn.
    fn f1(&self, models: &[Model]) -> f64 {
        let mut corpus = Corpus::new(trawline_phrases::Options::default());
        let top = |(page, model): (&[Page], &Model)| {
            corpus.clear();
            corpus.set_model(*model);
            corpus.add_pages(page);
            corpus.top(10).into_iter().map(|phrase| phrase.text).collect()
        };
        let found: Vec<_> = self.pages.chunks(1).zip(models.iter().cycle()).map(top).collect();
        self.set.f1(&found, &self.documents)
    }
}
