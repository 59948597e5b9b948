//! Sorted lists of terms with their document frequencies, from which a lexicon is built.

use itertools::Itertools;
use trawline_model::index::FieldSet;
use trawline_model::narrow;
use trawline_text::{Lexicon, LexiconBuilder};

/// The sorted terms of some segments.
#[derive(Default)]
pub(super) struct TermList {
    text: String,
    /// A term has a row for each language that it occurs in.
    rows: Vec<Row>,
}

#[derive(Clone, Copy)]
struct Row {
    /// The end of the term in [`TermList::text`].
    end: u32,
    doc_freq: u32,
    language: u16,
    fields: FieldSet,
}

impl TermList {
    /// Adds the next term, with its document frequency in each language.
    pub(super) fn push(&mut self, term: &str, fields: FieldSet, frequencies: &[u32]) {
        for (language, &doc_freq) in (0..=u16::MAX).zip(frequencies).filter(|it| *it.1 > 0) {
            self.text.push_str(term);
            self.rows.push(Row { end: narrow(self.text.len()), doc_freq, language, fields });
        }
    }

    fn iter(&self) -> impl Iterator<Item = (&str, &Row)> {
        self.rows.iter().scan(0, |end, row| {
            let start = std::mem::replace(end, row.end as usize);
            Some((&self.text[start..*end], row))
        })
    }
}

/// The terms of any number of segments. Their lists are merged from time to time, so that memory
/// grows with the distinct terms and not with the segments.
pub(super) struct TermLists {
    lists: Vec<TermList>,
    languages: usize,
}

impl TermLists {
    pub(super) fn new(languages: usize) -> Self {
        Self { lists: Vec::new(), languages }
    }

    pub(super) fn add(&mut self, list: TermList) {
        // Merging after every list would take time in proportion to segments times terms.
        if let [merged, later @ ..] = self.lists.as_slice()
            && later.len() > 2
            && 2 * later.iter().map(|it| it.rows.len()).sum::<usize>() >= merged.rows.len()
        {
            // Untouched capacity costs no memory, whereas growing copies the data.
            let mut merged = TermList {
                text: String::with_capacity(self.lists.iter().map(|it| it.text.len()).sum()),
                rows: Vec::with_capacity(self.rows()),
            };
            self.merge(|term, fields, frequencies| merged.push(term, fields, frequencies));
            self.lists = vec![merged];
        }
        self.lists.push(list);
    }

    /// The lexicon of pages in the languages with these codes.
    pub(super) fn into_lexicon(self, codes: Vec<String>) -> Lexicon {
        let mut lexicon = LexiconBuilder::new(codes);
        lexicon.reserve(self.rows());
        self.merge(|term, fields, frequencies| lexicon.add(term, fields.0, frequencies));
        drop(self);
        lexicon.build()
    }

    fn rows(&self) -> usize {
        self.lists.iter().map(|it| it.rows.len()).sum()
    }

    /// Calls `each` with every distinct term in order, its fields and its frequency in each language.
    fn merge(&self, mut each: impl FnMut(&str, FieldSet, &[u32])) {
        let mut rows = self.lists.iter().map(TermList::iter).kmerge_by(|a, b| a.0 < b.0).peekable();
        let mut frequencies = vec![0; self.languages];
        while let Some(&(term, _)) = rows.peek() {
            let mut fields = FieldSet::default();
            frequencies.fill(0);
            while let Some((_, row)) = rows.next_if(|next| next.0 == term) {
                fields.0 |= row.fields.0;
                frequencies[usize::from(row.language)] += row.doc_freq;
            }
            each(term, fields, &frequencies);
        }
    }
}
