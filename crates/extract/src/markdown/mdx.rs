//! The JavaScript that MDX allows between paragraphs.

use std::ops::Range;

use pulldown_cmark::{Event, Tag};

/// The events of a file, without the paragraphs that are `import` or `export` statements.
pub(super) fn without_statements<'a>(
    source: &str,
    events: impl Iterator<Item = (Event<'a>, Range<usize>)>,
) -> Vec<Event<'a>> {
    let mut in_statement = false;
    let kept = events.filter(|(event, range)| match event {
        Event::Start(Tag::Paragraph) => {
            let (before, paragraph) = (&source[..range.start], &source[range.clone()]);
            in_statement = (before.is_empty() || before.ends_with('\n')) && is_statement(paragraph);
            !in_statement
        }
        Event::End(end) if *end == Tag::Paragraph.to_end() => !std::mem::take(&mut in_statement),
        _ => !in_statement,
    });
    kept.map(|(event, _)| event).collect()
}

/// A sentence may start with the same words, so the rest must look like code too.
fn is_statement(paragraph: &str) -> bool {
    let paragraph = paragraph.trim_end();
    let is_code = match paragraph.split_once(' ') {
        Some(("import", rest)) => {
            let module = rest.split_once(" from ").map_or(rest, |(_, module)| module);
            let names = &rest[..rest.len() - module.len()];
            module.starts_with(['"', '\''])
                && (names.contains(['{', '*']) || names.split_whitespace().count() <= 2)
        }
        Some(("export", rest)) => {
            let starts = ["const ", "let ", "var ", "function ", "async ", "default ", "{", "* "];
            starts.iter().any(|start| rest.starts_with(start))
                && rest.contains(['=', '{', '(', ';', '"', '\''])
        }
        _ => false,
    };
    is_code && !paragraph.ends_with('.')
}
