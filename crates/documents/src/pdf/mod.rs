//! PDF, which says where each glyph stands and little else.
//!
//! Each page's [`content`] is interpreted from its [`streams`], with its [`fonts`] and [`links`],
//! into [`lines`]. Running headers and other [`boilerplate`] are removed, the rest is put in
//! reading [`order`], and the [`outline`] gives the [`headings`]. Last, lines are joined into
//! [`paragraphs`], without the [`hyphens`] that only break a word, and [`write`] turns those into
//! HTML.

mod boilerplate;
mod content;
mod coordinates;
mod fonts;
mod headings;
mod hyphens;
mod line_builder;
mod lines;
mod links;
mod order;
mod outline;
mod paragraphs;
mod streams;
mod strings;
mod tables;
mod write;

use std::num::NonZero;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::thread;

use hayro_syntax::object::Dict;
use hayro_syntax::page::Page;
use hayro_syntax::{DecryptionError, LoadPdfError, Pdf};
use memchr::memmem;

use self::content::Interpreter;
use self::lines::{Line, PageText};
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
    let mut page_texts = read_pages(pdf.pages(), &destinations)?;
    check_text(&page_texts)?;

    let metadata = pdf.metadata();
    let text =
        |bytes: &Option<Box<[u8]>>| bytes.as_deref().map(strings::decode).unwrap_or_default();
    let title = title::declared(&text(&metadata.title)).or_else(|| largest_text(&page_texts));
    boilerplate::remove(&mut page_texts);
    for page_text in &mut page_texts {
        page_text.lines = order::arrange(std::mem::take(&mut page_text.lines));
    }
    let headings = headings::place(outline::entries(&pdf, &destinations), &page_texts);
    Ok(Converted {
        title: title.unwrap_or_default(),
        description: title::declared(&text(&metadata.subject)).unwrap_or_default(),
        html: write::html(page_texts, &headings),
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

fn read_pages(
    pages: &[Page<'_>],
    destinations: &Destinations,
) -> Result<Vec<PageText>, DocumentError> {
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
    let mut page_texts = thread::scope(|scope| {
        let others: Vec<_> =
            (1..cores.min(pages.len() / PAGES_PER_THREAD)).map(|_| scope.spawn(work)).collect();
        let mut page_texts = work()?;
        for other in others {
            page_texts.extend(other.join().map_err(|_| DocumentError::failed("a panic"))??);
        }
        Ok(page_texts)
    })?;
    page_texts.sort_unstable_by_key(|(number, _)| *number);
    Ok(page_texts.into_iter().map(|(_, page_text)| page_text).collect())
}

fn check_text(page_texts: &[PageText]) -> Result<(), DocumentError> {
    let mut lines = page_texts.iter().flat_map(|page_text| &page_text.lines);
    let unmapped: usize = page_texts.iter().map(|page_text| page_text.unmapped).sum();
    if unmapped > 10 * lines.clone().map(|line| line.text.len()).sum::<usize>() {
        Err(DocumentError::UnmappedFonts)
    } else if lines.any(|line| line.text.contains(char::is_alphanumeric)) {
        Ok(())
    } else {
        Err(DocumentError::NoText)
    }
}

/// The first run of lines in the largest type on the first page, if that type stands out.
fn largest_text(page_texts: &[PageText]) -> Option<String> {
    let first = page_texts.iter().find(|page_text| !page_text.lines.is_empty())?;
    // A drop capital is large too, and so is a stamp along the margin.
    let is_words =
        |line: &&Line| line.rotation == 0 && line.text.matches(char::is_alphabetic).count() > 1;
    let lines = first.lines.iter().filter(is_words);
    let size = lines.clone().map(|line| line.size).reduce(f64::max)?;
    let is_largest = |line: &&Line| line.size > size * 0.95;
    let mut title = String::new();
    for line in lines.skip_while(|line| !is_largest(line)).take_while(is_largest) {
        title.extend([lines::line_separator(&title, &line.text), &line.text]);
    }
    let usual =
        lines::usual_size(page_texts.iter().take(20).flat_map(|page_text| &page_text.lines));
    (size > usual * 1.1 && title.len() <= MAX_TITLE_BYTES).then_some(title)
}
