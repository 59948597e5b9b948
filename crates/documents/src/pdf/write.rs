//! Writes the pages as HTML, with an anchor for each page and each heading.
//!
//! Every anchor starts with `page=N`, which viewers obey (RFC 8118). They ignore what follows it,
//! which tells the places on one page apart: `page=7` is its first heading, `page=7&section=2`
//! its second, and `page=7&continued` the text above the first.

use super::headings::{Heading, first_line_at};
use super::hyphens::Spellings;
use super::lines::{Line, PageText, Style, line_separator, steps};
use super::links::Target;
use super::paragraphs::{self, Kind, Layout};
use super::tables::{self, Table};
use crate::html::{Html, heading_tag};

pub(super) fn html(mut page_texts: Vec<PageText>, headings: &[Vec<Heading>]) -> String {
    let (layout, spellings) = (Layout::new(&page_texts), Spellings::new(&page_texts));
    join_words_across_pages(&mut page_texts, &spellings);
    let address = |target: &Target| match target {
        Target::Url(url) => url.clone(),
        Target::Inside(place) => {
            let (lines, own) = (&page_texts[place.page].lines, &headings[place.page]);
            let line = first_line_at(*place, lines).unwrap_or(lines.len());
            let above = own.partition_point(|heading| heading.lines.start <= line);
            format!("#{}", anchor(place.page, own, above.max(place.top.is_none().into())))
        }
    };
    let mut html = Html::default();
    for (page, (page_text, headings)) in page_texts.iter().zip(headings).enumerate() {
        let addresses = page_text.links.iter().map(|link| address(&link.target)).collect();
        let (layout, spellings, style) = (&layout, &spellings, Style::default());
        Writer { html: &mut html, layout, spellings, addresses, style }.page(
            page,
            &page_text.lines,
            headings,
        );
    }
    html.into_string()
}

/// The anchor of the text that follows so many of a page's headings.
fn anchor(page: usize, headings: &[Heading], above: usize) -> String {
    let number = page + 1;
    match above {
        0 if headings.first().is_some_and(|first| first.lines.start > 0) => {
            format!("page={number}&continued")
        }
        0 | 1 => format!("page={number}"),
        _ => format!("page={number}&section={above}"),
    }
}

/// Moves the rest of a word that is broken across two pages to the first.
fn join_words_across_pages(page_texts: &mut [PageText], spellings: &Spellings) {
    for at in 1..page_texts.len() {
        let (before, after) = page_texts.split_at_mut(at);
        if let Some((line, next)) = before[at - 1].lines.last_mut().zip(after[0].lines.first_mut())
            && next.text.starts_with(char::is_lowercase)
            && let Some(keeps_hyphen) = spellings.keeps_hyphen(line, next)
        {
            let tail = next.text.split_inclusive(' ').next().unwrap_or_default();
            line.text.truncate(line.text.len() - usize::from(!keeps_hyphen));
            line.text.push_str(tail);
            next.cut_start(tail.len());
        }
    }
}

/// Writes one page.
struct Writer<'a> {
    html: &'a mut Html,
    layout: &'a Layout,
    spellings: &'a Spellings,
    /// Where each of the page's links leads.
    addresses: Vec<String>,
    /// The style whose tags are open.
    style: Style,
}

impl Writer<'_> {
    fn page(&mut self, page: usize, lines: &[Line], headings: &[Heading]) {
        if !lines.is_empty() && headings.first().is_none_or(|first| first.lines.start > 0) {
            self.html.anchor(&anchor(page, headings, 0));
        }
        let mut done = 0;
        for (number, heading) in headings.iter().enumerate() {
            self.blocks(&lines[done..heading.lines.start.max(done)]);
            let tag = heading_tag(heading.level);
            self.html.open_with(tag, "id", &anchor(page, headings, number + 1));
            self.html.text(&heading.text);
            self.html.close(tag);
            done = done.max(heading.lines.end);
        }
        self.blocks(&lines[done..]);
    }

    fn blocks(&mut self, mut lines: &[Line]) {
        while !lines.is_empty() {
            let (kind, count) = self.layout.first_block(lines);
            let table_at =
                |at: usize| tables::first_table(&lines[at..]).filter(|_| kind != Kind::Code);
            if let Some(table) = table_at(0) {
                self.table(&table, lines);
                lines = &lines[table.lines..];
                continue;
            }
            let count = (1..count).find(|&at| table_at(at).is_some()).unwrap_or(count);
            let (block, rest) = lines.split_at(count);
            match kind {
                Kind::Prose => self.paragraph("p", block, 0),
                Kind::Item => {
                    self.html.open("ul");
                    self.paragraph("li", block, paragraphs::bullet_bytes(&block[0].text));
                    self.html.close("ul");
                }
                Kind::Code => self.listing(block),
                Kind::Contents => self.contents(&block[0]),
            }
            lines = rest;
        }
    }

    /// Writes lines as running text, without the first bytes of the first.
    fn paragraph(&mut self, tag: &str, lines: &[Line], mut skipped: usize) {
        self.html.open(tag);
        for (at, line) in lines.iter().enumerate() {
            let (cut, between) = lines.get(at + 1).map_or((false, ""), |next| {
                match self.spellings.keeps_hyphen(line, next) {
                    Some(keeps_hyphen) => (!keeps_hyphen, ""),
                    None => (false, line_separator(&line.text, &next.text)),
                }
            });
            self.words(line, std::mem::take(&mut skipped), line.text.len() - usize::from(cut));
            self.html.text(between);
        }
        self.restyle(Style::default());
        self.html.close(tag);
    }

    /// Writes a table that starts at the first of `lines`. Its first row is taken as its header.
    fn table(&mut self, table: &Table, lines: &[Line]) {
        self.html.open("table");
        for (number, row) in table.rows.iter().enumerate() {
            let tag = if number == 0 { "th" } else { "td" };
            self.html.open("tr");
            for cell in row {
                self.html.open(tag);
                for (at, (line, bytes)) in cell.iter().enumerate() {
                    let (line, next) = (&lines[*line], cell.get(at + 1));
                    // Only a piece that ends its line can be hyphenated into one that starts the next.
                    let next =
                        next.filter(|next| bytes.end == line.text.len() && next.1.start == 0);
                    let hyphen =
                        next.and_then(|next| self.spellings.keeps_hyphen(line, &lines[next.0]));
                    self.words(line, bytes.start, bytes.end - usize::from(hyphen == Some(false)));
                    self.html.text(if hyphen.is_some() { "" } else { " " });
                }
                self.restyle(Style::default());
                self.html.close(tag);
            }
            self.html.close("tr");
        }
        self.html.close("table");
    }

    /// Writes an entry of a table of contents without its dots, and keeps it out of snippets.
    fn contents(&mut self, line: &Line) {
        let dots = paragraphs::leaders(&line.text).unwrap_or_default();
        let rest = line.text[dots..].trim_start_matches(['.', ' ']);
        self.html.open_with("p", "data-nosnippet", "");
        self.words(line, 0, dots);
        self.restyle(Style::default());
        self.html.text(" … ");
        self.html.text(rest);
        self.html.close("p");
    }

    fn listing(&mut self, lines: &[Line]) {
        let left = lines.iter().map(|line| line.left).fold(f64::MAX, f64::min);
        self.html.open("pre");
        let mut baseline = lines[0].baseline;
        for line in lines {
            if line.baseline - std::mem::replace(&mut baseline, line.baseline) > 1.9 * line.size {
                self.html.text("\n");
            }
            self.html.text(&" ".repeat(steps(line.left - left, line.pitch(), 80)));
            for (text, style) in line.spans() {
                self.restyle(Style { is_code: false, ..style });
                self.html.text(text);
            }
            self.html.text("\n");
        }
        self.restyle(Style::default());
        self.html.close("pre");
    }

    /// Writes the bytes of a line from `start` up to `end`, in their styles.
    fn words(&mut self, line: &Line, start: usize, end: usize) {
        let mut at = 0;
        for (text, style) in line.spans() {
            let own = start.saturating_sub(at)..end.saturating_sub(at).min(text.len());
            if let Some(text) = text.get(own).filter(|text| !text.is_empty()) {
                // Fonts for Chinese and Japanese have one width too.
                let is_code = style.is_code
                    && self.layout.marks_code
                    && text.bytes().any(|b| b.is_ascii_graphic());
                self.restyle(Style { is_code, ..style });
                self.html.text(text);
            }
            at += text.len();
        }
    }

    fn restyle(&mut self, style: Style) {
        let old = std::mem::replace(&mut self.style, style);
        let address = |style: Style| style.link.and_then(|link| self.addresses.get(link));
        // A link that is broken across lines is two annotations.
        let moves = address(old) != address(style);
        if old.is_code && (moves || !style.is_code) {
            self.html.close("code");
        }
        if moves && old.link.is_some() {
            self.html.close("a");
        }
        if let Some(address) = address(style).filter(|_| moves) {
            self.html.open_with("a", "href", address);
        }
        if style.is_code && (moves || !old.is_code) {
            self.html.open("code");
        }
    }
}
