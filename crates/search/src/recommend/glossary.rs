//! Keywords: the terms of the sites that a post mentions.

use std::collections::HashMap;
use std::ops::Range;

use serde::{Deserialize, Serialize};
use trawline_model::{BlockKind, Page, Style};
use trawline_text::EnglishWord;
use trawline_text::{Language, TokenKind, fold, tokenize};

use super::post::{Line, Part, Post};
use crate::document::names::{declared, unnumbered};

/// Anything longer is a sentence, not a term.
const MAX_WORDS: usize = 5;
const MAX_BYTES: usize = 80;

/// A word that says this much is a term of art or an abbreviation, however it is written.
const TECHNICAL: f32 = 0.7;
/// A word that says less than this is a keyword only where a site defines it.
const EVERYDAY: f32 = 0.3;

/// What prose calls the keywords of a language.
const KINDS: [&str; 5] = [" keyword", " statement", " clause", " block", " expression"];

/// The terms that sites define or keep coming back to.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Glossary {
    /// By the keys of its words. `None` marks the first words of a longer term.
    terms: HashMap<String, Option<Term>>,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
struct Term {
    text: String,
    /// Whether it is an ordinary word that only names code, as `open` does.
    is_code: bool,
    /// Whether a heading calls it a keyword of a language, as "The `yield` statement" does.
    is_keyword: bool,
}

/// A term of the glossary that a post mentions.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, utoipa::ToSchema)]
pub struct Keyword {
    /// The term as the site spells it, which makes a good query.
    pub text: String,
    /// Where the post has it, in order. No two places of a post overlap.
    pub positions: Vec<KeywordPlace>,
}

/// Where a keyword stands.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, utoipa::ToSchema)]
pub struct KeywordPlace {
    /// The part of the post.
    pub field: Part,
    /// The characters before it.
    pub start: usize,
    /// The characters up to its end.
    pub end: usize,
}

impl Glossary {
    /// Adds what a page defines, and the names of code in its headings.
    pub fn add_page(&mut self, page: &Page) {
        let (body, language) = (&page.body, Language::from_code(&page.metadata.language));
        for block in &body.blocks {
            let text = block.text.of(&body.text);
            match block.kind {
                BlockKind::Term { .. } => self.add_definition(text, language),
                BlockKind::Heading { .. } => {
                    let first =
                        body.spans.partition_point(|span| span.text.start < block.text.start);
                    let spans = body.spans[first..].iter();
                    let spans = spans.take_while(|span| span.text.end() <= block.text.end());
                    let marked = spans.filter(|span| span.style == Style::Code);
                    let marked = marked.map(|span| span.text.of(&body.text));
                    for name in marked.chain(text.split_whitespace().filter(|word| is_name(word))) {
                        self.add_name(declared(name), language);
                    }
                    self.add_keyword(text, language);
                }
                _ => {}
            }
        }
    }

    /// Adds every entry of a page that lists terms: its headings, definitions, list items, the
    /// first cells of its rows and its lines, if they are short.
    pub fn add_list(&mut self, page: &Page) {
        use trawline_model::CellPlace::Next;
        let language = Language::from_code(&page.metadata.language);
        for block in &page.body.blocks {
            if !matches!(block.kind, BlockKind::Code { .. } | BlockKind::Cell { place: Next, .. }) {
                for line in block.text.of(&page.body.text).lines() {
                    let entry =
                        [": ", " - ", " – ", " — "].iter().fold(unnumbered(line), |entry, mark| {
                            entry.split(mark).next().unwrap_or(entry)
                        });
                    if !entry.ends_with('.') {
                        self.add(declared(entry), false, language);
                    }
                }
            }
        }
    }

    /// Adds a keyphrase of a site, unless it is one everyday word.
    pub fn add_keyphrase(&mut self, text: &str, language: Language) {
        if EnglishWord::of(&text.to_lowercase()).information() >= EVERYDAY {
            self.add_phrase(text, language);
        }
    }

    /// Adds the word that a heading such as "The yield statement" is about, if it is a name of code.
    fn add_keyword(&mut self, heading: &str, language: Language) {
        let before = KINDS.iter().find_map(|kind| heading.strip_suffix(kind)).unwrap_or_default();
        let word = before.rsplit(' ').next().unwrap_or_default();
        let [Word { key, .. }] = &words(word)[..] else { return };
        if word.bytes().all(|it| it.is_ascii_lowercase())
            && !language.stop_words().contains(&word)
            && matches!(self.terms.get(key), Some(Some(_)))
        {
            let term = Term { text: word.to_owned(), is_code: true, is_keyword: true };
            self.insert(key.clone(), Some(term));
        }
    }

    /// Adds a term of prose.
    fn add_phrase(&mut self, text: &str, language: Language) {
        // An entry such as `KEEP` or "Save" names a constant or a button, and not the word.
        let word = EnglishWord::of(&text.to_lowercase());
        let is_label = !word.is_noun() || !text.contains(char::is_lowercase);
        self.add(text, is_label && word.information() < TECHNICAL, language);
    }

    /// Adds the terms of another glossary. Of two spellings, this one's stays.
    pub fn merge(&mut self, other: Self) {
        for (key, term) in other.terms {
            self.insert(key, term);
        }
    }

    /// A signature gives the name that it declares; any other term counts whole.
    fn add_definition(&mut self, term: &str, language: Language) {
        let declared = declared(term).trim_end();
        let name = declared.rsplit([' ', '*']).next().unwrap_or(declared);
        if term[declared.len()..].starts_with('(') || is_name(name) {
            self.add_name(name, language);
        } else {
            self.add_phrase(declared, language);
        }
    }

    /// Adds a name as it is, and without what qualifies it.
    fn add_name(&mut self, name: &str, language: Language) {
        let name = name.trim_end_matches([',', '.', ':', ';', ')']);
        for name in [name, name.rsplit(['.', ':']).next().unwrap_or(name)] {
            self.add(name, !is_name(name), language);
        }
    }

    fn add(&mut self, text: &str, is_code: bool, language: Language) {
        let words = if text.len() <= MAX_BYTES { words(text) } else { Vec::new() };
        let says_something = |word: &Word| {
            let typed = text[word.range.clone()].to_lowercase();
            (typed.len() > 1 || words.len() > 1)
                && typed.contains(char::is_alphabetic)
                && !language.stop_words().contains(&&*typed)
        };
        if words.len() > MAX_WORDS || !words.iter().any(says_something) {
            return;
        }
        let mut key = String::new();
        for (at, word) in words.iter().enumerate() {
            key.extend([if at == 0 { "" } else { " " }, &word.key]);
            let text = || text[words[0].range.start..word.range.end].to_owned();
            self.insert(
                key.clone(),
                (at + 1 == words.len()).then(|| Term { text: text(), is_code, is_keyword: false }),
            );
        }
    }

    fn insert(&mut self, key: String, term: Option<Term>) {
        let worth =
            |term: &Option<Term>| term.as_ref().map(|term| (!term.is_code, term.is_keyword));
        let held = self.terms.entry(key).or_default();
        if worth(&term) > worth(held) {
            *held = term;
        }
    }

    /// The terms in a post, in order of first mention. Of two that overlap, the first and longest
    /// counts.
    #[must_use]
    pub fn keywords(&self, post: &Post) -> Vec<Keyword> {
        let (mut keywords, mut places) = (Vec::<Keyword>::new(), HashMap::new());
        for line in post.lines() {
            let (words, mut at) = (words(line.text), 0);
            let (mut bytes, mut chars) = (0, line.offset);
            let mut chars_before = |byte: usize| {
                chars += line.text[std::mem::replace(&mut bytes, byte)..byte].chars().count();
                chars
            };
            while at < words.len() {
                let Some((term, length)) = self.longest(&words[at..], &line) else {
                    at += 1;
                    continue;
                };
                let start = chars_before(words[at].range.start);
                at += length;
                let end = chars_before(words[at - 1].range.end);
                let place = *places.entry(&term.text).or_insert_with(|| {
                    keywords.push(Keyword { text: term.text.clone(), positions: Vec::new() });
                    keywords.len() - 1
                });
                keywords[place].positions.push(KeywordPlace { field: line.part, start, end });
            }
        }
        keywords
    }

    /// The longest term that `words` begin with, and how many of them it takes.
    fn longest(&self, words: &[Word], line: &Line<'_>) -> Option<(&Term, usize)> {
        let (mut key, mut found) = (words[0].key.clone(), None);
        for (at, word) in words.iter().enumerate() {
            if at > 0 {
                let gap = &line.text[words[at - 1].range.end..word.range.start];
                if gap.contains([',', ';', '(', ')', '?', '!']) || gap.contains(". ") {
                    break;
                }
                key.extend([" ", &word.key]);
            }
            let Some(term) = self.terms.get(&key) else { break };
            let range = words[0].range.start..word.range.end;
            if let Some(term) = term.as_ref().filter(|term| term.is_meant(line, range)) {
                found = Some((term, at + 1));
            }
        }
        found
    }
}

impl Term {
    /// "Open the door" does not mention `open`, and a variable called `line` mentions nothing.
    fn is_meant(&self, line: &Line<'_>, range: Range<usize>) -> bool {
        let (before, typed, after) =
            (&line.text[..range.start], &line.text[range.clone()], &line.text[range.end..]);
        let is_marked = after.starts_with(['(', '`'])
            || (after.starts_with('.') && after[1..].starts_with(char::is_alphabetic))
            || (typed.starts_with(char::is_uppercase)
                && before.trim_end().ends_with(char::is_alphanumeric));
        if self.is_code {
            let is_named = self.is_keyword && (line.part == Part::Title || opens_noun(before));
            (is_marked || is_named || is_reserved_word(before, after, line.is_code))
                && typed == self.text
        } else if is_name(&self.text) {
            // "today" is not `toDays`.
            is_name(typed) || typed.len() == self.text.len()
        } else {
            !line.is_code || is_marked || is_name(typed)
        }
    }
}

/// Whether the next word after this text is a noun: "What does yield do?"
fn opens_noun(before: &str) -> bool {
    const OPENING: &str = "does use using of about in inside with without between vs";
    let last = before.split_whitespace().next_back().unwrap_or_default();
    OPENING.split(' ').any(|word| word.eq_ignore_ascii_case(last))
}

/// Whether the word between these texts is used as a language's keyword: it opens a statement of
/// code, as no variable does, or prose calls it one.
fn is_reserved_word(before: &str, after: &str, is_code: bool) -> bool {
    let has_operand = after.strip_prefix(' ').is_some_and(|rest| {
        rest.starts_with(|next: char| next.is_alphanumeric() || "_([\"'".contains(next))
    });
    let stands_alone = matches!(after.trim(), ":" | "{" | "");
    if is_code {
        before.trim_start_matches([' ', '\t', '>', '.', '}']).is_empty()
            && (has_operand || stands_alone)
    } else {
        KINDS.iter().any(|kind| after.starts_with(kind)) || before.ends_with("keyword ")
    }
}

/// Whether a word could only be a name of code: `max_size`, `HashMap`, `os.path`, `--force`.
fn is_name(word: &str) -> bool {
    let is_joint = |pair: &[u8]| match *pair {
        [first, second] => {
            (first.is_ascii_lowercase() && second.is_ascii_uppercase())
                || (b"_.:".contains(&first) && second.is_ascii_alphabetic())
        }
        _ => false,
    };
    word.starts_with("--") || word.as_bytes().windows(2).any(is_joint)
}

struct Word {
    /// The same whatever the word's case, accents or number.
    key: String,
    range: Range<usize>,
}

/// The words of `text`, in order and apart. A flag is one word with its dashes.
fn words(text: &str) -> Vec<Word> {
    let mut words: Vec<Word> = Vec::new();
    tokenize(text, |token| {
        let is_flag = token.kind == TokenKind::Compound && token.term.starts_with('-');
        if is_flag {
            words.truncate(words.partition_point(|word| word.range.end <= token.range.start));
        }
        let is_apart = words.last().is_none_or(|last| last.range.end <= token.range.start);
        if (is_flag || token.kind == TokenKind::Word) && is_apart {
            words.push(Word { key: singular(&fold(token.term)), range: token.range });
        }
    });
    words
}

/// Stems would go too far: an "iterator" is a keyword where "iterating" is not.
fn singular(word: &str) -> String {
    match word.as_bytes() {
        [_, _, .., b'i', b'e', b's'] => format!("{}y", &word[..word.len() - 3]),
        [.., b's', b's', b'e', b's'] => word[..word.len() - 2].to_owned(),
        [_, _, .., last, b's'] if *last != b's' => word[..word.len() - 1].to_owned(),
        _ => word.to_owned(),
    }
}
