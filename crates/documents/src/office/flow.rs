//! Writes paragraphs as HTML. Lists and listings are runs of them, and notes wait for a section's end.

use roxmltree::Node;

use crate::Converted;
use crate::html::{Html, heading_tag};

/// What a paragraph is for.
#[derive(Clone, Copy, Default, PartialEq, Eq)]
pub(super) enum Role {
    #[default]
    Text,
    Title,
    /// With its level, counted from 0.
    Heading(usize),
    Quotation,
    Code,
    /// An entry of a table of contents, which only repeats a heading.
    Contents,
}

#[derive(Clone, Copy, Default, PartialEq, Eq)]
pub(super) struct TextStyle {
    pub is_code: bool,
    pub is_bold: bool,
    pub is_italic: bool,
}

/// A paragraph's place in a list.
#[derive(Clone, Copy)]
pub(super) struct Item {
    /// Counted from 0.
    pub level: usize,
    /// `None` for a bullet.
    pub number: Option<u32>,
}

/// A paragraph that is being read, and what must wait for its end.
#[derive(Default)]
pub(super) struct OpenParagraph<'a> {
    pub text: Paragraph,
    pub notes: Vec<(u32, Flow)>,
    /// Its text boxes and shapes.
    pub frames: Vec<Node<'a, 'a>>,
}

/// The text of a paragraph as it is gathered.
#[derive(Default)]
pub(super) struct Paragraph {
    runs: Vec<(String, TextStyle, Option<String>)>,
    /// Where the text from here on links to.
    pub link: Option<String>,
    pub bookmarks: Vec<String>,
}

impl Paragraph {
    pub fn push(&mut self, text: &str, look: TextStyle) {
        match self.runs.last_mut() {
            // Editors cut a word into runs wherever it was once edited.
            Some(last) if (last.1, &last.2) == (look, &self.link) => last.0.push_str(text),
            _ => self.runs.push((text.to_owned(), look, self.link.clone())),
        }
    }

    /// Adds the number by which the text refers to a note.
    pub fn push_note_mark(&mut self, number: u32) {
        self.push(&format!(" [{number}]"), TextStyle::default());
    }

    fn text(&self) -> String {
        self.runs.iter().map(|run| run.0.as_str()).collect()
    }

    fn write(&self, html: &mut Html, has_emphasis: bool) {
        for (text, look, link) in &self.runs {
            let tags = [
                (look.is_bold && has_emphasis, "strong"),
                (look.is_italic && has_emphasis, "em"),
                (look.is_code, "code"),
            ];
            let tags = tags.iter().filter(|(is_set, _)| *is_set).map(|(_, tag)| *tag);
            if let Some(link) = link {
                html.open_with("a", "href", link);
            }
            tags.clone().for_each(|tag| html.open(tag));
            html.text(text);
            tags.rev().chain(link.as_ref().map(|_| "a")).for_each(|tag| html.close(tag));
        }
    }
}

/// The body of a document, of a table's cell or of a note.
#[derive(Default)]
pub(super) struct Flow {
    html: Html,
    /// The tag of each open list, outermost first. An item is open in each.
    lists: Vec<&'static str>,
    in_listing: bool,
    notes: Html,
    title: Option<String>,
    first_heading: Option<String>,
}

impl Flow {
    pub fn paragraph(&mut self, paragraph: &Paragraph, role: Role, item: Option<Item>) {
        let text = paragraph.text();
        let is_blank = text.trim().is_empty();
        if role == Role::Contents || is_blank && !self.in_listing && paragraph.bookmarks.is_empty()
        {
            return;
        }
        if role == Role::Code && item.is_none() {
            if !self.in_listing {
                self.close_lists(0);
                self.html.open("pre");
                self.in_listing = true;
            }
            self.html.text(&(text + "\n"));
            return;
        }
        let is_heading = matches!(role, Role::Title | Role::Heading(_));
        match item.filter(|_| !is_heading && !is_blank) {
            Some(item) => self.open_item(item),
            None => self.close_lists(0),
        }
        let tag = match role {
            _ if is_blank => "p",
            Role::Title => {
                self.title.get_or_insert(text);
                "p"
            }
            Role::Heading(level) => {
                self.first_heading.get_or_insert(text);
                self.html.append(&std::mem::take(&mut self.notes));
                heading_tag(level)
            }
            Role::Quotation => "blockquote",
            _ => "p",
        };
        self.html.open(tag);
        paragraph.bookmarks.iter().for_each(|name| self.html.anchor(name));
        paragraph.write(&mut self.html, !is_heading);
        self.html.close(tag);
    }

    fn open_item(&mut self, Item { level, number }: Item) {
        let tag = if number.is_some() { "ol" } else { "ul" };
        // Each item is a list of its own, which can start at any number.
        self.close_lists(level);
        self.html.open_with(tag, "start", &number.unwrap_or(1).to_string());
        self.html.open("li");
        self.lists.push(tag);
    }

    /// Ends any listing, and all lists but the outermost few.
    fn close_lists(&mut self, kept: usize) {
        if std::mem::take(&mut self.in_listing) {
            self.html.close("pre");
        }
        for tag in self.lists.split_off(kept.min(self.lists.len())).into_iter().rev() {
            self.html.close("li");
            self.html.close(tag);
        }
    }

    /// Writes rows of cells. The first is the header if there are more.
    pub fn table(&mut self, rows: Vec<Vec<Self>>) {
        self.close_lists(0);
        self.html.open("table");
        let has_header = rows.len() > 1;
        for (number, row) in rows.into_iter().enumerate() {
            self.html.open("tr");
            for mut cell in row {
                let tag = if number == 0 && has_header { "th" } else { "td" };
                cell.close_lists(0);
                self.html.open(tag);
                self.html.append(&cell.html);
                self.html.close(tag);
                self.notes.append(&cell.notes);
                self.title = self.title.take().or(cell.title);
            }
            self.html.close("tr");
        }
        self.html.close("table");
    }

    /// Keeps a footnote or an endnote for the end of the section that refers to it.
    pub fn note(&mut self, number: u32, mut note: Self) {
        note.close_lists(0);
        self.notes.open_with("ol", "start", &number.to_string());
        self.notes.open("li");
        self.notes.append(&note.html);
        self.notes.close("li");
        self.notes.close("ol");
    }

    pub fn finish(mut self) -> Converted {
        self.close_lists(0);
        self.html.append(&self.notes);
        let title = self.title.or(self.first_heading).unwrap_or_default();
        Converted { title, description: String::new(), html: self.html.into_string() }
    }
}
