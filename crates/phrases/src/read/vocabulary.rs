//! Distinct spellings, each analysed once however often it occurs.

use foldhash::{HashMap, HashSet};
use trawline_model::narrow;
use trawline_text::Language;
use xxhash_rust::xxh3::xxh3_64;

use super::english::{self, COMMONEST, Class, RAREST};
use super::spelled_words;
use crate::{By, Options};

/// The rarity of every word in a language that has no table.
const MIDDLING: u8 = 13;

/// For languages other than English, the words that belong in no keyphrase.
const FILLERS: &str = include_str!("../../data/fillers.txt");

/// One spelling of a word.
#[derive(Debug)]
pub(crate) struct Word {
    pub spelling: Box<str>,
    /// A hash of the spelling in lower case.
    pub form: u64,
    /// A hash that the spellings which are counted together share.
    pub key: u64,
    /// A bit for each of its first letters that is a capital.
    pub capitals: u32,
    pub class: Class,
    pub rarity: u8,
    pub is_stop: bool,
    /// Whether the user has banned it.
    pub is_ignored: bool,
    /// Whether it is an English word in -s, and so a plural or a verb in the third person.
    pub ends_in_s: bool,
}

impl Word {
    /// Whether its capitals are its own wherever it stands, like those of `TLS` and `iPhone`.
    pub fn has_own_case(&self) -> bool {
        let inside = |piece: &str| piece.chars().skip(1).any(char::is_uppercase);
        self.rarity >= MIDDLING && self.spelling.split('-').any(inside)
    }
}

/// The words of a shard.
#[derive(Debug, Default)]
pub(crate) struct Vocabulary {
    words: Vec<Word>,
    analysers: Vec<Analyser>,
    /// The place of each language among `analysers`.
    languages: HashMap<String, usize>,
}

/// The words of one language, which has stems and stop words of its own.
#[derive(Debug)]
struct Analyser {
    language: Language,
    is_english: bool,
    is_german: bool,
    fillers: HashSet<&'static str>,
    by: By,
    stop_words: HashSet<&'static str>,
    ignored: HashSet<u64>,
    /// By a hash of the spelling, which spares a look at the spelling itself.
    ids: HashMap<u64, u32>,
}

impl Vocabulary {
    pub(super) fn word(&self, id: u32) -> &Word {
        &self.words[id as usize]
    }

    /// The number of a language, for [`Vocabulary::id`].
    pub(super) fn analyser(&mut self, code: &str, options: &Options) -> usize {
        *self.languages.entry(code.to_owned()).or_insert_with(|| {
            self.analysers.push(Analyser::new(code, options));
            self.analysers.len() - 1
        })
    }

    pub(super) fn id(&mut self, analyser: usize, spelling: &str) -> u32 {
        let (analyser, hash) = (&mut self.analysers[analyser], xxh3_64(spelling.as_bytes()));
        if let Some(&id) = analyser.ids.get(&hash) {
            return id;
        }
        let id = narrow(self.words.len());
        self.words.push(analyser.analyse(spelling));
        analyser.ids.insert(hash, id);
        id
    }
}

impl Analyser {
    fn new(code: &str, options: &Options) -> Self {
        let language = Language::from_code(code);
        let mut analyser = Self {
            language,
            is_english: matches!(code, "" | "en"),
            is_german: code == "de",
            fillers: (FILLERS
                .lines()
                .filter_map(|line| line.strip_prefix(code)?.strip_prefix(' ')))
            .flat_map(str::split_whitespace)
            .collect(),
            by: options.by,
            stop_words: language.stop_words().iter().copied().collect(),
            ignored: HashSet::default(),
            ids: HashMap::default(),
        };
        spelled_words(&options.ignore, &mut String::new(), |word, _| {
            analyser.ignored.insert(analyser.key(word, &word.to_lowercase()));
        });
        analyser
    }

    fn analyse(&self, spelling: &str) -> Word {
        let term = spelling.to_lowercase();
        let bare = term.strip_suffix("'s").unwrap_or(&term);
        let key = self.key(spelling, &term);
        // "RAM" and "CAT" are no animals. A longer word in capitals may only be shouted.
        let is_acronym = (2..=3).contains(&spelling.len())
            && spelling.bytes().all(|byte| byte.is_ascii_uppercase());
        let is_stop = self.stop_words.contains(term.as_str()) || self.stop_words.contains(bare);
        let (class, rarity) = match self.by {
            By::Count => (Class::Noun, RAREST),
            By::Score if is_acronym && !is_stop && english::look_up(bare).1 > COMMONEST => {
                (Class::Noun, RAREST)
            }
            By::Score => self.classify(bare, spelling, is_stop),
        };
        Word {
            spelling: spelling.into(),
            form: xxh3_64(term.as_bytes()),
            key,
            capitals: (spelling.chars().zip(0..u32::BITS))
                .fold(0, |bits, (letter, at)| bits | u32::from(letter.is_uppercase()) << at),
            class,
            rarity,
            is_stop,
            is_ignored: self.ignored.contains(&key),
            ends_in_s: self.is_english && bare.ends_with('s') && !bare.ends_with("ss"),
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

    fn classify(&self, term: &str, spelling: &str, is_stop: bool) -> (Class, u8) {
        let letters = term.chars().filter(|c| c.is_alphabetic()).count();
        // "B.5" numbers a section.
        if letters == 0 || (letters == 1 && term.contains('.')) || is_hexadecimal(term) {
            return (Class::Number, 0);
        }
        // Japanese writes its grammar in hiragana.
        if self.fillers.contains(term)
            || term.contains("://")
            || term.chars().all(|c| ('ぁ'..='ゟ').contains(&c))
        {
            return (Class::Filler, 0);
        }
        let (class, rarity) = match english::look_up(term) {
            known if self.is_english => known,
            // Translated pages keep stretches of English, whose small words are no keyphrases.
            (class, COMMONEST) if class.is_grammar() => (Class::Filler, 0),
            // German gives every noun a capital.
            _ if self.is_german && spelling.chars().all(char::is_lowercase) => {
                (Class::Participle, MIDDLING)
            }
            _ => (Class::Noun, MIDDLING),
        };
        let is_contraction =
            self.is_english && term.rsplit_once('\'').is_some_and(|(_, end)| end.len() <= 2);
        let is_lone = term.chars().nth(1).is_none();
        match class {
            _ if class.is_grammar() => (class, rarity),
            _ if is_contraction => (Class::BeforeVerb, 0),
            _ if is_stop => (Class::Filler, 0),
            // One letter of an alphabet is no word; one ideograph is, and mostly a common one.
            _ if is_lone && term.len() <= 2 => (Class::Vague, 0),
            _ if is_lone => (class, COMMONEST),
            _ => (class, rarity),
        }
    }
}

/// Whether a term is an address or a hash. Names such as `3d`, `e1000` and `ed25519` are not.
fn is_hexadecimal(term: &str) -> bool {
    let is_hex = |digits: &str| digits.bytes().all(|byte| byte.is_ascii_hexdigit());
    let least = if term.starts_with(|c: char| c.is_ascii_digit()) { 6 } else { 12 };
    term.strip_prefix("0x").map_or_else(|| term.len() >= least && is_hex(term), is_hex)
}
