//! Rules and their conditions.

use crate::formula::Operand;
use crate::operators::{Activation, And, Or};

#[derive(Debug, Clone)]
pub(crate) enum Condition {
    /// An input is a term, named by its place among all input terms.
    Is(usize),
    Not(Box<Condition>),
    All(Vec<Condition>),
    Any(Vec<Condition>),
}

#[derive(Debug, Clone, Copy)]
pub(crate) struct Conclusion {
    pub output: usize,
    pub term: usize,
    pub weight: Operand,
}

impl Conclusion {
    /// How strongly this follows from a condition that holds to `degree`.
    pub fn strength(&self, degree: f64, inputs: &[f64]) -> f64 {
        degree * self.weight.value(inputs).clamp(0.0, 1.0)
    }
}

#[derive(Debug, Clone)]
pub(crate) struct Rule {
    pub name: String,
    /// The rule from `IF` onward, for explanations.
    pub text: String,
    pub condition: Condition,
    pub conclusions: Vec<Conclusion>,
}

/// Rules that share their operators.
#[derive(Debug, Clone)]
pub(crate) struct RuleBlock {
    pub name: String,
    pub and: And,
    pub or: Or,
    pub activation: Activation,
    pub rules: Vec<Rule>,
}

impl RuleBlock {
    /// How far `condition` holds, given the degree of every input term.
    pub fn truth(&self, condition: &Condition, degrees: &[f64]) -> f64 {
        // Most parts are plain terms, which are not worth a call.
        let of = |part: &Condition| match part {
            Condition::Is(term) => degrees[*term],
            _ => self.truth(part, degrees),
        };
        match condition {
            Condition::Is(term) => degrees[*term],
            Condition::Not(inner) => 1.0 - of(inner),
            Condition::All(parts) => {
                parts[1..].iter().fold(of(&parts[0]), |a, b| self.and.apply(a, of(b)))
            }
            Condition::Any(parts) => {
                parts[1..].iter().fold(of(&parts[0]), |a, b| self.or.apply(a, of(b)))
            }
        }
    }
}
