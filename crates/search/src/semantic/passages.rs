//! The texts that stand for a section when it is embedded.

use trawline_model::StoreError;
use trawline_model::index::{IndexReader, SectionAddress, StoredSection};

/// About the 256 tokens that the default model reads. A longer text is embedded in parts.
const PART_BYTES: usize = 1200;
/// The most that a title or a heading takes of each part.
const LABEL_BYTES: usize = 200;
/// The sections whose cards are asked for at once.
const FETCHED_TOGETHER: usize = 500;

/// Visits each of `places` with the texts to embed for it.
///
/// # Errors
/// If the index fails, or `each` does.
pub fn each_passage<E: From<StoreError>>(
    index: &dyn IndexReader,
    places: &[SectionAddress],
    mut each: impl FnMut(SectionAddress, Vec<String>) -> Result<(), E>,
) -> Result<(), E> {
    for batch in places.chunks(FETCHED_TOGETHER) {
        index.prefetch(&mut batch.iter().copied())?;
        for of_page in batch.chunk_by(|a, b| a.page == b.page) {
            let title = index.page(of_page[0].page)?.title;
            for &place in of_page {
                each(place, passages(&title, &index.section(place.section)?))?;
            }
        }
    }
    Ok(())
}

/// Even parts of the section's text, each under the title and heading that say what it is about.
fn passages(title: &str, section: &StoredSection) -> Vec<String> {
    // A title is often the top heading and then the site's name, which says nothing of the page.
    let top = section.trail.first().unwrap_or(&section.heading);
    let title = if !top.is_empty() && title.starts_with(top) { top } else { title };
    let heading = if title == section.heading { "" } else { &section.heading };
    let [title, heading] = [title, heading].map(|it| &it[..it.floor_char_boundary(LABEL_BYTES)]);
    let mut rest = section.text.trim();
    let mut passages = Vec::new();
    for parts_left in (1..=rest.len().div_ceil(PART_BYTES).max(1)).rev() {
        let (part, after) = rest.split_at(cut(rest, rest.len() / parts_left));
        let lines = [title, heading, part.trim()].into_iter().filter(|line| !line.is_empty());
        passages.push(lines.collect::<Vec<_>>().join("\n"));
        rest = after;
    }
    passages.retain(|passage| !passage.is_empty());
    passages
}

/// The first end of a sentence, line or word that comes soon after `at`.
fn cut(text: &str, at: usize) -> usize {
    let at = text.floor_char_boundary(at);
    let ahead = &text[at..text.floor_char_boundary(at + PART_BYTES / 8)];
    let after = |end: &str| ahead.find(end).map(|found| found + end.len());
    at + [". ", "。", "\n", " "].into_iter().find_map(after).unwrap_or(0)
}

#[cfg(test)]
mod tests {
    use super::{StoredSection, passages};

    fn section(heading: &str, text: &str) -> StoredSection {
        StoredSection { heading: heading.into(), text: text.into(), ..StoredSection::default() }
    }

    #[test]
    fn a_short_section_is_one_passage_that_repeats_no_heading() {
        assert_eq!(
            passages("Keys", &section("Rotation", "Monthly.")),
            ["Keys\nRotation\nMonthly."]
        );
        assert_eq!(passages("Keys | Docs", &section("Keys", "")), ["Keys"]);
        assert!(passages("", &section("", " ")).is_empty());
    }

    #[test]
    fn every_character_of_a_long_section_is_in_one_of_its_parts() {
        for text in ["A sentence of words. ".repeat(200), "語".repeat(1400)] {
            let parts = passages("", &section("", &text));
            assert_eq!(parts.len(), 4);
            assert_eq!(parts.concat().replace(' ', ""), text.replace(' ', ""));
        }
    }
}
