//! The JavaScript of MDX: statements between paragraphs, and components and comments anywhere.

use foldhash::HashSet;

/// The longest statement or tag. A bracket that is never closed costs no more than this.
const MAX_BYTES: usize = 16 << 10;

/// A sentence may start with the same words, so the rest must look like code too.
fn is_statement(paragraph: &str) -> bool {
    let paragraph = paragraph.trim_end();
    let is_code = match paragraph.split_once(' ') {
        Some(("import", rest)) => {
            let module = rest.split_once(" from ").map_or(rest, |(_, module)| module);
            let names = &rest[..rest.len() - module.len()];
            (module.starts_with(['"', '\''])
                && (names.contains(['{', '*']) || names.split_whitespace().count() <= 2))
                || rest.starts_with(['"', '\''])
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

/// A component's tag, a comment, a string in braces, or a tag of Hugo's or Jekyll's templates.
#[derive(Default)]
pub(super) struct Tag<'a> {
    pub length: usize,
    /// The component's name.
    pub name: Option<&'a str>,
    pub is_end: bool,
    /// Whether it closes itself.
    pub is_empty: bool,
    /// What a reader sees of it: a string, or the title of a card or a tab.
    pub text: Option<&'a str>,
}

impl Tag<'_> {
    /// Whether it opens something, so that what follows on its line starts a paragraph.
    pub fn is_block(&self) -> bool {
        !self.is_end && !self.is_empty
    }
}

/// Finds the statements and tags of one file.
pub(super) struct Components<'a> {
    /// The names of its end tags. `Vec<T>` has none, and is text.
    closed: HashSet<&'a str>,
    /// How many more bytes may be searched for an end that is never found. This keeps the time
    /// linear.
    search_budget: usize,
}

impl<'a> Components<'a> {
    pub fn new(source: &'a str) -> Self {
        Self {
            closed: source.split("</").skip(1).map(name).collect(),
            search_budget: source.len() * 4 + MAX_BYTES,
        }
    }

    /// The bytes of the `import` or `export` statements that a paragraph starts with, if it does.
    pub fn statement(&mut self, source: &str) -> Option<usize> {
        if !source.starts_with("import ") && !source.starts_with("export ") {
            return None;
        }
        let (mut length, mut depth, mut first_paragraph) = (0, 0, None);
        for line in source[..source.floor_char_boundary(MAX_BYTES.min(self.search_budget))]
            .split_inclusive('\n')
        {
            if line.trim().is_empty() {
                let first = *first_paragraph.get_or_insert(length);
                if depth <= 0 || !is_statement(&source[..first]) {
                    break;
                }
            }
            let count = |brackets: [char; 3]| line.matches(brackets).count().cast_signed();
            depth += count(['(', '[', '{']) - count([')', ']', '}']);
            length += line.len();
        }
        let first = first_paragraph.unwrap_or(length);
        if depth > 0 {
            self.search_budget -= length - first;
        }
        is_statement(&source[..first]).then_some(if depth > 0 { first } else { length })
    }

    /// The tag that a text starts with.
    pub fn tag(&mut self, text: &'a str) -> Option<Tag<'a>> {
        const PAIRS: [(&str, &str); 6] = [
            ("{/*", "*/}"),
            ("{{<", ">}}"),
            ("{{%", "%}}"),
            ("{%", "%}"),
            ("{' ", "'}"),
            ("{\" ", "\"}"),
        ];
        let text = &text[..text.floor_char_boundary(MAX_BYTES.min(self.search_budget))];
        let tag = if let Some((open, close)) = PAIRS.iter().find(|(open, _)| text.starts_with(open))
        {
            text[open.len()..].find(close).map(|end| {
                let inside = &text[open.len() - 1..open.len() + end];
                let length = open.len() + end + close.len();
                // Docusaurus takes a comment such as `{/* #id */}` for a heading's anchor.
                let is_anchor = inside.starts_with("* #");
                (!is_anchor).then(|| Tag {
                    length,
                    text: open.ends_with(' ').then_some(inside),
                    ..Tag::default()
                })
            })
        } else {
            let rest = text.strip_prefix('<')?;
            let name = name(rest.strip_prefix('/').unwrap_or(rest));
            // HTML in capitals is not a component, and nor is a placeholder such as <FILE>.
            if !name.starts_with(char::is_uppercase) || !name.contains(char::is_lowercase) {
                return None;
            }
            tag_length(text).map(|length| self.component(name, &text[..length]))
        };
        if tag.is_none() {
            self.search_budget -= text.len();
        }
        tag.flatten()
    }

    fn component(&self, name: &'a str, tag: &'a str) -> Option<Tag<'a>> {
        let is_empty = tag.ends_with("/>");
        let attribute = |name| Some(tag.split_once(name)?.1.split_once('"')?.0);
        (is_empty || self.closed.contains(name)).then(|| Tag {
            length: tag.len(),
            name: Some(name),
            is_end: tag.starts_with("</"),
            is_empty,
            text: attribute(" title=\"").or_else(|| attribute(" label=\"")),
        })
    }
}

fn name(text: &str) -> &str {
    text.split(|c: char| !c.is_ascii_alphanumeric() && c != '.').next().unwrap_or_default()
}

/// The bytes up to the `>` that stands in no string and no expression.
fn tag_length(text: &str) -> Option<usize> {
    let (mut depth, mut quote) = (0_usize, None);
    for (at, byte) in text.bytes().enumerate() {
        match (quote, byte) {
            (Some(open), _) if open == byte => quote = None,
            (None, b'"' | b'\'') if depth == 0 => quote = Some(byte),
            (None, b'{') => depth += 1,
            (None, b'}') => depth = depth.saturating_sub(1),
            (None, b'>') if depth == 0 => return Some(at + 1),
            _ => {}
        }
    }
    None
}
