//! Writes the text of one block as Markdown, escaping what would otherwise become markup.

use std::ops::Range;

use percent_encoding::percent_encode_byte;
use trawline_model::{Block, Link, Page, Span, Style};

/// Where text is written, which decides what must be escaped.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Place {
    Paragraph,
    Heading,
    /// Inside strong emphasis, where more emphasis would only be noise.
    Bold,
    Cell,
}

/// A page, and the way to address its links.
pub(super) struct Inline<'a> {
    pub page: &'a Page,
    pub href: &'a dyn Fn(&Link) -> Option<String>,
}

/// A stretch of text with the same markup throughout. Flat runs always nest rightly in Markdown,
/// whichever way the page nested its styles.
#[derive(Clone, Default)]
struct Run {
    text: Range<usize>,
    link: Option<u32>,
    emphasis: &'static str,
    code: bool,
    /// Whether it is the mark at one end of struck-out text, which is Markdown already.
    is_mark: bool,
}

impl Inline<'_> {
    pub fn render(&self, block: &Block, place: Place) -> String {
        let mut runs = self.runs(block, place);
        let mut out = String::with_capacity(block.text.len as usize);
        let href = |run: &Run| {
            run.link
                .and_then(|at| self.page.metadata.links.items.get(at as usize))
                .and_then(self.href)
        };
        // A link without an address is plain text, and joins the text around it.
        for linked in runs.chunk_by_mut(|a, b| a.link == b.link) {
            if href(&linked[0]).is_none() {
                for run in linked {
                    run.link = None;
                }
            }
        }
        for linked in runs.chunk_by(|a, b| a.link == b.link) {
            let Some(href) = href(&linked[0]) else {
                self.push_runs(&mut out, linked, false);
                continue;
            };
            if out.ends_with('!') {
                out.insert(out.len() - 1, '\\');
            }
            out.push('[');
            self.push_runs(&mut out, linked, true);
            out.push_str("](");
            push_destination(&mut out, &href);
            out.push(')');
        }
        match place {
            // The box of a task list stands in the text.
            Place::Paragraph
                if block.marker.is_some() && matches!(out.get(..4), Some("[x] " | "[ ] ")) => {}
            Place::Paragraph => escape_block_start(&mut out),
            Place::Heading => escape_closing_hashes(&mut out),
            Place::Cell => out = out.replace('|', "\\|"),
            Place::Bold => {}
        }
        out
    }

    fn runs(&self, block: &Block, place: Place) -> Vec<Run> {
        let all = &self.page.body.spans;
        let from = all.partition_point(|span| span.text.start < block.text.start);
        let mut spans = all[from..].iter().peekable();
        let mut open: Vec<&Span> = Vec::new();
        let mut runs: Vec<Run> = Vec::new();
        let mut at = block.text.start as usize;
        while at < block.text.end() {
            while let Some(span) = spans.next_if(|span| span.text.start as usize <= at) {
                open.push(span);
            }
            open.retain(|span| span.text.end() > at);
            let next = spans.peek().map(|span| span.text.start as usize);
            let struck = open.iter().find(|span| span.style == Style::Struck).map(|span| {
                let mark = Style::STRIKE_MARK.len();
                span.text.start as usize + mark..span.text.end().saturating_sub(mark)
            });
            let marks = struck.iter().flat_map(|inside| [inside.start, inside.end]);
            let ends = open.iter().map(|span| span.text.end()).chain(marks).chain(next);
            let end = ends.filter(|&end| end > at).fold(block.text.end(), usize::min);
            let is_mark = struck.is_some_and(|inside| !inside.contains(&at));
            let mut run = Run { text: at..end, is_mark, ..Run::default() };
            for span in &open {
                match span.style {
                    Style::Link(link) => run.link = Some(link),
                    Style::Code => run.code = true,
                    _ if matches!(place, Place::Bold | Place::Heading) => {}
                    Style::Strong => run.emphasis = "**",
                    Style::Emphasis if run.emphasis.is_empty() => run.emphasis = "*",
                    Style::Emphasis | Style::Struck => {}
                }
            }
            runs.push(run);
            at = end;
        }
        // Markdown has no emphasis inside code, and pieces of code that touch must stay one.
        for code in runs.chunk_by_mut(|a, b| a.code && b.code) {
            if code.iter().any(|run| run.emphasis != code[0].emphasis) {
                for run in code {
                    run.emphasis = "";
                }
            }
        }
        runs
    }

    fn push_runs(&self, out: &mut String, runs: &[Run], in_link: bool) {
        let text = self.page.body.text.as_str();
        let extent = |runs: &[Run]| runs[0].text.start..runs[runs.len() - 1].text.end;
        for group in runs.chunk_by(|a, b| a.emphasis == b.emphasis) {
            let range = extent(group);
            let is_safe = can_emphasise(text, range) && !out.ends_with('*');
            let emphasis = if is_safe { group[0].emphasis } else { "" };
            out.push_str(emphasis);
            for part in
                group.chunk_by(|a, b| a.code == b.code && (a.code || a.is_mark == b.is_mark))
            {
                if part[0].code {
                    push_code(out, text.get(extent(part)).unwrap_or_default());
                } else if part[0].is_mark {
                    out.push_str(text.get(extent(part)).unwrap_or_default());
                } else {
                    push_escaped(out, text, extent(part), in_link);
                }
            }
            out.push_str(emphasis);
        }
    }
}

/// Text as Markdown on one line, which is fit for a link's label or a table's cell too.
#[must_use]
pub fn escape(text: &str) -> String {
    let (line, mut out) = (text.replace(char::is_control, " "), String::new());
    push_escaped(&mut out, &line, 0..line.len(), true);
    out.replace('|', "\\|")
}

/// A link, which is fit for a table's cell too.
#[must_use]
pub fn link(label: &str, url: &str) -> String {
    let mut destination = String::new();
    push_destination(&mut destination, url);
    format!("[{}]({})", escape(label), destination.replace('|', "%7C"))
}

/// Whether asterisks around this range are sure to be read as emphasis, and not shown.
fn can_emphasise(text: &str, range: Range<usize>) -> bool {
    let (Some(before), Some(inside), Some(after)) =
        (text.get(..range.start), text.get(range.clone()), text.get(range.end..))
    else {
        return false;
    };
    let is_boundary =
        |c: char| c.is_whitespace() || c.is_ascii_punctuation() || "‘’“”–—…".contains(c);
    inside.trim() == inside
        && before.chars().next_back().is_none_or(is_boundary)
        && after.chars().next().is_none_or(is_boundary)
}

pub(super) fn longest_backtick_run(text: &str) -> usize {
    text.split(|c| c != '`').map(str::len).max().unwrap_or_default()
}

fn push_code(out: &mut String, code: &str) {
    let trimmed = code.trim_matches(' ');
    if trimmed.is_empty() {
        return out.push_str(code);
    }
    // Backticks that touch would be read as one longer fence; an empty comment parts them.
    let lead = match (code.starts_with(' '), out.ends_with('`')) {
        (true, _) => " ",
        (false, true) => "<!---->",
        (false, false) => "",
    };
    let fence = "`".repeat(longest_backtick_run(code) + 1);
    let pad = if trimmed.starts_with('`') || trimmed.ends_with('`') { " " } else { "" };
    let trail = if code.ends_with(' ') { " " } else { "" };
    out.extend([lead, &fence, pad, trimmed, pad, &fence, trail]);
}

/// Appends a range of `text`. What follows the range matters too, since markup may span runs.
fn push_escaped(out: &mut String, text: &str, range: Range<usize>, in_link: bool) {
    let Some(own) = text.get(range.clone()) else { return };
    let mut before = None;
    for (at, c) in own.char_indices() {
        let rest = &text[range.start + at + c.len_utf8()..];
        let after = own[at + c.len_utf8()..].chars().next();
        let between = |is: fn(char) -> bool| before.is_some_and(is) && after.is_some_and(is);
        let is_markup = match c {
            '`' => true,
            '\\' => after.is_none_or(|next| next.is_ascii_punctuation()),
            '*' | '~' => !between(|c| c == ' '),
            '_' => !between(char::is_alphanumeric) && !between(|c| c == ' '),
            '<' => !rest.starts_with([' ', '\n']),
            '&' => starts_entity(rest),
            '[' => in_link || rest.starts_with(['^', '!']),
            ']' => in_link || rest.starts_with('('),
            _ => false,
        };
        if is_markup {
            out.push('\\');
        }
        out.push(c);
        before = Some(c);
    }
}

fn starts_entity(text: &str) -> bool {
    let name =
        text.bytes().take(40).take_while(|b| b.is_ascii_alphanumeric() || *b == b'#').count();
    name > 0 && text[name..].starts_with(';')
}

/// Escapes what would make a paragraph a heading, quotation, list, rule or link definition.
fn escape_block_start(line: &mut String) {
    let ends_word = |rest: &str| rest.is_empty() || rest.starts_with(' ');
    let digits = line.bytes().take_while(u8::is_ascii_digit).count();
    let is_markup = match line.as_bytes().get(digits) {
        Some(b'.' | b')') if digits > 0 => ends_word(&line[digits + 1..]),
        _ if digits > 0 => false,
        Some(b'>') => true,
        Some(b'#') => ends_word(line.trim_start_matches('#')),
        Some(b'+') => ends_word(&line[1..]),
        Some(b'-') => ends_word(line.trim_start_matches('-')),
        Some(b'[') => line.split_once(']').is_some_and(|(label, rest)| {
            rest.starts_with(':') || matches!(label, "[ " | "[x" | "[X") && ends_word(rest)
        }),
        _ => false,
    };
    if is_markup {
        line.insert(digits, '\\');
    }
}

/// Escapes the hashes that end a heading after a space, which Markdown would drop.
fn escape_closing_hashes(heading: &mut String) {
    let stem = heading.trim_end_matches('#');
    if stem.len() < heading.len() && (stem.is_empty() || stem.ends_with(' ')) {
        heading.insert(stem.len(), '\\');
    }
}

fn push_destination(out: &mut String, href: &str) {
    for (at, c) in href.char_indices() {
        match c {
            '\0'..=' ' | '<' | '>' | '`' | '"' | '\x7F' => {
                out.push_str(percent_encode_byte(c as u8));
            }
            '(' | ')' | '\\' => out.extend(['\\', c]),
            '&' if starts_entity(&href[at + 1..]) => out.push_str("\\&"),
            _ => out.push(c),
        }
    }
}
