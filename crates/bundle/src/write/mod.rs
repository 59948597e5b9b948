//! From analysed pages to the files of their index.

mod blocks;
mod inverter;
mod look_ups;
mod manifest;
mod terms;
mod text;

use std::ops::Range;

use rayon::prelude::*;
use trawline_bundle_reader::format::{FileName, Manifest, Table, encode_records, file_name};
use trawline_index::TermTable;
use trawline_model::narrow;
use trawline_retrieval::Catalog;
use trawline_search::Synonyms;
use trawline_text::Language;
use xxhash_rust::xxh3::xxh3_64;

use self::blocks::{Block, compress, partition, table};
use crate::BundleError;
use crate::collector::{AnalysedPage, Facts};
use crate::scripts;

/// The most bytes in a file, of which the first is taken that gives few enough files. A host that
/// ignores range requests sends a whole file for each block, so files grow no further unasked.
const FILE_BYTES: [usize; 4] = [12_000, 16_000, 22_000, 30_000];
/// So many pages may make one file.
const PAGES_PER_FILE: usize = 10;

/// The pages, in the order of their documents.
type Pages = [(AnalysedPage, Facts)];

/// A file that is named by its content.
pub struct File {
    /// Its name.
    pub name: String,
    /// Its content.
    pub bytes: Vec<u8>,
}

impl File {
    pub(crate) fn new(bytes: Vec<u8>) -> Self {
        Self { name: file_name(hash(&bytes)), bytes }
    }
}

fn hash(bytes: &[u8]) -> FileName {
    let hash = xxh3_64(bytes).to_be_bytes();
    std::array::from_fn(|at| hash[at])
}

/// The index of a bundle.
pub struct EncodedIndex {
    /// The number of its pages.
    pub pages: usize,
    /// The compressed [`Manifest`].
    pub manifest: File,
    /// The files of its blocks.
    pub files: Vec<File>,
    /// The names of the stemmers of its languages.
    pub stemmers: Vec<&'static str>,
}

pub(crate) fn encode(
    pages: &Pages,
    term_tables: &[TermTable],
    synonyms: &Synonyms,
    max_files: Option<usize>,
) -> Result<EncodedIndex, BundleError> {
    let listing =
        Catalog::listing(&pages.iter().map(|(page, facts)| facts.with(page)).collect::<Vec<_>>());
    let (labels, language_of) = listing.languages();
    let languages: Vec<_> = labels.iter().map(|code| Language::from_code(code)).collect();
    let page_languages: Vec<_> =
        listing.pages.iter().map(|row| language_of[row.labels.language as usize]).collect();
    let mut manifest =
        Manifest { synonyms: synonyms.entries(), ..manifest::of_pages(pages, labels) };
    let codec = manifest.codec();

    let index = || {
        let terms = inverter::invert(pages, term_tables, (&page_languages, languages.len()), codec);
        let look_ups = || {
            let tables = [
                (Table::Typos, look_ups::typos(&terms)),
                (Table::Compounds, look_ups::compounds(&terms, &languages)),
                (Table::UnspacedWords, look_ups::unspaced_words(&terms)),
                (Table::English, look_ups::english(&manifest.languages)),
            ];
            tables.into_par_iter().flat_map(|(name, records)| table(name, records)).collect()
        };
        let (mut blocks, others): (_, Vec<_>) =
            rayon::join(|| terms::blocks(&terms, &languages), look_ups);
        blocks.extend(others);
        let max_frequency = terms.iter().map(inverter::Term::frequency).max().unwrap_or(0);
        (blocks, max_frequency, terms::common_terms(&terms, &languages, codec))
    };
    let ((mut blocks, max_frequency, common_terms), text) =
        rayon::join(index, || text::blocks(pages));
    blocks.push(Block::of_value(Table::Details.key(&[]), &manifest::details(pages)));
    blocks.extend(text);

    let mut stemmers: Vec<_> = languages.iter().filter_map(Language::stemmer_name).collect();
    stemmers.sort_unstable();
    stemmers.dedup();
    let packs = pack(&blocks, pages.len(), max_files, 1 + scripts::file_count(&stemmers))?;
    let join = |range: &Range<usize>| {
        blocks[range.clone()].iter().map(|it| &*it.bytes).collect::<Vec<_>>().concat()
    };
    let files: Vec<_> = packs.iter().map(join).map(File::new).collect();

    manifest.files = files
        .iter()
        .zip(&packs)
        .map(|(it, range)| (hash(&it.bytes), narrow(range.len())))
        .collect();
    manifest.block_lengths = blocks.iter().map(|block| narrow(block.bytes.len())).collect();
    manifest.block_keys =
        encode_records(blocks.iter().map(|it| (&*it.least_key, &[][..]))).concat();
    (manifest.max_frequency, manifest.common_terms) = (max_frequency, common_terms);
    let manifest = File::new(compress(&[&blocks::serialise(&manifest)]));
    Ok(EncodedIndex { pages: pages.len(), manifest, files, stemmers })
}

/// The blocks of each file, in a bundle that has so many `other` files.
fn pack(
    blocks: &[Block],
    pages: usize,
    max_files: Option<usize>,
    other: usize,
) -> Result<Vec<Range<usize>>, BundleError> {
    let (sizes, costs): (Vec<_>, Vec<_>) =
        blocks.iter().map(|block| (block.bytes.len(), block.cut_cost)).unzip();
    let wanted = (pages / PAGES_PER_FILE).min(max_files.unwrap_or(usize::MAX));
    let mut packs = Vec::new();
    for bytes in FILE_BYTES {
        packs = partition(&sizes, &costs, bytes);
        if packs.len() + other <= wanted {
            break;
        }
    }
    let mut bytes = FILE_BYTES[FILE_BYTES.len() - 1];
    while max_files.is_some_and(|most| packs.len() + other > most) {
        if packs.len() == 1 {
            return Err(BundleError::TooFewFiles(other + 1));
        }
        bytes += bytes / 3;
        packs = partition(&sizes, &costs, bytes);
    }
    Ok(packs)
}
