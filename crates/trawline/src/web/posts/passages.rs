//! The text of a post in the pieces that are marked up: prose and code, and keywords in both.

use std::ops::Range;

use trawline_engine::{Part, ShownPost, is_fence};

/// Some lines of prose, or of code.
pub(super) struct Passage<'a> {
    pub is_code: bool,
    pub pieces: Vec<Piece<'a>>,
}

pub(super) struct Piece<'a> {
    pub text: &'a str,
    /// The keyword that it is, as the site spells that.
    pub keyword: Option<&'a str>,
    /// Whether the post has had the keyword before, so that the Tab key can pass over it.
    pub is_repeat: bool,
    /// What it is, if it is set aside.
    pub set_aside: Option<&'static str>,
}

/// The passages of the first `limit` characters of a part of a post.
pub(super) fn of(shown: &ShownPost, part: Part, limit: usize) -> Vec<Passage<'_>> {
    let text = match part {
        Part::Title => &shown.post.title,
        Part::Text => &shown.post.text,
        Part::Code => &shown.post.code,
    };
    let text = &text[..text.char_indices().nth(limit).map_or(text.len(), |(end, _)| end)];
    let marks = marks(shown, part, text);
    let set_aside = set_aside(shown, part, text);
    let piece = |range: Range<usize>, set_aside| Piece {
        text: &text[range],
        keyword: None,
        is_repeat: false,
        set_aside,
    };
    let plain = |Range { mut start, end }| {
        let mut pieces = Vec::new();
        let first = set_aside.partition_point(|(at, _)| at.end <= start);
        for (at, label) in set_aside[first..].iter().take_while(|(at, _)| at.start < end) {
            let own = at.start.max(start)..at.end.min(end);
            pieces.extend([piece(start..own.start, None), piece(own.clone(), Some(*label))]);
            start = own.end;
        }
        pieces.into_iter().chain([piece(start..end, None)])
    };
    let passage = |(range, is_code): (Range<usize>, bool)| {
        let (mut pieces, mut done) = (Vec::new(), range.start);
        let first = marks.partition_point(|mark| mark.0.start < range.start);
        for (at, keyword, is_repeat) in marks[first..].iter().take_while(|it| it.0.end <= range.end)
        {
            let marked =
                Piece { keyword: Some(keyword), is_repeat: *is_repeat, ..piece(at.clone(), None) };
            pieces.extend(plain(done..at.start).chain([marked]));
            done = at.end;
        }
        pieces.extend(plain(done..range.end));
        Passage { is_code: is_code || part == Part::Code, pieces }
    };
    between_fences(text).into_iter().map(passage).collect()
}

/// The bytes of each stretch of `text` that is set aside, in order, and what it is.
fn set_aside(shown: &ShownPost, part: Part, text: &str) -> Vec<(Range<usize>, &'static str)> {
    let starts: Vec<usize> = text.char_indices().map(|(at, _)| at).collect();
    let byte = |character: usize| starts.get(character).copied().unwrap_or(text.len());
    let own = shown.cleaned.set_aside.iter().filter(|it| it.field == part);
    own.map(|it| (byte(it.start)..byte(it.end), it.kind.label())).collect()
}

/// The bytes of each keyword in `text`, in order.
fn marks<'a>(shown: &'a ShownPost, part: Part, text: &str) -> Vec<(Range<usize>, &'a str, bool)> {
    let places = shown.keywords.iter().flat_map(|keyword| {
        let places = keyword.positions.iter().enumerate().filter(|(_, place)| place.field == part);
        places.map(|(nth, place)| (place.start..place.end, &*keyword.text, nth > 0))
    });
    let mut places: Vec<_> = places.collect();
    places.sort_by_key(|place| place.0.start);
    let reach = places.last().map_or(0, |place| place.0.end + 1);
    let starts = text.char_indices().map(|(at, _)| at);
    let bytes: Vec<usize> = starts.chain([text.len()]).take(reach).collect();
    let in_bytes = |(at, keyword, is_repeat): (Range<usize>, &'a str, bool)| {
        Some((*bytes.get(at.start)?..*bytes.get(at.end)?, keyword, is_repeat))
    };
    places.into_iter().filter_map(in_bytes).collect()
}

/// The stretches that are not blank, and whether each is fenced as code.
fn between_fences(text: &str) -> Vec<(Range<usize>, bool)> {
    let (mut stretches, mut open) = (Vec::new(), None::<Range<usize>>);
    let (mut at, mut is_code) = (0, false);
    for line in text.split_inclusive('\n') {
        if is_fence(line) {
            stretches.extend(open.take().map(|range| (range, is_code)));
            is_code = !is_code;
        } else if !line.trim().is_empty() {
            open = Some(open.map_or(at, |range| range.start)..at + line.trim_end().len());
        }
        at += line.len();
    }
    stretches.extend(open.map(|range| (range, is_code)));
    stretches
}

#[cfg(test)]
mod tests {
    use super::between_fences;

    #[test]
    fn backticks_and_tildes_both_fence_code() {
        for text in ["Try\n```sh\nls\n```\n", "Try\n~~~\nls\n~~~\n"] {
            let stretches = between_fences(text).into_iter();
            let stretches: Vec<_> = stretches.map(|(at, is_code)| (&text[at], is_code)).collect();
            assert_eq!(stretches, [("Try", false), ("ls", true)]);
        }
    }
}
