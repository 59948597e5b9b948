//! Detects what a file holds, from its name or its first bytes.

use trawline_extract::Format;
use trawline_model::{FetchStatus, Status};

/// The endings of documents that can't be read, as opposed to pictures, code and other assets.
const OTHER_DOCUMENTS: [&str; 12] =
    ["chm", "djvu", "doc", "epub", "mobi", "odp", "ods", "ppt", "pptx", "rtf", "xls", "xlsx"];
/// The endings of sources that can't be read, but that a site can be built from.
const OTHER_SOURCES: [&str; 9] =
    ["adoc", "asciidoc", "ipynb", "org", "pod", "qmd", "rmd", "rst", "tex"];

/// What a file holds.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum FileKind {
    Page(Format),
    /// JSON Lines of documents.
    Documents,
    /// A web archive.
    Archive,
}

impl FileKind {
    /// The kind that a file's name promises, with or without `.gz`.
    pub fn of(name: &str) -> Option<Self> {
        let name = name.to_ascii_lowercase();
        let name = name.strip_suffix(".gz").unwrap_or(&name);
        match name.rsplit_once('.')? {
            (_, "jsonl" | "ndjson") => Some(Self::Documents),
            (_, "warc") => Some(Self::Archive),
            _ => Format::from_path(name).map(Self::Page),
        }
    }

    /// The fetch status of a file whose name promises a document of a kind that can't be read.
    pub fn unsupported(name: &str) -> Option<FetchStatus> {
        let name = name.to_ascii_lowercase();
        let (_, ending) = name.trim_end_matches(".gz").rsplit_once('.')?;
        let is_source = OTHER_SOURCES.contains(&ending);
        let advice = if is_source { "; build its site, and crawl the built folder" } else { "" };
        (is_source || OTHER_DOCUMENTS.contains(&ending))
            .then(|| FetchStatus::new(Status::Unsupported, format!("a .{ending} file{advice}")))
    }

    /// The kind that the first bytes of a nameless stream suggest; `None` if it can't be read.
    pub fn sniff(head: &[u8]) -> Option<Self> {
        if let Some(format) = Format::from_signature(head) {
            return Some(Self::Page(format));
        }
        let text = trawline_extract::decode(head, None);
        let text = text.trim_start();
        let opens = |first: char, second: char| {
            text.strip_prefix(first).is_some_and(|rest| rest.trim_start().starts_with(second))
        };
        if text.contains('\0') {
            None
        } else if opens('{', '"') || opens('[', '{') {
            Some(Self::Documents)
        } else if text.starts_with('<') {
            Some(Self::Page(Format::Html))
        } else {
            Some(Self::Page(Format::Text))
        }
    }
}

/// Whether a file is one page, as an archive or a file of many documents is not.
#[must_use]
pub fn is_page_file(path: &std::path::Path) -> bool {
    matches!(FileKind::of(&path.to_string_lossy()), Some(FileKind::Page(_)))
}
