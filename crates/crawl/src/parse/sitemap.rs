//! Lists of a site's pages: XML and text sitemaps, sitemap indexes, RSS and Atom feeds, llms.txt.

use quick_xml::escape::unescape;
use quick_xml::events::{BytesStart, Event};
use trawline_extract::{Extractor, Format};
use trawline_model::Page;
use trawline_model::{FetchStatus, Status};
use url::Url;

use crate::fetch::decompress;
use crate::limits;

/// The addresses in one list: as written, or resolved where an `xml:base` applies.
#[derive(Debug, Default, PartialEq, Eq)]
pub struct Sitemap {
    /// Addresses of pages.
    pub pages: Vec<String>,
    /// Addresses of further sitemaps.
    pub sitemaps: Vec<String>,
    /// What cut the list short, if it is malformed. The addresses before that place are kept.
    pub damage: Option<String>,
}

impl Sitemap {
    /// Reads the list at `url` in any form, gzipped or not. The content decides; names are often
    /// wrong.
    ///
    /// # Errors
    /// If the bytes are no such list, or unpack to more than the limit.
    pub fn parse(bytes: Vec<u8>, url: &str) -> Result<Self, FetchStatus> {
        let bytes = decompress::unpack(bytes)?;
        // Every one of these formats is UTF-8 unless a byte-order mark says otherwise.
        let text = trawline_extract::decode(&bytes, Some("utf-8"));
        let text = text.trim_start();
        // An llms.txt may open with a comment, and so may XML.
        let is_text =
            !text.starts_with('<') || (text.starts_with("<!--") && !text.trim_end().ends_with('>'));
        let list = if is_text { from_text(text) } else { from_xml(text, url) };
        list.ok_or_else(|| {
            FetchStatus::new(Status::Unsupported, "neither a page nor a sitemap or feed")
        })
    }
}

/// Reads lines that are addresses, and the first link of each item of a Markdown list.
fn from_text(text: &str) -> Option<Sitemap> {
    let is_address = |line: &&str| line.starts_with("http://") || line.starts_with("https://");
    let mut pages: Vec<_> =
        text.lines().map(str::trim).filter(is_address).map(str::to_owned).collect();
    if text.contains("](") {
        let markdown = Extractor::default().extract(text.as_bytes(), Format::Markdown, None);
        let Page { metadata, body } = markdown.ok()?.page;
        let mut links = metadata.links.items.clone();
        links.dedup_by_key(|link| link.block);
        let is_item =
            |block: u32| body.blocks.get(block as usize).is_some_and(|it| it.marker.is_some());
        let listed = links.iter().filter(|link| link.block.is_some_and(is_item));
        pages.extend(listed.map(|link| metadata.links.target(link).to_owned()));
    }
    (!pages.is_empty()).then(|| Sitemap { pages, ..Sitemap::default() })
}

fn from_xml(text: &str, url: &str) -> Option<Sitemap> {
    let mut reader = quick_xml::Reader::from_str(text);
    reader.config_mut().allow_dangling_amp = true;
    reader.config_mut().expand_empty_elements = true;
    let mut walk = XmlWalk { url: Url::parse(url).ok(), ..XmlWalk::default() };
    loop {
        match reader.read_event() {
            Ok(Event::Start(tag)) => walk.open(&tag)?,
            Ok(Event::End(_)) => walk.close(),
            Ok(Event::Text(text)) => walk.text.push_str(&text),
            Ok(Event::CData(text)) => walk.text.push_str(&text),
            Ok(Event::GeneralRef(name)) => walk.text.push_str(&unescaped(&format!("&{};", &*name))),
            Ok(Event::Eof) if walk.open.is_empty() => break,
            Ok(Event::Eof) => {
                walk.list.damage = Some("the XML ends early".to_owned());
                break;
            }
            Ok(_) => {}
            Err(error) => {
                walk.list.damage = Some(format!("malformed XML: {error}"));
                break;
            }
        }
    }
    walk.has_root.then_some(walk.list)
}

/// The elements that matter, whatever namespace they are in.
#[derive(Clone, Copy, PartialEq)]
enum Element {
    /// `url`, `item` or `entry`.
    Page,
    Sitemap,
    /// `loc` or `link`.
    Address,
    Other,
}

#[derive(Default)]
struct XmlWalk {
    list: Sitemap,
    has_root: bool,
    open: Vec<Element>,
    /// The document's own address.
    url: Option<Url>,
    /// Each `xml:base` in force, after the number of elements around the one that set it.
    bases: Vec<(usize, Url)>,
    text: String,
}

impl XmlWalk {
    /// Returns `None` if the document turns out to be something else.
    fn open(&mut self, tag: &BytesStart) -> Option<()> {
        let name = tag.local_name().into_inner().to_ascii_lowercase();
        if !self.has_root
            && !["urlset", "sitemapindex", "rss", "rdf", "feed"].contains(&name.as_str())
        {
            return None;
        }
        self.has_root = true;
        let element = match name.as_str() {
            "url" | "item" | "entry" => Element::Page,
            "sitemap" => Element::Sitemap,
            "loc" | "link" => Element::Address,
            _ => Element::Other,
        };
        let attribute = |name| Some(unescaped(&tag.try_get_attribute(name).ok()??.value));
        if let Some(base) = attribute("xml:base").and_then(|href| self.join(&href)) {
            self.bases.push((self.open.len(), base));
        }
        if element == Element::Address
            && self.open.last() == Some(&Element::Page)
            && attribute("rel").is_none_or(|rel| rel == "alternate")
        {
            self.list.pages.extend(attribute("href").map(|href| self.address(&href)));
        }
        self.open.push(element);
        self.text.clear();
        Some(())
    }

    fn close(&mut self) {
        let (closed, address) = (self.open.pop(), self.text.trim());
        match (self.open.last(), closed) {
            _ if address.is_empty() => {}
            (Some(Element::Page), Some(Element::Address)) => {
                self.list.pages.push(self.address(address));
            }
            // Some indexes leave out the `loc`.
            (Some(Element::Sitemap), Some(Element::Address)) | (_, Some(Element::Sitemap)) => {
                self.list.sitemaps.push(self.address(address));
            }
            _ => {}
        }
        self.bases.pop_if(|(depth, _)| *depth == self.open.len());
        self.text.clear();
    }

    fn address(&self, href: &str) -> String {
        self.bases.last().and_then(|_| self.join(href)).map_or_else(|| href.to_owned(), Into::into)
    }

    fn join(&self, href: &str) -> Option<Url> {
        let base = self.bases.last().map(|(_, base)| base).or(self.url.as_ref())?;
        base.join(href).ok().filter(|url| url.as_str().len() <= limits::URL_BYTES)
    }
}

fn unescaped(text: &str) -> String {
    unescape(text).map_or_else(|_| text.to_owned(), Into::into)
}
