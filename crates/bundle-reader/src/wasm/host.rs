//! The analyser's tables, from the browser and from the bundle.

use std::sync::atomic::Ordering::Relaxed;

use frostem::{Algorithm, Stemmer};
use trawline_text::{Category, Host};

use super::input_text;
use crate::Bundle;
use crate::blocks::beginning_with;
use crate::format::{LanguageTables, Table};

// Those that give a text write it as the module's input.
#[link(wasm_import_module = "host")]
unsafe extern "C" {
    /// 1 for a letter and 2 for a mark, plus 4 if it is invisible.
    safe fn category(letter: u32) -> u32;
    safe fn normalise(text: *const u8, length: usize);
    safe fn decompose(text: *const u8, length: usize);
    safe fn stem(name: *const u8, name_length: usize, word: *const u8, length: usize);
}

pub(super) struct Browser {
    bundle: &'static Bundle,
    /// For each language of the manifest.
    stop_words: Vec<&'static [&'static str]>,
}

impl Browser {
    pub fn of(bundle: &'static Bundle) -> &'static Self {
        let list = |language: &'static LanguageTables| {
            &*language.stop_words.iter().map(String::as_str).collect::<Vec<_>>().leak()
        };
        let stop_words = bundle.manifest.language_tables.iter().map(list).collect();
        Box::leak(Box::new(Self { bundle, stop_words }))
    }

    fn language(&self, code: &str) -> Option<usize> {
        self.bundle.manifest.language_tables.iter().position(|it| it.code == code)
    }
}

impl Host for Browser {
    fn stemmer(&self, code: &str) -> Option<&'static str> {
        self.bundle.manifest.language_tables[self.language(code)?].stemmer.as_deref()
    }

    /// Most sites have English or unlabelled pages, so that stemmer is part of this module.
    fn stem(&self, stemmer: &str, word: &str) -> String {
        if stemmer == Algorithm::English.name() {
            return Stemmer::new(Algorithm::English).stem(word).into_owned();
        }
        stem(stemmer.as_ptr(), stemmer.len(), word.as_ptr(), word.len());
        input_text()
    }

    fn stop_words(&self, code: &str) -> &'static [&'static str] {
        self.language(code).map_or(&[], |number| self.stop_words[number])
    }

    fn category(&self, letter: char) -> Category {
        match category(letter.into()) & 3 {
            1 => Category::Letter,
            2 => Category::Mark,
            _ => Category::Other,
        }
    }

    fn is_invisible(&self, letter: char) -> bool {
        category(letter.into()) & 4 != 0
    }

    fn normalise(&self, text: &str) -> String {
        normalise(text.as_ptr(), text.len());
        input_text()
    }

    fn decompose(&self, text: &str) -> String {
        decompose(text.as_ptr(), text.len());
        input_text()
    }

    fn longest_word(&self, run: &str) -> Option<usize> {
        let (blocks, mut longest) = (&self.bundle.blocks, None);
        let first = Table::UnspacedWords.key(run[..run.ceil_char_boundary(1)].as_bytes());
        let may_load = !self.bundle.is_cutting_snippets.load(Relaxed);
        for number in blocks.covering(&first)? {
            let records = if may_load { blocks.read(number) } else { blocks.peek(number) };
            for record in beginning_with(records.unwrap_or_default(), &first) {
                if run.as_bytes().starts_with(&record.key[1..]) {
                    longest = Some(record.key.len() - 1);
                }
            }
        }
        longest
    }

    fn english_word(&self, word: &str) -> Option<(String, u8)> {
        let record = self.bundle.blocks.get(&Table::English.key(word.as_bytes()))?;
        let (&rarity, class) = record.value.split_first()?;
        Some((String::from_utf8(class.to_vec()).ok()?, rarity))
    }
}
