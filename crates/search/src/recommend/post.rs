//! A post, and which of its text is prose and which is code.

use serde::Serialize;

use crate::query::{Mention, Query};

/// Only this much of each part of a post is read. It is many screens of text; what follows is a
/// pasted log.
const MAX_POST_BYTES: usize = 64 << 10;

/// Only this many words of each part are searched for.
const MAX_WORDS: usize = 1000;

/// What a mention in the text and in code counts for, where one in the title counts for 1.
const IN_TEXT: f32 = 0.4;
const IN_CODE: f32 = 0.2;

/// A ticket, a question or a forum post, in plain text or Markdown.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, utoipa::ToSchema)]
pub struct Post {
    /// Its subject.
    pub title: String,
    /// Its text, which may hold fenced code.
    pub text: String,
    /// Code or error messages that come with it.
    pub code: String,
}

/// One of the fields of a [`Post`].
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, utoipa::ToSchema)]
#[serde(rename_all = "lowercase")]
pub enum Part {
    /// [`Post::title`].
    Title,
    /// [`Post::text`].
    Text,
    /// [`Post::code`].
    Code,
}

/// A line of a post.
pub(super) struct Line<'a> {
    pub part: Part,
    /// The characters of its part before it.
    pub offset: usize,
    pub text: &'a str,
    pub is_code: bool,
}

impl Post {
    /// Whether it says nothing.
    #[must_use]
    pub fn is_empty(&self) -> bool {
        [&self.title, &self.text, &self.code].iter().all(|part| part.trim().is_empty())
    }

    /// Its title, else the first words of its text or code.
    #[must_use]
    pub fn headline(&self) -> String {
        const WORDS: usize = 16;
        const BYTES: usize = 200;
        let parts = [&self.title, &self.text, &self.code];
        let part =
            parts.into_iter().find(|part| !part.trim().is_empty()).map_or("", |part| part.trim());
        let end = part.floor_char_boundary(BYTES);
        let mut words = part[..end].split_whitespace();
        let line = words.by_ref().take(WORDS).collect::<Vec<_>>().join(" ");
        if words.next().is_some() || end < part.len() { line + "…" } else { line }
    }

    /// Its title and text without fenced code.
    #[must_use]
    pub fn prose(&self) -> String {
        let lines = self.lines().filter(|line| !line.is_code);
        lines.flat_map(|line| [line.text.trim_end(), "\n"]).collect()
    }

    /// Its words. Nothing in a post is query syntax.
    pub(crate) fn query(&self) -> Query {
        let has_title = !self.title.trim().is_empty();
        let (mut query, mut part, mut start) = (Query::default(), Part::Title, 0);
        for line in self.lines() {
            if line.part != part {
                (part, start) = (line.part, query.words.len());
            }
            let is_title = line.part == Part::Title;
            // The first line stands for a missing title.
            let is_subject = !line.is_code && (is_title || !has_title && query.words.is_empty());
            let weight = match (line.is_code, is_subject) {
                (true, _) => IN_CODE,
                (false, true) => 1.0,
                (false, false) => IN_TEXT,
            };
            let mention = Mention { weight, is_code: line.is_code, is_code_name: false };
            query.add_line(line.text, mention, is_subject, start + MAX_WORDS);
        }
        query
    }

    /// The texts that are embedded for it, each with its share of the post's vector.
    #[must_use]
    pub fn gist(&self) -> Vec<(String, f32)> {
        let whole = [&self.title, &self.text, &self.code].map(|part| part.trim()).join("\n");
        let texts = [(self.title.clone(), 0.2), (whole, 0.8)];
        texts.into_iter().filter(|(text, _)| !text.trim().is_empty()).collect()
    }

    pub(super) fn lines(&self) -> impl Iterator<Item = Line<'_>> {
        let parts =
            [(Part::Title, &self.title), (Part::Text, &self.text), (Part::Code, &self.code)];
        parts.into_iter().flat_map(|(part, text)| {
            let (mut offset, mut is_fenced) = (0, false);
            let read = &text[..text.floor_char_boundary(MAX_POST_BYTES)];
            read.split_inclusive('\n').filter_map(move |text| {
                let line = Line { part, offset, text, is_code: is_fenced || part == Part::Code };
                offset += text.chars().count();
                is_fenced ^= is_fence(text);
                (!is_fence(text)).then_some(line)
            })
        })
    }
}

/// Whether a line opens or closes a block of code, and holds nothing else but a language's name.
#[must_use]
pub fn is_fence(line: &str) -> bool {
    let line = line.trim();
    (line.starts_with("```") || line.starts_with("~~~"))
        && !line.trim_start_matches(['`', '~', ' ']).contains(['`', ' '])
}
