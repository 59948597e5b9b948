//! The parts of a page, which differ in what they say of its subject.

use trawline_model::{BlockKind, Page};

/// Headings under which a page lists other people's work.
const REFERENCES: [&str; 22] = [
    "references",
    "bibliography",
    "works cited",
    "further reading",
    "external links",
    "einzelnachweise",
    "literatur",
    "quellen",
    "weblinks",
    "références",
    "notes et références",
    "bibliographie",
    "liens externes",
    "referencias",
    "bibliografía",
    "enlaces externos",
    "referências",
    "bibliografia",
    "литература",
    "ссылки",
    "参考文献",
    "参考资料",
];

/// The part of a page that a word stands in.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Zone {
    Title,
    /// A heading that is the title too.
    TitleHeading,
    Heading,
    Prose,
    /// Listings, signatures, labels, column heads and references. They are counted, but make
    /// nothing a keyphrase.
    NonProse,
}

impl Zone {
    pub fn is_title(self) -> bool {
        matches!(self, Self::Title | Self::TitleHeading)
    }

    pub fn is_heading(self) -> bool {
        matches!(self, Self::Heading | Self::TitleHeading)
    }
}

/// All the text of a page, in reading order.
pub(crate) fn blocks(Page { metadata, body }: &Page) -> impl Iterator<Item = (Zone, &str)> {
    // A page without a title borrows its first heading, and those words were written only once.
    let echo = (body.blocks.iter())
        .find(|block| matches!(block.kind, BlockKind::Heading { .. }))
        .filter(|heading| heading.text.of(&body.text) == metadata.title);
    let title = if echo.is_some() { "" } else { metadata.title.as_str() };
    let (mut references_level, mut has_prose) = (None, false);
    let content = body.blocks.iter().map(move |block| {
        let text = block.text.of(&body.text);
        if let BlockKind::Heading { level, .. } = block.kind
            && references_level.is_none_or(|above| level <= above)
        {
            // A page that opens with such a heading is about references.
            references_level = (has_prose && heads_references(text)).then_some(level);
        }
        let zone = match block.kind {
            _ if references_level.is_some() => Zone::NonProse,
            BlockKind::Heading { .. } if echo == Some(block) => Zone::TitleHeading,
            BlockKind::Heading { .. } => Zone::Heading,
            BlockKind::Paragraph | BlockKind::Image | BlockKind::Cell { header: false, .. } => {
                Zone::Prose
            }
            _ => Zone::NonProse,
        };
        has_prose |= zone == Zone::Prose;
        (zone, text)
    });
    [(Zone::Title, title), (Zone::Prose, metadata.description.as_str())].into_iter().chain(content)
}

fn heads_references(heading: &str) -> bool {
    let words = heading.trim_matches(|c: char| !c.is_alphabetic());
    words.len() < 32 && REFERENCES.contains(&&*words.to_lowercase())
}
