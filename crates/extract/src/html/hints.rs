//! What an element's name, role and classes say about the text inside it.

use bitflags::bitflags;

use super::names::{Attribute, Tag};
use super::tokens::Token;

bitflags! {
    /// What an element says about its text.
    #[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
    pub(super) struct Hints: u32 {
        /// It matches the root selector.
        const ROOT = 1;
        /// The site marks it as the content for a search engine.
        const DECLARED = 1 << 1;
        /// It is the page's main landmark.
        const MAIN = 1 << 2;
        /// It is named as the body of an article.
        const BODY = 1 << 3;
        /// It is a navigation landmark.
        const NAVIGATION = 1 << 4;
        /// It is a dialog, a search form, or the site's banner or footer.
        const FURNITURE = 1 << 5;
        /// It is named like something that is never a page's own text, such as a share bar.
        const CLUTTER = 1 << 6;
        /// It is named like something that is often not, such as a sidebar.
        const DOUBTFUL = 1 << 7;
        /// It is named like the readers' comments.
        const COMMENTS = 1 << 8;
        /// It is not shown at first.
        const HIDDEN = 1 << 9;
        /// It is only shown where scripts do not run.
        const NOSCRIPT = 1 << 10;
        /// It is never text, as line numbers are not.
        const IGNORED = 1 << 11;
        /// It is a note or warning within the text.
        const CALLOUT = 1 << 12;
        /// It is the title of a callout, or a list whose terms are labels.
        const LABEL = 1 << 13;
        /// It is a `section`, or a numbered table or figure, whose id says nothing of its use.
        const SECTION = 1 << 14;
        /// It is named like a header, which may be the site's or the article's.
        const HEADER = 1 << 15;
        /// It is named like a table of contents.
        const CONTENTS = 1 << 16;
        /// It is an `article`.
        const ARTICLE = 1 << 17;
        /// It is named like a tab or an accordion's panel, which is hidden only until it is chosen.
        const FOLDED = 1 << 18;
        /// It is named like a request for consent, which can be longer than the page.
        const CONSENT = 1 << 19;
        /// Its name is its id alone, which may merely repeat its heading.
        const NAMED_BY_ID = 1 << 20;
        /// It is a chapter or section of a written document.
        const PART = 1 << 21;

        /// The hints that come from a guess at what a name means.
        const GUESSED = Self::CLUTTER.bits() | Self::DOUBTFUL.bits() | Self::COMMENTS.bits()
            | Self::CONSENT.bits() | Self::HEADER.bits();
    }
}

/// The hints of an element.
pub(super) fn of(token: &Token) -> Hints {
    let mut hints = of_tag(token.tag);
    if token.has_more_than(&[Attribute::Class, Attribute::Href, Attribute::Id]) {
        hints |= of_attributes(token);
    }
    if matches!(token.tag, Tag::Html | Tag::Body) {
        // Their classes describe the layout of the whole page, as `has-sidebar` does.
        return hints & Hints::DECLARED;
    }
    let holds_blocks = token.tag.is_block() || token.tag == Tag::Other;
    for class in token.words(Attribute::Class) {
        let whole = of_class(class);
        hints |= if whole.is_empty() && holds_blocks { of_name(class) } else { whole };
    }
    if hints.contains(Hints::CALLOUT) {
        hints -= Hints::DOUBTFUL;
    }
    // Sphinx and DocBook give a section this one class; style frameworks add others.
    if token.tag == Tag::Div && token.get(Attribute::Class) == b"section" {
        hints |= Hints::PART;
    }
    let is_titled =
        matches!(token.tag, Tag::Heading | Tag::Dt | Tag::Dl | Tag::P | Tag::Li | Tag::Tr);
    if holds_blocks && !is_titled && !hints.contains(Hints::SECTION) {
        let named = of_name(token.get(Attribute::Id));
        hints.set(
            Hints::NAMED_BY_ID,
            named.intersects(Hints::GUESSED) && !hints.intersects(Hints::GUESSED),
        );
        hints |= named;
    }
    hints
}

fn of_tag(tag: Tag) -> Hints {
    match tag {
        Tag::Main => Hints::MAIN,
        Tag::Article => Hints::ARTICLE,
        Tag::Nav => Hints::NAVIGATION,
        Tag::Dialog => Hints::FURNITURE,
        Tag::Footer => Hints::CLUTTER,
        Tag::Aside | Tag::Form => Hints::DOUBTFUL,
        Tag::Header => Hints::HEADER,
        Tag::Noscript => Hints::NOSCRIPT,
        Tag::Section => Hints::SECTION,
        _ => Hints::empty(),
    }
}

fn of_attributes(token: &Token) -> Hints {
    let mut hints = match token.words(Attribute::Role).next().unwrap_or_default() {
        b"main" => Hints::MAIN,
        b"navigation" | b"menu" | b"menubar" | b"doc-toc" => Hints::NAVIGATION,
        b"banner" | b"contentinfo" | b"search" | b"dialog" | b"alertdialog" | b"toolbar"
        | b"tooltip" => Hints::FURNITURE,
        b"complementary" => Hints::DOUBTFUL,
        b"note" | b"doc-footnote" | b"doc-tip" | b"doc-notice" => Hints::CALLOUT,
        _ => Hints::empty(),
    };
    let mut add = |hint, applies| hints.set(hint, applies || hints.contains(hint));
    add(Hints::DECLARED, token.has(Attribute::PagefindBody));
    add(Hints::IGNORED, token.has(Attribute::PagefindIgnore));
    add(Hints::BODY, token.is(Attribute::Itemprop, "articleBody"));
    add(Hints::HIDDEN, is_hidden(token));
    hints
}

/// Whether an element is hidden, and not just folded away until the reader asks for it.
fn is_hidden(token: &Token) -> bool {
    let undisplayed = token.get(Attribute::Style).split(|&byte| byte == b';').any(|rule| {
        let value = rule.trim_ascii().strip_prefix(b"display");
        value.is_some_and(|value| memchr::memmem::find(value, b"none").is_some())
    });
    (undisplayed || token.has(Attribute::Hidden) || token.is(Attribute::AriaHidden, "true"))
        && !token.is(Attribute::Hidden, "until-found")
        && !token.is(Attribute::Role, "tabpanel")
        && !token.is(Attribute::Role, "region")
}

/// The classes that documentation tools and common style sheets give a fixed meaning.
fn of_class(class: &[u8]) -> Hints {
    match class {
        b"DocSearch-content" => Hints::DECLARED,
        b"widget" => Hints::DOUBTFUL,
        // The signature of a post is clutter, but that of a function is not.
        b"message-signature" | b"post-signature" => Hints::CLUTTER,
        b"prose" | b"w-richtext" | b"mw-parser-output" => Hints::BODY,
        b"headerlink"
        | b"hash-link"
        | b"anchorjs-link"
        | b"linenos"
        | b"lineno"
        | b"linenodiv"
        | b"line-numbers-rows"
        | b"rouge-gutter"
        | b"lnt"
        | b"viewcode-link"
        | b"mw-editsection"
        | b"sr-only"
        | b"visually-hidden"
        | b"visuallyhidden"
        | b"screen-reader-text"
        | b"skip-link" => Hints::IGNORED,
        b"admonition" | b"note" | b"tip" | b"warning" | b"caution" | b"important" | b"callout"
        | b"alert" | b"footnote" | b"footnotes" | b"footnote-list" | b"topic" => Hints::CALLOUT,
        b"admonition-title" | b"field-list" | b"notes" | b"rubric" => Hints::LABEL,
        b"sect1" | b"sect2" | b"sect3" | b"sect4" | b"refsect1" | b"refsect2" | b"refentry"
        | b"chapter" | b"appendix" | b"preface" | b"titlepage" => Hints::PART,
        b"section" | b"table" | b"example" | b"figure" => Hints::SECTION,
        b"navheader" | b"navfooter" | b"docnav" | b"sphinxsidebar" => Hints::NAVIGATION,
        _ => Hints::empty(),
    }
}

/// The hints in the words of a class or id such as `post-footer` or `shareButtons`.
fn of_name(name: &[u8]) -> Hints {
    let mut hints = Hints::empty();
    let mut previous = Word::Other;
    for (at, word) in words(name).enumerate() {
        let word = Word::of(word);
        match (previous, word) {
            // What follows describes the element, or names a topic, and does not say what it is.
            (_, Word::Qualifier) => break,
            (_, Word::Topic) if at == 0 => break,
            (Word::Article, Word::Content) => hints |= Hints::BODY,
            (Word::Comment, Word::Group) => hints = Hints::COMMENTS,
            (Word::Author, Word::Box) => hints = Hints::CLUTTER,
            (_, Word::Author) => hints = hints - Hints::BODY | Hints::DOUBTFUL,
            (_, Word::Hint(hint)) => hints = hints - Hints::BODY | hint,
            _ => hints -= Hints::BODY,
        }
        previous = word;
    }
    // Utility classes, as in `md:top-[--header-height]`, are about looks alone.
    if !hints.is_empty() && name.iter().any(|byte| b":[(".contains(byte)) {
        return Hints::empty();
    }
    hints
}

/// The words of a name. Digits do not part words, or generated names would be full of short ones.
fn words(name: &[u8]) -> impl Iterator<Item = &[u8]> {
    let same_word = |a: &u8, b: &u8| {
        a.is_ascii_alphanumeric()
            && b.is_ascii_alphanumeric()
            && !(a.is_ascii_lowercase() && b.is_ascii_uppercase())
    };
    name.chunk_by(same_word).filter(|word| word.len() > 1)
}

#[derive(Clone, Copy)]
enum Word {
    Hint(Hints),
    Article,
    Content,
    /// Alone it may be the comment on a piece of code, which is documentation.
    Comment,
    Group,
    Author,
    Box,
    Qualifier,
    Topic,
    Other,
}

impl Word {
    fn of(word: &[u8]) -> Self {
        let mut buffer = [0; 16];
        let Some(lower) = buffer.get_mut(..word.len()) else { return Self::Other };
        for (to, from) in lower.iter_mut().zip(word) {
            *to = from.to_ascii_lowercase();
        }
        match &*lower {
            b"article" | b"post" | b"entry" | b"story" | b"blog" | b"markdown" => Self::Article,
            b"content" | b"body" | b"text" => Self::Content,
            b"comment" => Self::Comment,
            b"author" => Self::Author,
            b"box" | b"info" | b"card" | b"details" | b"detail" | b"profile" | b"description" => {
                Self::Box
            }
            b"list" | b"section" | b"area" | b"form" | b"thread" | b"respond" => Self::Group,
            b"has" | b"with" | b"no" | b"without" => Self::Qualifier,
            b"tag" | b"category" | b"language" | b"highlight" | b"module" => Self::Topic,
            b"comments" | b"commentlist" | b"disqus" | b"reviews" => Self::Hint(Hints::COMMENTS),
            b"cookie" | b"cookies" | b"consent" | b"gdpr" | b"onetrust" | b"cookiebot" => {
                Self::Hint(Hints::CONSENT)
            }
            b"footer" | b"breadcrumb" | b"breadcrumbs" | b"share" | b"sharing" | b"sharedaddy"
            | b"social" | b"newsletter" | b"subscribe" | b"related" | b"relatedposts"
            | b"advert" | b"advertisement" | b"ad" | b"ads" | b"promo" | b"popup" | b"modal"
            | b"pagination" | b"pager" | b"navbar" | b"byline" | b"bio" | b"feedback"
            | b"recommendations" | b"skip" | b"dropdown" | b"flyout" | b"facets" | b"notices"
            | b"upsell" => Self::Hint(Hints::CLUTTER),
            b"sidebar" | b"nav" | b"navigation" | b"menu" | b"toolbar" | b"banner" | b"meta"
            | b"tags" | b"cta" | b"signup" | b"login" | b"disclaimer" | b"disclosure"
            | b"filters" | b"tooltip" | b"rail" => Self::Hint(Hints::DOUBTFUL),
            b"accordion" | b"tab" | b"tabs" | b"tabpanel" | b"collapse" | b"collapsible"
            | b"toggle" | b"answer" | b"faq" | b"spoiler" => Self::Hint(Hints::FOLDED),
            b"header" | b"masthead" | b"topbar" => Self::Hint(Hints::HEADER),
            b"toc" => Self::Hint(Hints::CONTENTS),
            _ => Self::Other,
        }
    }
}

/// The language that an element names for the code inside it.
pub(super) fn code_language(token: &Token) -> Option<&[u8]> {
    const PREFIXES: [&[u8]; 4] = [b"language-", b"lang-", b"highlight-source-", b"highlight-"];
    let mut classes = token.words(Attribute::Class);
    let named = token.words(Attribute::DataLanguage).next().or_else(|| {
        let prefixed =
            |class| PREFIXES.iter().find_map(|prefix| <[u8]>::strip_prefix(class, *prefix));
        loop {
            match classes.next()? {
                b"brush:" => return classes.next(),
                b"sourceCode" if token.tag != Tag::Div => return classes.next(),
                class if prefixed(class).is_some() => return prefixed(class),
                _ => {}
            }
        }
    })?;
    let is_name = |byte: &u8| byte.is_ascii_alphanumeric() || b"+#-_.".contains(byte);
    let name = named.split(|byte| !is_name(byte)).next()?;
    (!matches!(name, b"" | b"default" | b"none")).then_some(name)
}
