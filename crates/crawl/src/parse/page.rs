//! Parses bytes into a page that is ready to store. Every kind of source uses this.

use std::panic::{AssertUnwindSafe, catch_unwind};
use std::time::SystemTime;

use trawline_extract::markdown::FrontMatter;
use trawline_extract::{Directives, Extracted, Extractor, Format};
use trawline_model::query_parameters::session_parameter;
use trawline_model::{
    Capture, CrawlOptions, CrawlRecord, FetchStatus, PackedPage, Page, Status, StoreError,
    Validators, narrow,
};
use xxhash_rust::xxh3::{xxh3_64, xxh3_64_with_seed};

use super::by_product;
use super::expiry::has_expired;
use super::generator::SiteLayout;
use crate::error::CrawlError;
use crate::uri::below;
use crate::uri::globs::GlobList;
use crate::uri::resolver::Resolver;
use crate::uri::{Parts, decode};

/// Raised whenever the same extracted page would be stored differently.
const VERSION: u64 = 2;
/// Text shorter than this is too little to tell pages apart without their titles.
const SHORT_TEXT: usize = 256;

/// What became of a URL, before it is stored.
pub(crate) struct Outcome {
    pub fetch_status: FetchStatus,
    pub content: Content,
}

/// The copy that goes with an [`Outcome`].
pub(crate) enum Content {
    None,
    Kept(Capture),
    New(PackedPage, Validators),
}

impl From<FetchStatus> for Outcome {
    fn from(fetch_status: FetchStatus) -> Self {
        Self { fetch_status, content: Content::None }
    }
}

impl Outcome {
    pub fn validators_mut(&mut self) -> Option<&mut Validators> {
        match &mut self.content {
            Content::None => None,
            Content::Kept(Capture { validators, .. }) | Content::New(_, validators) => {
                Some(validators)
            }
        }
    }
}

/// A document as it arrived.
pub(crate) struct RawDocument<'a> {
    pub url: &'a str,
    pub bytes: &'a [u8],
    pub format: Format,
    pub charset: Option<&'a str>,
    pub robots: RobotsTag,
    /// Where a `Refresh` header sends the reader, as written.
    pub refresh: Option<&'a str>,
}

/// What a server asks of crawlers outside the document.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) struct RobotsTag {
    pub noindex: bool,
    pub nofollow: bool,
    /// Whether `noindex` depends on the date.
    pub expires: bool,
}

impl<'a> RawDocument<'a> {
    /// A document that came without headers.
    pub fn file(url: &'a str, bytes: &'a [u8], format: Format) -> Self {
        Self { url, bytes, format, charset: None, robots: RobotsTag::default(), refresh: None }
    }

    fn file_name(&self) -> String {
        let name = Parts::of(self.url).segments().next_back().unwrap_or_default();
        decode(name).replace(char::is_control, " ")
    }

    /// A hash of the bytes, and of all else that came with them and decides how they are read.
    pub fn hash(&self) -> u64 {
        let flags = [self.format as u8, self.robots.noindex.into(), self.robots.nofollow.into()];
        let context =
            xxh3_64_with_seed(&flags, xxh3_64(self.charset.unwrap_or_default().as_bytes()));
        let context = self.refresh.map_or(context, |it| xxh3_64_with_seed(it.as_bytes(), context));
        xxh3_64_with_seed(self.bytes, context)
    }
}

/// A document that has been read, with its links resolved.
pub(crate) struct ParsedPage {
    pub page: Page,
    pub fetch_status: FetchStatus,
    pub text_hash: u64,
    pub has_login_form: bool,
    /// Whether its fetch status depends on the date, or on an `--include` glob that names it.
    pub is_volatile: bool,
    /// The name of a session id that was dropped from its links.
    pub session_parameter: Option<String>,
}

impl ParsedPage {
    /// Wraps a page that has no links or directives.
    pub fn of_document(page: Page) -> Self {
        let is_empty = page.body.text.is_empty() && page.metadata.title.is_empty();
        let fetch_status = if is_empty { Status::Empty } else { Status::Indexed }.into();
        Self {
            text_hash: text_hash(&page),
            page,
            fetch_status,
            has_login_form: false,
            is_volatile: false,
            session_parameter: None,
        }
    }
}

/// Parses the documents of one site.
pub(crate) struct PageParser {
    extractor: Extractor,
    extractor_fingerprint: u64,
    has_root_selector: bool,
    /// The globs of `--include`, which bring back a draft or a by-product that they name.
    include: GlobList,
    /// Whether app shells are rendered. Their content can then change while their bytes stay the
    /// same.
    renders: bool,
    /// The URL below which the site's pages are files, if they are.
    files_root: Option<String>,
    /// How its Markdown files are published there, if not as they are.
    layout: Option<SiteLayout>,
}

impl PageParser {
    pub fn new(options: &CrawlOptions, files_root: Option<String>) -> Result<Self, CrawlError> {
        let extractor =
            Extractor::new(options.root_selector.as_deref(), &options.ignore_selectors)?;
        let root = files_root.as_deref().unwrap_or_default();
        let extractor_fingerprint =
            xxh3_64_with_seed(root.as_bytes(), extractor.fingerprint().wrapping_add(VERSION));
        Ok(Self {
            extractor,
            extractor_fingerprint,
            has_root_selector: options.root_selector.is_some(),
            include: GlobList::new("--include", &options.include)?,
            renders: options.render,
            files_root,
            layout: None,
        })
    }

    /// This parser, giving Markdown files the addresses and anchors of their published pages.
    pub fn with_layout(self, layout: SiteLayout) -> Self {
        Self {
            extractor: self.extractor.with_anchors(layout.anchor_style()),
            extractor_fingerprint: xxh3_64_with_seed(
                layout.description().as_bytes(),
                self.extractor_fingerprint,
            ),
            layout: Some(layout),
            ..self
        }
    }

    /// The URL of the page that a site generator builds from a Markdown file.
    pub fn published_url(&self, raw: &RawDocument) -> Option<String> {
        let layout = self.layout.as_ref().filter(|_| raw.format == Format::Markdown)?;
        let root = self.files_root.as_deref()?;
        let text = trawline_extract::decode(raw.bytes, raw.charset);
        let address =
            layout.address(&decode(raw.url.strip_prefix(root)?), &FrontMatter::split(&text).0)?;
        Resolver::new(root, None).resolve(&below("", address.as_bytes()))
    }

    /// The fetch status and stored copy to reuse if the source of `known` has not changed. There
    /// are none if another extractor made the copy, or if the status depended on more than the
    /// source.
    pub fn reusable(&self, known: Option<&CrawlRecord>) -> Option<(FetchStatus, Capture)> {
        let known = known?;
        let capture = known
            .capture
            .as_ref()
            .filter(|copy| copy.validators.extractor_fingerprint == self.extractor_fingerprint)?;
        let fetch_status = match known.fetch_status.status {
            Status::Indexed | Status::Duplicate | Status::Excluded => Status::Indexed.into(),
            Status::NeedsJavaScript if self.renders => return None,
            Status::NoIndex | Status::ByProduct if !self.include.typed.is_empty() => return None,
            Status::NoIndex | Status::ByProduct | Status::NeedsJavaScript | Status::Empty => {
                known.fetch_status.clone()
            }
            _ => return None,
        };
        Some((fetch_status, capture.clone()))
    }

    /// The outcome of `known` again, if it was made from the same source.
    pub fn unchanged(&self, known: Option<&CrawlRecord>, source_hash: u64) -> Option<Outcome> {
        let (fetch_status, capture) = self.reusable(known)?;
        (capture.validators.source_hash == source_hash)
            .then_some(Outcome { fetch_status, content: Content::Kept(capture) })
    }

    /// Extracts a document, and leaves its links as it wrote them.
    pub fn extract(&self, raw: &RawDocument) -> Result<Extracted, FetchStatus> {
        // A panic on rayon's pool would end the process, and one page is not worth that.
        let extract =
            AssertUnwindSafe(|| self.extractor.extract(raw.bytes, raw.format, raw.charset));
        let mut extracted = catch_unwind(extract)
            .map_err(|_| {
                FetchStatus::new(
                    Status::Unreadable,
                    "the extractor failed; please report this page",
                )
            })?
            .map_err(|error| {
                let status =
                    if error.is_past_limit() { Status::TooLarge } else { Status::Unreadable };
                FetchStatus::new(status, error.to_string())
            })?;
        let title = &mut extracted.page.metadata.title;
        if raw.format == Format::Document && title.is_empty() {
            *title = raw.file_name();
        }
        Ok(extracted)
    }

    /// Extracts a document, resolves its links and decides whether it is for the index.
    pub fn parse(&self, raw: &RawDocument) -> Result<ParsedPage, FetchStatus> {
        let Extracted { mut page, mut directives } = self.extract(raw)?;
        page.metadata.own_url = self.published_url(raw);
        let resolver = Resolver::new(raw.url, self.files_root.as_deref());
        // A header comes before the document, and so before its `<base>` and its own refresh.
        let sent_to = raw.refresh.and_then(|href| resolver.resolve(href));
        let resolver = resolver.rebased(directives.base.as_deref());
        let links = &mut page.metadata.links;
        let session_parameter =
            links.targets.iter().find_map(|href| session_parameter(href)).map(str::to_owned);
        // Sitemaps and feeds are kept as targets that no link refers to, so that a page which
        // has not changed still names them.
        links.targets.append(&mut directives.listings);
        for href in links.targets.iter_mut().chain(&mut page.metadata.resources) {
            if let Some(root) =
                self.files_root.as_deref().filter(|_| raw.format == Format::Markdown)
            {
                anchor_at_root(href, root);
            }
            resolver.rewrite(href);
        }
        if raw.robots.nofollow {
            links.items.iter_mut().for_each(|link| link.follow = false);
        }
        page.metadata.canonical = page.metadata.canonical.and_then(|href| resolver.resolve(&href));
        directives.refresh = sent_to.or_else(|| resolver.resolve(directives.refresh.as_ref()?));

        let (mut fetch_status, text_hash) =
            (self.fetch_status(raw, &page, &directives), text_hash(&page));
        let mut is_volatile = directives.schedule.iter().any(|date| !date.is_empty())
            || directives.expiry_rules.is_some();
        if fetch_status.status == Status::Indexed
            && let Some((name, refusal)) = withheld(raw.url, &page, &directives)
        {
            if self.is_named(raw.url, name) {
                is_volatile = true;
            } else {
                fetch_status = refusal;
            }
        }
        if page.metadata.title.is_empty() {
            page.metadata.title = raw.file_name();
        }
        Ok(ParsedPage {
            page,
            fetch_status,
            text_hash,
            has_login_form: directives.login_form,
            is_volatile,
            session_parameter,
        })
    }

    fn fetch_status(&self, raw: &RawDocument, page: &Page, directives: &Directives) -> FetchStatus {
        if let Some(target) = directives.refresh.as_ref().filter(|&target| target != raw.url) {
            FetchStatus::new(Status::Redirect, target)
        } else if raw.robots.noindex {
            FetchStatus::new(Status::NoIndex, "X-Robots-Tag header")
        } else if directives.noindex {
            FetchStatus::new(Status::NoIndex, "robots meta tag")
        } else if directives.expiry_rules.as_deref().and_then(has_expired) == Some(true) {
            FetchStatus::new(Status::NoIndex, "unavailable_after in its robots meta tag")
        } else if directives.needs_javascript {
            Status::NeedsJavaScript.into()
        } else if page.body.text.is_empty()
            && (page.metadata.title.is_empty() || self.has_root_selector)
        {
            Status::Empty.into()
        } else {
            Status::Indexed.into()
        }
    }

    /// Whether an `--include` glob names the segment `name` of `url`.
    fn is_named(&self, url: &str, name: &str) -> bool {
        match self.files_root.as_ref().and_then(|root| url.strip_prefix(root)) {
            Some(path) => self.include.names_within(&decode(name), &decode(path)),
            None => self.include.names(&decode(name)),
        }
    }

    /// Packs a parsed page, unless `known` holds a copy of the same source already.
    pub fn store(
        &self,
        parsed: &ParsedPage,
        source_hash: u64,
        known: Option<&CrawlRecord>,
    ) -> Result<Outcome, StoreError> {
        // The next crawl must not take such a page for unchanged.
        let source_hash = if parsed.is_volatile { source_hash.rotate_left(1) } else { source_hash };
        let validators = Validators {
            extractor_fingerprint: self.extractor_fingerprint,
            source_hash,
            text_hash: parsed.text_hash,
            text_len: narrow(parsed.page.body.text.len()),
            ..Validators::default()
        };
        let content = match known.and_then(|known| known.capture.as_ref()) {
            _ if parsed.fetch_status.status == Status::Redirect => Content::None,
            Some(old)
                if (old.validators.extractor_fingerprint, old.validators.source_hash)
                    == (self.extractor_fingerprint, source_hash) =>
            {
                Content::Kept(Capture { content: old.content, validators })
            }
            _ => Content::New(PackedPage::pack(&parsed.page)?, validators),
        };
        Ok(Outcome { fetch_status: parsed.fetch_status.clone(), content })
    }
}

/// Makes `/focus_policy.md` start at the folder, as on GitHub, wherever `--base-url` says that is.
fn anchor_at_root(href: &mut String, root: &str) {
    let is_file = href.starts_with('/')
        && !href.starts_with("//")
        && Format::from_path(href) == Some(Format::Markdown);
    if is_file && !href.starts_with(Parts::of(root).path) {
        href.replace_range(..1, root);
    }
}

fn text_hash(page: &Page) -> u64 {
    let text = &page.body.text;
    let title = if text.len() < SHORT_TEXT { page.metadata.title.as_str() } else { "" };
    xxh3_64_with_seed(text.as_bytes(), xxh3_64(title.as_bytes()))
}

/// Why a page is left out although no crawler is barred from it, and the segment of its URL that
/// an `--include` glob must name to bring it back.
fn withheld<'a>(
    url: &'a str,
    page: &Page,
    directives: &Directives,
) -> Option<(&'a str, FetchStatus)> {
    let Some(field) = directives.withheld_by.or_else(|| out_of_schedule(directives)) else {
        return by_product::by_content(url, page);
    };
    let reason = format!("its front matter marks it as a draft or as unlisted ({field})");
    Some((Parts::of(url).file, FetchStatus::new(Status::NoIndex, reason)))
}

/// The field of a page's front matter by which it is not published yet, or no longer.
fn out_of_schedule(
    Directives { schedule: [from, until], .. }: &Directives,
) -> Option<&'static str> {
    // Dates that start with their year compare as text.
    let is_future = |date: &str| {
        let now = || humantime::format_rfc3339_seconds(SystemTime::now()).to_string();
        date.get(..4)?.parse::<u16>().ok().map(|_| date.replace(' ', "T") > now())
    };
    let early = (is_future(from) == Some(true)).then_some("publishDate");
    early.or((is_future(until) == Some(false)).then_some("expiryDate"))
}
