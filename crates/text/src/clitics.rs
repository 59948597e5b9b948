//! The articles, conjunctions and prepositions that Arabic and Hebrew write onto the next word.

const ARABIC: Clitics = Clitics {
    articles: &["ال", "وال", "بال", "كال", "فال", "لل", "ولل", "وبال", "فلل"],
    others: &["و", "ف", "ب", "ل", "ك", "وب", "ول"],
};

const HEBREW: Clitics = Clitics {
    articles: &["ה", "וה", "מה", "שה", "כשה", "ומה"],
    others: &["ו", "ב", "כ", "ל", "מ", "ש", "וב", "ול", "ומ", "וכ", "שב", "של", "כש"],
};

/// A shorter word with a letter before it is too often another word.
const MIN_LETTERS: usize = 3;

struct Clitics {
    /// The prefixes that end in the definite article.
    articles: &'static [&'static str],
    others: &'static [&'static str],
}

/// A folded word with each prefix that its script attaches, and with none. Only an article is taken
/// off the word first, since the other prefixes are also the first letters of many words.
pub(crate) fn prefixed_forms(word: &str) -> Vec<String> {
    let Clitics { articles, others } = match word.chars().next() {
        Some('\u{621}'..='\u{64A}') => ARABIC,
        Some('\u{5D0}'..='\u{5EA}') => HEBREW,
        _ => return Vec::new(),
    };
    let bare = articles.iter().filter_map(|article| word.strip_prefix(article)).chain([word]);
    let prefixes = || articles.iter().chain(others).chain(&[""]);
    bare.filter(|bare| bare.chars().count() >= MIN_LETTERS)
        .flat_map(|bare| prefixes().map(move |prefix| [prefix, bare].concat()))
        .collect()
}
