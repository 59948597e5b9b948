//! The formats that can be read, and how to tell them apart.

/// The format of a document.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Format {
    /// HTML or XHTML.
    Html,
    /// CommonMark with GitHub's extensions.
    Markdown,
    /// Plain text.
    Text,
    /// PDF, Word or OpenDocument text, plain or gzipped. Its first bytes say which.
    Document,
}

impl Format {
    /// The format that a `Content-Type` names, whatever its parameters and letter case.
    #[must_use]
    pub fn from_media_type(media_type: &str) -> Option<Self> {
        let essence = media_type.split([';', ',']).next()?;
        match essence.trim().to_ascii_lowercase().as_str() {
            "text/html" | "application/xhtml+xml" => Some(Self::Html),
            "text/markdown" | "text/x-markdown" => Some(Self::Markdown),
            "text/plain" => Some(Self::Text),
            "application/pdf"
            | "application/x-pdf"
            | "application/vnd.oasis.opendocument.text"
            | "application/vnd.openxmlformats-officedocument.wordprocessingml.document" => {
                Some(Self::Document)
            }
            _ => None,
        }
    }

    /// The format that a path's ending names, in any letter case.
    #[must_use]
    pub fn from_path(path: &str) -> Option<Self> {
        let (stem, ending) = path.rsplit_once('.')?;
        match ending.to_ascii_lowercase().as_str() {
            "html" | "htm" | "xhtml" | "shtml" => Some(Self::Html),
            "md" | "markdown" | "mdown" | "mkd" | "mdx" => Some(Self::Markdown),
            "txt" | "text" => Some(Self::Text),
            "pdf" | "docx" | "odt" => Some(Self::Document),
            "gz" if stem.get(stem.len().saturating_sub(4)..)?.eq_ignore_ascii_case(".pdf") => {
                Some(Self::Document)
            }
            _ => None,
        }
    }

    /// The format that a file's first bytes prove, whatever its name or media type says.
    #[must_use]
    pub fn from_signature(head: &[u8]) -> Option<Self> {
        trawline_documents::is_document(head).then_some(Self::Document)
    }
}
