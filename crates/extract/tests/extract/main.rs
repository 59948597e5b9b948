//! Extraction, tested through its public interface.

mod boilerplate;
mod browsers;
mod content;
mod directives;
mod encodings;
mod generators;
mod limits;
mod links;
mod meaning;
mod office;
mod pdf;
mod properties;
mod rendering;
mod sections;
mod selectors;
mod soundness;
mod sources;
mod text;

use trawline_extract::{Extracted, Extractor, Format, markdown};
use trawline_model::Page;

fn read(source: &str, format: Format) -> Extracted {
    Extractor::default().extract(source.as_bytes(), format, None).unwrap()
}

fn page(html: &str) -> Page {
    read(html, Format::Html).page
}

/// The text of each block, with a bar between blocks.
fn blocks(page: &Page) -> String {
    let texts: Vec<&str> = page.body.blocks.iter().map(|b| b.text.of(&page.body.text)).collect();
    texts.join("|")
}

fn text(html: &str) -> String {
    blocks(&page(html))
}

/// Each section as `trail > heading#anchor: text`.
fn metadata(page: &Page) -> Vec<String> {
    let describe = |section: &trawline_model::Section<'_>| {
        let path = [section.trail.as_slice(), &[section.heading]].concat().join(" > ");
        let text = page.body.text_of(section.content.clone()).replace('\n', "|");
        format!("{path}#{}: {text}", section.anchor.unwrap_or_default()).trim_end().to_owned()
    };
    page.body.sections().iter().map(describe).collect()
}

/// A whole page as Markdown, with its links as they were written.
fn render(page: &Page) -> String {
    let links = &page.metadata.links;
    markdown::render(page, 0..page.body.blocks.len(), |link| Some(links.target(link).to_owned()))
}

/// Enough paragraphs for a page to count as having a text.
fn prose() -> String {
    "<p>The harbour master logs each boat that leaves before dawn, and each one that returns.</p>"
        .repeat(12)
}
