//! Distinct spellings, each analysed once for each language however often it occurs.

use foldhash::HashMap;
use trawline_model::narrow;
use xxhash_rust::xxh3::xxh3_64;

use super::analyser::{Analyser, Word};
use crate::Options;

/// The words of a shard.
#[derive(Debug, Default)]
pub(crate) struct Vocabulary {
    words: Vec<Word>,
    /// Each language's analyser, and the ids of its words by a hash of their spelling.
    languages: Vec<(Analyser, HashMap<u64, u32>)>,
}

/// A language's position in a [`Vocabulary`].
#[derive(Clone, Copy)]
pub(super) struct LanguageId(usize);

impl Vocabulary {
    pub(super) fn len(&self) -> usize {
        self.words.len()
    }

    pub(super) fn word(&self, id: u32) -> &Word {
        &self.words[id as usize]
    }

    pub(super) fn language(&mut self, code: &str, options: &Options) -> LanguageId {
        let known = self.languages.iter().position(|(analyser, _)| analyser.code == code);
        LanguageId(known.unwrap_or_else(|| {
            self.languages.push((Analyser::new(code, options), HashMap::default()));
            self.languages.len() - 1
        }))
    }

    pub(super) fn id(&mut self, language: LanguageId, spelling: &str) -> u32 {
        let (analyser, ids) = &mut self.languages[language.0];
        *ids.entry(xxh3_64(spelling.as_bytes())).or_insert_with(|| {
            self.words.push(analyser.analyse(spelling));
            narrow(self.words.len() - 1)
        })
    }
}
