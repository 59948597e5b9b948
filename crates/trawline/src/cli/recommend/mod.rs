//! `trawline recommend` and `trawline related`.

mod report;

use std::io::{IsTerminal, Write};
use std::path::{Path, PathBuf};

use indicatif::{ProgressBar, ProgressStyle};
use trawline_engine::{
    AnswerTable, Engine, Error, Post, PostColumns, Posts, RecommendRequest, read_bytes, read_text,
};

use super::options::{SemanticArgs, SynonymsArg};
use super::{Failure, Output};
use crate::filter::FilterArgs;
use crate::terminal::{counted, note};

const STANDARD_INPUT: &str = "standard input";

#[derive(clap::Args)]
pub struct Args {
    /// A table of posts: xlsx, xls, ods, CSV, TSV or JSON Lines. With -, standard input holds a
    /// table or one post
    #[arg(conflicts_with_all = ["text", "title", "code"])]
    posts: Option<PathBuf>,
    /// The text of one post, or - for standard input
    #[arg(long, allow_hyphen_values = true)]
    text: Option<String>,
    /// Its subject
    #[arg(long, allow_hyphen_values = true)]
    title: Option<String>,
    /// Its code or error message
    #[arg(long, allow_hyphen_values = true)]
    code: Option<String>,
    /// The number of sections for each post [default: 3, or 10 in JSON]
    #[arg(short = 'n', long, value_name = "N")]
    limit: Option<usize>,
    /// The chance of being right from which a first hit is confident
    #[arg(long, value_name = "X", default_value_t = trawline_engine::DEFAULT_MIN_CONFIDENCE)]
    min_confidence: f32,
    /// List the subjects of the posts that nothing answers, the most asked first
    #[arg(long)]
    gaps: bool,
    /// List the subjects that most posts ask about, answered or not
    #[arg(long, conflicts_with = "gaps")]
    most_asked: bool,
    /// Stored pages that list terms, such as glossary.html: each entry is a keyword. Repeatable
    #[arg(long, value_name = "GLOB")]
    keywords_from: Vec<String>,
    #[command(flatten)]
    synonyms: SynonymsArg,
    #[command(flatten)]
    semantic: SemanticArgs,
    #[command(flatten)]
    columns: ColumnArgs,
    #[command(flatten)]
    filter: FilterArgs,
}

#[derive(clap::Args)]
#[command(next_help_heading = "Columns (found by their usual names unless given)")]
struct ColumnArgs {
    /// The sheet of a workbook
    #[arg(long, value_name = "NAME")]
    sheet: Option<String>,
    /// The column of ids
    #[arg(long, value_name = "NAME")]
    id_column: Option<String>,
    /// The column of subjects
    #[arg(long, value_name = "NAME")]
    title_column: Option<String>,
    /// The column of texts, in plain text, HTML or Markdown
    #[arg(long, value_name = "NAME")]
    text_column: Option<String>,
    /// The column of code or error messages
    #[arg(long, value_name = "NAME")]
    code_column: Option<String>,
    /// The column of kinds of post
    #[arg(long, value_name = "NAME")]
    type_column: Option<String>,
}

#[derive(clap::Args)]
pub struct RelatedArgs {
    /// A stored page's URL or id. With #anchor, only that section
    url: String,
    /// The number of sections
    #[arg(short = 'n', long, value_name = "N", default_value_t = 10)]
    limit: usize,
    /// The page's site, where several have that id
    #[arg(long, value_name = "NAME")]
    from_site: Option<String>,
    #[command(flatten)]
    filter: FilterArgs,
}

impl Args {
    pub fn run(self, engine: Engine, output: &mut Output) -> Result<(), Failure> {
        output.check()?;
        output.spare(self.posts.as_deref().unwrap_or(Path::new("-")))?;
        self.synonyms.spare(output)?;
        let engine = self.synonyms.apply(engine)?;
        let posts = self.posts()?;
        let engine = self.semantic.apply(engine, &self.filter.site)?;
        let request = RecommendRequest {
            limit: self.limit.unwrap_or(if output.is_json() { 10 } else { 3 }),
            filter: self.filter.into(),
            keywords_from: self.keywords_from,
            min_confidence: self.min_confidence,
            ..RecommendRequest::default()
        };
        request.check()?;
        if self.gaps {
            return gaps(&engine, posts, &request, output);
        }
        if self.most_asked {
            let gaps = engine.gaps(with_progress(posts, output), &request)?;
            return gaps.subjects.iter().try_for_each(|subject| output.emit(subject));
        }
        answer(&engine, posts, &request, output)
    }

    fn posts(&self) -> Result<Posts, Failure> {
        let columns = self.columns.chosen();
        if self.text.is_some() || self.title.is_some() || self.code.is_some() {
            let text = match self.text.as_deref() {
                Some("-") => read_text(Path::new("-"))?,
                text => text.unwrap_or_default().to_owned(),
            };
            let [title, code] =
                [&self.title, &self.code].map(|part| part.clone().unwrap_or_default());
            return Ok(Posts::alone(Post { title, text, code }));
        }
        match &self.posts {
            Some(path) if is_question(path) => Err(Failure::Usage(format!(
                "there is no file \"{}\"; if that is the post itself, put --text before it",
                path.display()
            ))),
            Some(path) if path != Path::new("-") => {
                Ok(Posts::open(path, &columns).map_err(Error::from)?)
            }
            None if std::io::stdin().is_terminal() => Err(no_posts()),
            _ => piped(&columns),
        }
    }
}

/// Whether words were typed in the place of a file, as they are for `search`.
fn is_question(path: &Path) -> bool {
    path.to_string_lossy().contains(' ')
        && path.extension().is_none_or(|it| it.is_empty() || it.len() > "jsonl".len())
        && !path.exists()
}

fn no_posts() -> Failure {
    Failure::Usage("no posts were given; name a file of them, or give one with --text".into())
}

fn piped(columns: &PostColumns) -> Result<Posts, Failure> {
    let bytes = read_bytes(Path::new("-"))?;
    if bytes.trim_ascii().is_empty() {
        return Err(no_posts());
    }
    if *columns != PostColumns::default() {
        return Ok(Posts::from_bytes(bytes, STANDARD_INPUT, columns).map_err(Error::from)?);
    }
    Ok(Posts::from_unknown(bytes, STANDARD_INPUT).map_err(Error::from)?)
}

/// Counts the posts as they are read, on a terminal.
fn with_progress(posts: Posts, output: &Output) -> indicatif::ProgressBarIter<Posts> {
    let bar =
        if output.path().is_some() { ProgressBar::no_length() } else { ProgressBar::hidden() };
    let style = ProgressStyle::with_template("{spinner} {human_pos} posts");
    let bar = bar.with_style(style.unwrap_or_else(|_| ProgressStyle::default_spinner()));
    bar.with_finish(indicatif::ProgressFinish::AndClear).wrap_iter(posts)
}

fn answer(
    engine: &Engine,
    posts: Posts,
    request: &RecommendRequest,
    output: &mut Output,
) -> Result<(), Failure> {
    let table = AnswerTable::new(posts.columns(), request.limit);
    let posts = with_progress(posts, output);
    let mut counts = report::Counts::default();
    if let Some(mut sheet) = output.sheet(table.columns())? {
        engine.recommend_all(posts, request, |answer| {
            counts.count(&answer);
            Ok::<_, Failure>(sheet.row(&table.cells(&answer))?)
        })?;
        sheet.finish()?;
    } else {
        engine.recommend_all(posts, request, |answer| {
            counts.count(&answer);
            output.emit(&report::Answered { answer, table: &table })
        })?;
    }
    if counts.posts != 1 && (output.is_for_people() || output.path().is_some()) {
        output.finish()?;
        let report::Counts { posts, confident, empty, .. } = counts;
        let (all, open) = (counted(posts, "post"), posts - confident - empty);
        note(format_args!("{all}: {confident} answered, {open} not (see --gaps), {empty} empty."));
    }
    let is_table = !output.is_for_people() && !output.is_json();
    if is_table && counts.has_local_hits {
        note("Pages of a folder have no address to link to; crawl it with --base-url URL.");
    }
    Ok(())
}

fn gaps(
    engine: &Engine,
    posts: Posts,
    request: &RecommendRequest,
    output: &mut Output,
) -> Result<(), Failure> {
    let gaps = engine.gaps(with_progress(posts, output), request)?;
    let open = gaps.unanswered();
    let summary = format!("Nothing seems to answer {open} of {}.", counted(gaps.posts, "post"));
    if output.is_for_people() {
        writeln!(output, "{summary}")?;
    } else if output.path().is_some() {
        note(summary);
    }
    gaps.groups.iter().try_for_each(|group| output.emit(group))?;
    if output.is_for_people() && !gaps.subjects.is_empty() {
        writeln!(output, "\nMost asked, answered or not:")?;
        gaps.subjects.iter().try_for_each(|subject| output.emit(subject))?;
    }
    Ok(())
}

impl ColumnArgs {
    fn chosen(&self) -> PostColumns {
        PostColumns {
            sheet: self.sheet.clone(),
            id: self.id_column.clone(),
            title: self.title_column.clone(),
            text: self.text_column.clone(),
            code: self.code_column.clone(),
            kind: self.type_column.clone(),
        }
    }
}

impl RelatedArgs {
    pub fn run(self, engine: &Engine, output: &mut Output) -> Result<(), Failure> {
        let request = RecommendRequest {
            limit: self.limit,
            filter: self.filter.into(),
            ..RecommendRequest::default()
        };
        let site = self.from_site.as_deref();
        output.emit(&engine.related(&engine.page_name(&self.url, site), site, &request)?)
    }
}
