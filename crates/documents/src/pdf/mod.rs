//! PDF, which says where each glyph stands and little else.
//!
//! Each page's [`content`] is interpreted from its [`streams`], with its [`fonts`] and [`links`], into [`lines`]. Across
//! pages, the [`furniture`] is taken out, the rest is put in reading [`order`], and the [`outline`]
//! gives the [`headings`]. Last, lines are joined into [`paragraphs`], with their [`hyphens`]
//! mended, and [`write`] turns those into HTML.

mod content;
mod fonts;
mod furniture;
mod headings;
mod hyphens;
mod lines;
mod links;
mod order;
mod outline;
mod paragraphs;
mod streams;
mod strings;
mod typesetter;
mod write;

use std::num::NonZero;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::thread;

use hayro_font::kurbo::Affine;
use hayro_syntax::object::Dict;
use hayro_syntax::page::Page;
use hayro_syntax::{DecryptionError, LoadPdfError, Pdf};
use memchr::memmem;

use self::content::Interpreter;
use self::lines::{Line, Sheet};
use self::outline::Destinations;
use crate::{Converted, DocumentError, title};

/// Each thread loads the fonts for itself, which takes as long as about this many pages.
const PAGES_PER_THREAD: usize = 24;
/// Viewers look this far for the header.
const HEADER_BYTES: usize = 1024;
const MAX_TITLE_BYTES: usize = 300;

pub(crate) fn has_header(bytes: &[u8]) -> bool {
    memmem::find(&bytes[..bytes.len().min(HEADER_BYTES)], b"%PDF-").is_some()
}

pub(crate) fn convert(bytes: Vec<u8>) -> Result<Converted, DocumentError> {
    let pdf = open(bytes)?;
    check_pages(&pdf)?;
    let destinations = Destinations::new(&pdf);
    let mut sheets = read_pages(pdf.pages(), &destinations)?;
    check_text(&sheets)?;

    let metadata = pdf.metadata();
    let text =
        |bytes: &Option<Box<[u8]>>| bytes.as_deref().map(strings::decode).unwrap_or_default();
    let title = title::declared(&text(&metadata.title)).or_else(|| largest_text(&sheets));
    furniture::remove(&mut sheets);
    for sheet in &mut sheets {
        sheet.lines = order::arrange(std::mem::take(&mut sheet.lines));
    }
    let headings = headings::place(outline::entries(&pdf, &destinations), &sheets);
    Ok(Converted {
        title: title.unwrap_or_default(),
        description: title::declared(&text(&metadata.subject)).unwrap_or_default(),
        html: write::html(sheets, &headings),
    })
}

fn open(bytes: Vec<u8>) -> Result<Pdf, DocumentError> {
    // The library would salvage the first pages, and they would then replace a whole copy.
    let end = memmem::rfind(&bytes, b"startxref").or_else(|| memmem::rfind(&bytes, b"%%EOF"));
    if end.is_none_or(|end| memmem::find(&bytes[end..], b" obj").is_some()) {
        return Err(DocumentError::Truncated);
    }
    Pdf::new(bytes).map_err(|error| match error {
        LoadPdfError::Decryption(DecryptionError::InvalidEncryption) => {
            DocumentError::damaged("it is encrypted in an invalid way")
        }
        LoadPdfError::Decryption(_) => DocumentError::Encrypted,
        LoadPdfError::Invalid => DocumentError::damaged("its pages can't be found"),
    })
}

/// The library leaves out the pages that it can't find, and later ones would get wrong numbers.
fn check_pages(pdf: &Pdf) -> Result<(), DocumentError> {
    let tree = outline::catalog(pdf).get::<Dict<'_>>("Pages");
    let (found, count) = (pdf.pages().len(), tree.and_then(|tree| tree.get::<usize>("Count")));
    count.filter(|&count| count > found).map_or(Ok(()), |count| {
        Err(DocumentError::damaged(format_args!("only {found} of its {count} pages are there")))
    })
}

/// From a page's own coordinates to points from its top left corner, as it is shown.
fn upright(page: &Page<'_>) -> Affine {
    Affine::new(page.initial_transform(true).as_coeffs())
}

fn read_pages(
    pages: &[Page<'_>],
    destinations: &Destinations,
) -> Result<Vec<Sheet>, DocumentError> {
    let (next, spent) = (AtomicUsize::new(0), AtomicUsize::new(0));
    let work = || {
        let mut interpreter = Interpreter::new(&spent);
        let numbers = std::iter::repeat_with(|| next.fetch_add(1, Ordering::Relaxed));
        numbers
            .map_while(|number| Some((number, pages.get(number)?)))
            .map(|(number, page)| {
                Ok((number, interpreter.read(number, page, links::of(page, destinations))?))
            })
            .collect::<Result<Vec<_>, DocumentError>>()
    };
    let cores = thread::available_parallelism().map_or(1, NonZero::get);
    let mut sheets = thread::scope(|scope| {
        let others: Vec<_> =
            (1..cores.min(pages.len() / PAGES_PER_THREAD)).map(|_| scope.spawn(work)).collect();
        let mut sheets = work()?;
        for other in others {
            sheets.extend(other.join().map_err(|_| DocumentError::failed("a panic"))??);
        }
        Ok(sheets)
    })?;
    sheets.sort_unstable_by_key(|(number, _)| *number);
    Ok(sheets.into_iter().map(|(_, sheet)| sheet).collect())
}

fn check_text(sheets: &[Sheet]) -> Result<(), DocumentError> {
    let mut lines = sheets.iter().flat_map(|sheet| &sheet.lines);
    let unmapped: usize = sheets.iter().map(|sheet| sheet.unmapped).sum();
    if unmapped > 10 * lines.clone().map(|line| line.text.len()).sum::<usize>() {
        Err(DocumentError::UnmappedFonts)
    } else if lines.any(|line| line.text.contains(char::is_alphanumeric)) {
        Ok(())
    } else {
        Err(DocumentError::NoText)
    }
}

/// The first run of lines in the largest type on the first page, if that type stands out.
fn largest_text(sheets: &[Sheet]) -> Option<String> {
    let first = sheets.iter().find(|sheet| !sheet.lines.is_empty())?;
    // A drop capital is large too, and so is a stamp along the margin.
    let is_words =
        |line: &&Line| line.turn == 0 && line.text.matches(char::is_alphabetic).count() > 1;
    let lines = first.lines.iter().filter(is_words);
    let size = lines.clone().map(|line| line.size).reduce(f64::max)?;
    let is_largest = |line: &&Line| line.size > size * 0.95;
    let mut title = String::new();
    for line in lines.skip_while(|line| !is_largest(line)).take_while(is_largest) {
        title.extend([lines::joint(&title, &line.text), &line.text]);
    }
    let usual = lines::usual_size(sheets.iter().take(20).flat_map(|sheet| &sheet.lines));
    (size > usual * 1.1 && title.len() <= MAX_TITLE_BYTES).then_some(title)
}
