//! The anchors that GitHub and site generators give to headings.

use foldhash::HashMap;
use trawline_model::{Anchor, BlockKind, Body, Extent, narrow};
use unicode_general_category::{GeneralCategory, get_general_category};
use unicode_normalization::UnicodeNormalization;
use unicode_normalization::char::is_combining_mark;

/// How the text of a heading becomes its anchor.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum AnchorStyle {
    /// As on GitHub, which most generators follow: `server.proxy` is `serverproxy`.
    #[default]
    GitHub,
    /// As in Python-Markdown: ASCII alone, single hyphens, and `_1` for a repeat.
    MkDocs,
    /// Punctuation becomes a hyphen: `server.proxy` is `server-proxy`.
    VitePress,
    /// As on GitHub, once `--` and `---` have become dashes, as in Hugo, mdBook and Astro.
    Typographic,
}

impl AnchorStyle {
    /// What is left of a heading's words outside code when its anchor is made.
    pub(crate) fn typeset(self, words: &str) -> String {
        let is_emoji = |word: &str| {
            let name = word.trim_end().strip_prefix(':').and_then(|it| it.strip_suffix(':'));
            name.is_some_and(|name| !name.is_empty() && !name.contains(':'))
        };
        match self {
            Self::GitHub => words.to_owned(),
            Self::MkDocs | Self::VitePress => {
                words.split_inclusive(' ').filter(|word| !is_emoji(word)).collect()
            }
            Self::Typographic => words.replace("---", "—").replace("--", "–"),
        }
    }

    /// The anchor of a heading, or the slug of a file's name, if no other has taken it.
    #[must_use]
    pub fn slug(self, text: &str) -> String {
        let text = text.to_lowercase();
        let hyphenated = |text: String, is_separator: fn(char) -> bool| {
            text.split(is_separator).filter(|word| !word.is_empty()).collect::<Vec<_>>().join("-")
        };
        match self {
            Self::GitHub | Self::Typographic => text.replace(|c| !is_kept(c), "").replace(' ', "-"),
            Self::MkDocs => {
                let kept = text.nfkd().filter(|&c| c.is_ascii_alphanumeric() || "_- ".contains(c));
                let kept = kept.collect::<String>().trim().replace(' ', "-");
                let mut letters: Vec<char> = kept.chars().collect();
                letters.dedup_by(|a, b| (*a, *b) == ('-', '-'));
                letters.into_iter().collect()
            }
            Self::VitePress => {
                let is_accent = |c: &char| is_combining_mark(*c) && *c <= '\u{36F}';
                let slug = hyphenated(text.nfkd().filter(|c| !is_accent(c)).collect(), |c| {
                    c.is_whitespace() || c.is_ascii_punctuation() || "“”‘’".contains(c)
                });
                if slug.starts_with(|c: char| c.is_ascii_digit()) {
                    format!("_{slug}")
                } else {
                    slug
                }
            }
        }
    }
}

/// The anchors of one page so far.
#[derive(Default)]
pub(crate) struct Slugs {
    pub style: AnchorStyle,
    /// How often each has been asked for again.
    repeats: HashMap<String, u32>,
}

impl Slugs {
    pub fn new(style: AnchorStyle) -> Self {
        Self { style, ..Self::default() }
    }

    /// Notes an anchor that the page gave itself.
    pub fn reserve(&mut self, name: &str) {
        self.repeats.entry(name.to_owned()).or_default();
    }

    /// The anchor of the next heading. One that is taken is numbered: `usage`, `usage-1`, `usage-2`.
    pub fn next(&mut self, heading: &str) -> String {
        let slug = self.style.slug(heading);
        let is_mkdocs = self.style == AnchorStyle::MkDocs;
        let separator = if is_mkdocs { '_' } else { '-' };
        let mut name = slug.clone();
        let mut repeats = self.repeats.get(&slug).copied().unwrap_or_default();
        while self.repeats.contains_key(&name) || is_mkdocs && name.is_empty() {
            repeats += 1;
            name = format!("{slug}{separator}{repeats}");
        }
        self.reserve(&name);
        self.repeats.insert(slug, repeats);
        name
    }
}

fn is_kept(c: char) -> bool {
    use GeneralCategory::{
        ConnectorPunctuation, DecimalNumber, EnclosingMark, NonspacingMark, SpacingMark,
    };
    c.is_alphabetic()
        || matches!(c, ' ' | '-')
        || matches!(
            get_general_category(c),
            ConnectorPunctuation | DecimalNumber | EnclosingMark | NonspacingMark | SpacingMark
        )
}

/// Gives an anchor to each heading whose own, which may be empty, `is_good` rejects.
pub(crate) fn name_headings(body: &mut Body, is_good: fn(&str) -> bool) {
    let mut slugs = Slugs::default();
    for anchor in &body.anchors {
        slugs.reserve(anchor.name.of(&body.names));
    }
    for (at, block) in body.blocks.iter_mut().enumerate() {
        if let BlockKind::Heading { anchor, .. } = &mut block.kind
            && !is_good(anchor.of(&body.names))
        {
            *anchor = Extent::append(&mut body.names, &slugs.next(block.text.of(&body.text)));
            body.anchors
                .extend((anchor.len > 0).then_some(Anchor { name: *anchor, block: narrow(at) }));
        }
    }
    body.anchors.sort_by_key(|anchor| anchor.block);
}
