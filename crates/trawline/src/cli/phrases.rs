//! `trawline phrases`.

use std::io::{self, Write};

use clap::builder::{PossibleValuesParser, RangedU64ValueParser, TypedValueParser};
use serde_json::{Value, json};
use trawline_engine::phrases::{By, MAX_WORDS, Options};
use trawline_engine::{Engine, PhraseList, PhrasesRequest};

use super::options::{SelectionArgs, WordsArgs};
use super::output::Report;
use super::{Failure, Output};
use crate::terminal::{Plain, QUIET, STRONG, counted};

#[derive(clap::Args)]
pub struct Args {
    /// How many phrases to list
    #[arg(long, short = 'n', alias = "limit", value_name = "N", default_value_t = PhrasesRequest::TOP, value_parser = RangedU64ValueParser::<usize>::new().range(1..))]
    top: usize,
    /// Rank keyphrases, or count every phrase exactly
    #[arg(long, value_name = "RANKING", default_value = "score", value_parser = rankings())]
    by: By,
    /// The most words in a phrase
    #[arg(long, value_name = "N", default_value_t = Options::default().max_words, value_parser = RangedU64ValueParser::<usize>::new().range(1..=MAX_WORDS as u64))]
    max_words: usize,
    /// Let phrases hold any stop word, as in "state of the art"
    #[arg(long)]
    inner_stop_words: bool,
    /// Give a list for each document
    #[arg(long)]
    each: bool,
    /// Keep only what this other source, stored site or stored page does not say
    #[arg(long, value_name = "OTHER")]
    compare: Option<String>,
    #[command(flatten)]
    choice: WordsArgs,
    #[command(flatten)]
    pages: SelectionArgs,
}

impl Args {
    pub fn run(self, engine: &Engine, output: &mut Output) -> Result<(), Failure> {
        output.check()?;
        self.pages.spare_inputs(output)?;
        self.compare.iter().try_for_each(|other| output.spare(other.as_ref()))?;
        let Self { top, by, max_words, inner_stop_words, each, compare, choice, pages } = self;
        let compare = compare.map(|other| {
            let sites: Vec<_> = engine.sites()?.into_iter().map(|site| site.name).collect();
            pages.other(&other, &sites)
        });
        let (limits, mut selection) = (choice.limits(), pages.selection(engine)?);
        if limits.min_words > max_words {
            return Err(Failure::Usage("--min-words is above --max-words; raise that too".into()));
        }
        let mut bar = choice.prepare_crawls(&mut selection)?;
        let request = PhrasesRequest {
            selection,
            focus: choice.focus()?,
            compare: compare.transpose()?,
            each,
            top,
            options: Options { by, max_words, limits, inner_stop_words, ignore: pages.ignored()? },
        };
        engine.phrases(&request, &mut |event| bar.show(event), |list| output.emit(&list))
    }
}

fn rankings() -> impl TypedValueParser<Value = By> {
    PossibleValuesParser::new(["score", "count"])
        .map(|name| if name == "count" { By::Count } else { By::Score })
}

impl Report for PhraseList {
    fn describe(&self, out: &mut dyn Write) -> io::Result<()> {
        let (pages, words) = (counted(self.pages, "page"), counted(self.words, "word"));
        writeln!(
            out,
            "{STRONG}{}{STRONG:#} {QUIET}{pages}, {words}{QUIET:#}",
            Plain(&self.source)
        )?;
        let Some(best) = self.phrases.first() else {
            return writeln!(out, "No phrase stands out.\n");
        };
        let other = if best.other_count.is_some() { "    other" } else { "" };
        writeln!(
            out,
            "{QUIET}score    count{other}  density  pages  in             phrase{QUIET:#}"
        )?;
        for phrase in &self.phrases {
            let place = match (phrase.in_title, phrase.in_heading) {
                (true, true) => "title, heading",
                (true, false) => "title",
                (false, true) => "heading",
                (false, false) => "",
            };
            writeln!(
                out,
                "{:5.0} {:8}{} {:7.2}% {:6}  {place:14} {}",
                100.0 * phrase.score / best.score,
                phrase.count,
                phrase.other_count.map(|count| format!(" {count:8}")).unwrap_or_default(),
                100.0 * phrase.density,
                phrase.pages,
                Plain(&phrase.text)
            )?;
        }
        writeln!(out)
    }

    fn rows(&self) -> serde_json::Result<Vec<Value>> {
        let row = |phrase| {
            let mut row = json!({ "source": self.source });
            if let (Some(row), Value::Object(figures)) =
                (row.as_object_mut(), serde_json::to_value(phrase)?)
            {
                row.extend(figures);
            }
            Ok(row)
        };
        self.phrases.iter().map(row).collect()
    }
}
