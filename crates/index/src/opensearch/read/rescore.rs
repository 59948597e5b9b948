//! Rescoring: the term vectors of OpenSearch's best pages, as a small collection that the
//! `retrieval` crate scores.

use std::io;

use foldhash::HashMap;
use tantivy::fieldnorm::FieldNormReader;
use trawline_model::index::{
    Field, Filter, Handle, Pattern, PerField, Retrieval, SectionAddress, TermVariant,
};
use trawline_model::{StoreError, narrow};
use trawline_retrieval::{
    Catalog, Collection, CollectionStatistics, DocId, PageRow, Posting, Postings, RetrievedPages,
};

use super::{Reader, section_handle, section_of};
use crate::opensearch::error::damaged;
use crate::opensearch::layout::term_vectors::{self, PageHeader};
use crate::opensearch::search::Hit;

/// For each term and field, the document and position of every occurrence, in order.
type Occurrences<'a> = HashMap<&'a str, PerField<Vec<(DocId, u32)>>>;

pub(super) struct RescoreWindow<'a> {
    collection: Collection<TermVectorPostings<'a>>,
    /// Each page's ordinal in its generation, in ascending order.
    ordinals: Vec<u32>,
}

struct TermVectorPostings<'a> {
    occurrences: Occurrences<'a>,
    lengths: PerField<Vec<u8>>,
}

/// The columns of each page's term vectors that rescoring needs for `retrieval`.
pub(super) fn columns(retrieval: &Retrieval<'_>) -> Vec<String> {
    term_vectors::columns(terms(retrieval))
}

fn terms<'a>(retrieval: &Retrieval<'a>) -> impl Iterator<Item = &'a str> + use<'a> {
    let patterns = retrieval.clauses.iter().map(|clause| &clause.pattern).chain(retrieval.excluded);
    patterns.flat_map(Pattern::variants).map(|variant| &*variant.term)
}

impl<'a> RescoreWindow<'a> {
    /// Reads `hits`, which come with [`columns`].
    pub(super) fn new(
        reader: &Reader,
        retrieval: &Retrieval<'a>,
        hits: &[Hit],
        whole: CollectionStatistics,
    ) -> Result<Self, StoreError> {
        let all = &reader.manifest.catalog;
        let mut hits: Vec<_> =
            hits.iter().filter_map(|it| Some((reader.ordinal(it)?, it))).collect();
        hits.sort_unstable_by_key(|&(ordinal, _)| ordinal);
        let &Catalog { sections, mean_lengths, mean_page_length, .. } = all;
        let mut catalog =
            Catalog { sections, mean_lengths, mean_page_length, ..Catalog::default() };
        let mut occurrences: Occurrences<'a> =
            terms(retrieval).map(|it| (it, PerField::default())).collect();
        let wanted: foldhash::HashSet<&str> = terms(retrieval).collect();
        let (columns, mut lengths) = (columns(retrieval), PerField::<Vec<u8>>::default());
        for &(ordinal, hit) in &hits {
            let (header, doc) = (PageHeader::of(hit)?, narrow(catalog.page_of.len()));
            for document in &header.documents {
                catalog.page_of.push(narrow(catalog.pages.len()));
                catalog.popularity.push(document.popularity);
                for field in Field::ALL {
                    lengths[field].push(document.lengths[field]);
                }
            }
            catalog.pages.push(PageRow {
                doc,
                section_count: header.sections(),
                group: (0, 0),
                ..all.pages[ordinal as usize]
            });
            term_vectors::each_term(
                hit,
                (&header, &columns),
                |term| wanted.contains(term),
                |term, tokens| {
                    let Some(fields) = occurrences.get_mut(term) else { return };
                    for token in tokens {
                        fields.0[usize::from(token.field)]
                            .push((doc + token.document, token.position));
                    }
                },
            )?;
        }
        let collection =
            Collection::new(catalog, TermVectorPostings { occurrences, lengths }, Some(whole));
        Ok(Self { collection, ordinals: hits.into_iter().map(|(ordinal, _)| ordinal).collect() })
    }

    /// Its best pages. OpenSearch has already applied the retrieval's filter.
    pub(super) fn retrieve(&self, retrieval: &Retrieval<'_>) -> Result<RetrievedPages, StoreError> {
        self.in_generation(
            self.collection
                .retrieve(&Retrieval { filter: &Filter::default(), ..retrieval.clone() }),
        )
    }

    /// Those of `addresses` that the retrieval allows. They have all passed its filter already.
    pub(super) fn retrieve_among(
        &self,
        retrieval: &Retrieval<'_>,
        addresses: &[SectionAddress],
    ) -> Result<RetrievedPages, StoreError> {
        let in_window = |address: &SectionAddress| {
            let (page, number) = section_of(address.section);
            let at = self.ordinals.binary_search(&page).ok()?;
            let doc = self.collection.catalog.pages[at].sections().nth(number as usize)?;
            Some(SectionAddress { page: Handle(at as u64), section: Handle(doc as u64) })
        };
        let addresses: Vec<SectionAddress> = addresses.iter().filter_map(in_window).collect();
        let retrieval = Retrieval { filter: &Filter::default(), ..retrieval.clone() };
        self.in_generation(self.collection.retrieve_among(&retrieval, &addresses))
    }

    /// Converts the window's page ordinals and handles to those of the generation.
    #[expect(clippy::cast_possible_truncation, reason = "these handles are made from 32 bits")]
    fn in_generation(
        &self,
        found: io::Result<RetrievedPages>,
    ) -> Result<RetrievedPages, StoreError> {
        let mut found = found.map_err(damaged)?;
        found.counted.iter_mut().for_each(|at| *at = self.ordinals[*at as usize]);
        for page in &mut found.pages {
            let at = page.handle.0 as usize;
            let (ordinal, first) = (self.ordinals[at], self.collection.catalog.pages[at].doc + 1);
            page.handle = Handle(ordinal.into());
            page.first_section = section_handle(ordinal, 0);
            for section in &mut page.sections {
                section.handle = section_handle(ordinal, section.handle.0 as u32 - first);
            }
        }
        Ok(found)
    }
}

impl TermVectorPostings<'_> {
    fn of(&self, variant: &TermVariant<'_>, field: Field) -> &[(DocId, u32)] {
        let fields =
            self.occurrences.get(&*variant.term).filter(|_| variant.fields.contains(field));
        fields.map_or(&[], |fields| &fields[field])
    }
}

impl Postings for TermVectorPostings<'_> {
    fn read(
        &self,
        variant: &TermVariant<'_>,
        field: Field,
        _: impl Fn(DocId) -> DocId,
        mut each: impl FnMut(Posting),
    ) -> io::Result<()> {
        for in_doc in self.of(variant, field).chunk_by(|a, b| a.0 == b.0) {
            let (doc, count) = (in_doc[0].0, narrow(in_doc.len()));
            let field_length = FieldNormReader::id_to_fieldnorm(self.lengths[field][doc as usize]);
            each(Posting { doc, count, field_length });
        }
        Ok(())
    }

    fn positions(
        &self,
        variants: &[TermVariant<'_>],
        field: Field,
        docs: &[DocId],
        mut each: impl FnMut(DocId, u32),
    ) -> io::Result<()> {
        let all = variants.iter().flat_map(|variant| self.of(variant, field));
        all.filter(|(doc, _)| docs.binary_search(doc).is_ok()).for_each(|it| each(it.0, it.1));
        Ok(())
    }
}
