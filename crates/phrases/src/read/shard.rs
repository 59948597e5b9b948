//! The pages that one thread has read, as sequences of tokens.

use std::ops::Range;
use std::sync::OnceLock;

use foldhash::HashMap;
use trawline_model::narrow;
use xxhash_rust::xxh3::{xxh3_64, xxh3_64_with_seed};

use super::{Gap, Role, Token, Vocabulary, Word, Zone, language, spelled_words, tagger};
use crate::Options;

#[derive(Debug, Default)]
pub(crate) struct Shard {
    vocabulary: Vocabulary,
    /// Each page's number in the corpus, and its tokens.
    pages: Vec<(u32, Vec<Token>)>,
    words: usize,
    /// Where each block was first read, by a hash of its text, zone and language: the place among
    /// `pages`, and the tokens. Generated pages repeat most of their blocks.
    blocks: HashMap<u64, (u32, Range<u32>)>,
    /// The languages of the pages and their sentences.
    languages: Vec<String>,
    /// The key of each word, in place of its own, if the corpus has several languages.
    pub(super) merged_keys: OnceLock<Vec<u64>>,
}

/// The words of one page.
#[derive(Clone, Copy)]
pub(crate) struct PageTokens<'a> {
    /// The page's number in the corpus.
    pub page: u32,
    pub tokens: &'a [Token],
    vocabulary: &'a Vocabulary,
    merged_keys: &'a [u64],
}

impl<'a> PageTokens<'a> {
    pub fn word(&self, at: usize) -> &'a Word {
        self.vocabulary.word(self.tokens[at].word)
    }

    /// The same page, whose words have the keys of their own language.
    pub fn unmerged(self) -> Self {
        Self { merged_keys: &[], ..self }
    }

    /// The hash that the word at this position shares with all that it is counted with.
    pub fn key(&self, at: usize) -> u64 {
        let merged = self.merged_keys.get(self.tokens[at].word as usize);
        merged.copied().unwrap_or_else(|| self.word(at).key)
    }
}

impl Shard {
    /// Reads the page that has this `number` in the corpus. An empty `language` is an unknown one.
    pub fn read<'a>(
        &mut self,
        number: usize,
        language: &str,
        blocks: impl Iterator<Item = (Zone, &'a str)>,
        options: &Options,
    ) {
        let assumed = options.limits.language.as_deref().unwrap_or("en");
        let language = if language.is_empty() { assumed } else { language };
        let (place, of_language) = (narrow(self.pages.len()), xxh3_64(language.as_bytes()));
        let (mut tokens, mut buffer) = (Vec::new(), String::new());
        let analyser = self.vocabulary.language(language, options);
        self.note_language(language);
        for (zone, text) in blocks {
            // Seeds that are close would make short texts that are close collide.
            let (start, seed) = (tokens.len(), xxh3_64_with_seed(&[zone as u8], of_language));
            let hash = xxh3_64_with_seed(text.as_bytes(), seed);
            if let Some((page, at)) = self.blocks.get(&hash) {
                let at = at.start as usize..at.end as usize;
                match self.pages.get(*page as usize) {
                    Some((_, earlier)) => tokens.extend_from_slice(&earlier[at]),
                    None => tokens.extend_from_within(at),
                }
                continue;
            }
            spelled_words(text, &mut buffer, |spelling, gap| {
                let word = self.vocabulary.id(analyser, spelling);
                tokens.push(Token { word, gap, zone, role: Role::Other });
            });
            let kept = self.assign_languages(&mut tokens[start..], language, options);
            tokens.truncate(start + kept);
            tagger::assign(&mut tokens[start..], &self.vocabulary);
            self.blocks.insert(hash, (place, narrow(start)..narrow(tokens.len())));
        }
        tokens.shrink_to_fit();
        self.words += tokens.len();
        self.pages.push((narrow(number), tokens));
    }

    /// Analyses again each sentence of a block that is not in the language of its page. Moves the
    /// sentences that the options ask for to the front, and returns the number of their tokens.
    fn assign_languages(&mut self, block: &mut [Token], of_page: &str, options: &Options) -> usize {
        let (mut start, mut kept) = (0, 0);
        while start < block.len() {
            let rest = block[start + 1..].iter().take_while(|token| !token.gap.starts_sentence());
            let sentence = start..start + 1 + rest.count();
            start = sentence.end;
            let tokens = &mut block[sentence.clone()];
            let detected = (tokens[0].zone != Zone::NonProse)
                .then(|| language::detect(&tokens.iter().map(|it| self.vocabulary.word(it.word))))
                .flatten();
            if let Some(code) = detected {
                let analyser = self.vocabulary.language(code, options);
                self.note_language(code);
                for token in tokens {
                    let spelling = self.vocabulary.word(token.word).spelling.clone();
                    token.word = self.vocabulary.id(analyser, &spelling);
                }
            }
            if options
                .limits
                .language
                .as_ref()
                .is_none_or(|code| code == detected.unwrap_or(of_page))
            {
                block.copy_within(sentence.clone(), kept);
                kept += sentence.len();
            }
        }
        if let Some(first) = block.first_mut() {
            first.gap = Gap::Line;
        }
        kept
    }

    fn note_language(&mut self, code: &str) {
        if !self.languages.iter().any(|known| known == code) {
            self.languages.push(code.to_owned());
        }
    }

    pub fn clear(&mut self) {
        self.pages.clear();
        self.words = 0;
        self.blocks = HashMap::default();
        self.languages.clear();
    }

    /// Undoes [`merge_keys`](super::merge_keys), which must be done before pages change.
    pub fn unmerge_keys(&mut self) {
        self.merged_keys.take();
    }

    pub fn pages(&self) -> impl Iterator<Item = PageTokens<'_>> {
        let (vocabulary, merged_keys) = (&self.vocabulary, self.merged_keys.get());
        let merged_keys = merged_keys.map_or(&[][..], Vec::as_slice);
        (self.pages.iter()).map(move |(page, tokens)| PageTokens {
            page: *page,
            tokens,
            vocabulary,
            merged_keys,
        })
    }

    pub fn words(&self) -> usize {
        self.words
    }

    pub(super) fn languages(&self) -> &[String] {
        &self.languages
    }

    pub(super) fn vocabulary(&self) -> &Vocabulary {
        &self.vocabulary
    }
}
