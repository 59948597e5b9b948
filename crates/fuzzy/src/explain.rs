//! Why a controller gave its result.

use std::fmt;

use serde::Serialize;

use crate::controller::{Controller, Scratch};
use crate::error::InputError;

/// One evaluation, step by step. It prints as a few lines for people.
#[derive(Debug, Clone, PartialEq, Serialize, utoipa::ToSchema)]
#[schema(as = RuleExplanation)]
pub struct Explanation {
    /// Each input, and how it was read.
    pub inputs: Vec<InputReading>,
    /// The rules that fired, strongest first.
    pub rules: Vec<FiredRule>,
    /// Each output.
    pub outputs: Vec<OutputReading>,
}

/// An input's value in the words of its terms.
#[derive(Debug, Clone, PartialEq, Serialize, utoipa::ToSchema)]
pub struct InputReading {
    /// The variable.
    pub name: String,
    /// Its value.
    pub value: f64,
    /// Every term of the variable, with the degree to which the value belongs to it.
    pub terms: Vec<(String, f64)>,
}

/// A rule that took part in the result.
#[derive(Debug, Clone, PartialEq, Serialize, utoipa::ToSchema)]
pub struct FiredRule {
    /// The name of its rule block.
    pub block: String,
    /// Its number or name.
    pub name: String,
    /// The rule from `IF` onward, on one line.
    pub text: String,
    /// How far its condition held, from 0 to 1.
    pub degree: f64,
    /// That degree times the rule's weight (the largest, if its conclusions differ).
    pub strength: f64,
}

/// An output's value.
#[derive(Debug, Clone, PartialEq, Serialize, utoipa::ToSchema)]
pub struct OutputReading {
    /// The variable.
    pub name: String,
    /// Its value.
    pub value: f64,
    /// Whether no rule decided it, so that its `DEFAULT` applies.
    pub defaulted: bool,
}

impl Controller {
    /// Evaluates as [`Self::evaluate`] does, and tells which rules fired and how strongly.
    ///
    /// # Errors
    /// If there are too few or too many values, or one is not finite.
    pub fn explain(
        &self,
        inputs: &[f64],
        scratch: &mut Scratch,
    ) -> Result<Explanation, InputError> {
        self.check(inputs)?;
        Ok(self.trace(inputs, scratch))
    }

    pub(crate) fn trace(&self, inputs: &[f64], scratch: &mut Scratch) -> Explanation {
        self.infer(inputs, scratch);
        let mut readings: Vec<_> = (self.inputs.iter().zip(inputs))
            .map(|(name, &value)| InputReading { name: name.clone(), value, terms: Vec::new() })
            .collect();
        for (term, &degree) in self.terms.iter().zip(&scratch.degrees) {
            readings[term.input].terms.push((term.name.clone(), degree));
        }
        let outputs = (self.outputs().zip(&scratch.outputs).zip(&scratch.defaulted))
            .map(|((name, &value), &defaulted)| OutputReading {
                name: name.to_owned(),
                value,
                defaulted,
            })
            .collect();
        Explanation { inputs: readings, rules: self.fired(inputs, &scratch.degrees), outputs }
    }

    fn fired(&self, inputs: &[f64], degrees: &[f64]) -> Vec<FiredRule> {
        let mut fired = Vec::new();
        for block in &self.blocks {
            for rule in &block.rules {
                let degree = block.truth(&rule.condition, degrees);
                let strength =
                    rule.conclusions.iter().map(|c| c.strength(degree, inputs)).fold(0.0, f64::max);
                if strength > 0.0 {
                    let (name, text) = (rule.name.clone(), rule.text.clone());
                    fired.push(FiredRule {
                        block: block.name.clone(),
                        name,
                        text,
                        degree,
                        strength,
                    });
                }
            }
        }
        fired.sort_by(|a, b| b.strength.total_cmp(&a.strength));
        fired
    }
}

impl fmt::Display for Explanation {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        for input in &self.inputs {
            write!(f, "{} = {}", input.name, input.value)?;
            for (term, degree) in input.terms.iter().filter(|term| term.1 > 0.0) {
                write!(f, ", {term} {degree:.3}")?;
            }
            writeln!(f)?;
        }
        for rule in &self.rules {
            writeln!(f, "  {:.3}  RULE {}: {}", rule.strength, rule.name, rule.text)?;
        }
        for output in &self.outputs {
            let note = if output.defaulted { " (the default: no rule decided it)" } else { "" };
            writeln!(f, "{} = {:.4}{note}", output.name, output.value)?;
        }
        Ok(())
    }
}
