//! Finds running headers, footers, page numbers and watermarks.
//!
//! They stand in the outermost rows of a page, apart from its text, at a height where most pages
//! have words that other pages have too, or a number that counts up with the pages.

use foldhash::HashMap;

use super::lines::{Line, Sheet, steps, usual_size};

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
    signs: Vec<Sign>,
}

/// What rows on several pages can have in common.
#[derive(Clone, PartialEq, Eq, Hash)]
enum Sign {
    /// All of the text.
    Words(String),
    /// How far a number in it is ahead of the page's own, and the letters that must match too.
    Folio(isize, String),
}

/// Takes the furniture off each page.
pub(super) fn remove(sheets: &mut [Sheet]) {
    let enough = ENOUGH_PAGES.min(sheets.len()).max(2);
    let lines = sheets.iter().flat_map(|sheet| &sheet.lines);
    let (usual, total) = (usual_size(lines.clone()), lines.count());
    // A book's header names its chapter. On slides and forms, words that change are the text.
    let is_book = sheets.len() >= BOOK.0 && total >= BOOK.1 * sheets.len();
    let rows =
        sheets.iter().enumerate().flat_map(|(page, sheet)| rows(page, sheet, usual, is_book));
    let rows: Vec<Row> = rows.collect();
    let mut counts: HashMap<(usize, &Sign), usize> = HashMap::default();
    for row in &rows {
        for sign in &row.signs {
            *counts.entry((row.height, sign)).or_default() += 1;
        }
    }
    let recurs = |row: &Row| row.signs.iter().any(|sign| counts[&(row.height, sign)] >= enough);
    // For each height, how many rows recur and how many there are.
    let mut heights: HashMap<usize, (usize, usize)> = HashMap::default();
    for row in &rows {
        let (recurring, all) = heights.entry(row.height).or_default();
        (*recurring, *all) = (*recurring + usize::from(recurs(row)), *all + 1);
    }
    let is_furniture = |row: &&Row| {
        let (recurring, all) = heights[&row.height];
        recurring * 2 > all && (recurs(row) || is_book && recurring * 5 > all * 4)
    };
    let found = rows.iter().filter(is_furniture);
    if found.clone().map(|row| row.lines.len()).sum::<usize>() < total {
        for row in found {
            row.lines.iter().for_each(|&at| sheets[row.page].lines[at].text.clear());
        }
    }
    remove_watermarks(sheets, enough);
}

/// Drops the slanted lines that half of the pages repeat, and all lines that were emptied.
fn remove_watermarks(sheets: &mut [Sheet], enough: usize) {
    let is_slanted = |line: &Line| line.turn % 90 != 0;
    let mut counts: HashMap<String, usize> = HashMap::default();
    for line in sheets.iter().flat_map(|sheet| &sheet.lines).filter(|line| is_slanted(line)) {
        *counts.entry(line.text.clone()).or_default() += 1;
    }
    let enough = enough.max(sheets.len() / 2);
    for sheet in sheets {
        sheet.lines.retain(|line| {
            !(line.text.is_empty() || is_slanted(line) && counts[&line.text] >= enough)
        });
    }
}

/// The rows at the top and the bottom of a page that a gap parts from the rest.
fn rows(page: usize, sheet: &Sheet, usual: f64, is_book: bool) -> Vec<Row> {
    let lines = &sheet.lines;
    let mut level: Vec<usize> = (0..lines.len()).filter(|&at| lines[at].turn == 0).collect();
    level.sort_by(|&a, &b| lines[a].baseline.total_cmp(&lines[b].baseline));
    let mut all: Vec<&[usize]> =
        level.chunk_by(|&a, &b| lines[a].is_level_with(&lines[b])).collect();
    let mut found = Vec::new();
    for edge in [0.0, sheet.height] {
        let first = |at: usize| all.get(at).map(|row| &lines[row[0]]);
        let is_marginal = |at: &usize| {
            first(*at).is_some_and(|line| {
                (line.baseline - edge).abs() < MARGIN * sheet.height && line.size < 1.15 * usual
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
            signs: signs(page, row.iter().map(|&at| lines[at].text.as_str()), is_book),
            lines: row.to_vec(),
        }));
        all.reverse();
    }
    found
}

fn signs<'a>(
    page: usize,
    texts: impl Iterator<Item = &'a str> + Clone,
    is_book: bool,
) -> Vec<Sign> {
    let whole: String = texts.clone().collect();
    let letters: String = whole.chars().filter(|c| !is_book && c.is_alphabetic()).collect();
    let mut signs = vec![Sign::Words(whole)];
    for text in texts.filter(|text| !text.ends_with('.')) {
        let words: Vec<&str> =
            text.split(|c: char| !c.is_alphanumeric()).filter(|word| !word.is_empty()).collect();
        // A page's number opens or closes a line, or stands as in "page 3 of 9".
        let is_total = words.last().is_some_and(|word| word.parse::<u16>().is_ok());
        let last = words.iter().rev().take(if is_total { 3 } else { 1 });
        for number in last.chain(words.first()).filter_map(|word| word.parse::<u16>().ok()) {
            let sign = Sign::Folio(
                usize::from(number).cast_signed() - page.cast_signed(),
                letters.clone(),
            );
            if !signs.contains(&sign) {
                signs.push(sign);
            }
        }
    }
    signs
}
