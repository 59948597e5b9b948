//! What the words in a class or id suggest.

use super::flags::Hints;

/// The hints in the words of a class or id such as `post-footer` or `shareButtons`.
pub(super) fn of_name(name: &[u8]) -> Hints {
    let mut hints = Hints::empty();
    let mut previous = Word::Other;
    for (at, word) in words(name).enumerate() {
        let word = Word::of(word);
        match (previous, word) {
            // What follows describes the element, or names a topic, and does not say what it is.
            (_, Word::Qualifier) => break,
            // `sidebar-enabled` says how the page is laid out, and is no sidebar.
            (_, Word::Setting) => return Hints::empty(),
            (_, Word::Topic) if at == 0 => break,
            (Word::Article, Word::Content) => hints |= Hints::BODY,
            (Word::Comment, Word::Group) => hints = Hints::COMMENTS,
            (Word::Author, Word::Box) => hints = Hints::LIKELY_BOILERPLATE,
            (_, Word::Author) => hints = (hints - Hints::BODY) | Hints::MAYBE_BOILERPLATE,
            (_, Word::Hint(hint)) => hints = (hints - Hints::BODY) | hint,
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
    Setting,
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
            b"enabled" | b"disabled" => Self::Setting,
            b"tag" | b"category" | b"language" | b"highlight" | b"module" | b"anchor" => {
                Self::Topic
            }
            b"comments" | b"commentlist" | b"disqus" | b"reviews" => Self::Hint(Hints::COMMENTS),
            b"cookie" | b"cookies" | b"consent" | b"gdpr" | b"onetrust" | b"cookiebot" => {
                Self::Hint(Hints::CONSENT)
            }
            b"footer" | b"breadcrumb" | b"breadcrumbs" | b"share" | b"sharing" | b"sharedaddy"
            | b"social" | b"newsletter" | b"subscribe" | b"related" | b"relatedposts"
            | b"advert" | b"advertisement" | b"ad" | b"ads" | b"promo" | b"popup" | b"modal"
            | b"pagination" | b"pager" | b"navbar" | b"byline" | b"bio" | b"feedback"
            | b"recommendations" | b"skip" | b"dropdown" | b"flyout" | b"facets" | b"notices"
            | b"upsell" | b"prev" | b"titlearea" => Self::Hint(Hints::LIKELY_BOILERPLATE),
            b"sidebar" | b"nav" | b"navigation" | b"menu" => {
                Self::Hint(Hints::MAYBE_BOILERPLATE | Hints::SIDE)
            }
            b"toolbar" | b"banner" | b"meta" | b"tags" | b"cta" | b"signup" | b"login"
            | b"disclaimer" | b"disclosure" | b"filters" | b"tooltip" | b"rail" => {
                Self::Hint(Hints::MAYBE_BOILERPLATE)
            }
            b"accordion" | b"collapsible" | b"faq" | b"faqs" | b"spoiler" => {
                Self::Hint(Hints::FOLDED | Hints::ACCORDION)
            }
            b"tab" | b"tabs" | b"tabpanel" | b"collapse" | b"toggle" | b"answer" => {
                Self::Hint(Hints::FOLDED)
            }
            b"header" | b"masthead" | b"topbar" => Self::Hint(Hints::HEADER),
            b"toc" => Self::Hint(Hints::CONTENTS),
            _ => Self::Other,
        }
    }
}
