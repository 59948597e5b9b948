//! The tables of a WebAssembly build, which asks its host for them.

use std::borrow::Cow;
use std::sync::OnceLock;

use super::Category;
use crate::fold::is_katakana;

/// What a WebAssembly build asks in place of holding tables.
pub trait Host: Sync {
    /// The name of the Snowball stemmer of the language with this code.
    fn stemmer(&self, code: &str) -> Option<&'static str>;
    /// The stem of a lower-case word, by the stemmer of this name.
    fn stem(&self, stemmer: &str, word: &str) -> String;
    /// The stop words of the language with this code.
    fn stop_words(&self, code: &str) -> &'static [&'static str];
    /// A character's general category.
    fn category(&self, letter: char) -> Category;
    /// Whether a character is a default ignorable code point.
    fn is_invisible(&self, letter: char) -> bool;
    /// A text in NFKC, and then each of its characters in lower case.
    fn normalise(&self, text: &str) -> String;
    /// A text in NFD.
    fn decompose(&self, text: &str) -> String;
    /// The bytes of the longest word of an unspaced script that `run` begins with.
    fn longest_word(&self, run: &str) -> Option<usize>;
    /// The class and rarity that [`english::entries`](crate::english::entries) gives a word.
    fn english_word(&self, word: &str) -> Option<(String, u8)>;
}

static HOST: OnceLock<&dyn Host> = OnceLock::new();

/// Sets the host. This must come before any analysis, and only the first call counts.
pub fn set_host(host: &'static dyn Host) {
    let _ = HOST.set(host);
}

pub(crate) fn host() -> &'static dyn Host {
    *HOST.get().expect("the module sets its host before it analyses any text")
}

#[derive(Clone, Copy, Debug)]
pub(crate) struct Stemmer(&'static str);

impl Stemmer {
    pub fn of(code: &str) -> Option<Self> {
        host().stemmer(code).map(Self)
    }

    pub fn name(self) -> &'static str {
        self.0
    }

    pub fn stem(self, word: &str) -> Cow<'_, str> {
        host().stem(self.0, word).into()
    }
}

pub(crate) fn stop_words(code: &str) -> &'static [&'static str] {
    host().stop_words(code)
}

pub(crate) fn category(letter: char) -> Category {
    host().category(letter)
}

pub(crate) fn is_invisible(letter: char) -> bool {
    host().is_invisible(letter)
}

pub(crate) fn push_normalised(text: &mut String, letters: impl Iterator<Item = char>) {
    text.push_str(&host().normalise(&letters.collect::<String>()));
}

pub(crate) fn decomposed(letter: char) -> impl Iterator<Item = char> {
    let mut parts = host().decompose(letter.encode_utf8(&mut [0; 4]));
    std::iter::from_fn(move || (!parts.is_empty()).then(|| parts.remove(0)))
}

/// A native build takes the longest word of its dictionary at each place. The host knows only the
/// site's words, which cuts whatever stands on the site in the same way. By Unicode's rules for
/// word boundaries, a run of katakana is one word.
pub(crate) fn word_ends(run: &str) -> impl Iterator<Item = usize> {
    let mut end = 0;
    std::iter::from_fn(move || {
        let rest = &run[end..];
        let is_kana = rest.starts_with(is_katakana);
        let goes_on = |next| is_kana && is_katakana(next) || category(next) == Category::Mark;
        let shortest = || rest.char_indices().skip(1).find(|it| !goes_on(it.1)).map(|it| it.0);
        (!rest.is_empty()).then(|| {
            end += (!is_kana)
                .then(|| host().longest_word(rest))
                .flatten()
                .or_else(shortest)
                .unwrap_or(rest.len());
            end
        })
    })
}
