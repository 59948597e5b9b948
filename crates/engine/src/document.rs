//! A page's main content, as text, Markdown and sections.

use std::ops::Range;

use serde::Serialize;
use trawline_corpus::{as_variant, load};
use trawline_extract::markdown;
use trawline_model::{
    Link, Page, PageRecord, Published, Section, SectionKind, is_local, with_fragment,
};

use crate::locate::{Located, locate, without_text_fragment};
use crate::{Engine, Error};

/// A stored page, or one section of it with those beneath.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, utoipa::ToSchema)]
pub struct Document {
    /// Its own id, else its path below the site.
    pub id: String,
    /// The name of its site.
    pub site: String,
    /// Its web address, else its id; with the anchor, for a section.
    pub url: String,
    /// What it says.
    #[serde(flatten)]
    pub content: Content,
}

/// What a page says.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, utoipa::ToSchema)]
pub struct Content {
    /// The page's title.
    pub title: String,
    /// Its own summary; empty if it has none.
    pub description: String,
    /// Its language code; empty if unknown.
    pub language: String,
    /// Its main content as plain text, a block to a line.
    pub text: String,
    /// The same as Markdown. Links to pages without a web address are relative.
    pub markdown: String,
    /// The same by section.
    pub sections: Vec<ContentSection>,
}

/// A section of a page.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, utoipa::ToSchema)]
pub struct ContentSection {
    /// Its heading or first term; empty before the page's first.
    pub heading: String,
    /// The fragment that leads to it, if the page has one.
    pub anchor: Option<String>,
    /// The headings above it, outermost first.
    pub trail: Vec<String>,
    /// Its text, without its heading.
    pub text: String,
}

/// A stored page, split into sections with their anchors.
#[derive(Clone, Debug, PartialEq)]
pub struct ReaderView {
    /// The page.
    pub page: PageRecord,
    /// Its language code; empty if unknown.
    pub language: String,
    /// For each section, the anchors that lead into it, and its Markdown.
    pub sections: Vec<(Vec<String>, String)>,
    /// The headings and terms that open sections.
    pub outline: Vec<ReaderHeading>,
}

/// A line of a page's outline.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct ReaderHeading {
    /// The place in [`ReaderView::sections`] of the section that it opens.
    pub section: usize,
    /// The number of headings above it.
    pub depth: usize,
    /// What it says.
    pub text: String,
}

impl Engine {
    /// The stored page with this URL or id. A fragment narrows it to that section.
    pub fn show(&self, name: &str, site: Option<&str>) -> Result<Document, Error> {
        let store = self.published()?;
        let Located { site, page: record, anchor } = locate_variant(&*store, name, site)?;
        let page = load(&*store, &site, &record)?;
        let mut sections = page.body.sections();
        if let Some(anchor) = &anchor {
            let unknown =
                || Error::UnknownAnchor { page: record.id.clone(), anchor: anchor.clone() };
            let first = section_at(&page, &sections, anchor).ok_or_else(unknown)?;
            sections = sections.drain(with_nested(&sections, first)).collect();
        }
        Ok(Document::new(record, &page, &sections, anchor.as_deref()))
    }

    /// The stored page with this URL or id, for a reader view to lay out.
    pub fn read(&self, name: &str, site: Option<&str>) -> Result<ReaderView, Error> {
        let store = self.published()?;
        let Located { site, page: record, .. } = locate_variant(&*store, name, site)?;
        let page = load(&*store, &site, &record)?;
        let mut anchors = page.body.anchors.iter().peekable();
        let section = |section: &Section<'_>| {
            let inside = std::iter::from_fn(|| {
                anchors.next_if(|anchor| (anchor.block as usize) < section.content.end)
            });
            let names = inside.map(|anchor| anchor.name.of(&page.body.names).to_owned()).collect();
            (names, render(&page, &record.url, section.head.start..section.content.end))
        };
        let all = page.body.sections();
        let sections = all.iter().map(section).collect();
        let outline = (all.iter().enumerate())
            .filter(|(_, it)| matches!(it.kind, SectionKind::Heading | SectionKind::Definition))
            .map(|(section, it)| ReaderHeading {
                section,
                depth: it.trail.len(),
                text: it.heading.to_owned(),
            })
            .collect();
        Ok(ReaderView { language: page.metadata.language.clone(), page: record, sections, outline })
    }
}

/// Locates a page, which keeps the URL of the version or language that `name` asks for.
fn locate_variant(store: &dyn Published, name: &str, site: Option<&str>) -> Result<Located, Error> {
    let (found, name) = (locate(store, name, site)?, without_text_fragment(name));
    let name = name.rsplit_once('#').filter(|_| found.anchor.is_some()).map_or(name, |it| it.0);
    Ok(Located { page: as_variant(store, &found.site, name, found.page)?, ..found })
}

impl Document {
    pub(crate) fn new(
        record: PageRecord,
        page: &Page,
        sections: &[Section<'_>],
        anchor: Option<&str>,
    ) -> Self {
        let content = Content { title: record.title, ..Content::new(page, &record.url, sections) };
        let url = with_fragment(record.address.as_ref().unwrap_or(&record.id), anchor);
        Self { id: record.id, site: record.site, url, content }
    }
}

impl Content {
    /// The content of these sections, which follow each other, of the page at `url`.
    pub(crate) fn new(page: &Page, url: &str, sections: &[Section<'_>]) -> Self {
        let blocks = match sections {
            [first, .., last] => first.head.start..last.content.end,
            [only] => only.head.start..only.content.end,
            [] => 0..0,
        };
        let section = |section: &Section<'_>| ContentSection {
            heading: section.heading.to_owned(),
            anchor: section.anchor.map(str::to_owned),
            trail: section.trail.iter().map(|&above| above.to_owned()).collect(),
            // Further names of a definition have no other place than its text.
            text: page
                .body
                .text_of(section.content.start.min(section.head.start + 1)..section.content.end)
                .to_owned(),
        };
        Self {
            title: page.metadata.title.clone(),
            description: page.metadata.description.clone(),
            language: page.metadata.language.clone(),
            text: page.body.text_of(blocks.clone()).to_owned(),
            markdown: render(page, url, blocks),
            sections: sections.iter().map(section).collect(),
        }
    }
}

/// The place among `sections` of the one that `anchor` leads into.
pub(crate) fn section_at(page: &Page, sections: &[Section<'_>], anchor: &str) -> Option<usize> {
    let body = &page.body;
    let block =
        body.anchors.iter().find(|other| other.name.of(&body.names) == anchor)?.block as usize;
    sections.iter().position(|section| block < section.content.end)
}

/// The section at `first`, and those that follow beneath it.
pub(crate) fn with_nested(sections: &[Section<'_>], first: usize) -> Range<usize> {
    let depth = sections[first].trail.len();
    let is_inside = |section: &&Section<'_>| {
        section.trail.len() > depth
            || (section.kind == SectionKind::Resumed && section.trail.len() == depth)
    };
    first..first + 1 + sections[first + 1..].iter().take_while(is_inside).count()
}

fn render(page: &Page, url: &str, blocks: Range<usize>) -> String {
    let links = &page.metadata.links;
    markdown::render(page, blocks, |link: &Link| {
        let target = Some(links.target(link)).filter(|target| !target.is_empty())?;
        let anchor = Some(link.fragment.of(&links.strings)).filter(|anchor| !anchor.is_empty());
        let target = if is_local(target) {
            relative(url, target, anchor.is_some())
        } else {
            target.to_owned()
        };
        Some(with_fragment(&target, anchor))
    })
}

/// The way from one page of a folder to another.
fn relative(from: &str, to: &str, has_anchor: bool) -> String {
    if from == to && has_anchor {
        return String::new();
    }
    let shared = from.bytes().zip(to.bytes()).take_while(|(a, b)| a == b).count();
    let folder =
        to.as_bytes()[..shared].iter().rposition(|&byte| byte == b'/').map_or(0, |slash| slash + 1);
    let path = "../".repeat(from[folder..].matches('/').count()) + &to[folder..];
    // A colon in its first part would make a scheme of that.
    if path.is_empty() || path.contains(':') { format!("./{path}") } else { path }
}

#[cfg(test)]
mod tests {
    use super::relative;

    #[test]
    fn links_between_files_are_relative() {
        let from = "local://s/guide/intro.md";
        assert_eq!(relative(from, "local://s/guide/index.md", false), "index.md");
        assert_eq!(relative(from, "local://s/api/a.md", false), "../api/a.md");
        assert_eq!(relative(from, "local://s/guide/javascript:x", false), "./javascript:x");
        assert_eq!(relative(from, from, true), "");
    }
}
