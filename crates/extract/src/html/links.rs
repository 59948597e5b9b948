//! Collects a page's links.

use std::borrow::Cow;

use foldhash::{HashMap, HashMapExt};
use percent_encoding::percent_decode;
use trawline_model::{Extent, Link, Links, narrow};

use super::names::Attribute;
use super::tokens::Token;
use crate::clean;

/// The most text that is kept for a link. One that is never closed can run over a whole page.
const MAX_TEXT_BYTES: usize = 512;

#[derive(Default)]
pub(super) struct LinkList {
    targets: HashMap<Vec<u8>, u32>,
    items: Vec<Link>,
    strings: Vec<u8>,
    /// The link that text now belongs to, and that text so far.
    open: Option<u32>,
    text: Vec<u8>,
    is_local: bool,
}

impl LinkList {
    pub fn with_capacity(links: usize) -> Self {
        Self {
            // Many links share a target, and a map that is too large is slow to walk.
            targets: HashMap::with_capacity(links / 4),
            items: Vec::with_capacity(links),
            strings: Vec::with_capacity(links * 16),
            ..Self::default()
        }
    }

    /// Adds a link without text, and returns its position.
    pub fn add(&mut self, token: &Token, address: Attribute) -> u32 {
        let address = token.get(address).trim_ascii();
        let (target, fragment) = match memchr::memchr(b'#', address) {
            Some(at) => (&address[..at], &address[at + 1..]),
            None => (address, &[][..]),
        };
        let target = self.targets.get(target).copied().unwrap_or_else(|| {
            let next = narrow(self.targets.len());
            self.targets.insert(target.to_vec(), next);
            next
        });
        let start = self.strings.len();
        let fragment = match memchr::memchr(b'%', fragment) {
            Some(_) => Cow::Owned(
                clean::line(percent_decode(fragment).decode_utf8_lossy().as_bytes()).into_bytes(),
            ),
            None => Cow::Borrowed(fragment),
        };
        self.strings.extend_from_slice(&fragment);
        self.items.push(Link {
            target,
            fragment: Extent::between(start, self.strings.len()),
            text: Extent::default(),
            block: None,
            follow: !token.has_word(Attribute::Rel, "nofollow"),
        });
        narrow(self.items.len() - 1)
    }

    /// Adds a link that the text from here on belongs to.
    pub fn open(&mut self, token: &Token) -> u32 {
        self.close();
        let link = self.add(token, Attribute::Href);
        self.is_local = token.get(Attribute::Href).starts_with(b"#");
        *self.open.insert(link)
    }

    /// Takes text, which stands in the given block if it is shown.
    #[inline]
    pub fn text(&mut self, text: &[u8], block: Option<u32>) {
        let Some(link) = self.open else { return };
        let link = &mut self.items[link as usize];
        link.block = link.block.or(block);
        if self.text.len() < MAX_TEXT_BYTES {
            self.text.extend_from_slice(text);
        }
    }

    pub fn close(&mut self) {
        let Some(link) = self.open.take() else { return };
        let start = self.strings.len();
        clean::push_line(&mut self.strings, &self.text);
        self.items[link as usize].text = Extent::between(start, self.strings.len());
        self.text.clear();
    }

    /// Whether a link to a place on the same page is open, and has no text yet.
    pub fn is_at_start_of_local_link(&self) -> bool {
        self.open.is_some_and(|link| self.is_local && self.items[link as usize].block.is_none())
    }

    /// The links. `follow` is false if the page asks that none be followed.
    pub fn finish(mut self, follow: bool) -> Links {
        self.close();
        let mut targets = vec![String::new(); self.targets.len()];
        for (target, at) in self.targets {
            targets[at as usize] = clean::into_string(target);
        }
        for link in &mut self.items {
            link.follow &= follow;
        }
        Links { targets, items: self.items, strings: clean::into_string(self.strings) }
    }
}
