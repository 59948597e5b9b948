//! An export as llms.txt, which is the same on the command line and over HTTP.

use std::io::{self, Write};

use clap::ValueEnum;
use trawline_engine::{Document, SiteRow, markdown};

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
    /// The writer for one of `sites` or all, if `format` is one of its two.
    pub fn new(sites: &[SiteRow], site: Option<&str>, format: Format) -> Option<Self> {
        let names =
            sites.iter().map(|it| &*it.name).filter(|&name| site.is_none_or(|it| it == name));
        let title = markdown::escape(&names.collect::<Vec<_>>().join(", "));
        let is_full = format == Format::LlmsFull;
        (format != Format::Pages).then_some(Self { title, is_full, current: None })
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

/// A full stop ends no sentence in `e.g. this`, nor in a heading's number, as in `Table 2.1. Types`.
fn first_sentence(line: &str) -> &str {
    let is_end = |&at: &usize| {
        let (before, after) = (&line[..at], &line[at + 2..]);
        let word = before.rsplit(char::is_whitespace).next().unwrap_or_default();
        let letters = word.chars().filter(|it| it.is_alphabetic()).count();
        let is_numeral = letters <= 1 || word.chars().all(|it| "IVX".contains(it));
        let is_number = is_numeral && before.split_whitespace().nth(2).is_none();
        let is_abbreviation = letters <= 3 && after.starts_with(char::is_lowercase);
        !is_number && !is_abbreviation
    };
    let end = line.match_indices(". ").map(|(at, _)| at).find(is_end);
    line[..end.map_or(line.len(), |at| at + 1)].trim_end()
}

/// The page's own description, else its first sentence, after a colon.
fn summary(page: &Document) -> String {
    let lines = page.content.sections.iter().flat_map(|section| section.text.lines());
    // A line of syntax may end in an ellipsis.
    let is_whole = |it: &&str| it.ends_with(['.', '。']) && !it.ends_with("..");
    let first = lines.map(first_sentence).find(is_whole);
    let own = Some(page.content.description.as_str()).filter(|own| !own.is_empty());
    own.or(first).map_or(String::new(), |text| match text.char_indices().nth(SUMMARY_CHARS) {
        Some((cut, _)) => format!(": {}…", markdown::escape(&text[..cut])),
        None => format!(": {}", markdown::escape(text)),
    })
}
