//! Converting a page to its OpenSearch documents.

use std::borrow::Cow;

use base64::Engine;
use base64::engine::general_purpose::STANDARD;
use foldhash::HashMap;
use serde_json::{Map, Value, json};
use trawline_model::index::{Field, FieldSet, IndexedPage, IndexedSection, PageKey, PerField};
use trawline_model::{Generation, narrow};
use trawline_retrieval::top_folder;

use super::stored_fields::{self, StoredChunk};
use super::term_vectors::{self, Document, PageHeader, Token};
use super::{SECTIONS, generations, terms};
use crate::analysis::{each_term, fieldnorm_id};

/// Sections past this much text are left out. A page's document is several times the size of its
/// text, and OpenSearch holds several copies of it in its heap while indexing it.
const MAX_TEXT_BYTES: usize = 8 << 20;
/// Lucene refuses a document that has a label of 32 KB.
const MAX_LABEL_BYTES: usize = 4096;

/// Identifies the documents that one generation wrote for a page.
#[derive(Clone, Copy)]
pub(crate) struct PageDocs {
    pub(crate) key: PageKey,
    pub(crate) since: u32,
    pub(crate) sections: u32,
}

impl PageDocs {
    /// The ids of its main document and then of its chunks of stored fields.
    pub(crate) fn ids(self) -> impl Iterator<Item = String> {
        let own = format!("{:x}-{}", self.key.0, self.since);
        let chunks =
            (0..stored_fields::chunks(self.sections)).map(move |chunk| self.chunk_id(chunk));
        std::iter::once(own).chain(chunks)
    }

    pub(crate) fn chunk_id(self, chunk: u32) -> String {
        format!("{:x}-{}-{chunk}", self.key.0, self.since)
    }
}

/// A filter or facet value, cut to the length that is indexed.
pub(crate) fn label(value: &str) -> &str {
    &value[..value.floor_char_boundary(MAX_LABEL_BYTES)]
}

/// The id and the source of each document of a page.
pub(crate) fn documents(
    page: &IndexedPage<'_>,
    generation: Generation,
) -> postcard::Result<Vec<(String, Value)>> {
    let sections = within_limit(&page.sections);
    let chunks = sections.chunks(stored_fields::CHUNK_SECTIONS as usize).map(|sections| {
        let chunk = StoredChunk {
            page: &page.stored,
            sections: sections.iter().map(|it| &it.stored).collect(),
        };
        json!({ "kind": generations::STORED_FIELDS, "since": generation.0, "content": chunk })
    });
    let own = own_document(page, sections, generation)?;
    let docs = PageDocs { key: page.key, since: generation.0, sections: narrow(sections.len()) };
    Ok(docs.ids().zip(std::iter::once(own).chain(chunks)).collect())
}

fn within_limit<'s, 'a>(sections: &'s [IndexedSection<'a>]) -> &'s [IndexedSection<'a>] {
    /// What a section costs in JSON, even with no text.
    const OVERHEAD: usize = 32;
    let mut bytes = 0;
    let is_full = |section: &IndexedSection<'_>| {
        bytes += OVERHEAD + section.texts.iter().map(|(_, text)| text.len()).sum::<usize>();
        bytes > MAX_TEXT_BYTES
    };
    &sections[..sections.iter().position(is_full).map_or(sections.len(), |last| last + 1)]
}

fn own_document(
    page: &IndexedPage<'_>,
    sections: &[IndexedSection<'_>],
    generation: Generation,
) -> postcard::Result<Value> {
    let mut analysis = Analysis::default();
    analysis.add(&page.texts, 0);
    for section in sections {
        analysis.add(&section.texts, section.popularity);
    }
    let Analysis { tokens, documents, mut fields } = analysis;
    let mut tokens: Vec<_> = tokens.into_iter().collect();
    tokens.sort_unstable_by(|a, b| a.0.cmp(&b.0));
    for (_, tokens) in &mut tokens {
        tokens.sort_unstable();
    }

    let (combined_fields, whole) = combine(&tokens, fields.len());
    for (fields, combined) in fields.iter_mut().zip(combined_fields) {
        fields.insert(terms::COMBINED.into(), combined.into());
    }
    let mut own = Value::from(fields.remove(0));
    own[SECTIONS] = fields.into();
    own[terms::WHOLE_PAGE] = whole.into();
    own["kind"] = generations::PAGE.into();
    own["since"] = generation.0.into();
    own["is_secondary"] = page.is_secondary.into();
    own["key"] = page.key.0.cast_signed().into();
    let (site, id) = (&*page.stored.site, &*page.stored.id);
    let labels = [site, id, top_folder(id), &page.stored.language, &page.stored.version];
    for (name, value) in ["site", "id", "folder", "language", "version"].into_iter().zip(labels) {
        own[name] = label(value).into();
    }
    let header = PageHeader {
        fingerprint: page.fingerprint,
        language: page.stored.language.clone(),
        documents,
    };
    let terms = tokens.iter().map(|(term, tokens)| (&**term, &**tokens));
    for (column, bytes) in term_vectors::pack(&header, terms)? {
        own[column] = STANDARD.encode(bytes).into();
    }
    Ok(own)
}

/// The analysed text of a page's own fields and of its sections.
#[derive(Default)]
struct Analysis {
    tokens: HashMap<String, Vec<Token>>,
    documents: Vec<Document>,
    /// For each document, its fields as OpenSearch takes them.
    fields: Vec<Map<String, Value>>,
}

impl Analysis {
    fn add(&mut self, texts: &[(Field, Cow<'_, str>)], popularity: u8) {
        let document = narrow(self.documents.len());
        let mut written = PerField::<String>::default();
        let (mut positions, mut words) = (PerField::<u32>::default(), PerField::<u32>::default());
        for &(field, ref text) in texts {
            words[field] += each_term(field, text, |term, increment| {
                terms::push(&mut written[field], term, increment);
                positions[field] += increment;
                let token = Token { document, field: field as u8, position: positions[field] };
                match self.tokens.get_mut(term) {
                    Some(tokens) => tokens.push(token),
                    None => self.tokens.extend([(term.to_owned(), vec![token])]),
                }
            });
        }
        self.documents.push(Document { popularity, lengths: PerField(words.0.map(fieldnorm_id)) });
        let fields = Field::ALL.into_iter().zip(written.0).filter(|(_, text)| !text.is_empty());
        self.fields.push(fields.map(|(field, text)| (field.name().into(), text.into())).collect());
    }
}

/// The combined field of each document, and that of the whole page.
fn combine(tokens: &[(String, Vec<Token>)], documents: usize) -> (Vec<String>, String) {
    let (mut combined_fields, mut whole) = (vec![String::new(); documents], String::new());
    let field = |token: &Token| Field::ALL[usize::from(token.field)];
    for (term, tokens) in tokens {
        for tokens in tokens.chunk_by(|a, b| a.document == b.document) {
            let count = tokens.iter().map(|it| u32::from(terms::field_boost(field(it)))).sum();
            terms::push_counted(&mut combined_fields[tokens[0].document as usize], term, count);
        }
        match tokens.iter().filter(|it| FieldSet::OWN_TEXT.contains(field(it))).count() {
            0 => {}
            count => terms::push_counted(&mut whole, term, narrow(count)),
        }
    }
    (combined_fields, whole)
}
