//! An export as llms.txt, which is the same on the command line and over HTTP.

use std::io::{self, Write};

use clap::ValueEnum;
use trawline_engine::{Document, Engine, Error, markdown};

use crate::terminal::Lines;

/// The most characters of a page's summary in an index of pages.
const SUMMARY_CHARS: usize = 160;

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
        let title = markdown::escape(&names.collect::<Vec<_>>().join(", "));
        let is_full = format == Format::LlmsFull;
        Ok((format != Format::Pages).then_some(Self { title, is_full, current: None }))
    }

    pub fn add(&mut self, page: Document, out: &mut impl Write) -> io::Result<()> {
        if self.current.is_none() {
            writeln!(out, "# {}", self.title)?;
        }
        let link = markdown::link(&page.content.title, &page.url);
        if self.is_full {
            writeln!(
                out,
                "\n---\n\nSource: {link}\n\n{}",
                Lines(page.content.markdown.trim_end())
            )?;
        } else {
            if self.current.as_ref() != Some(&page.site) {
                writeln!(out, "\n## {}\n", markdown::escape(&page.site))?;
            }
            writeln!(out, "- {link}{}", summary(&page))?;
        }
        self.current = Some(page.site);
        Ok(())
    }
}

/// A full stop that a small letter follows ends only an abbreviation.
fn first_sentence(line: &str) -> &str {
    let mut stops = line.match_indices(". ").map(|(at, _)| at + 1);
    let end = stops.find(|&end| !line[end + 1..].starts_with(char::is_lowercase));
    line[..end.unwrap_or(line.len())].trim_end()
}

/// The page's own description, else its first sentence, after a colon.
fn summary(page: &Document) -> String {
    let lines = page.content.sections.iter().flat_map(|section| section.text.lines());
    let first = lines.map(first_sentence).find(|sentence| sentence.ends_with(['.', '。']));
    let own = Some(page.content.description.as_str()).filter(|own| !own.is_empty());
    own.or(first).map_or(String::new(), |text| match text.char_indices().nth(SUMMARY_CHARS) {
        Some((cut, _)) => format!(": {}…", markdown::escape(&text[..cut])),
        None => format!(": {}", markdown::escape(text)),
    })
}
