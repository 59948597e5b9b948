//! `trawline export`.

use std::io::{self, Write};

use clap::ValueEnum;
use trawline_engine::{Document, Engine, Error};

use super::output::markdown_cell;
use super::output::style::Lines;
use super::{Failure, Output};

/// The most characters of a page's summary in an index of pages.
const SUMMARY_CHARS: usize = 160;

#[derive(clap::Args)]
pub struct Args {
    /// Only this site
    #[arg(long, value_name = "NAME")]
    site: Option<String>,
    /// What to write [default: pages, or as -o llms.txt and -o llms-full.txt say]
    #[arg(long, value_enum)]
    format: Option<Format>,
}

#[derive(Clone, Copy, PartialEq, Eq, ValueEnum, serde::Deserialize, utoipa::ToSchema)]
#[serde(rename_all = "kebab-case")]
pub enum Format {
    /// Each page whole
    Pages,
    /// llms.txt: a link and a summary for each page
    Llms,
    /// llms-full.txt: each page's address and Markdown
    LlmsFull,
}

impl Args {
    pub fn run(self, engine: &Engine, output: &mut Output) -> Result<(), Failure> {
        let by_name = match output.path().and_then(|path| path.file_name()?.to_str()) {
            Some("llms.txt") => Format::Llms,
            Some("llms-full.txt") => Format::LlmsFull,
            _ => Format::Pages,
        };
        let site = self.site.as_deref();
        let mut llms = Llms::new(engine, site, self.format.unwrap_or(by_name))?;
        engine.export(site, |page| match &mut llms {
            Some(llms) => Ok(llms.add(page, output)?),
            None => output.emit(&page),
        })
    }
}

/// A writer of llms.txt or llms-full.txt.
pub struct Llms {
    title: String,
    is_full: bool,
    /// The site of the last page.
    current: Option<String>,
}

impl Llms {
    /// The writer for one site or all, if `format` is one of its two.
    pub fn new(engine: &Engine, site: Option<&str>, format: Format) -> Result<Option<Self>, Error> {
        let sites = engine.sites()?;
        let names =
            sites.iter().map(|it| &*it.name).filter(|&name| site.is_none_or(|it| it == name));
        let title = markdown_cell(&names.collect::<Vec<_>>().join(", "));
        let is_full = format == Format::LlmsFull;
        Ok((format != Format::Pages).then_some(Self { title, is_full, current: None }))
    }

    pub fn add(&mut self, page: Document, out: &mut impl Write) -> io::Result<()> {
        if self.current.is_none() {
            writeln!(out, "# {}", self.title)?;
        }
        let link = format!("[{}]({})", markdown_cell(&page.content.title), destination(&page.url));
        if self.is_full {
            writeln!(
                out,
                "\n---\n\nSource: {link}\n\n{}",
                Lines(page.content.markdown.trim_end())
            )?;
        } else {
            if self.current.as_ref() != Some(&page.site) {
                writeln!(out, "\n## {}\n", markdown_cell(&page.site))?;
            }
            writeln!(out, "- {link}{}", summary(&page))?;
        }
        self.current = Some(page.site);
        Ok(())
    }
}

/// A URL as a Markdown link can hold it.
fn destination(url: &str) -> String {
    let escape = |letter: char| match letter {
        ' ' | '(' | ')' | '<' | '>' | '\\' | '\0'..='\x1F' => format!("%{:02X}", u32::from(letter)),
        _ => letter.to_string(),
    };
    url.chars().map(escape).collect()
}

/// The page's own description, else its first sentence, after a colon.
fn summary(page: &Document) -> String {
    let lines = page.content.sections.iter().flat_map(|section| section.text.lines());
    let mut sentences =
        lines.filter_map(|line| line.split_inclusive(". ").next()).map(str::trim_end);
    let first = sentences.find(|sentence| sentence.ends_with(['.', '。']));
    let own = Some(page.content.description.as_str()).filter(|own| !own.is_empty());
    own.or(first).map_or(String::new(), |text| match text.char_indices().nth(SUMMARY_CHARS) {
        Some((cut, _)) => format!(": {}…", markdown_cell(&text[..cut])),
        None => format!(": {}", markdown_cell(text)),
    })
}
