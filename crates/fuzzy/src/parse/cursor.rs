//! A position among the tokens, and the small steps that every part of the grammar takes.

use super::lexer::{Class, Token, tokenize};
use super::{MAX_NESTING, MAX_SOURCE_BYTES, Parsed};
use crate::error::ParseError;
use crate::formula::Operand;

/// Keeps areas and moments, which multiply positions, far from overflow.
pub(super) const MAX_MAGNITUDE: f64 = 1e100;

pub(super) struct Cursor<'a> {
    source: &'a str,
    tokens: Vec<Token<'a>>,
    pub position: usize,
    depth: usize,
    /// Terms so far, in all function blocks.
    pub terms: usize,
    /// Rules so far, in all function blocks.
    pub rules: usize,
    pub points: usize,
}

impl<'a> Cursor<'a> {
    pub fn new(source: &'a str) -> Parsed<Self> {
        if source.len() > MAX_SOURCE_BYTES {
            let expected = format!("a file of at most {MAX_SOURCE_BYTES} bytes");
            return Err(ParseError::at(source, 0, &expected, &source.len().to_string()));
        }
        let source = source.trim_start_matches('\u{feff}');
        Ok(Self {
            source,
            tokens: tokenize(source)?,
            position: 0,
            depth: 0,
            terms: 0,
            rules: 0,
            points: 0,
        })
    }

    pub fn peek(&self) -> Token<'a> {
        self.look(0)
    }

    pub fn look(&self, ahead: usize) -> Token<'a> {
        self.tokens[(self.position + ahead).min(self.tokens.len() - 1)]
    }

    pub fn advance(&mut self) -> Token<'a> {
        let token = self.peek();
        self.position += usize::from(token.class != Class::End);
        token
    }

    /// Steps over `text` if it comes next.
    pub fn eat(&mut self, text: &str) -> bool {
        let found = self.peek().is(text);
        self.position += usize::from(found);
        found
    }

    pub fn expect(&mut self, text: &str) -> Parsed<()> {
        if self.eat(text) { Ok(()) } else { Err(self.error(&format!("`{text}`"))) }
    }

    pub fn error(&self, expected: &str) -> ParseError {
        self.error_at(self.peek(), expected)
    }

    pub fn error_at(&self, token: Token<'_>, expected: &str) -> ParseError {
        ParseError::at(self.source, token.offset, expected, &token.describe())
    }

    /// Refuses the next item if `count` of them already reach `limit`.
    pub fn within(&self, count: usize, limit: usize, items: &str) -> Parsed<()> {
        if count < limit { Ok(()) } else { Err(self.error(&format!("at most {limit} {items}"))) }
    }

    /// Parses something that may contain itself, without letting the stack overflow.
    pub fn nested<T>(&mut self, parse: impl FnOnce(&mut Self) -> Parsed<T>) -> Parsed<T> {
        self.within(self.depth, MAX_NESTING, "levels of nesting")?;
        self.depth += 1;
        let parsed = parse(self);
        self.depth -= 1;
        parsed
    }

    /// A name that differs from all those `in_use`.
    pub fn new_name<'n>(
        &mut self,
        what: &str,
        mut in_use: impl Iterator<Item = &'n str>,
    ) -> Parsed<Token<'a>> {
        let token = self.peek();
        if token.class != Class::Word {
            return Err(self.error(what));
        }
        if in_use.any(|name| token.is(name)) {
            return Err(self.error("a name that is not yet in use"));
        }
        Ok(self.advance())
    }

    /// The index among `names` of the one that comes next. An error lists them.
    pub fn one_of<'n>(
        &mut self,
        what: &str,
        names: impl Iterator<Item = &'n str> + Clone,
    ) -> Parsed<usize> {
        const SHOWN: usize = 12;
        let token = self.peek();
        if let Some(index) = names.clone().position(|name| token.is(name)) {
            self.advance();
            return Ok(index);
        }
        let mut shown: Vec<_> = names.take(SHOWN + 1).collect();
        match shown.len() {
            0 => shown.push("there is none"),
            1..=SHOWN => {}
            _ => shown[SHOWN] = "...",
        }
        Err(self.error(&format!("{what} ({})", shown.join(", "))))
    }

    /// The `: KEYWORD;` that ends a setting such as `METHOD : COG;`.
    pub fn setting<T: Copy>(&mut self, choices: &[(&str, T)]) -> Parsed<T> {
        self.expect(":")?;
        let index = self.one_of("an algorithm", choices.iter().map(|choice| choice.0))?;
        self.expect(";")?;
        Ok(choices[index].1)
    }

    pub fn number(&mut self) -> Parsed<f64> {
        let negative = !self.eat("+") && self.eat("-");
        let token = self.advance();
        match token.text.parse::<f64>() {
            _ if token.class != Class::Number => Err(self.error_at(token, "a number")),
            Ok(value) if value <= MAX_MAGNITUDE => Ok(if negative { 0.0 - value } else { value }),
            _ => Err(self.error_at(token, &format!("a number no larger than {MAX_MAGNITUDE:e}"))),
        }
    }

    /// A number, or the name of one of `inputs`.
    pub fn operand(&mut self, inputs: &[String]) -> Parsed<Operand> {
        if self.peek().class == Class::Word {
            self.one_of("a number or an input", inputs.iter().map(String::as_str))
                .map(Operand::Input)
        } else {
            self.number().map(Operand::Number)
        }
    }

    /// An operand from 0 to 1.
    pub fn fraction(&mut self, inputs: &[String]) -> Parsed<Operand> {
        let token = self.peek();
        match self.operand(inputs)? {
            Operand::Number(n) if !(0.0..=1.0).contains(&n) => {
                Err(self.error_at(token, "a number from 0 to 1"))
            }
            operand => Ok(operand),
        }
    }

    /// The `:= (low .. high);` after `RANGE`.
    pub fn range(&mut self) -> Parsed<(f64, f64)> {
        self.expect(":=")?;
        self.expect("(")?;
        let low = self.number()?;
        self.expect("..")?;
        let token = self.peek();
        let high = self.number()?;
        if high <= low {
            return Err(self.error_at(token, &format!("an upper bound above {low}")));
        }
        self.expect(")")?;
        self.expect(";")?;
        Ok((low, high))
    }

    /// The tokens from position `start` to here on one line, without comments.
    pub fn text_since(&self, start: usize) -> String {
        let mut text = String::new();
        let mut end = usize::MAX;
        for token in &self.tokens[start..self.position] {
            if token.offset > end {
                text.push(' ');
            }
            text.push_str(token.text);
            end = token.offset + token.text.len();
        }
        text
    }
}
