//! The pages that OpenSearch proposed, as a small collection for the shared first stage to score.

use std::io;

use foldhash::HashMap;
use tantivy::fieldnorm::FieldNormReader;
use trawline_model::index::{
    Field, Filter, Handle, Pattern, PerField, Retrieval, SectionAddress, TermVariant,
};
use trawline_model::{StoreError, narrow};
use trawline_retrieval::{
    Catalog, Collection, CollectionStatistics, DocId, Found, PageRow, Posting, Postings,
};

use super::{Reader, section_handle, section_of};
use crate::opensearch::error::damaged;
use crate::opensearch::layout::digest::{self, Shape};
use crate::opensearch::search::Hit;

/// For each term and field, the document and position of every occurrence, in order.
type Occurrences<'a> = HashMap<&'a str, PerField<Vec<(DocId, u32)>>>;

pub(super) struct Sample<'a> {
    collection: Collection<Gathered<'a>>,
    /// The place of each page in its generation, in rising order.
    places: Vec<u32>,
}

struct Gathered<'a> {
    occurrences: Occurrences<'a>,
    lengths: PerField<Vec<u8>>,
}

/// The columns that a sample for `retrieval` needs of each page.
pub(super) fn columns(retrieval: &Retrieval<'_>) -> Vec<String> {
    digest::columns(terms(retrieval))
}

fn terms<'a>(retrieval: &Retrieval<'a>) -> impl Iterator<Item = &'a str> + use<'a> {
    let patterns = retrieval.clauses.iter().map(|clause| &clause.pattern).chain(retrieval.excluded);
    patterns.flat_map(Pattern::variants).map(|variant| &*variant.term)
}

impl<'a> Sample<'a> {
    /// Reads `hits`, which come with [`columns`].
    pub(super) fn new(
        reader: &Reader,
        retrieval: &Retrieval<'a>,
        hits: &[Hit],
        whole: CollectionStatistics,
    ) -> Result<Self, StoreError> {
        let all = &reader.contents.catalog;
        let mut hits: Vec<_> = hits.iter().filter_map(|it| Some((reader.place(it)?, it))).collect();
        hits.sort_unstable_by_key(|&(place, _)| place);
        let &Catalog { sections, mean_lengths, mean_page_length, .. } = all;
        let mut catalog =
            Catalog { sections, mean_lengths, mean_page_length, ..Catalog::default() };
        let mut occurrences: Occurrences<'a> =
            terms(retrieval).map(|it| (it, PerField::default())).collect();
        let wanted: foldhash::HashSet<&str> = terms(retrieval).collect();
        let (columns, mut lengths) = (columns(retrieval), PerField::<Vec<u8>>::default());
        for &(place, hit) in &hits {
            let (shape, doc) = (Shape::of(hit)?, narrow(catalog.page_of.len()));
            for document in &shape.documents {
                catalog.page_of.push(narrow(catalog.pages.len()));
                catalog.popularity.push(document.popularity);
                for field in Field::ALL {
                    lengths[field].push(document.lengths[field]);
                }
            }
            catalog.pages.push(PageRow {
                doc,
                section_count: shape.sections(),
                ..all.pages[place as usize]
            });
            digest::each_term(
                hit,
                (&shape, &columns),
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
        let collection = Collection::new(catalog, Gathered { occurrences, lengths }, Some(whole));
        Ok(Self { collection, places: hits.into_iter().map(|(place, _)| place).collect() })
    }

    /// Its best pages. They have all passed the recall's filter already.
    pub(super) fn retrieve(&self, retrieval: &Retrieval<'_>) -> Result<Found, StoreError> {
        self.in_generation(
            self.collection
                .retrieve(&Retrieval { filter: &Filter::default(), ..retrieval.clone() }),
        )
    }

    /// Those of `places` that the recall allows. They have all passed its filter already.
    pub(super) fn retrieve_among(
        &self,
        retrieval: &Retrieval<'_>,
        places: &[SectionAddress],
    ) -> Result<Found, StoreError> {
        let in_sample = |place: &SectionAddress| {
            let (page, number) = section_of(place.section);
            let at = self.places.binary_search(&page).ok()?;
            let doc = self.collection.catalog.pages[at].sections().nth(number as usize)?;
            Some(SectionAddress { page: Handle(at as u64), section: Handle(doc as u64) })
        };
        let places: Vec<SectionAddress> = places.iter().filter_map(in_sample).collect();
        let retrieval = Retrieval { filter: &Filter::default(), ..retrieval.clone() };
        self.in_generation(self.collection.retrieve_among(&retrieval, &places))
    }

    /// Puts the generation's places and handles for the sample's own.
    #[expect(clippy::cast_possible_truncation, reason = "these handles are made from 32 bits")]
    fn in_generation(&self, found: io::Result<Found>) -> Result<Found, StoreError> {
        let mut found = found.map_err(damaged)?;
        found.counted.iter_mut().for_each(|at| *at = self.places[*at as usize]);
        for page in &mut found.pages {
            let at = page.handle.0 as usize;
            let (place, first) = (self.places[at], self.collection.catalog.pages[at].doc + 1);
            page.handle = Handle(place.into());
            for section in &mut page.sections {
                section.handle = section_handle(place, section.handle.0 as u32 - first);
            }
        }
        Ok(found)
    }
}

impl Gathered<'_> {
    fn of(&self, variant: &TermVariant<'_>, field: Field) -> &[(DocId, u32)] {
        let fields =
            self.occurrences.get(&*variant.term).filter(|_| variant.fields.contains(field));
        fields.map_or(&[], |fields| &fields[field])
    }
}

impl Postings for Gathered<'_> {
    fn read(
        &self,
        variant: &TermVariant<'_>,
        field: Field,
        _: impl Fn(DocId) -> DocId,
        mut each: impl FnMut(Posting),
    ) -> io::Result<()> {
        for in_doc in self.of(variant, field).chunk_by(|a, b| a.0 == b.0) {
            let (doc, count) = (in_doc[0].0, narrow(in_doc.len()));
            each(Posting { doc, count, field_length: self.field_length(field, doc) });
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

    fn field_length(&self, field: Field, doc: DocId) -> u32 {
        FieldNormReader::id_to_fieldnorm(self.lengths[field][doc as usize])
    }
}
