//! Titles that are short enough to tell pages apart at a glance.

use trawline_engine::PageRow;

/// What sites put between a page's own title and their name.
const SEPARATORS: [&str; 6] = [" — ", " – ", " - ", " | ", " · ", " ("];

/// The pages' titles, without an ending that most of them share. Where that leaves two pages with
/// one title, or one with none, the id stands in.
pub(super) fn shortened(pages: &[PageRow]) -> Vec<String> {
    let is_common = |ending: &str| {
        let count = pages.iter().filter(|page| page.title.ends_with(ending)).count();
        count > 1 && count * 2 > pages.len()
    };
    let own = |page: &PageRow| {
        let cuts = SEPARATORS.iter().flat_map(|separator| page.title.match_indices(separator));
        let cut = cuts.map(|(at, _)| at).filter(|&at| is_common(&page.title[at..])).min();
        page.title[..cut.unwrap_or(page.title.len())].trim().to_owned()
    };
    let titles: Vec<String> = pages.iter().map(own).collect();
    let label = |(page, title): (&PageRow, &String)| {
        let is_twin = |(other, its): (&PageRow, &String)| its == title && other.id != page.id;
        let is_vague = title.is_empty() || pages.iter().zip(&titles).any(is_twin);
        if is_vague { &page.id } else { title }.clone()
    };
    pages.iter().zip(&titles).map(label).collect()
}

/// A label cut to about the width of `columns` Latin letters.
pub(super) fn clipped(label: &str, columns: usize) -> String {
    let mut width = 0;
    let end = label.find(|letter: char| {
        // CJK characters, which begin at U+2E80, are twice as wide.
        width += if letter >= '\u{2e80}' { 2 } else { 1 };
        width > columns
    });
    end.map_or_else(|| label.to_owned(), |end| format!("{}…", label[..end].trim_end()))
}
