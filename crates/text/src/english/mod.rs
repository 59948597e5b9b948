//! What is known of English words: their class, and how rare they are.

mod class;

pub use class::Class;

/// Lines of a class, a rarity and words. `data/NOTICE.txt` credits the sources.
const COMMON: &str = include_str!("../../data/english.txt");

/// The same for the small words that tell what follows them, and corrections for technical prose.
const GRAMMAR: &str = include_str!("../../data/grammar.txt");

/// The rarity of a word that the table lacks. Rarity is the binary logarithm of a word's rank.
pub const RAREST: u8 = 16;

/// The rarity of the commonest words.
pub const COMMONEST: u8 = 7;

/// Each word of the table, with the name of its class and its rarity. Of two entries for a word,
/// the later one holds.
pub fn entries() -> impl Iterator<Item = (&'static str, &'static str, u8)> {
    let words = |line: &'static str| {
        let mut fields = line.split_ascii_whitespace();
        let (class, rarity) = (fields.next()?, fields.next()?.parse().ok()?);
        Some(fields.map(move |word| (word, class, rarity)))
    };
    COMMON.lines().chain(GRAMMAR.lines()).filter_map(words).flatten()
}

#[cfg(not(target_family = "wasm"))]
fn entry(term: &str) -> Option<(Class, u8)> {
    use std::sync::LazyLock;

    use foldhash::HashMap;

    static TABLE: LazyLock<HashMap<&str, (Class, u8)>> = LazyLock::new(|| {
        let mut table = HashMap::default();
        table.reserve(COMMON.len() / 8);
        table.extend(entries().map(|(word, name, rarity)| (word, (class_of(word, name), rarity))));
        table
    });
    TABLE.get(term).copied()
}

#[cfg(target_family = "wasm")]
fn entry(term: &str) -> Option<(Class, u8)> {
    let (name, rarity) = crate::platform::host().english_word(term)?;
    Some((class_of(term, &name), rarity))
}

fn class_of(word: &str, name: &str) -> Class {
    Class::named(name).unwrap_or_else(|| guess(word))
}

/// What everyday English tells of a word, whatever the site. A word of another language is rare.
#[derive(Clone, Copy, Debug)]
pub struct EnglishWord(Class, u8);

impl EnglishWord {
    /// Looks up a word in lower case.
    #[must_use]
    pub fn of(term: &str) -> Self {
        let (class, rarity) = look_up(term);
        Self(class, rarity)
    }

    /// How much it says of a text's subject: from 0, for "really" or "thing", to 1 for the rarest.
    #[must_use]
    pub fn information(self) -> f32 {
        if self.is_filler() || self.0 == Class::Vague { 0.0 } else { information(self.1) }
    }

    /// Whether it only holds a sentence together.
    #[must_use]
    pub fn is_filler(self) -> bool {
        self.0.is_grammar()
            || matches!(self.0, Class::Adverb | Class::Number | Class::NameAdjective)
    }

    /// Whether it can name a subject.
    #[must_use]
    pub fn is_noun(self) -> bool {
        matches!(self.0, Class::Noun | Class::MostlyNoun | Class::Gerund)
    }
}

/// From 0 to 1, how much a content word of this rarity says.
#[must_use]
pub fn information(rarity: u8) -> f32 {
    const NONE: u8 = COMMONEST - 1;
    f32::from(rarity.saturating_sub(NONE)) / f32::from(RAREST - NONE)
}

/// The class and rarity of a word in lower case.
#[must_use]
pub fn look_up(term: &str) -> (Class, u8) {
    if let Some(known) = entry(term) {
        return known;
    }
    let class = match term.rsplit_once('-').map(|(_, last)| look_up(last).0) {
        Some(Class::Participle | Class::Adjective) => Class::Adjective,
        Some(_) => Class::Noun,
        None => guess(term),
    };
    (class, RAREST)
}

/// The class that a word's ending suggests.
fn guess(term: &str) -> Class {
    let ends = |endings: &[&str]| endings.iter().any(|ending| term.ends_with(ending));
    if term.len() < 6 || !term.bytes().all(|byte| byte.is_ascii_lowercase()) {
        Class::Noun
    } else if ends(&["ly"]) {
        Class::Adverb
    } else if ends(&["ed"]) {
        Class::Participle
    } else if ends(&["ing"]) {
        Class::Gerund
    } else if ends(&["ize", "izes", "ify", "ifies"]) {
        Class::Verb
    } else if ends(&["al", "ive", "ous", "ic", "able", "ible", "less", "ful"]) {
        Class::Adjective
    } else {
        Class::Noun
    }
}
