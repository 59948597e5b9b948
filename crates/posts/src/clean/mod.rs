//! Finding what a customer asks, among all that a ticket holds.
//!
//! Each step sets stretches of the text aside, and sees only what the steps before it left:
//! `markup` of trackers and templates, `quotes` of earlier mail, `footers`, the greeting, `courtesy`
//! and signature of a `letter`, and last the `boilerplate` that many posts of a sheet repeat.

mod boilerplate;
mod courtesy;
mod footers;
mod letter;
mod markup;
mod quotes;
mod text;

use std::sync::LazyLock;

use regex::Regex;
use serde::Serialize;
use trawline_search::{Part, Post};

pub use boilerplate::Boilerplate;
use text::Text;

/// Why a stretch of a post is not matched.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, utoipa::ToSchema)]
#[serde(rename_all = "snake_case")]
#[schema(as = SetAsideKind)]
pub enum Kind {
    /// `Re:`, `[Ticket #7]` and the like.
    SubjectTag,
    /// A greeting, or a courtesy.
    Greeting,
    /// A sign-off, and the sender's name and address.
    Signature,
    /// A legal notice, or a line that a mail program adds.
    Footer,
    /// Earlier mail, or the headers of forwarded mail.
    Quote,
    /// The headings, hints and check boxes of an issue template.
    Template,
    /// Images, mentions and formatting.
    Markup,
    /// What many posts of the sheet say word for word.
    Repeated,
}

impl Kind {
    /// What people call it.
    #[must_use]
    pub fn label(self) -> &'static str {
        match self {
            Self::SubjectTag => "subject tag",
            Self::Greeting => "greeting",
            Self::Signature => "signature",
            Self::Footer => "footer",
            Self::Quote => "quoted mail",
            Self::Template => "template",
            Self::Markup => "markup",
            Self::Repeated => "text that many posts repeat",
        }
    }
}

/// A stretch of a post that is not matched.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, utoipa::ToSchema)]
pub struct SetAside {
    /// The part of the post that holds it.
    pub field: Part,
    /// The characters of that part before it.
    pub start: usize,
    /// The characters up to its end.
    pub end: usize,
    /// What it is.
    pub kind: Kind,
}

/// A post, parted into its question and the rest.
#[derive(Clone, Debug)]
pub struct Cleaned {
    /// What is asked, which is all that is matched.
    pub question: Post,
    /// The post with spaces in place of the rest, so that positions in it are those in the post.
    pub masked: Post,
    /// The rest, in order.
    pub set_aside: Vec<SetAside>,
}

/// Cleans a post that has no HTML, from a sheet with this boilerplate.
#[must_use]
pub fn clean(post: &Post, boilerplate: &Boilerplate) -> Cleaned {
    let (mut title, mut text) = by_structure(post);
    boilerplate.strip(&mut title, &mut text);
    let with = |title, text| Post { title, text, code: post.code.clone() };
    Cleaned {
        question: with(with_apostrophes(&title.kept()), with_apostrophes(&text.kept())),
        masked: with(title.masked(), text.masked()),
        set_aside: [title.set_aside(Part::Title), text.set_aside(Part::Text)].concat(),
    }
}

/// The title and text, after all steps that need no other post.
fn by_structure(post: &Post) -> (Text<'_>, Text<'_>) {
    let (mut title, mut text) = (Text::new(&post.title), Text::new(&post.text));
    markup::strip_subject_tags(&mut title);
    markup::strip(&mut text);
    quotes::strip(&mut text);
    if text.has_words() {
        markup::strip_empty_title(&mut title);
    }
    footers::strip(&mut text, title.has_words());
    letter::strip(&mut text, title.has_words());
    (title, text)
}

/// Spells "Im" as "I'm", since a word that no page has would count as a subject that they lack.
fn with_apostrophes(text: &str) -> String {
    static BARE: LazyLock<Regex> = LazyLock::new(|| {
        pattern(
            r"(?-u:\b)(?:I(?:m|ve)|i(?:m|ve) [a-z]+(?:ing|ed)|[Ww]hats|[Tt]h(?:ats|eres)|(?i-u:(?:do|does|did|ca|wo|is|are|was|has|have|could|would|should)nt))(?-u:\b)",
        )
    });
    let spelled = BARE.replace_all(text, |found: &regex::Captures<'_>| {
        let word = &found[0];
        let (before, after) = word.split_at(
            if word.to_lowercase().starts_with("im") || word[1..].starts_with("ve") {
                1
            } else {
                word.len() - 1
            },
        );
        format!("{before}'{after}")
    });
    spelled.into_owned()
}

/// Compiles one of this crate's own patterns.
pub(crate) fn pattern(source: &str) -> Regex {
    Regex::new(source).expect("the pattern is valid")
}
