//! A text of which stretches are set aside.

use std::ops::Range;
use std::sync::LazyLock;

use regex::Regex;
use trawline_search::{Part, is_fence};

use super::{Kind, SetAside, pattern};

/// The widths at which mail programs fold lines.
const FOLDED: Range<usize> = 60..80;

pub(super) struct Text<'a> {
    whole: &'a str,
    /// The same bytes, with spaces for all that is set aside but line breaks.
    left: String,
    spans: Vec<(Range<usize>, Kind)>,
}

/// A line of which something is left, without the spaces around that.
#[derive(Clone)]
pub(super) struct Line {
    pub at: Range<usize>,
    /// Whether the line before it is blank.
    pub starts_paragraph: bool,
    /// Whether it is fenced as code, or is such a fence.
    pub is_code: bool,
}

impl<'a> Text<'a> {
    pub fn new(whole: &'a str) -> Self {
        // A carriage return alone ends a line too.
        let left = whole.replace("\r\n", " \n").replace('\r', "\n");
        Self { whole, left, spans: Vec::new() }
    }

    pub fn left(&self) -> &str {
        &self.left
    }

    pub fn of(&self, line: &Line) -> &str {
        &self.left[line.at.clone()]
    }

    pub fn has_words(&self) -> bool {
        self.has_words_before(self.left.len())
    }

    pub fn has_words_before(&self, end: usize) -> bool {
        self.left[..end].rfind(char::is_alphanumeric).is_some()
    }

    pub fn lines(&self) -> Vec<Line> {
        let (mut lines, mut start, mut is_fenced, mut starts_paragraph) =
            (Vec::new(), 0, false, true);
        for line in self.left.split_inclusive('\n') {
            let at = start + line.len() - line.trim_start().len()..start + line.trim_end().len();
            if !at.is_empty() {
                lines.push(Line {
                    at: at.clone(),
                    starts_paragraph,
                    is_code: is_fenced || is_fence(line),
                });
                is_fenced ^= is_fence(line);
            }
            (start, starts_paragraph) = (start + line.len(), at.is_empty());
        }
        lines
    }

    /// The lines that are not code.
    pub fn prose(&self) -> Vec<Line> {
        let mut lines = self.lines();
        lines.retain(|line| !line.is_code);
        lines
    }

    /// Whether anything is set aside that mail has.
    pub fn is_mail(&self) -> bool {
        self.spans.iter().any(|(_, kind)| !matches!(kind, Kind::Markup | Kind::Template))
    }

    /// Sets aside what is left of these bytes.
    pub fn remove(&mut self, at: Range<usize>, kind: Kind) {
        let blank = |byte| if byte == b'\n' { '\n' } else { ' ' };
        let spaces: String = self.left[at.clone()].bytes().map(blank).collect();
        self.left.replace_range(at.clone(), &spaces);
        self.spans.push((at, kind));
    }

    /// Sets markup aside, and has it count as a fence around code.
    pub fn make_fence(&mut self, at: Range<usize>) {
        self.remove(at.clone(), Kind::Markup);
        self.left.replace_range(at.start..at.start + 3, "```");
    }

    /// What is left, without the room that the rest took, and without the line breaks that a mail
    /// program has put inside sentences.
    pub fn kept(&self) -> String {
        let lines = self.lines();
        let is_folded = |pair: &[Line]| {
            let (line, next) = (self.of(&pair[0]), self.of(&pair[1]));
            let next_word = next.split(' ').next().unwrap_or(next).chars().count();
            !(pair[0].is_code || pair[1].is_code || pair[1].starts_paragraph)
                && line.chars().count() <= FOLDED.end
                && line.chars().count() + 1 + next_word >= FOLDED.start
        };
        if self.spans.is_empty() && !lines.windows(2).any(is_folded) {
            return self.whole.to_owned();
        }
        let mut kept = String::with_capacity(self.left.len());
        for (at, line) in lines.iter().enumerate() {
            let mut gap = if at > 0 && is_folded(&lines[at - 1..=at]) { " " } else { "\n" };
            for word in self.of(line).split_whitespace() {
                kept.extend([if kept.is_empty() { "" } else { gap }, word]);
                gap = " ";
            }
        }
        kept
    }

    /// What is left, with each character in its place.
    pub fn masked(&self) -> String {
        let character = |(at, _)| self.left[at..].chars().next().unwrap_or(' ');
        self.whole.char_indices().map(character).collect()
    }

    /// The stretches in order and in characters. One that lies within another is part of that.
    pub fn set_aside(mut self, field: Part) -> Vec<SetAside> {
        self.spans.sort_by_key(|(at, _)| (at.start, std::cmp::Reverse(at.end)));
        let (mut all, mut done, mut characters) = (Vec::<SetAside>::new(), 0, 0);
        for (at, kind) in self.spans {
            if at.end <= done {
                continue;
            }
            let first = at.start.max(done);
            let (between, own) = (&self.whole[done..first], &self.whole[first..at.end]);
            let start = characters + between.chars().count();
            (done, characters) = (at.end, start + own.chars().count());
            match all.last_mut() {
                Some(last) if last.kind == kind && between.trim().is_empty() => {
                    last.end = characters;
                }
                _ => all.push(SetAside { field, start, end: characters, kind }),
            }
        }
        all
    }
}

/// The bytes of each sentence of a line that starts at `offset`.
pub(super) fn sentences(line: &str, offset: usize) -> impl Iterator<Item = Range<usize>> {
    let mut start = 0;
    std::iter::from_fn(move || {
        start = line.len() - line[start..].trim_start().len();
        let rest = Some(&line[start..]).filter(|rest| !rest.is_empty())?;
        let mut ends = rest.match_indices(['.', '!', '?', '。', '！', '？']);
        let end = ends.find(|(at, mark)| !mark.is_ascii() || rest[at + 1..].starts_with(' '));
        let first = start;
        start += end.map_or(rest.len(), |(at, mark)| at + mark.len());
        Some(offset + first..offset + start)
    })
}

pub(super) fn word_count(text: &str) -> usize {
    text.split_whitespace().count()
}

pub(super) fn asks(text: &str) -> bool {
    text.contains(['?', '？', '؟'])
}

/// Whether the writer speaks of themselves, as no footer or template does.
pub(super) fn is_first_person(text: &str) -> bool {
    static OWN: LazyLock<Regex> = LazyLock::new(|| {
        pattern(
            r"(?-u:\b)(?:I|[Mm]y|[Ww]e (?:need|want|would like|can't|cannot)|(?:do|can|should) we)(?:[ '’?]|$)",
        )
    });
    OWN.is_match(text)
}

/// Whether a line begins with what could be a person's name, and holds no sentence.
pub(super) fn is_name(line: &str) -> bool {
    const PARTICLES: [&str; 10] = ["i.", "de", "da", "di", "van", "von", "der", "den", "la", "bin"];
    let line = line.trim_matches(['-', '–', '—', '~', '*', '_', ' ', '.']);
    let name = line.split([',', '|', '(', '<', '·', '–', '—']).next().unwrap_or_default();
    let is_word = |word: &str| {
        (!word.starts_with(char::is_lowercase) || PARTICLES.contains(&word))
            && word.chars().all(|it| it.is_alphabetic() || "-.'’".contains(it))
    };
    (2..=40).contains(&name.trim().chars().count())
        && (name.contains(char::is_uppercase) || name.chars().count() <= 8)
        && word_count(name) <= 4
        && word_count(line) <= 10
        && !asks(line)
        && name.split_whitespace().all(is_word)
}
