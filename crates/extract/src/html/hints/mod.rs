//! What an element's name, role and classes say about the text inside it.

mod flags;
mod language;
mod words;

pub(super) use self::flags::Hints;
pub(super) use self::language::code_language;
use self::words::of_name;
use super::names::{Attribute, Tag};
use super::tokens::Token;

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
        let whole = match (token.tag, class) {
            // Rustdoc's links to the source, the lines that mdBook hides, and Hugo's line numbers.
            (Tag::A, b"src" | b"srclink") | (Tag::Span, b"boring" | b"ln") => Hints::IGNORED,
            _ => of_class(class),
        };
        hints |= if whole.is_empty() && holds_blocks { of_name(class) } else { whole };
        if token.tag == Tag::Button {
            hints |= of_name(class) & Hints::ACCORDION;
        }
    }
    if hints.contains(Hints::CALLOUT) {
        hints -= Hints::MAYBE_BOILERPLATE;
    }
    // A heading that can be linked to is part of the text, whatever its looks are named after.
    if token.tag == Tag::Heading && token.has(Attribute::Id) {
        hints -= Hints::GUESSED;
    }
    // Sphinx and DocBook give a section this one class; style frameworks add others.
    if token.tag == Tag::Div && token.get(Attribute::Class) == b"section" {
        hints |= Hints::PART;
    }
    let is_titled =
        matches!(token.tag, Tag::Heading | Tag::Dt | Tag::Dl | Tag::P | Tag::Li | Tag::Tr);
    if holds_blocks && token.has(Attribute::Id) && !is_titled && !hints.contains(Hints::SECTION) {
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
        Tag::Dialog => Hints::BOILERPLATE,
        Tag::Footer => Hints::LIKELY_BOILERPLATE,
        Tag::Aside => Hints::MAYBE_BOILERPLATE | Hints::SIDE,
        Tag::Form => Hints::MAYBE_BOILERPLATE,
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
        | b"tooltip" => Hints::BOILERPLATE,
        b"complementary" => Hints::MAYBE_BOILERPLATE,
        b"note" | b"doc-footnote" | b"doc-tip" | b"doc-notice" => Hints::CALLOUT,
        _ => Hints::empty(),
    };
    let mut add = |hint, applies| hints.set(hint, applies || hints.contains(hint));
    add(Hints::DECLARED, token.has(Attribute::PagefindBody));
    add(Hints::IGNORED, token.has(Attribute::PagefindIgnore));
    // Line numbers and the like are kept out of what a reader copies.
    add(Hints::IGNORED, token.tag == Tag::Span && is_styled_none(token, b"user-select"));
    add(Hints::BODY, token.is(Attribute::Itemprop, "articleBody"));
    add(Hints::HIDDEN, is_hidden(token));
    add(Hints::STREAMED, is_streamed(token));
    hints
}

/// React streams the slow parts of a page in hidden elements with ids such as `S:1f`.
fn is_streamed(token: &Token) -> bool {
    token.has(Attribute::Hidden) && token.get(Attribute::Id).starts_with(b"S:")
}

/// Whether an element is hidden, and not just folded away until the reader asks for it.
fn is_hidden(token: &Token) -> bool {
    let undisplayed = is_styled_none(token, b"display");
    (undisplayed || token.has(Attribute::Hidden) || token.is(Attribute::AriaHidden, "true"))
        && !token.is(Attribute::Hidden, "until-found")
        && !token.is(Attribute::Role, "tabpanel")
        && !token.is(Attribute::Role, "region")
}

/// Whether an element's own style sets a property to `none`.
fn is_styled_none(token: &Token, property: &[u8]) -> bool {
    token.get(Attribute::Style).split(|&byte| byte == b';').any(|rule| {
        let value = rule.trim_ascii().strip_prefix(property);
        value.is_some_and(|value| memchr::memmem::find(value, b"none").is_some())
    })
}

/// The classes that documentation tools and common style sheets give a fixed meaning.
fn of_class(class: &[u8]) -> Hints {
    match class {
        b"DocSearch-content" => Hints::DECLARED,
        b"widget" => Hints::MAYBE_BOILERPLATE,
        // The signature of a post is clutter, but that of a function is not.
        b"message-signature" | b"post-signature" => Hints::LIKELY_BOILERPLATE,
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
        | b"ttc"
        | b"hideme"
        | b"theme-doc-version-badge"
        | b"theme-doc-version-banner"
        | b"skip-link" => Hints::IGNORED,
        b"admonition" | b"note" | b"tip" | b"warning" | b"caution" | b"important" | b"callout"
        | b"alert" | b"footnote" | b"footnotes" | b"footnote-list" => Hints::CALLOUT,
        b"admonition-title" | b"field-list" | b"notes" | b"rubric" => Hints::LABEL,
        b"sect1" | b"sect2" | b"sect3" | b"sect4" | b"refsect1" | b"refsect2" | b"refentry"
        | b"chapter" | b"appendix" | b"preface" | b"titlepage" => Hints::PART,
        b"section" | b"table" | b"figure" => Hints::SECTION,
        b"example" => Hints::SECTION | Hints::CALLOUT,
        b"navheader" | b"navfooter" | b"docnav" | b"sphinxsidebar" => Hints::NAVIGATION,
        _ => Hints::empty(),
    }
}
