//! Sentences that are polite and say nothing, known by having no word but those of such sentences.

use std::collections::HashMap;
use std::sync::LazyLock;

use regex::Regex;
use trawline_text::Language;

use super::pattern;

/// Its first lines give the format.
const TABLE: &str = include_str!("../../data/courtesy.txt");

/// No courtesy is longer.
const MAX_BYTES: usize = 200;

#[derive(Clone, Copy, PartialEq, Eq)]
enum Word {
    Stop,
    Plain,
    Polite,
    Title,
}

static WORDS: LazyLock<HashMap<&str, Word>> = LazyLock::new(|| {
    let list = |name: &'static str| {
        let lines = TABLE.lines().filter_map(move |it| it.strip_prefix(name)?.strip_prefix(' '));
        lines.flat_map(|line| line.split(' '))
    };
    let stop_words = list("languages").flat_map(|code| Language::from_code(code).stop_words());
    let mut words: HashMap<_, _> = stop_words.map(|&word| (word, Word::Stop)).collect();
    words.extend(list("plain").map(|word| (word, Word::Plain)));
    words.extend(list("polite").map(|word| (word, Word::Polite)));
    list("telling").for_each(|word| _ = words.remove(word));
    words.extend(list("title").map(|word| (word, Word::Title)));
    words
});

/// What each word is, if all are in the table.
fn words(text: &str) -> Option<Vec<Word>> {
    let lower = (text.len() <= MAX_BYTES).then(|| text.to_lowercase().replace('’', "'"))?;
    let look_up = |word: &str| {
        // A French article is elided: "d'avance".
        let bare = || word.split_once('\'').filter(|(article, _)| article.len() == 1);
        WORDS.get(word).or_else(|| WORDS.get(bare()?.1)).copied()
    };
    let words = lower.split(|it: char| !it.is_alphanumeric() && !"'-".contains(it));
    words.filter(|word| word.contains(char::is_alphabetic)).map(look_up).collect()
}

/// Whether a sentence is such as "Sorry to bother you, but I have a quick question."
pub(super) fn is_courtesy(sentence: &str) -> bool {
    static REMINDER: LazyLock<Regex> = LazyLock::new(|| {
        pattern(
            r"(?i)^(?:(?:is there )?any (?:updates?|news)|(?:just )?following up|bump|still waiting)(?: (?:on|about) (?:this|that|it))?[.?! ]*$",
        )
    });
    REMINDER.is_match(sentence)
        || words(sentence)
            .is_some_and(|it| it.contains(&Word::Polite) && !it.contains(&Word::Title))
}

/// Whether a title is such as "Help needed" or "Your request has been received".
pub(super) fn is_empty_title(title: &str) -> bool {
    words(title).is_some_and(|it| it.contains(&Word::Polite) || it.contains(&Word::Title))
}
