//! One round of a search: its results, or the blocks that it needs first.

use std::sync::atomic::{AtomicBool, Ordering::Relaxed};
use std::sync::{Mutex, PoisonError};

use serde::Serialize;
use trawline_model::index::{Field, Order};
use trawline_retrieval::{Catalog, Collection, top_folder};
use trawline_search::{SearchError, SearchRequest, SearchResults, Searcher, Synonyms};
use trawline_text::{Lexicon, TokenKind, tokenize};

use crate::blocks::{Blocks, Location, Record, beginning_with};
use crate::catalog;
use crate::format::{BitReader, Manifest, PageDetails, Table, part_of, postings_key, term_key};
use crate::lexicon::Selection;
use crate::reader::{LoadedPostings, Reader};

/// Of a longer text, a plan leaves out the common words.
const MAX_EARLY_WORDS: usize = 24;

/// A manifest, and the blocks that have been loaded. It runs one search at a time.
pub struct Bundle {
    pub(crate) manifest: Manifest,
    pub(crate) blocks: Blocks,
    pub(crate) common_terms: Vec<Record>,
    /// Snippets need only the query's own words cut right, so they load no unspaced words.
    pub(crate) is_cutting_snippets: AtomicBool,
    synonyms: Synonyms,
    /// The catalog of the last search, and whether it has the pages' details.
    catalog: Mutex<Option<(Catalog, bool)>>,
}

/// What a round of a search gives.
#[derive(Debug, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Outcome {
    /// The search is done.
    Results(Box<SearchResults>),
    /// It must be run again once these blocks are loaded.
    Needs(Vec<Location>),
}

impl Bundle {
    /// The bundle with this manifest, unless that is damaged.
    #[must_use]
    pub fn open(manifest: &[u8]) -> Option<Self> {
        let mut manifest: Manifest = postcard::from_bytes(manifest).ok()?;
        Some(Self {
            blocks: Blocks::new(&manifest)?,
            common_terms: Record::decode_all(&manifest.common_terms)?,
            is_cutting_snippets: AtomicBool::default(),
            synonyms: Synonyms::from_entries(std::mem::take(&mut manifest.synonyms)),
            catalog: Mutex::default(),
            manifest,
        })
    }

    /// Keeps the inflated content of a block. Returns false if it is damaged.
    pub fn load(&self, block: usize, content: &[u8]) -> bool {
        self.blocks.load(block, content).is_some()
    }

    /// Searches as far as the loaded blocks allow.
    ///
    /// # Errors
    /// If the request is past a limit, or names an unknown site.
    pub fn search(&self, request: &SearchRequest) -> Result<Outcome, SearchError> {
        request.check()?;
        let mut cached = self.catalog.lock().unwrap_or_else(PoisonError::into_inner);
        self.is_cutting_snippets.store(false, Relaxed);
        let mut selection = Selection::default();
        let lexicon = selection.lexicon(self);
        self.look_up_words(&request.query, &lexicon);
        selection.extend(self, &lexicon);
        let details = self.details(request);
        let missed = self.blocks.take_missed();
        if !missed.is_empty() {
            return Ok(Outcome::Needs(missed));
        }

        let mut catalog = match cached.take() {
            Some((catalog, has_details)) if has_details == details.is_some() => catalog,
            _ => {
                let details = details.and_then(|it| postcard::from_bytes::<PageDetails>(it).ok());
                catalog::build(&self.manifest, details.as_ref())
            }
        };
        loop {
            self.is_cutting_snippets.store(false, Relaxed);
            catalog.lexicon = selection.lexicon(self);
            let collection = Collection::new(catalog, LoadedPostings(self), None);
            let reader = Reader { collection, selection: Mutex::new((selection, false)) };
            let results = Searcher::new(&reader, &self.synonyms).search(request);
            let (must_rerun, missed) = (reader.must_rerun(), self.blocks.take_missed());
            catalog = reader.collection.catalog;
            selection = reader.selection.into_inner().unwrap_or_else(PoisonError::into_inner).0;
            if !must_rerun {
                *cached = Some((catalog, details.is_some()));
                let results = || results.map(|it| Outcome::Results(it.into()));
                return if missed.is_empty() { results() } else { Ok(Outcome::Needs(missed)) };
            }
        }
    }

    /// Asks for what a plan is sure to. Without these terms every word would seem a typo, and a
    /// search would ask for the blocks of its corrections and parts.
    fn look_up_words(&self, query: &str, lexicon: &Lexicon) {
        let mut words = Vec::new();
        tokenize(query, |token| match token.kind {
            TokenKind::Word if !lexicon.languages().any(|it| it.is_function_word(token.term)) => {
                words.push(token.term.to_owned());
            }
            TokenKind::Compound => drop(lexicon.spellings(token.term)),
            _ => {}
        });
        for word in &words {
            let _ = lexicon.compounds(word);
            for form in lexicon.inflections(word).iter().filter(|it| !it.is_stop_word) {
                // A word's other forms seldom stand beside the next word in the best sections.
                let has_pairs = words.len() > 1 && form.term == word;
                if words.len() <= MAX_EARLY_WORDS {
                    self.ask_for_postings(form.term, part_of(Field::Body, has_pairs));
                }
            }
        }
    }

    /// Asks for the spilled parts of a common term, up to the `last`.
    fn ask_for_postings(&self, term: &str, last: u8) {
        let key = term_key(term);
        let records = beginning_with(&self.common_terms, &Table::Terms.key(key.as_bytes()));
        if let Some(record) = records.first() {
            let header = self.manifest.codec().read_header(&mut BitReader::new(&record.value));
            for part in header.inline_parts..=last {
                self.blocks.get(&postings_key(&key, part));
            }
        }
    }

    /// The encoded [`PageDetails`], if the request needs them and they are loaded.
    fn details(&self, request: &SearchRequest) -> Option<&[u8]> {
        let mut paths = request.filter.paths.iter().map(|path| path.trim_start_matches('/'));
        let is_needed = request.order == Order::Rank || paths.any(|path| top_folder(path) != path);
        is_needed.then(|| self.blocks.get(&Table::Details.key(&[]))).flatten().map(|it| &*it.value)
    }
}
