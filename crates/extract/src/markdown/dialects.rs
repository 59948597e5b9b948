//! Rewrites what site generators add to Markdown, line by line, so that only its text is left.
//!
//! That comes before parsing, since their containers indent what they hold, and CommonMark would
//! take it for code.

use std::borrow::Cow;

use super::mdx::Components;

/// The source without statements, components, template tags and the fences of admonitions.
pub(super) fn to_commonmark(source: &str) -> Cow<'_, str> {
    let signs = ["<", "{", ":::", "!!! ", "???", "=== ", "import ", "export "];
    if !signs.iter().any(|sign| source.contains(sign)) {
        return source.into();
    }
    let mut rewriter = Rewriter {
        out: String::with_capacity(source.len()),
        components: Components::new(source),
        containers: Vec::new(),
        fence: None,
        after_blank: true,
    };
    let mut rest = source;
    while !rest.is_empty() {
        rest = rewriter.line(rest);
    }
    rewriter.out.into()
}

/// An admonition, a tab or a component that is open.
struct Container<'a> {
    /// The component's name; `None` for one that ends with its indentation.
    name: Option<&'a str>,
    indent: usize,
    /// The columns to take off its lines, once the first has shown that.
    dedent: Option<usize>,
}

struct Rewriter<'a> {
    out: String,
    components: Components<'a>,
    containers: Vec<Container<'a>>,
    /// The backticks or tildes that opened the code that goes on.
    fence: Option<&'a str>,
    after_blank: bool,
}

impl<'a> Rewriter<'a> {
    /// Rewrites the line that `source` starts with, and returns what is left.
    fn line(&mut self, source: &'a str) -> &'a str {
        let (line, rest) = source.split_at(source.find('\n').map_or(source.len(), |end| end + 1));
        let text = line.trim_start_matches([' ', '\t']);
        let after_blank = std::mem::replace(&mut self.after_blank, text.trim().is_empty());
        if self.after_blank {
            self.out.push('\n');
            return rest;
        }
        let margin = &line[..line.len() - text.len()];
        let indent = margin.len() + 3 * margin.matches('\t').count();
        let kept = indent.saturating_sub(self.dedent(indent));
        let margin = if kept == indent { margin.to_owned() } else { " ".repeat(kept) };
        self.out.push_str(&margin);

        if self.is_code(text) {
            self.out.push_str(text);
        } else if let Some(length) =
            after_blank.then(|| self.components.statement(source)).flatten()
        {
            return &source[length..];
        } else if let Some((title, is_indented)) = admonition(text.trim_end()) {
            let label =
                Some(admonition_label(text)).filter(|it| !title.starts_with(it)).unwrap_or("");
            let colon = if label.is_empty() || title.is_empty() { "" } else { ": " };
            self.out.extend(["\n", &margin, label, colon, title, "\n\n"]);
            self.containers.extend(is_indented.then_some(Container {
                name: None,
                indent,
                dedent: None,
            }));
        } else if kept >= 4 && self.containers.is_empty() && !text.starts_with("{/*") {
            // It may be indented code.
            self.out.push_str(text);
        } else {
            return self.text(&source[line.len() - text.len()..], indent, &margin);
        }
        rest
    }

    /// The columns that the containers around a line add to its indentation.
    fn dedent(&mut self, indent: usize) -> usize {
        while self
            .containers
            .pop_if(|inner| inner.name.is_none() && indent <= inner.indent)
            .is_some()
        {}
        let [.., inner] = self.containers.as_slice() else { return 0 };
        let outer = self.containers.iter().rev().find_map(|container| container.dedent);
        let dedent =
            inner.dedent.unwrap_or(outer.unwrap_or(0) + indent.saturating_sub(inner.indent));
        self.containers.last_mut().map_or(0, |inner| *inner.dedent.insert(dedent))
    }

    /// Whether a line opens, closes or stands in fenced code.
    fn is_code(&mut self, text: &'a str) -> bool {
        // A fence may follow the marks of a quotation or a list item.
        let text = text.trim_start_matches(|c: char| c.is_ascii_digit() || " >-*+.)".contains(c));
        let mark = if text.starts_with('~') { '~' } else { '`' };
        let info = text.trim_start_matches(mark);
        let run = &text[..text.len() - info.len()];
        match self.fence {
            Some(fence) if run.starts_with(fence) && info.trim().is_empty() => self.fence = None,
            None if run.len() >= 3 && !info.contains('`') => self.fence = Some(run),
            None => return false,
            Some(_) => {}
        }
        true
    }

    /// Copies a line of text without its tags, which may run over further lines.
    fn text(&mut self, mut source: &'a str, indent: usize, margin: &str) -> &'a str {
        let mut is_bare = true;
        while let Some(at) = source.find(['\n', '`', '\\', '<', '{']) {
            let (before, rest) = source.split_at(at);
            is_bare &= before.trim().is_empty();
            self.out.push_str(before);
            let Some(tag) = self.components.tag(rest) else {
                let (literal, after) = rest.split_at(literal_length(rest));
                self.out.push_str(literal);
                if literal == "\n" {
                    return after;
                }
                (source, is_bare) = (after, false);
                continue;
            };
            source = &rest[tag.length..];
            let ends_line = source.trim_start_matches(' ').starts_with('\n');
            match tag.name {
                Some(name) if tag.is_end => {
                    self.containers.pop_if(|inner| inner.name == Some(name));
                }
                Some(name) if is_bare && !tag.is_empty => {
                    self.containers.push(Container { name: Some(name), indent, dedent: None });
                }
                _ => {}
            }
            match tag.text {
                Some(text) if is_bare => self.out.extend(["\n", margin, text, "\n\n", margin]),
                Some(text) if tag.name.is_none() => self.out.push_str(text),
                // An empty comment keeps the space before it, as GitHub's anchors do.
                _ if !is_bare => self.out.push_str("<!---->"),
                None if tag.name.is_some() && !ends_line && tag.is_block() => {
                    self.out.extend(["\n", margin]);
                }
                _ => {}
            }
        }
        self.out.push_str(source);
        ""
    }
}

/// The bytes of the code span, escape or single character that a text starts with.
fn literal_length(text: &str) -> usize {
    let ticks = text.len() - text.trim_start_matches('`').len();
    match text.as_bytes() {
        [b'\\', next, ..] if next.is_ascii_punctuation() => 2,
        [b'`', ..] => {
            // The search ends with the paragraph, and soon in a line that has no end.
            let near = &text[ticks..text.floor_char_boundary(ticks + 1024)];
            let end = near.find(&text[..ticks]).filter(|&end| !near[..end].contains("\n\n"));
            end.map_or(ticks, |end| end + 2 * ticks)
        }
        _ => 1,
    }
}

/// The title of a line that opens or closes an admonition or a tab, and whether what that holds is
/// indented: `:::tip[Title]`, `::: tip Title`, `:::`, `!!! tip "Title"` or `=== "Title"`.
fn admonition(line: &str) -> Option<(&str, bool)> {
    if line.starts_with(":::") {
        let named = line.trim_start_matches([':', ' ']);
        let title = match named.find(['[', ' ', '{']).map(|at| named.split_at(at).1) {
            Some(rest) if rest.starts_with('[') => {
                rest[1..].rsplit_once(']').map_or("", |parts| parts.0)
            }
            Some(rest) if rest.starts_with('{') => {
                rest.split_once("} ").map_or("", |parts| parts.1)
            }
            rest => rest.unwrap_or_default(),
        };
        return Some((title.trim(), false));
    }
    let rest = ["!!! ", "??? ", "???+ ", "=== "].iter().find_map(|mark| line.strip_prefix(mark))?;
    match rest.strip_suffix('"').and_then(|rest| rest.split_once('"')) {
        Some((_, title)) => Some((title, true)),
        None => {
            (!line.starts_with('=') && rest.chars().all(char::is_alphabetic)).then_some(("", true))
        }
    }
}

/// The word for the kind of an admonition such as `:::warning`, which a generator shows or colours.
fn admonition_label(line: &str) -> &'static str {
    const LABELS: [&str; 12] = [
        "Attention",
        "Bug",
        "Caution",
        "Danger",
        "Deprecated",
        "Error",
        "Example",
        "Hint",
        "Important",
        "Note",
        "Tip",
        "Warning",
    ];
    let mut words = line.split(|c: char| !c.is_alphabetic()).filter(|word| !word.is_empty());
    let kind = words.next().filter(|_| !line.starts_with('=')).unwrap_or_default();
    LABELS.into_iter().find(|label| label.eq_ignore_ascii_case(kind)).unwrap_or_default()
}
