//! The entry point: a document in, a page out.

use trawline_model::{BlockKind, Page};
use xxhash_rust::xxh3::Xxh3;

use crate::html::{self, Scope};
use crate::limits::MAX_BYTES;
use crate::redact::without_tokens;
use crate::selector::Selectors;
use crate::slugs::AnchorStyle;
use crate::{
    ExtractError, Extracted, Format, SelectorError, clean, decode, documents, language, markdown,
    plain,
};

/// Raised whenever the same bytes would give another page, so that stored pages are read again.
const VERSION: u32 = 4;

/// Reads documents into pages. One extractor serves any number of threads.
#[derive(Clone, Debug, Default)]
pub struct Extractor {
    selectors: Selectors,
    anchors: AnchorStyle,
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
        Ok(Self { selectors: Selectors::new(root_selector, ignore_selectors)?, ..Self::default() })
    }

    /// This extractor, giving the headings of Markdown their anchors in another style.
    #[must_use]
    pub fn with_anchors(self, anchors: AnchorStyle) -> Self {
        Self { anchors, ..self }
    }

    /// A stable hash of all that decides which page a document gives, the document aside.
    #[must_use]
    pub fn fingerprint(&self) -> u64 {
        let mut hash = Xxh3::new();
        hash.update(&VERSION.to_le_bytes());
        hash.update(&[self.anchors as u8]);
        hash.update(self.selectors.source().as_bytes());
        hash.digest()
    }

    /// Reads a document. `charset` is the label that its HTTP header gave, if any.
    ///
    /// # Errors
    ///
    /// If the document is past [`MAX_BYTES`] or [`MAX_DEPTH`](crate::MAX_DEPTH), or can't be converted.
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
                let text = without_tokens(&text);
                // Jekyll and Hugo take front matter in HTML files too.
                let (matter, text) = markdown::FrontMatter::split(&text);
                let mut read = html::read(text, &self.selectors, Scope::MainContent)?;
                read.directives.withheld_by = matter.withheld_by();
                read.directives.schedule = matter.schedule();
                for href in &mut read.page.metadata.links.targets {
                    html::escape_query(href, encoding);
                }
                read
            }
            Format::Markdown => {
                markdown::read(&without_tokens(&decode(bytes, charset)), self.anchors)?
            }
            Format::Text => Extracted {
                page: plain::read(&without_tokens(&decode(bytes, charset))),
                ..Extracted::default()
            },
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

/// The page of a document that comes as a title and a text. The text is HTML if it is wrapped in
/// tags, as help desks export it. Otherwise blank lines end its paragraphs.
#[must_use]
pub fn document(title: &str, text: &str) -> Page {
    let text = &*without_tokens(text);
    let html =
        html::is_markup(text).then(|| html::read(text, &Selectors::default(), Scope::Everything));
    let mut page = html.and_then(Result::ok).map_or_else(|| plain::read(text), |read| read.page);
    page.metadata.canonical = None;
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
        metadata.language = language::detect(body).unwrap_or_default();
    }
}
