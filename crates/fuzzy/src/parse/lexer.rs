//! From text to words, numbers and symbols.

use crate::error::ParseError;

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(super) enum Class {
    Word,
    Number,
    /// Anything else; the parser says what it wanted instead of a stray character.
    Symbol,
    End,
}

#[derive(Debug, Clone, Copy)]
pub(super) struct Token<'a> {
    pub class: Class,
    pub text: &'a str,
    pub offset: usize,
}

impl Token<'_> {
    /// Whether this is the keyword, symbol or name `text`, in any case.
    pub fn is(&self, text: &str) -> bool {
        self.text.eq_ignore_ascii_case(text)
    }

    /// The token as an error message shows it: short, and without control characters.
    pub fn describe(&self) -> String {
        if self.class == Class::End {
            return "the end of the file".to_owned();
        }
        format!("`{}`", self.text.chars().take(40).collect::<String>().escape_debug())
    }
}

/// The tokens of `source`, the last of which is [`Class::End`].
pub(super) fn tokenize(source: &str) -> Result<Vec<Token<'_>>, ParseError> {
    let mut tokens = Vec::new();
    let mut rest = source;
    loop {
        rest = rest.trim_start();
        let offset = source.len() - rest.len();
        if rest.starts_with("//") {
            rest = rest.trim_start_matches(|c| c != '\n' && c != '\r');
        } else if let Some((_, close)) =
            [("(*", "*)"), ("/*", "*/")].iter().find(|c| rest.starts_with(c.0))
        {
            let Some((_, after)) = rest[2..].split_once(close) else {
                let expected = format!("`{close}` to close this comment");
                return Err(ParseError::at(source, offset, &expected, "the end of the file"));
            };
            rest = after;
        } else {
            let (class, after) = split(rest);
            tokens.push(Token { class, text: &rest[..rest.len() - after.len()], offset });
            if class == Class::End {
                return Ok(tokens);
            }
            rest = after;
        }
    }
}

/// The class of the token that starts `text`, and what follows the token.
fn split(text: &str) -> (Class, &str) {
    let in_word = |c: char| c.is_alphanumeric() || c == '_';
    match text.chars().next() {
        None => (Class::End, text),
        Some(_) if text.starts_with(":=") || text.starts_with("..") => (Class::Symbol, &text[2..]),
        Some(_) if digits(text.strip_prefix('.').unwrap_or(text)).is_some() => {
            (Class::Number, after_number(text))
        }
        Some(c) if in_word(c) => (Class::Word, text.trim_start_matches(in_word)),
        Some(c) => (Class::Symbol, &text[c.len_utf8()..]),
    }
}

/// What follows the digits that start `text`, if any do.
fn digits(text: &str) -> Option<&str> {
    let rest = text.trim_start_matches(|c: char| c.is_ascii_digit());
    (rest.len() < text.len()).then_some(rest)
}

fn after_number(text: &str) -> &str {
    let rest = digits(text).unwrap_or(text);
    // In `0..10` the dots belong to the range.
    let fraction = rest.strip_prefix('.').filter(|after| !after.starts_with('.'));
    let rest = fraction.map_or(rest, |after| digits(after).unwrap_or(after));
    let exponent = rest.strip_prefix(['e', 'E']).map(|e| e.strip_prefix(['+', '-']).unwrap_or(e));
    exponent.and_then(digits).unwrap_or(rest)
}
