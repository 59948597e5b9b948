//! Word documents (ECMA-376), as they read with all tracked changes accepted.

use foldhash::HashMap;
use roxmltree::{Document, Node};

use super::flow::{Flow, OpenParagraph, Role};
use super::numbering::Numbering;
use super::package::Package;
use super::styles::{self, Properties, Styles};
use super::xml::{self, Element};
use crate::html::is_monospace;
use crate::{Converted, DocumentError};

/// What is not the text: deletions, properties, the second of two renderings, and ruby glosses.
const PASSED_OVER: [&str; 8] =
    ["del", "moveFrom", "pPr", "rPr", "sdtPr", "sectPr", "Fallback", "rt"];
/// The most columns that Word gives a table.
const COLUMNS: usize = 63;

/// The targets of a part's links, by their ids.
type Relations = HashMap<String, String>;

pub(super) fn convert(package: &mut Package<'_>) -> Result<Converted, DocumentError> {
    let parts = package.part("_rels/.rels")?;
    let parts = xml::parse(&parts)?;
    let is_main = |node: &Node<'_, '_>| {
        node.attribute("Type").is_some_and(|it| it.ends_with("/officeDocument"))
    };
    let main = parts.descendants().find(is_main).and_then(|node| node.get("Target"));
    let main = main.unwrap_or("word/document.xml").trim_start_matches('/');
    let (folder, file) = main.split_at(main.rfind('/').map_or(0, |slash| slash + 1));

    let (mut texts, mut relations) = (Vec::new(), Vec::new());
    for name in [file, "styles.xml", "numbering.xml", "footnotes.xml", "endnotes.xml"] {
        texts.push(package.part(&format!("{folder}{name}"))?);
        relations.push(targets(&package.part(&format!("{folder}_rels/{name}.rels"))?)?);
    }
    let parts =
        texts.iter().map(|text| xml::parse(text)).collect::<Result<Vec<Document<'_>>, _>>()?;
    let body = parts[0].root_element().child("body").ok_or(DocumentError::UnknownKind)?;
    let notes = parts.iter().zip(&relations).skip(3).flat_map(|(part, relations)| {
        let notes = part.root_element().children();
        notes.filter_map(move |note| Some(((note.name(), note.get("id")?), (note, relations))))
    });
    let mut reader = Reader {
        styles: read_styles(parts[1].root_element()),
        numbering: Numbering::new(parts[2].root_element()),
        notes: notes.collect(),
        notes_read: 0,
        relations: &relations[0],
        field: String::new(),
    };
    Ok(reader.flow(body).finish())
}

fn targets(relations: &str) -> Result<Relations, DocumentError> {
    let relations = xml::parse(relations)?;
    let target =
        |node: Node<'_, '_>| Some((node.attribute("Id")?.into(), node.attribute("Target")?.into()));
    Ok(relations.descendants().filter_map(target).collect())
}

fn read_styles<'a>(root: Node<'a, 'a>) -> Styles<'a> {
    let mut styles = Styles::default();
    for style in root.children() {
        let Some(id) = style.get("styleId") else { continue };
        let mut own = properties(style);
        own.role = style.value("name").and_then(styles::built_in).or(own.role);
        styles.add(id, own, style.value("basedOn"));
    }
    styles
}

/// What a style, a paragraph or a run sets itself.
fn properties<'a>(node: Node<'a, 'a>) -> Properties<'a> {
    /// The outline level of body text.
    const BODY: usize = 9;
    let (paragraph, run) = (node.child("pPr"), node.child("rPr"));
    let flag = |name| Some(!matches!(run?.child(name)?.get("val"), Some("0" | "false" | "off")));
    let level = paragraph.and_then(|it| it.value("outlineLvl")?.parse().ok());
    let list = paragraph.and_then(|it| it.child("numPr"));
    Properties {
        role: level.map(|level| if level < BODY { Role::Heading(level) } else { Role::Text }),
        is_code: run.and_then(|run| run.child("rFonts")?.get("ascii")).map(is_monospace),
        is_bold: flag("b"),
        is_italic: flag("i"),
        is_hidden: flag("vanish"),
        list: list.and_then(|list| list.value("numId")),
        list_level: list.and_then(|list| list.value("ilvl")?.parse().ok()),
    }
}

struct Reader<'a> {
    styles: Styles<'a>,
    numbering: Numbering<'a>,
    /// The notes that nothing has referred to yet, by their kind and id.
    notes: HashMap<(&'a str, &'a str), (Node<'a, 'a>, &'a Relations)>,
    notes_read: u32,
    /// Those of the part that is being read.
    relations: &'a Relations,
    /// The instruction of the field that has begun.
    field: String,
}

impl<'a> Reader<'a> {
    fn flow(&mut self, parent: Node<'a, 'a>) -> Flow {
        let mut flow = Flow::default();
        self.blocks(parent, &mut flow);
        flow
    }

    fn blocks(&mut self, parent: Node<'a, 'a>, flow: &mut Flow) {
        for node in parent.children().filter(|node| !PASSED_OVER.contains(&node.name())) {
            match node.name() {
                "p" => self.paragraph(node, flow),
                "tbl" => {
                    let is_kept = |row: &Node<'a, 'a>| {
                        row.child("trPr").and_then(|it| it.child("del")).is_none()
                    };
                    let rows = xml::nearest(node, "tr").into_iter().filter(is_kept);
                    flow.table(rows.map(|row| self.cells(row)).collect());
                }
                "sdt" if is_contents(node) => {}
                _ => self.blocks(node, flow),
            }
        }
    }

    /// A row's cells. Empty ones follow one that is merged, so that the rest keep their columns.
    fn cells(&mut self, row: Node<'a, 'a>) -> Vec<Flow> {
        let mut cells = Vec::new();
        for cell in xml::nearest(row, "tc") {
            let span = cell.child("tcPr").and_then(|it| it.value("gridSpan")?.parse().ok());
            let end = COLUMNS.min(cells.len().saturating_add(span.unwrap_or(1)));
            cells.push(self.flow(cell));
            cells.resize_with(end.max(cells.len()), Flow::default);
        }
        cells
    }

    fn paragraph(&mut self, node: Node<'a, 'a>, flow: &mut Flow) {
        let style = node.child("pPr").and_then(|it| it.value("pStyle"));
        let own = properties(node).over(self.styles.get(style));
        let mut open = OpenParagraph::default();
        self.inline(
            node,
            Properties { is_hidden: own.is_hidden, ..Properties::default() },
            &mut open,
        );
        let item = own.list.and_then(|list| self.numbering.next(list, own.list_level.unwrap_or(0)));
        let role = own.role.or(own.look().is_code.then_some(Role::Code));
        flow.paragraph(&open.text, role.unwrap_or_default(), item);
        open.notes.into_iter().for_each(|(number, note)| flow.note(number, note));
        open.frames.into_iter().for_each(|text_box| self.blocks(text_box, flow));
    }

    fn inline(
        &mut self,
        parent: Node<'a, 'a>,
        style: Properties<'a>,
        open: &mut OpenParagraph<'a>,
    ) {
        let look = style.look();
        for node in parent.children().filter(|node| !PASSED_OVER.contains(&node.name())) {
            match node.name() {
                "r" => {
                    let named =
                        self.styles.get(node.child("rPr").and_then(|it| it.value("rStyle")));
                    let own = properties(node).over(named).over(style);
                    if own.is_hidden != Some(true) {
                        self.inline(node, own, open);
                    }
                }
                "t" => open.text.push(node.text().unwrap_or_default(), look),
                "tab" | "ptab" => open.text.push("\t", look),
                "br" | "cr" => open.text.push("\n", look),
                "noBreakHyphen" => open.text.push("-", look),
                "bookmarkStart" => open.text.bookmarks.extend(node.get("name").map(str::to_owned)),
                "txbxContent" => open.frames.push(node),
                "footnoteReference" | "endnoteReference" => {
                    self.note(node, open).unwrap_or_default();
                }
                "hyperlink" | "fldSimple" => {
                    let url = node.get("id").and_then(|id| self.relations.get(id));
                    open.text.link = (node.get("instr").and_then(field_link))
                        .or_else(|| address(url.map(String::as_str), node.get("anchor")));
                    self.inline(node, style, open);
                    open.text.link = None;
                }
                "instrText" => self.field.push_str(node.text().unwrap_or_default()),
                "fldChar" => open.text.link = field_link(&std::mem::take(&mut self.field)),
                _ => self.inline(node, style, open),
            }
        }
    }

    fn note(&mut self, reference: Node<'a, 'a>, open: &mut OpenParagraph<'a>) -> Option<()> {
        let key = (reference.name().strip_suffix("Reference")?, reference.get("id")?);
        let (note, relations) = self.notes.remove(&key)?;
        self.notes_read += 1;
        open.text.push_note_mark(self.notes_read);
        // A note has no notes of its own, and a chain of them would recurse without bound.
        let others = std::mem::take(&mut self.notes);
        let outer = std::mem::replace(&mut self.relations, relations);
        open.notes.push((self.notes_read, self.flow(note)));
        (self.notes, self.relations) = (others, outer);
        Some(())
    }
}

/// Whether a content control holds a generated table of contents, with its heading.
fn is_contents(control: Node<'_, '_>) -> bool {
    let part = control.child("sdtPr").and_then(|it| it.child("docPartObj"));
    part.and_then(|part| part.value("docPartGallery")) == Some("Table of Contents")
}

fn address(url: Option<&str>, bookmark: Option<&str>) -> Option<String> {
    match bookmark {
        Some(bookmark) => Some(format!("{}#{bookmark}", url.unwrap_or_default())),
        None => url.map(str::to_owned),
    }
}

/// Where a field such as `HYPERLINK "url" \l "bookmark"` leads.
fn field_link(instruction: &str) -> Option<String> {
    let rest = instruction.trim_start().strip_prefix("HYPERLINK")?;
    let (url, bookmark) = rest.split_once("\\l ").unwrap_or((rest, ""));
    let quoted = |text| str::split(text, '"').nth(1);
    address(quoted(url), quoted(bookmark))
}
