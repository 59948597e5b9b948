//! What a spelling is in one language: its stem, its class, and whether it is a stop word.

use foldhash::{HashMap, HashSet};
use trawline_text::Language;
use xxhash_rust::xxh3::xxh3_64;

use super::english::{self, COMMONEST, RAREST};
use super::{Class, language, spelled_words};
use crate::{By, Options};

/// The rarity of every word in a language that has no table of it.
const MIDDLING: u8 = 13;

/// The closed classes and the endings of each language. Its first lines give the format.
const LANGUAGES: &str = include_str!("../../data/languages.txt");

/// The bytes of a word that must be left before an ending.
const MIN_STEM_BYTES: usize = 3;

const MAX_LETTERS: u8 = 12;

/// One spelling of a word, in one language.
#[derive(Debug)]
#[expect(clippy::struct_excessive_bools, reason = "they are independent facts")]
pub(crate) struct Word {
    pub spelling: Box<str>,
    /// A hash of the spelling in lower case.
    pub form: u64,
    /// A hash that the spellings which are counted together share.
    pub key: u64,
    /// A bit for each of its first letters that is a capital.
    pub capitals: u32,
    /// A bit for each [recognised language](language) in which it is a stop word.
    pub stop_word_in: u32,
    pub class: Class,
    pub rarity: u8,
    /// Its length up to twelve, where an ideograph or a kana counts as three letters.
    pub letters: u8,
    pub is_english: bool,
    /// Whether it starts with a capital, in a language that gives one to names alone.
    pub is_capitalised: bool,
    pub is_stop: bool,
    /// Whether it is a function word of its own language, and so evidence for that.
    pub is_grammatical: bool,
    /// Whether it can join two nouns into one phrase, as "of" and "de" do.
    pub is_link: bool,
    /// Whether the user has banned it.
    pub is_ignored: bool,
    /// Whether it is an English word in -s, and so a plural or a verb in the third person.
    pub ends_in_s: bool,
    /// Whether it may be the base form of a noun, in a language with cases.
    pub may_be_nominative: bool,
}

impl Word {
    /// Whether its capitals are its own wherever it stands, like those of `TLS`, `iPhone` and
    /// German nouns.
    pub fn has_own_case(&self) -> bool {
        let inside = |piece: &str| piece.chars().skip(1).any(char::is_uppercase);
        (self.capitals == 1 && !self.is_capitalised)
            || (self.rarity >= MIDDLING && self.spelling.split('-').any(inside))
    }

    /// Whether it can be counted as a phrase by itself.
    pub fn is_content(&self) -> bool {
        !self.is_stop
            && self.rarity > 0
            && !self.class.is_grammar()
            && self.class != Class::NameAdjective
    }
}

/// Analyses the words of one language.
#[derive(Debug)]
pub(super) struct Analyser {
    pub code: String,
    language: Language,
    by: By,
    stop_words: HashSet<&'static str>,
    classes: HashMap<&'static str, Class>,
    /// The longest come first.
    endings: Vec<(&'static str, Class)>,
    links: Vec<&'static str>,
    oblique_endings: Vec<&'static str>,
    ignored: HashSet<u64>,
}

impl Analyser {
    pub fn new(code: &str, options: &Options) -> Self {
        let language = Language::from_code(code);
        let mut analyser = Self {
            code: code.to_owned(),
            language,
            by: options.by,
            stop_words: language.stop_words().iter().copied().collect(),
            classes: HashMap::default(),
            endings: Vec::new(),
            links: Vec::new(),
            oblique_endings: Vec::new(),
            ignored: HashSet::default(),
        };
        let lines = LANGUAGES.lines().filter_map(|it| it.strip_prefix(code)?.strip_prefix(' '));
        for (name, words) in lines.filter_map(|line| line.split_once(' ')) {
            words.split(' ').for_each(|word| analyser.learn(name, word));
        }
        analyser.endings.sort_by_key(|(ending, _)| std::cmp::Reverse(ending.len()));
        spelled_words(&options.ignore, &mut String::new(), |word, _| {
            analyser.ignored.insert(analyser.key(word, &word.to_lowercase()));
        });
        analyser
    }

    /// Takes one word or ending from the line of the table that has this `name`.
    fn learn(&mut self, name: &str, word: &'static str) {
        if name == "link" {
            self.links.push(word);
        }
        let class = Class::named(name).unwrap_or(Class::Preposition);
        match word.strip_prefix('-') {
            Some(ending) if name == "oblique" => self.oblique_endings.push(ending),
            Some(ending) => self.endings.push((ending, class)),
            None => drop(self.classes.insert(word, class)),
        }
    }

    pub fn analyse(&self, spelling: &str) -> Word {
        let term = spelling.to_lowercase();
        let bare = term.strip_suffix("'s").unwrap_or(&term);
        let key = self.key(spelling, &term);
        let is_english = self.code == "en";
        let is_link = self.links.contains(&bare);
        let is_listed =
            is_link || self.stop_words.contains(&*term) || self.stop_words.contains(bare);
        // "RAM" and "CAT" are no animals. A longer word in capitals may only be shouted.
        let is_acronym = (2..=3).contains(&spelling.len())
            && spelling.bytes().all(|byte| byte.is_ascii_uppercase())
            && !is_listed
            && english::look_up(bare).1 > COMMONEST;
        let (class, rarity) = if is_acronym {
            (Class::Noun, RAREST)
        } else {
            self.classify(bare, spelling, is_listed)
        };
        let capitals = (spelling.chars().zip(0..u32::BITS))
            .fold(0, |bits, (letter, at)| bits | u32::from(letter.is_uppercase()) << at);
        Word {
            spelling: spelling.into(),
            form: xxh3_64(term.as_bytes()),
            key,
            capitals,
            stop_word_in: if capitals > 1 { 0 } else { language::with_stop_word(&term) },
            class,
            rarity,
            letters: (spelling.chars().map(|c| if c >= '\u{3040}' { 3 } else { 1 }))
                .fold(0, |sum, letters| MAX_LETTERS.min(sum + letters)),
            is_english,
            is_capitalised: capitals & 1 == 1 && self.code != "de",
            // Keyphrases leave out the other grammar words by their roles, which names can change.
            is_stop: is_listed || (self.by == By::Count && class.is_grammar()),
            is_grammatical: is_listed || (class.is_grammar() && rarity > 0),
            is_link,
            is_ignored: self.ignored.contains(&key),
            ends_in_s: is_english && bare.ends_with('s') && !bare.ends_with("ss"),
            may_be_nominative: !self.oblique_endings.is_empty()
                && !self.oblique_endings.iter().any(|ending| term.ends_with(ending)),
        }
    }

    fn key(&self, spelling: &str, term: &str) -> u64 {
        if self.by == By::Count {
            return xxh3_64(term.as_bytes());
        }
        // No stemmer knows that "VMs" is a plural.
        let is_acronyms = spelling
            .strip_suffix('s')
            .is_some_and(|one| one.len() > 1 && one.bytes().all(|byte| byte.is_ascii_uppercase()));
        let bare = term.strip_suffix(if is_acronyms { "s" } else { "'s" }).unwrap_or(term);
        let (front, last) = bare.rsplit_once('-').unwrap_or(("", bare));
        xxh3_64(front.as_bytes()).rotate_left(1) ^ xxh3_64(self.language.stem(last).as_bytes())
    }

    /// A word's class and rarity. A rarity of 0 marks a word that is nothing by itself.
    fn classify(&self, term: &str, spelling: &str, is_stop: bool) -> (Class, u8) {
        let letters = term.chars().filter(|c| c.is_alphabetic()).count();
        // "B.5" numbers a section.
        if letters == 0 || (letters == 1 && term.contains('.')) || is_hexadecimal(term) {
            return (Class::Number, 0);
        }
        if let Some(&class) = self.classes.get(term) {
            return (class, if class == Class::Noun { MIDDLING } else { 0 });
        }
        // French joins a verb to the pronoun after it: "peut-il", "puis-je".
        let last = term.rsplit_once('-').and_then(|(_, last)| self.classes.get(last));
        if last == Some(&Class::BeforeVerb) {
            return (Class::BeforeVerb, 0);
        }
        // Japanese writes its grammar in hiragana.
        if term.contains("://") || term.chars().all(is_hiragana) {
            return (Class::Filler, 0);
        }
        let is_english = self.code == "en";
        let (class, rarity) = match english::look_up(term) {
            known if is_english => known,
            // Sentences in other languages quote English, whose small words are no keyphrases.
            (class, COMMONEST) if class.is_grammar() => (Class::Filler, 0),
            // German gives every noun a capital.
            _ if self.code == "de" && spelling.chars().all(char::is_lowercase) => {
                (Class::Participle, MIDDLING)
            }
            _ => (self.class_by_ending(term), MIDDLING),
        };
        let is_contraction =
            is_english && term.rsplit_once('\'').is_some_and(|(_, end)| end.len() <= 2);
        let is_lone = term.chars().nth(1).is_none();
        match class {
            _ if class.is_grammar() => (class, rarity),
            _ if is_contraction => (Class::BeforeVerb, 0),
            _ if is_stop => (Class::Filler, 0),
            _ if is_lone && term.len() <= 2 => (Class::Vague, 0),
            _ if is_lone => (Class::Ideograph, 0),
            _ if is_inflected_japanese(term) => (Class::Verb, 0),
            _ => (class, rarity),
        }
    }

    fn class_by_ending(&self, term: &str) -> Class {
        let has = |ending| term.strip_suffix(ending).is_some_and(|it| it.len() >= MIN_STEM_BYTES);
        self.endings.iter().find(|(ending, _)| has(*ending)).map_or(Class::Unknown, |found| found.1)
    }
}

pub(super) fn is_hiragana(c: char) -> bool {
    ('ぁ'..='ゟ').contains(&c)
}

/// Whether a term ends in the hiragana of a verb or adjective. Nouns that are made from verbs, such
/// as 読み込み, end in the i and e rows.
fn is_inflected_japanese(term: &str) -> bool {
    term.ends_with(|c| is_hiragana(c) && !"きちびみりえけげせめれ".contains(c))
}

/// Whether a term is an address or a hash. Names such as `3d`, `e1000` and `ed25519` are not.
fn is_hexadecimal(term: &str) -> bool {
    let is_hex = |digits: &str| digits.bytes().all(|byte| byte.is_ascii_hexdigit());
    let least = if term.starts_with(|c: char| c.is_ascii_digit()) { 6 } else { 12 };
    term.strip_prefix("0x").map_or_else(|| term.len() >= least && is_hex(term), is_hex)
}
