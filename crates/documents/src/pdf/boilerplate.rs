//! Finds running headers, footers, page numbers and watermarks.
//!
//! They stand in the outermost rows of a page, apart from its text, at a height where most pages
//! have words that other pages have too, or a number that counts up with the pages.

use foldhash::HashMap;

use super::lines::{Line, PageText, steps, usual_size};

/// How much of a page's height, at its top and at its bottom, can be margin.
const MARGIN: f64 = 0.2;
/// The most rows of a header or a footer.
const ROWS: usize = 2;
/// The pages that must agree, unless the document has fewer.
const ENOUGH_PAGES: usize = 3;
/// The fewest pages of a book, and the fewest lines to a page.
const BOOK: (usize, usize) = (4, 15);

/// A row in the margin of a page.
struct Row {
    page: usize,
    lines: Vec<usize>,
    /// Its baseline, rounded.
    height: usize,
    features: Vec<Feature>,
}

/// What rows on several pages can have in common.
#[derive(Clone, PartialEq, Eq, Hash)]
enum Feature {
    /// All of the text.
    Words(String),
    /// How far a number in it is ahead of the page's own, and the letters that must match too.
    PageNumber(isize, String),
}

/// Removes the headers, footers and watermarks from each page.
pub(super) fn remove(page_texts: &mut [PageText]) {
    let enough = ENOUGH_PAGES.min(page_texts.len()).max(2);
    let lines = page_texts.iter().flat_map(|page_text| &page_text.lines);
    let (usual, total) = (usual_size(lines.clone()), lines.count());
    // A book's header names its chapter. On slides and forms, words that change are the text.
    let is_book = page_texts.len() >= BOOK.0 && total >= BOOK.1 * page_texts.len();
    let rows = page_texts
        .iter()
        .enumerate()
        .flat_map(|(page, page_text)| rows(page, page_text, usual, is_book));
    let rows: Vec<Row> = rows.collect();
    let mut counts: HashMap<(usize, &Feature), usize> = HashMap::default();
    for row in &rows {
        for feature in &row.features {
            *counts.entry((row.height, feature)).or_default() += 1;
        }
    }
    let recurs =
        |row: &Row| row.features.iter().any(|feature| counts[&(row.height, feature)] >= enough);
    // For each height, how many rows recur and how many there are.
    let mut heights: HashMap<usize, (usize, usize)> = HashMap::default();
    for row in &rows {
        let (recurring, all) = heights.entry(row.height).or_default();
        (*recurring, *all) = (*recurring + usize::from(recurs(row)), *all + 1);
    }
    let is_boilerplate = |row: &&Row| {
        let (recurring, all) = heights[&row.height];
        recurring * 2 > all && (recurs(row) || is_book && recurring * 5 > all * 4)
    };
    let found = rows.iter().filter(is_boilerplate);
    if found.clone().map(|row| row.lines.len()).sum::<usize>() < total {
        for row in found {
            row.lines.iter().for_each(|&at| page_texts[row.page].lines[at].text.clear());
        }
    }
    remove_watermarks(page_texts, enough);
}

/// Drops the slanted lines that half of the pages repeat, and all lines that were emptied.
fn remove_watermarks(page_texts: &mut [PageText], enough: usize) {
    let is_slanted = |line: &Line| line.rotation % 90 != 0;
    let mut counts: HashMap<String, usize> = HashMap::default();
    for line in
        page_texts.iter().flat_map(|page_text| &page_text.lines).filter(|line| is_slanted(line))
    {
        *counts.entry(line.text.clone()).or_default() += 1;
    }
    let enough = enough.max(page_texts.len() / 2);
    for page_text in page_texts {
        page_text.lines.retain(|line| {
            !(line.text.is_empty() || is_slanted(line) && counts[&line.text] >= enough)
        });
    }
}

/// The rows at the top and the bottom of a page that a gap parts from the rest.
fn rows(page: usize, page_text: &PageText, usual: f64, is_book: bool) -> Vec<Row> {
    let lines = &page_text.lines;
    let mut level: Vec<usize> = (0..lines.len()).filter(|&at| lines[at].rotation == 0).collect();
    level.sort_by(|&a, &b| lines[a].baseline.total_cmp(&lines[b].baseline));
    let mut all: Vec<&[usize]> =
        level.chunk_by(|&a, &b| lines[a].is_level_with(&lines[b])).collect();
    let mut found = Vec::new();
    for edge in [0.0, page_text.height] {
        let first = |at: usize| all.get(at).map(|row| &lines[row[0]]);
        let is_marginal = |at: &usize| {
            first(*at).is_some_and(|line| {
                (line.baseline - edge).abs() < MARGIN * page_text.height && line.size < 1.15 * usual
            })
        };
        let is_apart = |at: &usize| {
            let distance = first(*at).zip(first(at + 1)).map(|(a, b)| a.baseline - b.baseline);
            // A browser prints its header in small type, with hardly a gap.
            *at == 0 && first(0).is_some_and(|line| line.size < 0.75 * usual)
                || distance.is_none_or(|distance| distance.abs() > 1.6 * usual)
        };
        let count =
            (0..ROWS).take_while(is_marginal).filter(is_apart).last().map_or(0, |at| at + 1);
        found.extend(all.drain(..count).map(|row| Row {
            page,
            height: steps(lines[row[0]].baseline, 2.0, usize::MAX),
            features: features(page, row.iter().map(|&at| lines[at].text.as_str()), is_book),
            lines: row.to_vec(),
        }));
        all.reverse();
    }
    found
}

fn features<'a>(
    page: usize,
    texts: impl Iterator<Item = &'a str> + Clone,
    is_book: bool,
) -> Vec<Feature> {
    let whole: String = texts.clone().collect();
    let letters: String = whole.chars().filter(|c| !is_book && c.is_alphabetic()).collect();
    let mut features = vec![Feature::Words(whole)];
    for text in texts.filter(|text| !text.ends_with('.')) {
        let words: Vec<&str> =
            text.split(|c: char| !c.is_alphanumeric()).filter(|word| !word.is_empty()).collect();
        // A page's number opens or closes a line, or stands as in "page 3 of 9".
        let is_total = words.last().is_some_and(|word| word.parse::<u16>().is_ok());
        let last = words.iter().rev().take(if is_total { 3 } else { 1 });
        for number in last.chain(words.first()).filter_map(|word| word.parse::<u16>().ok()) {
            let feature = Feature::PageNumber(
                usize::from(number).cast_signed() - page.cast_signed(),
                letters.clone(),
            );
            if !features.contains(&feature) {
                features.push(feature);
            }
        }
    }
    features
}
