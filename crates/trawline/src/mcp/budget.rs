//! Keeping a reply within a number of characters, and cutting it where a reader would.

use pulldown_cmark::{Event, Options, Parser, Tag};

pub const LEAST: usize = 500;
pub const MOST: usize = 200_000;
/// Kept free for the last line, which says how to get the rest.
const ENDING: usize = 120;

/// A reply that never grows past its budget.
pub struct Reply {
    text: String,
    /// The characters that may still be added before the ending.
    room: usize,
}

impl Reply {
    /// A reply that opens with `heading`, which gets a third of the budget at most.
    pub fn new(max_chars: usize, heading: &str) -> Result<Self, String> {
        if !(LEAST..=MOST).contains(&max_chars) {
            return Err(format!("max_chars must be from {LEAST} to {MOST}"));
        }
        let mut reply = Self { text: String::new(), room: max_chars - ENDING };
        reply.push(first(heading, max_chars / 3));
        reply.push("\n\n");
        Ok(reply)
    }

    /// Adds the items that fit whole, and returns how many. The first is cut if it must be, so
    /// that asking for the rest always gets further.
    pub fn list(&mut self, items: impl IntoIterator<Item = String>) -> usize {
        let mut count = 0;
        for item in items {
            let fitting = first(&item, self.room);
            if fitting.len() < item.len() && count > 0 {
                break;
            }
            self.push(fitting);
            count += 1;
        }
        count
    }

    /// Adds as much of `markdown` from `start` on as fits, and returns where the rest begins.
    pub fn prose(&mut self, markdown: &str, start: usize) -> usize {
        let limit = start + first(&markdown[start..], self.room).len();
        let end = if limit == markdown.len() { limit } else { best_cut(markdown, start, limit) };
        self.push(&markdown[start..end]);
        end
    }

    pub fn finish(self, ending: Option<String>) -> String {
        let text = self.text.trim_end();
        ending.map_or_else(|| text.to_owned(), |it| format!("{text}\n\n{}", first(&it, ENDING - 2)))
    }

    fn push(&mut self, text: &str) {
        self.room = self.room.saturating_sub(text.chars().count());
        self.text.push_str(text);
    }
}

fn first(text: &str, characters: usize) -> &str {
    text.char_indices().nth(characters).map_or(text, |(end, _)| &text[..end])
}

/// The last place up to `limit` where a section starts; else a block, a line or a word. A section
/// must leave half of the room used, and anything else a quarter.
fn best_cut(markdown: &str, start: usize, limit: usize) -> usize {
    let (mut section, mut block, mut after_heading) = (None, None, false);
    // The text is parsed from its top, as `start` may lie inside a listing.
    let events = Parser::new_ext(markdown, Options::ENABLE_TABLES).into_offset_iter();
    for (event, range) in events.take_while(|(_, range)| range.start <= limit) {
        let is_heading = match event {
            Event::Start(Tag::Heading { .. }) => true,
            Event::Start(Tag::Paragraph | Tag::CodeBlock(_) | Tag::Item | Tag::Table(_)) => false,
            _ => continue,
        };
        // A heading stays with what follows it.
        if !std::mem::replace(&mut after_heading, is_heading) {
            block = Some(markdown[..range.start].rfind('\n').map_or(0, |feed| feed + 1));
            section = if is_heading { block } else { section };
        }
    }
    let after = |mark| markdown[..limit].rfind(mark).map(|at| at + 1);
    let places = [(section, 2), (block, 4), (after('\n'), 4), (after(' '), 4)];
    let is_far = |(place, share): (Option<usize>, usize)| {
        place.filter(|&place| place > start + (limit - start) / share)
    };
    places.into_iter().find_map(is_far).unwrap_or(limit)
}

#[cfg(test)]
mod tests {
    use super::{LEAST, Reply};

    fn parts(markdown: &str) -> Vec<&str> {
        let (mut parts, mut start) = (Vec::new(), 0);
        while start < markdown.len() {
            let mut reply = Reply::new(LEAST, "Title").unwrap();
            let end = reply.prose(markdown, start);
            assert!(reply.finish(Some("more ".repeat(50))).chars().count() <= LEAST);
            parts.push(&markdown[start..end]);
            start = end;
        }
        parts
    }

    #[test]
    fn a_comment_in_a_listing_is_not_taken_for_a_heading() {
        let prose = "word ".repeat(40);
        let listing = format!("```sh\nls\n\n# {prose}\n```\n");
        let markdown = format!("{prose}\n\n## Use\n\n{listing}");
        assert_eq!(parts(&markdown)[1], format!("## Use\n\n{listing}"));
    }

    #[test]
    fn text_without_any_break_is_cut_between_characters() {
        let markdown = "語".repeat(2_000);
        assert_eq!(parts(&markdown).concat(), markdown);
    }
}
