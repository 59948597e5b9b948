//! What a manifest says of the pages and their languages.

use std::collections::BTreeSet;

use foldhash::HashMap;
use trawline_bundle_reader::format::{
    CITATION_STEPS, LENGTH_DIGITS, LanguageTables, Manifest, PageDetails, quantise,
};
use trawline_model::index::{IndexedVariant, PerField, StoredPage};
use trawline_model::narrow;
use trawline_retrieval::top_folder;
use trawline_text::Language;

use super::Pages;

/// A manifest with the catalog of `pages`, whose lexicon has these `languages`.
#[expect(
    clippy::cast_possible_truncation,
    clippy::cast_precision_loss,
    clippy::cast_sign_loss,
    reason = "lengths and citations are small, positive and about to be quantised"
)]
pub(super) fn of_pages(pages: &Pages, languages: Vec<String>) -> Manifest {
    let codes = languages.iter().map(|code| Language::canonical_code(code)).chain(["en"]);
    let language_tables = codes.collect::<BTreeSet<_>>().into_iter().map(tables_of).collect();
    let (mut manifest, mut kinds) =
        (Manifest { languages, language_tables, ..Manifest::default() }, HashMap::default());
    for (number, (page, facts)) in (0..).zip(pages) {
        let mut length = 0.0;
        for in_doc in page.fields.chunk_by(|a, b| a.doc == b.doc) {
            let mut lengths = PerField::<f32>::default();
            for run in in_doc {
                lengths[run.field] = run.words as f32;
            }
            length += manifest.field_lengths.add(&lengths);
        }
        manifest.section_counts.push(narrow(page.sections.len()));
        manifest.lengths.push(quantise(length as u32, LENGTH_DIGITS));
        manifest.citations.push((facts.citations * CITATION_STEPS).round() as u32);
        manifest.popularity.push(0);
        manifest.popularity.extend(page.sections.iter().map(|it| it.1));

        let StoredPage { site, id, language, version, .. } = &page.stored;
        let labels = [site.as_str(), top_folder(id), language, version];
        let kind =
            kinds.entry((labels, facts.boost.to_bits(), facts.is_secondary)).or_insert_with(|| {
                manifest.kinds.push((
                    labels.map(str::to_owned).into(),
                    facts.boost,
                    facts.is_secondary,
                ));
                narrow(manifest.kinds.len() - 1)
            });
        manifest.kind_of.push(*kind);
        let entry = |it: &IndexedVariant| {
            (number, it.stored.clone(), it.group, it.preference, it.is_current)
        };
        manifest.variants.extend(facts.variants.iter().map(entry));
    }
    // The variants of a page have much the same id and title, which compress best side by side.
    manifest.variants.sort_by_key(|&(_, _, group, preference, _)| (group, preference));
    manifest
}

fn tables_of(code: &str) -> LanguageTables {
    let language = Language::from_code(code);
    let stop_words = language.stop_words().iter().map(|&word| word.to_owned()).collect();
    LanguageTables {
        code: code.to_owned(),
        stemmer: language.stemmer_name().map(str::to_owned),
        stop_words,
    }
}

pub(super) fn details(pages: &Pages) -> PageDetails {
    let mut by_rank: Vec<u32> = (0..narrow(pages.len())).collect();
    by_rank.sort_unstable_by_key(|&number| pages[number as usize].1.rank);
    PageDetails { ids: pages.iter().map(|(page, _)| page.stored.id.clone()).collect(), by_rank }
}
