//! What a section defines without a heading or a definition term.
//!
//! Manuals list functions in tables and options in bullets, and put a term in italics where they
//! introduce it.

use trawline_model::{Block, BlockKind, Body, CellPlace, Span, Style};

use super::names::declared;

/// Anything longer is a statement, not a name.
const MAX_BYTES: usize = 48;

/// The spans of one block that are looked at.
const MAX_SPANS: usize = 64;

pub(super) struct Keyword<'a> {
    pub text: &'a str,
    /// Whether it heads a row or an item, rather than standing out in a sentence.
    pub is_entry: bool,
}

/// The keywords of these blocks of `body`, each once.
pub(super) fn of<'a>(body: &'a Body, blocks: &[Block]) -> Vec<Keyword<'a>> {
    let start = blocks.first().map_or(0, |block| block.text.start);
    let mut rest = &body.spans[body.spans.partition_point(|span| span.text.start < start)..];
    let mut keywords = Vec::new();
    for block in blocks {
        let spans;
        (spans, rest) = rest
            .split_at(rest.iter().take_while(|span| span.text.end() <= block.text.end()).count());
        keywords.extend(entry(body, block, spans).map(|text| Keyword { text, is_entry: true }));
        // Emphasised code is a placeholder, such as a parameter's name.
        let is_code = |span: &Span| {
            spans.iter().any(|code| {
                code.style == Style::Code
                    && code.text.start <= span.text.start
                    && span.text.end() <= code.text.end()
            })
        };
        let emphasised = spans.iter().take(MAX_SPANS).filter(|span| {
            span.style == Style::Emphasis && block.term_depth == 0 && !is_code(span)
        });
        keywords.extend(
            emphasised.map(|span| Keyword { text: span.text.of(&body.text), is_entry: false }),
        );
    }
    keywords.retain(|keyword| {
        keyword.text.len() <= MAX_BYTES && keyword.text.contains(char::is_alphabetic)
    });
    keywords.sort_unstable_by_key(|keyword| (keyword.text, !keyword.is_entry));
    keywords.dedup_by_key(|keyword| keyword.text);
    keywords
}

/// The name that opens a table's row, a list's item or a signature. A linked one is defined elsewhere.
fn entry<'a>(body: &'a Body, block: &Block, spans: &[Span]) -> Option<&'a str> {
    let opening = || spans.iter().take_while(|span| span.text.start == block.text.start);
    if opening().any(|span| matches!(span.style, Style::Link(_))) {
        return None;
    }
    let marked = opening().find(|span| matches!(span.style, Style::Code | Style::Strong));
    let text = match block.kind {
        BlockKind::Cell { place, header: false } if place != CellPlace::Next => {
            marked.map_or(block.text, |span| span.text)
        }
        BlockKind::Paragraph if block.marker.is_some() => marked?.text,
        BlockKind::Paragraph => {
            let code = marked.filter(|span| span.style == Style::Code)?.text;
            let after = body.text.get(code.end()..block.text.end())?.trim_start();
            (after.is_empty() || after.starts_with(['(', ':', '–', '—', '→'])).then_some(code)?
        }
        _ => return None,
    };
    Some(declared(text.of(&body.text)).trim_end())
}
