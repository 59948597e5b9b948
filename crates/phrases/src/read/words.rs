//! Words as a reader counts them: `real-time`, `don't`, `TCP/IP` and `os.path.join` are one each.

use trawline_text::{TokenKind, tokenize};

/// A chain of pieces is cut at this length: it is data, not a word.
const MAX_WORD_BYTES: usize = 96;

/// What stands between a word and the one before it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Gap {
    /// Nothing, in a script that is written without spaces.
    Nothing,
    /// The apostrophe of an elided word, as in `d'État`.
    Apostrophe,
    /// The full stop of an abbreviation, and a space, as in `U.S. Navy`.
    Abbreviation,
    Space,
    Punctuation,
    /// The end of a sentence.
    Sentence,
    /// The end of a line or block.
    Line,
}

impl Gap {
    /// Whether a phrase may go on across it.
    pub fn joins(self) -> bool {
        self <= Self::Space
    }

    /// Whether a sentence starts after it.
    pub fn starts_sentence(self) -> bool {
        self >= Self::Sentence
    }

    /// How it is written inside a phrase.
    pub fn text(self) -> &'static str {
        match self {
            Self::Nothing => "",
            Self::Apostrophe => "'",
            Self::Abbreviation => ". ",
            _ => " ",
        }
    }

    fn after(word: &str, between: &str) -> Self {
        let is_initial = |piece: &str| piece.len() == 1 && piece.starts_with(char::is_uppercase);
        match between {
            "" => Self::Nothing,
            " " => Self::Space,
            "'" | "’" => Self::Apostrophe,
            ". " if word.len() > 1 && word.split('.').all(is_initial) => Self::Abbreviation,
            _ if between.contains('\n') => Self::Line,
            _ if between.contains(['.', '!', '?', ':', '。', '！', '？']) => Self::Sentence,
            _ if between.chars().all(|c| c.is_whitespace() && c != '\t') => Self::Space,
            _ => Self::Punctuation,
        }
    }
}

/// Passes on each word of a block in its own letter case. `word` is scratch space.
pub(crate) fn spelled_words(text: &str, word: &mut String, mut each: impl FnMut(&str, Gap)) {
    word.clear();
    let (mut start, mut end, mut gap) = (0, 0, Gap::Line);
    tokenize(text, |token| match token.kind {
        TokenKind::Word => {
            let written = &text[token.range.clone()];
            let is_normal = written.is_ascii() || written.to_lowercase() == token.term;
            let piece =
                if is_normal && written.len() <= MAX_WORD_BYTES { written } else { token.term };
            let between = text.get(end..token.range.start).unwrap_or_default();
            if let Some(joint) = joint(word, between, piece) {
                word.push_str(joint);
            } else {
                if !word.is_empty() {
                    each(word, gap);
                    gap = Gap::after(word, between);
                    word.clear();
                }
                // A slash that follows no word opens a path.
                if between.strip_suffix('/').is_some_and(|before| before.ends_with(' ')) {
                    word.push('/');
                }
                start = token.range.start;
            }
            word.push_str(piece);
            end = token.range.end;
        }
        // The dashes of a flag are known only once its words have gone by.
        TokenKind::Compound if token.range.start < start && token.term.starts_with('-') => {
            word.insert_str(0, if token.term.starts_with("--") { "--" } else { "-" });
        }
        _ => {}
    });
    if !word.is_empty() {
        each(word, gap);
    }
}

/// What makes one word of `word` and the `next` piece, if they are one.
fn joint(word: &str, between: &str, next: &str) -> Option<&'static str> {
    if between == " " || word.is_empty() || word.len() + next.len() > MAX_WORD_BYTES {
        return None;
    }
    let is_acronym = word.bytes().all(|byte| byte.is_ascii_uppercase());
    let is_digit = |c: char| c.is_ascii_digit();
    match between {
        "-" | "‐" | "‑" => Some("-"),
        "." if next.starts_with(|c: char| c.is_ascii()) => Some("."),
        "::" => Some("::"),
        "://" => Some("://"),
        "/" if word.starts_with('/') || word.contains("://") => Some("/"),
        "/" if is_acronym && next.contains(char::is_uppercase) => Some("/"),
        "," if word.ends_with(is_digit) && next.len() == 3 && next.chars().all(is_digit) => {
            Some(",")
        }
        "'" | "’" if !is_elision(word, next) => Some("'"),
        _ => None,
    }
}

/// Whether an apostrophe ends an article or preposition, as in `l'eau` and `dell'arte`.
fn is_elision(word: &str, next: &str) -> bool {
    const ELIDED: [&str; 18] = [
        "c", "d", "j", "l", "m", "n", "s", "t", "qu", "un", "all", "dall", "dell", "nell", "sull",
        "lorsqu", "jusqu", "puisqu",
    ];
    next != "s" && ELIDED.iter().any(|elided| word.eq_ignore_ascii_case(elided))
}
