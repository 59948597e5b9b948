//! A generation's collection statistics: the document frequency of every term, and the field
//! lengths.
//!
//! The next generation adds its new pages and subtracts the removed ones. So its lexicon and its
//! statistics are those of a fresh index, though only the changed pages are read.

use foldhash::HashMap;
use serde::{Deserialize, Serialize};
use trawline_model::index::{Field, FieldSet};
use trawline_model::{StoreError, narrow};
use trawline_retrieval::{Catalog, FieldLengths};
use trawline_text::{Lexicon, LexiconBuilder};

use crate::opensearch::blob::Blob;
use crate::opensearch::layout::term_vectors::{self, PageHeader, Token};
use crate::opensearch::search::Hit;

/// The pages whose whole term vectors are fetched in one request.
pub(super) const TERM_VECTOR_BATCH: usize = 200;

#[derive(Default, Serialize, Deserialize)]
pub(super) struct IndexStatistics {
    lengths: FieldLengths,
    /// The language codes seen so far.
    languages: Vec<String>,
    terms: HashMap<Box<str>, Vec<DocCount>>,
}

/// How many documents of one language hold a term in one field.
#[derive(Serialize, Deserialize)]
struct DocCount {
    language: u32,
    field: u8,
    documents: u32,
}

impl Blob for IndexStatistics {
    const NAME: &str = "statistics";
}

impl IndexStatistics {
    /// Adds a page that was fetched with `columns`. Returns the length of its own text.
    pub(super) fn add(
        &mut self,
        hit: &Hit,
        header: &PageHeader,
        columns: &[String],
    ) -> Result<f32, StoreError> {
        self.count(hit, header, columns, 1)?;
        Ok(header.documents.iter().map(|document| self.lengths.add(&document.words())).sum())
    }

    /// Subtracts a page that was added before.
    pub(super) fn remove(&mut self, hit: &Hit, columns: &[String]) -> Result<(), StoreError> {
        let header = PageHeader::of(hit)?;
        header.documents.iter().for_each(|document| self.lengths.remove(&document.words()));
        self.count(hit, &header, columns, -1)
    }

    fn count(
        &mut self,
        hit: &Hit,
        header: &PageHeader,
        columns: &[String],
        change: i32,
    ) -> Result<(), StoreError> {
        let known = self.languages.iter().position(|code| *code == header.language);
        let language = narrow(known.unwrap_or(self.languages.len()));
        self.languages.extend(known.is_none().then(|| header.language.clone()));
        let is_word = |field: &u8| !FieldSet::NAMES.contains(Field::ALL[usize::from(*field)]);
        let count = |term: &str, tokens: &[Token]| {
            let fields = tokens.chunk_by(|a, b| (a.document, a.field) == (b.document, b.field));
            let counts = match self.terms.get_mut(term) {
                Some(counts) => counts,
                None => self.terms.entry(term.into()).or_insert(Vec::with_capacity(1)),
            };
            for field in fields.map(|tokens| tokens[0].field).filter(is_word) {
                match counts.iter_mut().find(|it| (it.language, it.field) == (language, field)) {
                    Some(it) => it.documents = it.documents.saturating_add_signed(change),
                    None => {
                        counts.push(DocCount {
                            language,
                            field,
                            documents: change.max(0).unsigned_abs(),
                        });
                    }
                }
            }
            counts.retain(|it| it.documents > 0);
            if counts.is_empty() {
                self.terms.remove(term);
            }
        };
        term_vectors::each_term(hit, (header, columns), |_| true, count)
    }

    /// Fills in the statistics and the lexicon of `catalog`, which must list the pages counted
    /// here.
    pub(super) fn complete(&self, catalog: &mut Catalog) {
        catalog.total_up(&self.lengths);
        catalog.lexicon = self.lexicon(catalog);
    }

    fn lexicon(&self, catalog: &Catalog) -> Lexicon {
        let (codes, of_label) = catalog.languages();
        let ordinal = |code| Some(of_label[catalog.labels.language.binary_search(code).ok()?]);
        let ordinals: Vec<Option<usize>> = self.languages.iter().map(ordinal).collect();
        let mut terms: Vec<_> = self.terms.iter().collect();
        terms.sort_unstable_by_key(|&(term, _)| term);

        let mut frequencies = vec![0; codes.len()];
        let mut lexicon = LexiconBuilder::new(codes);
        for (term, counts) in terms {
            frequencies.fill(0);
            for it in counts {
                if let Some(ordinal) = ordinals[it.language as usize] {
                    frequencies[ordinal] += it.documents;
                }
            }
            lexicon.add(term, counts.iter().fold(0, |all, it| all | 1 << it.field), &frequencies);
        }
        lexicon.build()
    }
}
