//! What a page says about itself, and what it tells a crawler.

use trawline_model::{Page, PageMetadata};

use super::hints::Hints;
use super::names::{Attribute, Tag};
use super::tokens::Token;
use crate::limits::MAX_NAME_BYTES;
use crate::selector::Element;
use crate::{Directives, Extracted, clean, language};

/// A page with less text than this is taken to be only a redirect or a login form.
const LITTLE_TEXT: usize = 600;

/// A refresh that waits longer than this, on a page with text, gives time to read the page.
const REDIRECT_SECONDS: u32 = 5;

/// The relations of a `<link>` to a file that the browser loads.
const RESOURCE_RELATIONS: [&str; 6] =
    ["stylesheet", "icon", "apple-touch-icon", "preload", "modulepreload", "manifest"];

#[derive(Default)]
pub(super) struct MetadataReader {
    metadata: PageMetadata,
    directives: Directives,
    social_title: String,
    social_description: String,
    refresh: Option<Refresh>,
    nofollow: bool,
    is_post: bool,
    has_password: bool,
}

struct Refresh {
    target: String,
    is_prompt: bool,
}

impl MetadataReader {
    pub fn title(&mut self, text: &[u8]) {
        fill(&mut self.metadata.title, text);
    }

    pub fn allows_following(&self) -> bool {
        !self.nofollow
    }

    /// Whether the page says that it is a dated post, as those of blogs and newspapers are.
    pub fn is_post(&self) -> bool {
        self.is_post
    }

    /// Notes what an element says, if anything, given the hints of the regions around it.
    pub fn element(&mut self, token: &Token, around: Hints) {
        match token.tag {
            Tag::Html | Tag::Body => self.language(token.get(Attribute::Lang)),
            Tag::Meta => self.meta(token, around.contains(Hints::NOSCRIPT)),
            Tag::Link => self.link(token),
            Tag::Script | Tag::Img | Tag::Void | Tag::Fallback => self.resources(token),
            Tag::Object => self.resource(token.attribute(b"data").unwrap_or_default()),
            Tag::Base if self.directives.base.is_none() => {
                self.directives.base = href(token).filter(|base| base.len() <= MAX_NAME_BYTES);
            }
            // A login box may stand in the header or sidebar of any page.
            Tag::Input if !around.intersects(Hints::EDGE) => {
                self.has_password |= token.is(Attribute::Type, "password");
            }
            _ => {}
        }
    }

    fn language(&mut self, tag: &[u8]) {
        if self.metadata.language.is_empty() {
            self.metadata.language = language::primary_subtag(&String::from_utf8_lossy(tag));
        }
    }

    fn meta(&mut self, token: &Token, in_noscript: bool) {
        let content = token.get(Attribute::Content);
        let keys = [Attribute::Name, Attribute::Property, Attribute::HttpEquiv];
        let key = keys.into_iter().find(|&key| token.has(key)).unwrap_or(Attribute::Name);
        match token.get(key).trim_ascii().to_ascii_lowercase().as_slice() {
            b"description" => fill(&mut self.metadata.description, content),
            b"og:description" => fill(&mut self.social_description, content),
            b"og:title" => fill(&mut self.social_title, content),
            b"docsearch:version" => fill(&mut self.metadata.version, content),
            b"docsearch:language" | b"content-language" => self.language(content),
            b"docsearch:pagerank" => {
                let number = String::from_utf8_lossy(content).trim().parse::<i64>().unwrap_or(0);
                self.metadata.priority = i8::try_from(number.clamp(-100, 100)).unwrap_or(0);
            }
            b"article:published_time" => self.is_post = true,
            b"robots" | b"trawline" => self.robots(content),
            b"refresh" if key == Attribute::HttpEquiv && self.refresh.is_none() => {
                self.refresh = refresh(&clean::line(content)).map(|(seconds, target)| Refresh {
                    target: target.to_owned(),
                    is_prompt: seconds <= REDIRECT_SECONDS && !in_noscript,
                });
            }
            _ => {}
        }
    }

    fn robots(&mut self, content: &[u8]) {
        // The value of a rule such as `max-image-preview: none` is not a rule.
        let content = String::from_utf8_lossy(content).to_lowercase().replace(": ", ":");
        for rule in content.split([',', ';', ' ', '\t', '\n']) {
            self.directives.noindex |= matches!(rule, "noindex" | "none");
            self.nofollow |= matches!(rule, "nofollow" | "none");
        }
        if content.contains("unavailable_after") {
            self.directives.expiry_rules = Some(content);
        }
    }

    fn link(&mut self, token: &Token) {
        let is = |relation| token.has_word(Attribute::Rel, relation);
        let is_feed = || {
            token.is(Attribute::Type, "application/rss+xml")
                || token.is(Attribute::Type, "application/atom+xml")
        };
        if is("canonical") && self.metadata.canonical.is_none() {
            self.metadata.canonical = href(token);
        } else if is("sitemap") || is("alternate") && is_feed() {
            self.directives.listings.extend(href(token));
        } else if is("alternate") && token.has(Attribute::Hreflang) {
            // The default is often one page for the whole site, on which to choose a language.
            let url = href(token).filter(|_| !token.is(Attribute::Hreflang, "x-default"));
            let first = &mut self.metadata.first_translation;
            *first = first.take().into_iter().chain(url).min();
        } else if RESOURCE_RELATIONS.into_iter().any(is) {
            self.resource(token.get(Attribute::Href));
        }
    }

    /// Takes the addresses of the files that an element loads.
    pub fn resources(&mut self, token: &Token) {
        self.resource(token.get(Attribute::Src));
        self.resource(token.attribute(b"poster").unwrap_or_default());
        // A candidate is an address, which may hold commas, and then its sizes up to a comma.
        let mut rest = token.attribute(b"srcset").unwrap_or_default().trim_ascii();
        while let Some(address) = rest.split(u8::is_ascii_whitespace).find(|it| !it.is_empty()) {
            let bare = address.strip_suffix(b",").unwrap_or(address);
            self.resource(bare);
            let next = memchr::memchr(b',', &rest[bare.len()..]).map(|at| bare.len() + at + 1);
            rest = next.map_or(&[][..], |next| rest[next..].trim_ascii());
        }
    }

    fn resource(&mut self, address: &[u8]) {
        let address = address.trim_ascii();
        if (1..=MAX_NAME_BYTES).contains(&address.len()) && !address.starts_with(b"data:") {
            self.metadata.resources.push(String::from_utf8_lossy(address).into_owned());
        }
    }

    /// Completes a page whose links and main content are known.
    pub fn finish(self, Page { metadata, body }: Page) -> Extracted {
        let Self { metadata: mut own, mut directives, .. } = self;
        (own.links, own.marks) = (metadata.links, metadata.marks);
        own.resources.sort_unstable();
        own.resources.dedup();
        fill(&mut own.title, self.social_title.as_bytes());
        fill(&mut own.description, self.social_description.as_bytes());

        let says_little = body.text.len() < LITTLE_TEXT;
        let refresh = self.refresh.filter(|refresh| refresh.is_prompt || says_little);
        directives.refresh = refresh.map(|refresh| refresh.target);
        directives.login_form = self.has_password && says_little;
        Extracted { page: Page { metadata: own, body }, directives }
    }
}

/// Sets a field that is still empty.
fn fill(field: &mut String, text: &[u8]) {
    if field.is_empty() {
        *field = clean::line(text);
    }
}

fn href(token: &Token) -> Option<String> {
    let href = token.get(Attribute::Href).trim_ascii();
    (!href.is_empty()).then(|| String::from_utf8_lossy(href).into_owned())
}

/// The target in a `Refresh` header's value, if it is gone to before the page could be read.
#[must_use]
pub fn prompt_refresh(value: &str) -> Option<&str> {
    refresh(value).filter(|&(seconds, _)| seconds <= REDIRECT_SECONDS).map(|(_, target)| target)
}

/// The delay and target of a refresh such as `0; URL='next.html'`.
fn refresh(content: &str) -> Option<(u32, &str)> {
    let (delay, rest) = content.split_once([';', ',', ' '])?;
    let whole = delay.split('.').next()?;
    let seconds = if whole.is_empty() { 0 } else { whole.parse().ok()? };
    let rest = rest.trim_start_matches([';', ',', ' ']);
    let named = rest.split_once('=').filter(|(key, _)| key.trim().eq_ignore_ascii_case("url"));
    let target = named.map_or(rest, |(_, target)| target.trim_start());
    let target = match target.chars().next()? {
        quote @ ('"' | '\'') => target[1..].split(quote).next()?,
        _ => target,
    };
    Some((seconds, target.trim())).filter(|(_, target)| !target.is_empty())
}
