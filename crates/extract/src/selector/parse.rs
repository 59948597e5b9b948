//! The grammar of selectors, over the tokens of CSS.

use cssparser::{ParseError, ParseErrorKind, Parser, ToCss, Token};

/// Tests that one element must all pass.
pub(super) type Compound = Vec<Test>;

#[derive(Clone, Debug)]
pub(super) enum Test {
    Name(String),
    Attribute { name: String, operator: Operator, value: String, any_case: bool },
    Not(Vec<Compound>),
}

#[derive(Clone, Copy, Debug)]
pub(super) enum Operator {
    Exists,
    Equals,
    Word,
    Subtag,
    Prefix,
    Suffix,
    Contains,
}

/// A compound, and whether a `>` stands before it.
pub(super) struct Step {
    pub compound: Compound,
    pub is_child: bool,
}

type Parsed<T> = Result<T, ParseError<String>>;

/// Parses selectors between commas, or says what is wrong with them.
pub(super) fn list(text: &str) -> Result<Vec<Vec<Step>>, String> {
    Parser::new(text).parse_comma_separated(selector).map_err(|error| match error.kind {
        ParseErrorKind::Custom(problem) => problem,
        ParseErrorKind::Basic(_) => "a part of it is missing or out of place".to_owned(),
    })
}

fn selector(parser: &mut Parser<'_>) -> Parsed<Vec<Step>> {
    let mut steps = Vec::new();
    let mut is_child = false;
    loop {
        steps.push(Step { compound: compound(parser, true)?, is_child });
        if parser.is_exhausted() {
            return Ok(steps);
        }
        is_child = parser.try_parse(|parser| parser.expect_delim('>')).is_ok();
    }
}

fn compound(parser: &mut Parser<'_>, may_negate: bool) -> Parsed<Compound> {
    let has = |name: &str, operator, value: &str| Test::Attribute {
        name: name.to_owned(),
        operator,
        value: value.to_owned(),
        any_case: false,
    };
    let mut tests = Vec::new();
    let mut token = parser.next()?.clone();
    let mut is_first = true;
    loop {
        match token {
            Token::Delim('*') if is_first => {}
            Token::Ident(name) if is_first => tests.push(Test::Name(name.to_ascii_lowercase())),
            Token::IDHash(id) | Token::Hash(id) => tests.push(has("id", Operator::Equals, &id)),
            Token::Delim('.') => match parser.next_including_whitespace()?.clone() {
                Token::Ident(class) => tests.push(has("class", Operator::Word, &class)),
                other => return Err(unexpected(&other)),
            },
            Token::SquareBracketBlock => tests.push(parser.parse_nested_block(attribute)?),
            Token::Colon if may_negate => tests.push(negation(parser)?),
            Token::Delim(sibling @ ('+' | '~')) => {
                let problem = format!("the sibling combinator {sibling} is not supported");
                return Err(ParseError::custom(problem));
            }
            other => return Err(unexpected(&other)),
        }
        is_first = false;
        let before = parser.state();
        match parser.next_including_whitespace() {
            Ok(Token::WhiteSpace(_) | Token::Delim('>')) | Err(_) => {
                parser.reset(&before);
                return Ok(tests);
            }
            Ok(next) => token = next.clone(),
        }
    }
}

fn negation(parser: &mut Parser<'_>) -> Parsed<Test> {
    if parser.expect_function_matching("not").is_err() {
        return Err(ParseError::custom("the only pseudo-class supported is :not()"));
    }
    parser.parse_nested_block(|parser| {
        parser.parse_comma_separated(|parser| compound(parser, false)).map(Test::Not)
    })
}

fn attribute(parser: &mut Parser<'_>) -> Parsed<Test> {
    let name = parser.expect_ident()?.to_ascii_lowercase();
    let operator = match parser.next().cloned() {
        Err(_) => {
            let (operator, value) = (Operator::Exists, String::new());
            return Ok(Test::Attribute { name, operator, value, any_case: false });
        }
        Ok(Token::Delim('=')) => Operator::Equals,
        Ok(Token::IncludeMatch) => Operator::Word,
        Ok(Token::DashMatch) => Operator::Subtag,
        Ok(Token::PrefixMatch) => Operator::Prefix,
        Ok(Token::SuffixMatch) => Operator::Suffix,
        Ok(Token::SubstringMatch) => Operator::Contains,
        Ok(other) => return Err(unexpected(&other)),
    };
    let Ok(mut value) = parser.expect_ident_or_string().map(ToString::to_string) else {
        return Err(ParseError::custom("an attribute's value must be a word or in quotes"));
    };
    let any_case = parser.try_parse(|parser| parser.expect_ident_matching("i")).is_ok();
    if any_case {
        value.make_ascii_lowercase();
    }
    Ok(Test::Attribute { name, operator, value, any_case })
}

fn unexpected(token: &Token<'_>) -> ParseError<String> {
    ParseError::custom(format!("{:?} is not expected there", token.to_css_string()))
}
