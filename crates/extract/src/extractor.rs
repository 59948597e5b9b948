//! The entry point: a document in, a page out.

use trawline_documents::DocumentError;
use trawline_model::{BlockKind, Page};
use xxhash_rust::xxh3::Xxh3;

use crate::html::{self, Scope};
use crate::selector::Selectors;
use crate::{Format, SelectorError, clean, decode, documents, language, markdown, plain};

/// Raised whenever the same bytes would give another page, so that stored pages are read again.
const VERSION: u32 = 2;

/// The deepest nesting of elements that is read. Browsers stop nesting at 512.
pub const MAX_DEPTH: usize = 4096;

/// The largest document that is read. It keeps every offset in a page within 32 bits.
pub const MAX_BYTES: usize = 256 << 20;

/// The longest anchor, heading or linked address, each of which is repeated for all that stands
/// below it or in it. A term may be twice as long, since it may be a signature.
pub(crate) const MAX_NAME_BYTES: usize = 2048;

/// Reads documents into pages. One extractor serves any number of threads.
#[derive(Clone, Debug, Default)]
pub struct Extractor {
    selectors: Selectors,
}

/// What a document holds.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Extracted {
    /// Its content, links and metadata.
    pub page: Page,
    /// What it tells a crawler.
    pub directives: Directives,
}

/// What a document tells a crawler. URLs are as the document wrote them.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
#[expect(clippy::struct_excessive_bools, reason = "each is declared apart from the others")]
pub struct Directives {
    /// The URL that its links are relative to.
    pub base: Option<String>,
    /// The target of a meta refresh that acts as a redirect.
    pub refresh: Option<String>,
    /// Whether it asks not to be indexed.
    pub noindex: bool,
    /// Whether its front matter says that it is not to be published.
    pub is_draft: bool,
    /// Whether it is an empty shell that a script would fill.
    pub needs_javascript: bool,
    /// Whether it holds a password field and little else.
    pub login_form: bool,
    /// The sitemaps and feeds that it names.
    pub listings: Vec<String>,
    /// The pictures, scripts and style sheets that it loads.
    pub assets: Vec<String>,
}

/// Why a document was not read.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
pub enum ExtractError {
    /// It nests elements past [`MAX_DEPTH`].
    #[error("elements are nested more than {MAX_DEPTH} deep; look for tags that are never closed")]
    TooDeep,
    /// It is larger than [`MAX_BYTES`].
    #[error("the document is larger than {} MiB; split it into several", MAX_BYTES >> 20)]
    TooLarge,
    /// It is a PDF or an office file that could not be converted.
    #[error(transparent)]
    Document(#[from] DocumentError),
}

impl ExtractError {
    /// Whether the document may be sound, but is past a limit.
    #[must_use]
    pub fn is_past_limit(&self) -> bool {
        match self {
            Self::TooDeep | Self::TooLarge => true,
            Self::Document(error) => error.is_past_limit(),
        }
    }
}

impl Extractor {
    /// An extractor that takes the content of HTML pages from the elements that match
    /// `root_selector`, if one is given, and leaves out those that match `ignore_selectors`.
    ///
    /// # Errors
    ///
    /// If a selector is malformed, or uses CSS that is not supported.
    pub fn new(
        root_selector: Option<&str>,
        ignore_selectors: &[String],
    ) -> Result<Self, SelectorError> {
        Ok(Self { selectors: Selectors::new(root_selector, ignore_selectors)? })
    }

    /// A stable hash of all that decides which page a document gives, the document aside.
    #[must_use]
    pub fn fingerprint(&self) -> u64 {
        let mut hash = Xxh3::new();
        hash.update(&VERSION.to_le_bytes());
        hash.update(self.selectors.source().as_bytes());
        hash.digest()
    }

    /// Reads a document. `charset` is the label that its HTTP header gave, if any.
    ///
    /// # Errors
    ///
    /// If the document is past [`MAX_BYTES`] or [`MAX_DEPTH`], or can't be converted.
    pub fn extract(
        &self,
        bytes: &[u8],
        format: Format,
        charset: Option<&str>,
    ) -> Result<Extracted, ExtractError> {
        if bytes.len() > MAX_BYTES {
            return Err(ExtractError::TooLarge);
        }
        let mut extracted = match format {
            Format::Html => {
                let (text, encoding) = html::decode(bytes, charset);
                let mut read = html::read(&text, &self.selectors, Scope::MainContent)?;
                for href in &mut read.page.metadata.links.targets {
                    html::escape_query(href, encoding);
                }
                read
            }
            Format::Markdown => markdown::read(&decode(bytes, charset))?,
            Format::Text => {
                Extracted { page: plain::read(&decode(bytes, charset)), ..Extracted::default() }
            }
            Format::Document => documents::read(bytes)?,
        };
        // A PDF's first heading is that of a chapter or a page, and its file's name says more.
        if format != Format::Document {
            complete_title(&mut extracted.page);
        }
        complete_language(&mut extracted.page);
        Ok(extracted)
    }
}

/// The page of a document that comes as a title and plain text. Blank lines end its paragraphs.
#[must_use]
pub fn document(title: &str, text: &str) -> Page {
    let mut page = plain::read(text);
    page.metadata.title = clean::line(title.as_bytes());
    complete_language(&mut page);
    page
}

/// Takes the first heading for a title that the document did not declare.
fn complete_title(Page { metadata, body }: &mut Page) {
    if metadata.title.is_empty() {
        let heading = body.blocks.iter().find(|b| matches!(b.kind, BlockKind::Heading { .. }));
        heading.map_or("", |block| block.text.of(&body.text)).clone_into(&mut metadata.title);
    }
}

fn complete_language(Page { metadata, body }: &mut Page) {
    if metadata.language.is_empty() {
        metadata.is_language_guessed = true;
        language::detect(body).unwrap_or_default().clone_into(&mut metadata.language);
    }
}
