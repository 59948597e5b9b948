//! `RULEBLOCK ... END_RULEBLOCK`

use super::cursor::Cursor;
use super::lexer::Class;
use super::{MAX_CONCLUDED_POINTS, MAX_RULES, Parsed};
use crate::controller::Controller;
use crate::formula::Operand;
use crate::operators::{self, Accumulation, Activation, And, Or};
use crate::rule::{Conclusion, Condition, Rule, RuleBlock};

const ITEMS: [&str; 6] = ["RULE", "AND", "OR", "ACT", "ACCU", "END_RULEBLOCK"];

/// Reads the block after `RULEBLOCK` into `controller`, whose variables and terms are complete.
pub(super) fn block(cursor: &mut Cursor<'_>, controller: &mut Controller) -> Parsed<()> {
    let named =
        cursor.peek().class != Class::Symbol && !ITEMS.iter().any(|item| cursor.peek().is(item));
    let name = if named { cursor.advance().text } else { "" }.to_owned();
    let (mut and, mut or, mut activation, mut accumulation) = (None, None, Activation::Clip, None);
    let mut rules = Vec::new();
    loop {
        match ITEMS[cursor.one_of("a keyword", ITEMS.into_iter())?] {
            "RULE" => rules.push(rule(cursor, controller)?),
            "AND" => and = Some(cursor.setting(And::NAMES)?),
            "OR" => or = Some(cursor.setting(Or::NAMES)?),
            "ACT" => activation = cursor.setting(Activation::NAMES)?,
            "ACCU" => accumulation = Some((cursor.look(1), cursor.setting(Accumulation::NAMES)?)),
            _ => break,
        }
    }
    if let Some((token, accumulation)) = accumulation {
        for conclusion in rules.iter().flat_map(|rule| &rule.conclusions) {
            let output = &mut controller.outputs[conclusion.output];
            if *output.accumulation.get_or_insert(accumulation) != accumulation {
                return Err(
                    cursor.error_at(token, &format!("the ACCU that `{}` already has", output.name))
                );
            }
        }
    }
    let (and, or) = operators::pair(and, or);
    controller.blocks.push(RuleBlock { name, and, or, activation, rules });
    Ok(())
}

fn rule(cursor: &mut Cursor<'_>, controller: &Controller) -> Parsed<Rule> {
    cursor.within(cursor.rules, MAX_RULES, "rules")?;
    cursor.rules += 1;
    if !matches!(cursor.peek().class, Class::Number | Class::Word) {
        return Err(cursor.error("the rule's number or name"));
    }
    let name = cursor.advance().text.to_owned();
    cursor.expect(":")?;
    let start = cursor.position;
    cursor.expect("IF")?;
    let condition = alternatives(cursor, controller)?;
    if !cursor.eat("THEN") {
        return Err(cursor.error("`AND`, `OR` or `THEN`"));
    }
    let conclusions = conclusions(cursor, controller)?;
    let text = cursor.text_since(start);
    cursor.expect(";")?;
    Ok(Rule { name, text, condition, conclusions })
}

/// Conditions joined by `OR`, which binds more loosely than `AND`.
fn alternatives(cursor: &mut Cursor<'_>, controller: &Controller) -> Parsed<Condition> {
    joined(cursor, "OR", Condition::Any, |cursor| {
        joined(cursor, "AND", Condition::All, |cursor| factor(cursor, controller))
    })
}

fn joined<'a>(
    cursor: &mut Cursor<'a>,
    keyword: &str,
    join: fn(Vec<Condition>) -> Condition,
    part: impl Fn(&mut Cursor<'a>) -> Parsed<Condition>,
) -> Parsed<Condition> {
    let mut parts = vec![part(cursor)?];
    while cursor.eat(keyword) {
        parts.push(part(cursor)?);
    }
    Ok(if parts.len() == 1 { parts.remove(0) } else { join(parts) })
}

fn factor(cursor: &mut Cursor<'_>, controller: &Controller) -> Parsed<Condition> {
    if cursor.eat("NOT") {
        return Ok(Condition::Not(Box::new(cursor.nested(|cursor| factor(cursor, controller))?)));
    }
    if cursor.eat("(") {
        let inner = cursor.nested(|cursor| alternatives(cursor, controller))?;
        cursor.expect(")")?;
        return Ok(inner);
    }
    let input = cursor.one_of("an input", controller.inputs.iter().map(String::as_str))?;
    cursor.expect("IS")?;
    let negated = cursor.eat("NOT");
    let terms: Vec<usize> =
        (0..controller.terms.len()).filter(|&t| controller.terms[t].input == input).collect();
    let what = format!("a term of `{}`", controller.inputs[input]);
    let is = Condition::Is(
        terms[cursor.one_of(&what, terms.iter().map(|&t| &*controller.terms[t].name))?],
    );
    Ok(if negated { Condition::Not(Box::new(is)) } else { is })
}

/// A `WITH` weighs the conclusions since the one before it: a single one weighs the whole rule.
fn conclusions(cursor: &mut Cursor<'_>, controller: &Controller) -> Parsed<Vec<Conclusion>> {
    let mut conclusions = Vec::new();
    let mut weighed = 0;
    loop {
        let output =
            cursor.one_of("an output", controller.outputs.iter().map(|output| &*output.name))?;
        let variable = &controller.outputs[output];
        cursor.expect("IS")?;
        let what = format!("a term of `{}`", variable.name);
        let term = cursor.one_of(&what, variable.terms.iter().map(String::as_str))?;
        cursor.points += variable.points(term);
        cursor.within(cursor.points, MAX_CONCLUDED_POINTS, "points in all conclusions")?;
        conclusions.push(Conclusion { output, term, weight: Operand::Number(1.0) });
        if cursor.eat("WITH") {
            let weight = cursor.fraction(&controller.inputs)?;
            for conclusion in &mut conclusions[weighed..] {
                conclusion.weight = weight;
            }
            weighed = conclusions.len();
        }
        if !cursor.eat(",") && !cursor.eat("AND") {
            return Ok(conclusions);
        }
    }
}
