//! The FCL grammar, by recursive descent. Names are resolved as they are read, so every fault has
//! a position. This file reads the frame: function blocks and their variables.

mod cursor;
mod defuzzify;
mod formula;
mod lexer;
mod rules;
mod terms;

use cursor::Cursor;
use lexer::{Class, Token};

use crate::controller::{Controller, InputTerm};
use crate::error::ParseError;
use crate::output::Output;

/// The largest rule file, in bytes.
pub const MAX_SOURCE_BYTES: usize = 2 << 20;
/// How deeply brackets, `NOT` and function calls may nest.
pub const MAX_NESTING: usize = 64;
/// The most variables in a function block.
pub const MAX_VARIABLES: usize = 256;
/// The most terms in a file.
pub const MAX_TERMS: usize = 2_000;
/// The most rules in a file.
pub const MAX_RULES: usize = 10_000;
/// The most points in the terms that the rules of a file conclude, which bounds an evaluation.
pub const MAX_CONCLUDED_POINTS: usize = 10_000_000;

type Parsed<T> = Result<T, ParseError>;

pub(crate) fn one(source: &str) -> Parsed<Controller> {
    let mut cursor = Cursor::new(source)?;
    let controller = function_block(&mut cursor)?;
    if cursor.peek().class != Class::End {
        return Err(cursor.error("the end of the file after one function block"));
    }
    Ok(controller)
}

pub(crate) fn all(source: &str) -> Parsed<Vec<Controller>> {
    let mut cursor = Cursor::new(source)?;
    let mut controllers = vec![function_block(&mut cursor)?];
    while cursor.peek().class != Class::End {
        controllers.push(function_block(&mut cursor)?);
    }
    Ok(controllers)
}

/// A variable as `VAR_INPUT` or `VAR_OUTPUT` declares it.
#[derive(Clone, Copy)]
struct Declaration<'a> {
    name: Token<'a>,
    initial: f64,
    range: Option<(f64, f64)>,
}

/// A function block as far as it has been read.
#[derive(Default)]
struct Draft<'a> {
    controller: Controller,
    outputs: Vec<(Declaration<'a>, Option<Output>)>,
    /// Where each rule block starts. They are read last, as they may stand before their terms.
    rule_blocks: Vec<usize>,
}

const SECTIONS: [&str; 6] =
    ["VAR_INPUT", "VAR_OUTPUT", "FUZZIFY", "DEFUZZIFY", "RULEBLOCK", "END_FUNCTION_BLOCK"];

fn at_section(cursor: &Cursor<'_>) -> bool {
    let next = cursor.peek();
    next.class == Class::End || SECTIONS.iter().any(|section| next.is(section))
}

fn function_block(cursor: &mut Cursor<'_>) -> Parsed<Controller> {
    cursor.expect("FUNCTION_BLOCK")?;
    let mut draft = Draft::default();
    if cursor.peek().class == Class::Word && !at_section(cursor) {
        cursor.advance().text.clone_into(&mut draft.controller.name);
    }
    loop {
        match SECTIONS[cursor.one_of("a section", SECTIONS.into_iter())?] {
            section @ ("VAR_INPUT" | "VAR_OUTPUT") => {
                draft.variables(cursor, section == "VAR_INPUT")?;
            }
            "FUZZIFY" => draft.fuzzify(cursor)?,
            "DEFUZZIFY" => draft.defuzzify(cursor)?,
            "RULEBLOCK" => {
                draft.rule_blocks.push(cursor.position);
                while !at_section(cursor) && !cursor.advance().is("END_RULEBLOCK") {}
            }
            _ => return draft.finish(cursor),
        }
    }
}

impl<'a> Draft<'a> {
    fn output_names(&self) -> impl Iterator<Item = &str> + Clone {
        self.outputs.iter().map(|(declared, _)| declared.name.text)
    }

    fn variables(&mut self, cursor: &mut Cursor<'a>, are_inputs: bool) -> Parsed<()> {
        const NEXT: &str = "a variable's name or `END_VAR`";
        while !cursor.eat("END_VAR") {
            if at_section(cursor) {
                return Err(cursor.error(NEXT));
            }
            cursor.within(
                self.controller.inputs.len() + self.outputs.len(),
                MAX_VARIABLES,
                "variables",
            )?;
            let name =
                cursor.new_name(NEXT, self.controller.inputs().chain(self.output_names()))?;
            cursor.expect(":")?;
            cursor.one_of("a type", ["REAL", "LREAL", "INT"].into_iter())?;
            let initial = if cursor.eat(":=") { cursor.number()? } else { 0.0 };
            cursor.expect(";")?;
            // The next variable may itself be called `range`.
            let has_range = cursor.look(1).is(":=") && cursor.eat("RANGE");
            let range = has_range.then(|| cursor.range()).transpose()?;
            if are_inputs {
                self.controller.inputs.push(name.text.to_owned());
            } else {
                self.outputs.push((Declaration { name, initial, range }, None));
            }
        }
        Ok(())
    }

    fn fuzzify(&mut self, cursor: &mut Cursor<'a>) -> Parsed<()> {
        let Controller { inputs, terms, .. } = &mut self.controller;
        let input = cursor.one_of("an input", inputs.iter().map(String::as_str))?;
        while !cursor.eat("END_FUZZIFY") {
            if cursor.eat("RANGE") {
                // Terms are defined everywhere, so an input's range changes nothing.
                cursor.range()?;
            } else if cursor.eat("TERM") {
                let taken = terms.iter().filter(|term| term.input == input).map(|term| &*term.name);
                let name = terms::name(cursor, taken)?.text.to_owned();
                terms.push(InputTerm { input, name, shape: terms::shape(cursor, inputs)? });
            } else {
                return Err(cursor.error("`TERM` or `END_FUZZIFY`"));
            }
        }
        Ok(())
    }

    fn defuzzify(&mut self, cursor: &mut Cursor<'a>) -> Parsed<()> {
        let name = cursor.peek();
        let index = cursor.one_of("an output", self.output_names())?;
        let (declared, output) = &mut self.outputs[index];
        if output.is_some() {
            return Err(cursor.error_at(name, "an output that has no DEFUZZIFY block yet"));
        }
        *output = Some(defuzzify::block(cursor, *declared, &self.controller.inputs)?);
        Ok(())
    }

    fn finish(self, cursor: &mut Cursor<'a>) -> Parsed<Controller> {
        let Self { mut controller, outputs, rule_blocks } = self;
        for (declared, output) in outputs {
            let missing = || cursor.error_at(declared.name, "an output that has a DEFUZZIFY block");
            controller.outputs.push(output.ok_or_else(missing)?);
        }
        let end = cursor.position;
        for start in rule_blocks {
            cursor.position = start;
            rules::block(cursor, &mut controller)?;
        }
        cursor.position = end;
        Ok(controller)
    }
}
