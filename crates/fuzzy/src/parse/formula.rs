//! The arithmetic after `FUNCTION`.

use std::ops::{Add, Div, Mul, Neg, Rem, Sub};

use super::Parsed;
use super::cursor::Cursor;
use super::lexer::Class;
use crate::formula::{Binary, Formula, Unary};

/// Operators that group from the left, loosest first.
const LEVELS: [&[(&str, Binary)]; 2] =
    [&[("+", f64::add), ("-", f64::sub)], &[("*", f64::mul), ("/", f64::div), ("%", f64::rem)]];

const FUNCTIONS: [(&str, Unary); 7] = [
    ("ABS", f64::abs),
    ("EXP", f64::exp),
    ("LN", f64::ln),
    ("LOG", f64::log10),
    ("SIN", f64::sin),
    ("COS", f64::cos),
    ("TAN", f64::tan),
];

pub(super) fn formula(cursor: &mut Cursor<'_>, inputs: &[String]) -> Parsed<Formula> {
    chain(cursor, inputs, 0)
}

fn chain(cursor: &mut Cursor<'_>, inputs: &[String], level: usize) -> Parsed<Formula> {
    let Some(operators) = LEVELS.get(level) else { return power(cursor, inputs) };
    let first = chain(cursor, inputs, level + 1)?;
    let mut rest = Vec::new();
    while let Some(&(_, apply)) = operators.iter().find(|operator| cursor.eat(operator.0)) {
        rest.push((apply, chain(cursor, inputs, level + 1)?));
    }
    Ok(if rest.is_empty() { first } else { Formula::Chain(Box::new(first), rest) })
}

fn power(cursor: &mut Cursor<'_>, inputs: &[String]) -> Parsed<Formula> {
    cursor.nested(|cursor| {
        if cursor.eat("-") {
            return Ok(Formula::Call(f64::neg, Box::new(power(cursor, inputs)?)));
        }
        let base = atom(cursor, inputs)?;
        if cursor.eat("^") {
            return Ok(Formula::Chain(Box::new(base), vec![(f64::powf, power(cursor, inputs)?)]));
        }
        Ok(base)
    })
}

fn atom(cursor: &mut Cursor<'_>, inputs: &[String]) -> Parsed<Formula> {
    if cursor.peek().class == Class::Word && cursor.look(1).is("(") {
        let index = cursor.one_of("a function", FUNCTIONS.iter().map(|function| function.0))?;
        Ok(Formula::Call(FUNCTIONS[index].1, Box::new(atom(cursor, inputs)?)))
    } else if cursor.eat("(") {
        let inner = formula(cursor, inputs)?;
        cursor.expect(")")?;
        Ok(inner)
    } else {
        cursor.operand(inputs).map(Formula::Operand)
    }
}
