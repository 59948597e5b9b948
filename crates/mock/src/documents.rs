//! Small PDF and office files, made as a test describes them.

use std::fmt::Write as _;
use std::io::{Cursor, Write as _};

/// A PDF of Letter pages. Its font `/F` is Helvetica, and `/C` Courier.
#[derive(Clone, Default)]
pub struct Pdf {
    /// The instructions of each page, and further entries of its dictionary.
    pages: Vec<(String, String)>,
    /// Each bookmark's title, whether it is beneath the last top one, its page and its height.
    bookmarks: Vec<(String, bool, usize, u32)>,
    /// The instructions of the forms `/X0`, `/X1` and on.
    forms: Vec<String>,
    title: String,
}

/// The instructions that show a line in Helvetica, from the bottom left corner of the page.
pub fn line(x: u32, y: u32, size: u32, text: &str) -> String {
    format!("BT /F {size} Tf {x} {y} Td ({text}) Tj ET\n")
}

/// The instructions that show lines of ten points, one below the other.
pub fn lines(x: u32, y: u32, texts: &[&str]) -> String {
    texts.iter().zip(0..).map(|(text, n)| line(x, y - 12 * n, 10, text)).collect()
}

impl Pdf {
    pub fn page(self, instructions: impl Into<String>) -> Self {
        self.page_with(instructions, "")
    }

    pub fn page_with(mut self, instructions: impl Into<String>, entries: &str) -> Self {
        self.pages.push((instructions.into(), entries.into()));
        self
    }

    pub fn form(mut self, instructions: impl Into<String>) -> Self {
        self.forms.push(instructions.into());
        self
    }

    pub fn title(self, title: &str) -> Self {
        Self { title: title.into(), ..self }
    }

    /// A bookmark to a height on the last page. One whose title starts with a space is nested.
    pub fn bookmark(mut self, title: &str, y: u32) -> Self {
        self.bookmarks.push((title.trim().into(), title.starts_with(' '), self.pages.len() - 1, y));
        self
    }

    pub fn bytes(&self) -> Vec<u8> {
        let page = |n: usize| 5 + 2 * n;
        let (first_form, first_mark) =
            (page(self.pages.len()), page(self.pages.len()) + self.forms.len());
        let stream = |entries: &str, data: &str| {
            format!("<<{entries}/Length {}>>stream\n{data}\nendstream", data.len())
        };
        let list = |count, item: &dyn Fn(usize) -> String| (0..count).map(item).collect::<String>();
        let mut objects = vec![
            format!("<</Type/Catalog/Pages 2 0 R/Outlines<</First {first_mark} 0 R>>>>"),
            format!(
                "<</Type/Pages/MediaBox[0 0 612 792]/Resources 3 0 R/Count {}/Kids[{}]>>",
                self.pages.len(),
                list(self.pages.len(), &|n| format!("{} 0 R ", page(n)))
            ),
            format!(
                "<</Font<</F<</Subtype/Type1/BaseFont/Helvetica>>/C<</Subtype/Type1/BaseFont/Courier>>>>/XObject<<{}>>>>",
                list(self.forms.len(), &|n| format!("/X{n} {} 0 R", first_form + n))
            ),
            format!("<</Title({})>>", self.title),
        ];
        for (n, (instructions, entries)) in self.pages.iter().enumerate() {
            objects
                .push(format!("<</Type/Page/Parent 2 0 R/Contents {} 0 R{entries}>>", page(n) + 1));
            objects.push(stream("", instructions));
        }
        objects.extend(self.forms.iter().map(|form| stream("/Subtype/Form", form)));
        for (n, (title, is_nested, on, y)) in self.bookmarks.iter().enumerate() {
            let mut later = self.bookmarks.iter().map(|mark| mark.1).zip(first_mark..).skip(n + 1);
            let first = later.clone().next().filter(|(nested, _)| *nested && !is_nested);
            let next =
                if *is_nested { later.next().filter(|it| it.0) } else { later.find(|it| !it.0) };
            let entry = |name, to: Option<(bool, usize)>| {
                to.map(|to| format!("/{name} {} 0 R", to.1)).unwrap_or_default()
            };
            let (first, next) = (entry("First", first), entry("Next", next));
            objects.push(format!(
                "<</Title({title})/Dest[{} 0 R/XYZ 0 {y} null]{first}{next}>>",
                page(*on)
            ));
        }
        file(&objects, "/Info 4 0 R")
    }
}

/// A PDF of these objects, numbered from 1, which is the catalog.
pub fn file(objects: &[String], trailer: &str) -> Vec<u8> {
    let size = objects.len() + 1;
    let (mut text, mut table) =
        ("%PDF-1.7\n".to_owned(), format!("xref\n0 {size}\n0000000000 65535 f \n"));
    for (object, number) in objects.iter().zip(1..) {
        writeln!(table, "{:010} 00000 n ", text.len()).unwrap();
        writeln!(text, "{number} 0 obj\n{object}\nendobj").unwrap();
    }
    format!(
        "{text}{table}trailer<</Size {size}/Root 1 0 R{trailer}>>\nstartxref\n{}\n%%EOF\n",
        text.len()
    )
    .into()
}

/// A zip archive of these parts.
pub fn archive(parts: &[(&str, &str)]) -> Vec<u8> {
    let mut archive = zip::ZipWriter::new(Cursor::new(Vec::new()));
    for (name, text) in parts {
        archive.start_file(*name, zip::write::SimpleFileOptions::default()).unwrap();
        archive.write_all(text.as_bytes()).unwrap();
    }
    archive.finish().unwrap().into_inner()
}
