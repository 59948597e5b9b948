//! Running totals over the pages of a generation: of every term, and of the lengths of fields.
//!
//! The next generation adds the pages that came and takes away those that went. So its lexicon
//! and its statistics are those of a fresh index, though only the changed pages are read.

use foldhash::HashMap;
use serde::{Deserialize, Serialize};
use trawline_model::index::{Field, FieldSet};
use trawline_model::{StoreError, narrow};
use trawline_retrieval::{Catalog, FieldLengths};
use trawline_text::{Lexicon, LexiconBuilder};

use crate::opensearch::blob::Blob;
use crate::opensearch::layout::digest::{self, Shape, Token};
use crate::opensearch::search::Hit;

/// The pages whose whole digests are fetched at a time.
pub(super) const DIGESTS: usize = 200;

#[derive(Default, Serialize, Deserialize)]
pub(super) struct Ledger {
    lengths: FieldLengths,
    /// The codes of the languages that have been met.
    languages: Vec<String>,
    terms: HashMap<Box<str>, Vec<Use>>,
}

/// How many documents of one language hold a term in one field.
#[derive(Serialize, Deserialize)]
struct Use {
    language: u32,
    field: u8,
    documents: u32,
}

impl Blob for Ledger {
    const NAME: &str = "ledger";
}

impl Ledger {
    /// Counts a page, which comes with `columns`. Returns the length of its own text.
    pub(super) fn add(
        &mut self,
        hit: &Hit,
        shape: &Shape,
        columns: &[String],
    ) -> Result<f32, StoreError> {
        self.count(hit, shape, columns, 1)?;
        Ok(shape.documents.iter().map(|document| self.lengths.add(&document.words())).sum())
    }

    /// Takes back a page that was counted.
    pub(super) fn remove(&mut self, hit: &Hit, columns: &[String]) -> Result<(), StoreError> {
        let shape = Shape::of(hit)?;
        shape.documents.iter().for_each(|document| self.lengths.remove(&document.words()));
        self.count(hit, &shape, columns, -1)
    }

    fn count(
        &mut self,
        hit: &Hit,
        shape: &Shape,
        columns: &[String],
        change: i32,
    ) -> Result<(), StoreError> {
        let known = self.languages.iter().position(|code| *code == shape.language);
        let language = narrow(known.unwrap_or(self.languages.len()));
        self.languages.extend(known.is_none().then(|| shape.language.clone()));
        let is_word = |field: &u8| !FieldSet::NAMES.contains(Field::ALL[usize::from(*field)]);
        let count = |term: &str, tokens: &[Token]| {
            let fields = tokens.chunk_by(|a, b| (a.document, a.field) == (b.document, b.field));
            let uses = match self.terms.get_mut(term) {
                Some(uses) => uses,
                None => self.terms.entry(term.into()).or_insert(Vec::with_capacity(1)),
            };
            for field in fields.map(|tokens| tokens[0].field).filter(is_word) {
                match uses.iter_mut().find(|it| (it.language, it.field) == (language, field)) {
                    Some(it) => it.documents = it.documents.saturating_add_signed(change),
                    None => {
                        uses.push(Use { language, field, documents: change.max(0).unsigned_abs() });
                    }
                }
            }
            uses.retain(|it| it.documents > 0);
            if uses.is_empty() {
                self.terms.remove(term);
            }
        };
        digest::each_term(hit, (shape, columns), |_| true, count)
    }

    /// Gives `catalog`, which lists the pages that are counted, their statistics and lexicon.
    pub(super) fn complete(&self, catalog: &mut Catalog) {
        catalog.total_up(&self.lengths);
        catalog.lexicon = self.lexicon(catalog);
    }

    fn lexicon(&self, catalog: &Catalog) -> Lexicon {
        let (codes, of_label) = catalog.languages();
        let place = |code| Some(of_label[catalog.labels.language.binary_search(code).ok()?]);
        let places: Vec<Option<usize>> = self.languages.iter().map(place).collect();
        let mut terms: Vec<_> = self.terms.iter().collect();
        terms.sort_unstable_by_key(|&(term, _)| term);

        let mut frequencies = vec![0; codes.len()];
        let mut lexicon = LexiconBuilder::new(codes);
        for (term, uses) in terms {
            frequencies.fill(0);
            for it in uses {
                if let Some(place) = places[it.language as usize] {
                    frequencies[place] += it.documents;
                }
            }
            lexicon.add(term, uses.iter().fold(0, |all, it| all | 1 << it.field), &frequencies);
        }
        lexicon.build()
    }
}
