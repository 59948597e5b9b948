//! `TERM name := ...;`

use super::cursor::Cursor;
use super::lexer::{Class, Token};
use super::{MAX_TERMS, Parsed};
use crate::formula::Operand;
use crate::shape::{Kind, Shape};

/// What follows the keyword of a named shape.
#[derive(Clone, Copy)]
enum Form {
    /// The positions of corners with these degrees.
    Corners(&'static [f64]),
    /// The parameters of a smooth function.
    Smooth(Kind, &'static [Parameter]),
    Singletons,
}

#[derive(Clone, Copy)]
enum Parameter {
    Position,
    Positive,
    NonZero,
}

use Parameter::{NonZero, Position, Positive};

const FORMS: [(&str, Form); 9] = [
    ("TRIAN", Form::Corners(&[0.0, 1.0, 0.0])),
    ("TRAPE", Form::Corners(&[0.0, 1.0, 1.0, 0.0])),
    ("GAUSS", Form::Smooth(Kind::Gauss, &[Position, Positive])),
    ("GAUSS2", Form::Smooth(Kind::Gauss2, &[Position, Positive, Position, Positive])),
    ("GBELL", Form::Smooth(Kind::Bell, &[NonZero, Positive, Position])),
    ("SIGM", Form::Smooth(Kind::Sigmoid, &[NonZero, Position])),
    ("DSIGM", Form::Smooth(Kind::SigmoidDifference, &[NonZero, Position, NonZero, Position])),
    ("COSINE", Form::Smooth(Kind::Cosine, &[Positive, Position])),
    ("SINGLETONS", Form::Singletons),
];

/// The `name :=` after `TERM`.
pub(super) fn name<'a, 'n>(
    cursor: &mut Cursor<'a>,
    taken: impl Iterator<Item = &'n str>,
) -> Parsed<Token<'a>> {
    cursor.within(cursor.terms, MAX_TERMS, "terms")?;
    cursor.terms += 1;
    let name = cursor.new_name("a term's name", taken)?;
    cursor.expect(":=")?;
    Ok(name)
}

/// A membership function and its closing semicolon.
pub(super) fn shape(cursor: &mut Cursor<'_>, inputs: &[String]) -> Parsed<Shape> {
    let next = cursor.peek();
    let shape = if next.is("(") {
        Shape::new(Kind::Points, points(cursor, inputs, true)?)
    } else if next.class == Class::Number
        || next.is("-")
        || next.is("+")
        || inputs.iter().any(|input| next.is(input))
    {
        Shape::new(Kind::Singletons, vec![cursor.operand(inputs)?, Operand::Number(1.0)])
    } else {
        let index =
            cursor.one_of("points, a number or a shape", FORMS.iter().map(|form| form.0))?;
        named(cursor, FORMS[index].1, inputs)?
    };
    cursor.expect(";")?;
    Ok(shape)
}

fn named(cursor: &mut Cursor<'_>, form: Form, inputs: &[String]) -> Parsed<Shape> {
    match form {
        Form::Singletons => Ok(Shape::new(Kind::Singletons, points(cursor, inputs, false)?)),
        Form::Corners(degrees) => {
            let mut operands = Vec::new();
            for &degree in degrees {
                operands
                    .extend([position_after(cursor, inputs, &operands)?, Operand::Number(degree)]);
            }
            Ok(Shape::new(Kind::Points, operands))
        }
        Form::Smooth(kind, parameters) => {
            let operands = parameters.iter().map(|&wanted| parameter(cursor, wanted, inputs));
            Ok(Shape::new(kind, operands.collect::<Parsed<_>>()?))
        }
    }
}

fn parameter(cursor: &mut Cursor<'_>, wanted: Parameter, inputs: &[String]) -> Parsed<Operand> {
    let token = cursor.peek();
    match (wanted, cursor.operand(inputs)?) {
        (Positive, Operand::Number(n)) if n <= 0.0 => {
            Err(cursor.error_at(token, "a number above 0"))
        }
        (NonZero, Operand::Number(0.0)) => Err(cursor.error_at(token, "a number other than 0")),
        (_, operand) => Ok(operand),
    }
}

/// One `(position, degree)` or more, as a flat list.
fn points(cursor: &mut Cursor<'_>, inputs: &[String], ordered: bool) -> Parsed<Vec<Operand>> {
    let mut operands = Vec::new();
    loop {
        cursor.expect("(")?;
        operands.push(position_after(cursor, inputs, if ordered { &operands } else { &[] })?);
        cursor.expect(",")?;
        operands.push(cursor.fraction(inputs)?);
        cursor.expect(")")?;
        if !cursor.eat(",") && !cursor.peek().is("(") {
            return Ok(operands);
        }
    }
}

/// A position that is not left of the last of the `earlier` points.
fn position_after(
    cursor: &mut Cursor<'_>,
    inputs: &[String],
    earlier: &[Operand],
) -> Parsed<Operand> {
    let token = cursor.peek();
    match (earlier, cursor.operand(inputs)?) {
        ([.., Operand::Number(last), _], Operand::Number(next)) if next < *last => Err(cursor
            .error_at(
                token,
                &format!("a position of {last} or more, as points run from left to right"),
            )),
        (_, position) => Ok(position),
    }
}
