//! OpenDocument text, as it reads with all tracked changes accepted.

use foldhash::{HashMap, HashSet};
use roxmltree::Node;

use super::flow::{Flow, Item, OpenParagraph, Role};
use super::package::Package;
use super::styles::{self, Properties, Styles};
use super::xml::{self, Element};
use crate::html::is_monospace;
use crate::{Converted, DocumentError};

/// What is not the text: deletions, comments, generated contents, ruby glosses and pictures.
const PASSED_OVER: [&str; 8] = [
    "tracked-changes",
    "annotation",
    "table-of-content",
    "ruby-text",
    "binary-data",
    "title",
    "desc",
    "forms",
];
/// The most spaces that one element stands for.
const SPACES: usize = 80;

pub(super) fn convert(package: &mut Package<'_>) -> Result<Converted, DocumentError> {
    let manifest = package.part("META-INF/manifest.xml")?;
    if manifest.contains("encryption-data") {
        return Err(DocumentError::Encrypted);
    }
    let (content, styles) = (package.part("content.xml")?, package.part("styles.xml")?);
    let (content, styles) = (xml::parse(&content)?, xml::parse(&styles)?);
    let body = content.root_element().child("body").and_then(|body| body.child("text"));
    let mut reader = Reader::default();
    for group in styles.root_element().children().chain(content.root_element().children()) {
        if group.name().ends_with("styles") {
            group.children().for_each(|style| reader.add_style(style).unwrap_or_default());
        }
    }
    Ok(reader.flow(body.ok_or(DocumentError::UnknownKind)?).finish())
}

#[derive(Default)]
struct Reader<'a> {
    styles: Styles<'a>,
    /// The styles of lists with the levels, from 1, at which they are numbered.
    numbered: HashSet<(&'a str, usize)>,
    /// The last number in each style of list at each level, for a list that goes on with it.
    counts: HashMap<(&'a str, usize), u32>,
    notes_read: u32,
}

/// The list that blocks stand in.
#[derive(Clone, Copy, Default)]
struct List<'a> {
    style: &'a str,
    /// How many lists enclose the blocks.
    depth: usize,
}

impl<'a> Reader<'a> {
    fn add_style(&mut self, style: Node<'a, 'a>) -> Option<()> {
        let name = style.get("name")?;
        let levels = style.children().filter(|level| level.is("list-level-style-number"));
        self.numbered
            .extend(levels.filter_map(|level| Some((name, level.get("level")?.parse().ok()?))));
        let text = |attribute| style.child("text-properties")?.get(attribute);
        let properties = Properties {
            role: styles::built_in(name)
                .or_else(|| style.get("default-outline-level").map(heading)),
            is_code: text("font-name").or(text("font-family")).map(is_monospace),
            is_bold: text("font-weight").map(|weight| weight == "bold"),
            is_italic: text("font-style").map(|slant| slant == "italic"),
            is_hidden: text("display").map(|display| display == "none"),
            ..Properties::default()
        };
        style.is("style").then(|| self.styles.add(name, properties, style.get("parent-style-name")))
    }

    fn flow(&mut self, parent: Node<'a, 'a>) -> Flow {
        let mut flow = Flow::default();
        self.blocks(parent, List::default(), &mut None, &mut flow);
        flow
    }

    /// Reads blocks, of which the first paragraph takes `item`.
    fn blocks(
        &mut self,
        parent: Node<'a, 'a>,
        list: List<'a>,
        item: &mut Option<Item>,
        flow: &mut Flow,
    ) {
        for node in parent.children().filter(|node| !PASSED_OVER.contains(&node.name())) {
            match node.name() {
                "p" | "h" => self.paragraph(node, item.take(), flow),
                "list" => self.list(node, list, flow),
                "table" => {
                    let cells = |row| cells_of(row).map(|cell| self.flow(cell)).collect();
                    flow.table(xml::nearest(node, "table-row").into_iter().map(cells).collect());
                }
                "section" if node.get("display") == Some("none") => {}
                _ => self.blocks(node, list, item, flow),
            }
        }
    }

    fn list(&mut self, node: Node<'a, 'a>, outer: List<'a>, flow: &mut Flow) {
        let list =
            List { style: node.get("style-name").unwrap_or(outer.style), depth: outer.depth + 1 };
        let key = (list.style, list.depth);
        if node.get("continue-numbering") != Some("true") && node.get("continue-list").is_none() {
            self.counts.remove(&key);
        }
        for entry in node.children().filter(Node::is_element) {
            let count = self.counts.entry(key).or_default();
            let own = entry.get("start-value").and_then(|start| start.parse().ok());
            *count = own.unwrap_or(count.saturating_add(1));
            let number = self.numbered.contains(&key).then_some(*count);
            self.blocks(entry, list, &mut Some(Item { level: outer.depth, number }), flow);
        }
    }

    fn paragraph(&mut self, node: Node<'a, 'a>, item: Option<Item>, flow: &mut Flow) {
        let style = self.styles.get(node.get("style-name"));
        if style.is_hidden == Some(true) {
            return;
        }
        let role = if node.is("h") && style.role != Some(Role::Title) {
            node.get("outline-level").map(heading).or(style.role).unwrap_or(Role::Heading(0))
        } else {
            style.role.or(style.look().is_code.then_some(Role::Code)).unwrap_or_default()
        };
        let mut open = OpenParagraph::default();
        self.inline(node, Properties::default(), &mut open);
        flow.paragraph(&open.text, role, item);
        open.notes.into_iter().for_each(|(number, note)| flow.note(number, note));
        for frame in open.frames {
            self.blocks(frame, List::default(), &mut None, flow);
        }
    }

    fn inline(
        &mut self,
        parent: Node<'a, 'a>,
        style: Properties<'a>,
        open: &mut OpenParagraph<'a>,
    ) {
        let look = style.look();
        for node in parent.children() {
            match node.name() {
                _ if node.is_text() => open.text.push(node.text().unwrap_or_default(), look),
                "s" => {
                    let count = node.get("c").and_then(|count| count.parse().ok()).unwrap_or(1);
                    open.text.push(&" ".repeat(SPACES.min(count)), look);
                }
                "tab" => open.text.push("\t", look),
                "line-break" => open.text.push("\n", look),
                "bookmark" | "bookmark-start" => {
                    open.text.bookmarks.extend(node.get("name").map(str::to_owned));
                }
                "frame" | "custom-shape" | "g" => open.frames.push(node),
                "note" => {
                    self.notes_read += 1;
                    open.text.push_note_mark(self.notes_read);
                    open.notes.push((self.notes_read, self.flow(node)));
                }
                "a" => {
                    // A relative address starts inside the archive, as if that were a folder.
                    let href =
                        node.get("href").map(|href| href.strip_prefix("../").unwrap_or(href));
                    open.text.link = href.map(str::to_owned);
                    self.inline(node, style, open);
                    open.text.link = None;
                }
                // In a paragraph, a title is the field that shows the document's.
                name if PASSED_OVER.contains(&name) && name != "title" => {}
                _ => {
                    let own = self.styles.get(node.get("style-name")).over(style);
                    if own.is_hidden != Some(true) {
                        self.inline(node, own, open);
                    }
                }
            }
        }
    }
}

fn cells_of<'a>(row: Node<'a, 'a>) -> impl Iterator<Item = Node<'a, 'a>> {
    row.children().filter(|cell| cell.name().ends_with("table-cell"))
}

/// The role for an outline level, which counts from 1 and is empty for body text.
fn heading(level: &str) -> Role {
    level
        .parse::<usize>()
        .ok()
        .and_then(|level| level.checked_sub(1))
        .map_or(Role::Text, Role::Heading)
}
