//! The names of people in a post, which must name no gap.

use std::sync::LazyLock;

use regex::Regex;
use trawline_search::{Part, Post};

use crate::clean::pattern;
use crate::{Kind, SetAside};

/// Of a greeting or signature, only so many words are looked at. Roles and products follow.
const FIRST_WORDS: usize = 5;

/// A name with a title or a role before it, or with what only people do after it.
static INTRODUCED: LazyLock<Regex> = LazyLock::new(|| {
    let name = r"[A-ZÀ-Þ][a-zß-ÿ'-]+(?: [A-ZÀ-Þ][a-zß-ÿ'-]+)?";
    pattern(&format!(
        r"(?:(?:Mrs?|Ms|Dr|Herrn?|Frau|Mme|Monsieur|Madame|Sra?)\.?|(?i-u:colleague|co-?worker|boss|manager|rep|kolleg(?:e|in)|name is|this is|please (?:call|ring|ask|tell)|cc:?|(?:spoke|talked|chatted) (?:to|with))),? ({name})|({name}) (?:told|said|wrote|asked|mentioned|promised|suggested|here|(?:cannot|can't|is unable to) (?:log|sign|see|find|open (?:the|h(?:er|is)))[a-z]*|is locked out|from (?:your|our|the|support|sales))(?-u:\b)"
    ))
});

/// In lower case, the words of the names that greet and sign a post, and of those that its
/// question introduces as people's.
pub(super) fn of(post: &Post, set_aside: &[SetAside], question: &Post) -> Vec<String> {
    let is_frame = |it: &&SetAside| {
        it.field == Part::Text && matches!(it.kind, Kind::Greeting | Kind::Signature)
    };
    let text_of = |it: &SetAside| post.text.chars().take(it.end).skip(it.start).collect::<String>();
    let frames = set_aside.iter().filter(is_frame).take(FIRST_WORDS).map(text_of);
    let introduced = [&question.title, &question.text]
        .into_iter()
        .flat_map(|text| INTRODUCED.captures_iter(text))
        .filter_map(|found| Some(found.get(1).or(found.get(2))?.as_str().to_owned()));
    let mut people = Vec::new();
    for text in frames.chain(introduced) {
        let words = text.split(|it: char| !it.is_alphabetic()).filter(|word| !word.is_empty());
        let names = words.take(FIRST_WORDS).filter(|word| word.starts_with(char::is_uppercase));
        people.extend(names.map(str::to_lowercase));
    }
    people.sort_unstable();
    people.dedup();
    people
}
