//! Pages to sequences of tagged words.

mod analyser;
mod language;
mod merge;
mod shard;
mod tagger;
mod vocabulary;
mod words;
mod zones;

pub(crate) use analyser::Word;
pub(crate) use merge::merge_keys;
pub(crate) use shard::{PageTokens, Shard};
pub(crate) use tagger::Role;
pub(crate) use trawline_text::english::{self, Class};
use vocabulary::Vocabulary;
pub(crate) use words::{Gap, spelled_words};
pub(crate) use zones::{Zone, blocks};

/// One occurrence of a word.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Token {
    /// Its position in the shard's vocabulary.
    word: u32,
    pub gap: Gap,
    pub zone: Zone,
    pub role: Role,
}

impl Token {
    /// Whether it stands inside a sentence of prose, where only a name has a capital.
    pub fn is_mid_sentence(self) -> bool {
        self.zone == Zone::Prose && !self.gap.starts_sentence()
    }
}
