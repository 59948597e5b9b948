//! `DEFUZZIFY ... END_DEFUZZIFY`

use super::cursor::{Cursor, MAX_MAGNITUDE};
use super::formula::formula;
use super::{Declaration, Parsed, terms};
use crate::curve;
use crate::formula::Formula;
use crate::operators::{Accumulation, Method};
use crate::output::{Output, Sets, Spike};
use crate::shape::Kind;

/// An output's terms before its range is known. Only one of the two lists is ever filled.
#[derive(Default)]
struct Terms {
    names: Vec<String>,
    areas: Vec<(Kind, Vec<f64>)>,
    spikes: Vec<Spike>,
}

/// The block after the name of the `declared` output.
pub(super) fn block(
    cursor: &mut Cursor<'_>,
    declared: Declaration<'_>,
    inputs: &[String],
) -> Parsed<Output> {
    const ITEMS: [&str; 6] = ["TERM", "METHOD", "DEFAULT", "RANGE", "ACCU", "END_DEFUZZIFY"];
    let Declaration { name, initial, mut range } = declared;
    let mut terms = Terms::default();
    let (mut method, mut method_token) = (Method::Centroid, name);
    let (mut accumulation, mut default) = (None, Some(initial));
    let end = loop {
        let token = cursor.peek();
        match ITEMS[cursor.one_of("a keyword", ITEMS.into_iter())?] {
            "TERM" => terms.read(cursor, inputs)?,
            "METHOD" => (method_token, method) = (cursor.look(1), cursor.setting(Method::NAMES)?),
            "DEFAULT" => {
                cursor.expect(":=")?;
                default = if cursor.eat("NC") { None } else { Some(cursor.number()?) };
                cursor.expect(";")?;
            }
            "RANGE" => range = Some(cursor.range()?),
            "ACCU" => accumulation = Some(cursor.setting(Accumulation::NAMES)?),
            _ => break token,
        }
    };
    if terms.names.is_empty() {
        return Err(cursor.error_at(end, "at least one `TERM`"));
    }
    let range = range.or_else(|| terms.span());
    let sets = match range {
        _ if !terms.spikes.is_empty() && method == Method::Bisector => {
            return Err(cursor.error_at(method_token, "a method for singletons (COGS, LM, RM, MM)"));
        }
        _ if !terms.spikes.is_empty() => Sets::Spikes(terms.spikes),
        Some((low, high)) if low < high && high.max(-low) <= MAX_MAGNITUDE => Sets::Curves(
            terms.areas.iter().map(|(kind, p)| curve::trace(*kind, p, (low, high))).collect(),
        ),
        _ => return Err(cursor.error_at(end, "a `RANGE`, as the terms do not span one")),
    };
    let name = name.text.to_owned();
    Ok(Output { name, terms: terms.names, sets, range, method, accumulation, default, initial })
}

impl Terms {
    fn read(&mut self, cursor: &mut Cursor<'_>, inputs: &[String]) -> Parsed<()> {
        const MOVING: &str = "numbers (in an output, inputs can only place a singleton)";
        let term = self.names.len();
        let name = terms::name(cursor, self.names.iter().map(String::as_str))?;
        self.names.push(name.text.to_owned());
        let start = cursor.peek();
        if cursor.eat("FUNCTION") {
            self.spikes.push(Spike { term, position: formula(cursor, inputs)?, height: 1.0 });
            cursor.expect(";")?;
        } else {
            let shape = terms::shape(cursor, inputs)?;
            let moving = || cursor.error_at(start, MOVING);
            if shape.kind == Kind::Singletons {
                for &[position, height] in shape.operands.as_chunks().0 {
                    let height = height.constant().ok_or_else(moving)?;
                    self.spikes.push(Spike { term, position: Formula::Operand(position), height });
                }
            } else {
                self.areas.push((shape.kind, shape.fixed.ok_or_else(moving)?));
            }
        }
        if !self.areas.is_empty() && !self.spikes.is_empty() {
            return Err(cursor.error_at(
                start,
                "a term like the others: an output has singletons or shapes, not both",
            ));
        }
        Ok(())
    }

    /// From the leftmost term to the rightmost, unless one moves with the inputs.
    fn span(&self) -> Option<(f64, f64)> {
        let areas = self.areas.iter().map(|(kind, parameters)| Some(kind.span(parameters)));
        let spikes = self.spikes.iter().map(|spike| spike.position.constant().map(|x| (x, x)));
        let spans: Option<Vec<_>> = areas.chain(spikes).collect();
        spans?.into_iter().reduce(|a, b| (a.0.min(b.0), a.1.max(b.1)))
    }
}
