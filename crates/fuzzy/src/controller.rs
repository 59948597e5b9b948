//! A parsed function block and its evaluation.

use crate::curve::Union;
use crate::error::{InputError, ParseError};
use crate::output::{Output, Vote};
use crate::parse;
use crate::rule::RuleBlock;
use crate::shape::Shape;

/// A term of an input variable.
#[derive(Debug, Clone)]
pub(crate) struct InputTerm {
    pub input: usize,
    pub name: String,
    pub shape: Shape,
}

/// One `FUNCTION_BLOCK`, ready to evaluate. Threads can share it, each with its own [`Scratch`].
#[derive(Debug, Clone, Default)]
pub struct Controller {
    pub(crate) name: String,
    pub(crate) inputs: Vec<String>,
    pub(crate) terms: Vec<InputTerm>,
    pub(crate) outputs: Vec<Output>,
    pub(crate) blocks: Vec<RuleBlock>,
}

/// Working memory for [`Controller::evaluate`], which stops allocating once this has grown to fit.
///
/// It also holds the last outputs, which `DEFAULT := NC` repeats.
#[derive(Debug, Clone, Default)]
pub struct Scratch {
    pub(crate) degrees: Vec<f64>,
    pub(crate) outputs: Vec<f64>,
    pub(crate) defaulted: Vec<bool>,
    parameters: Vec<f64>,
    votes: Vec<Vec<Vote>>,
    union: Union,
}

impl Controller {
    /// Reads a rule file that holds one function block.
    ///
    /// # Errors
    /// The first fault in the file, with its line and column.
    pub fn parse(source: &str) -> Result<Self, ParseError> {
        parse::one(source)
    }

    /// Reads a rule file that holds one function block or more.
    ///
    /// # Errors
    /// The first fault in the file, with its line and column.
    pub fn parse_all(source: &str) -> Result<Vec<Self>, ParseError> {
        parse::all(source)
    }

    /// The function block's name, which may be empty.
    #[must_use]
    pub fn name(&self) -> &str {
        &self.name
    }

    /// The names of the inputs, in the order that [`Self::evaluate`] takes their values.
    pub fn inputs(&self) -> impl ExactSizeIterator<Item = &str> {
        self.inputs.iter().map(String::as_str)
    }

    /// The names of the outputs, in the order that [`Self::evaluate`] gives their values.
    #[must_use]
    pub fn outputs(&self) -> impl ExactSizeIterator<Item = &str> {
        self.outputs.iter().map(|output| output.name.as_str())
    }

    /// How many rules there are in all rule blocks.
    #[must_use]
    pub fn rule_count(&self) -> usize {
        self.blocks.iter().map(|block| block.rules.len()).sum()
    }

    /// The value of each output, always finite, for one value of each input.
    ///
    /// # Errors
    /// If there are too few or too many values, or one is not finite.
    pub fn evaluate<'s>(
        &self,
        inputs: &[f64],
        scratch: &'s mut Scratch,
    ) -> Result<&'s [f64], InputError> {
        self.check(inputs)?;
        self.infer(inputs, scratch);
        Ok(&scratch.outputs)
    }

    pub(crate) fn check(&self, inputs: &[f64]) -> Result<(), InputError> {
        if inputs.len() != self.inputs.len() {
            return Err(InputError::Count { names: self.inputs.clone(), given: inputs.len() });
        }
        match inputs.iter().position(|value| !value.is_finite()) {
            Some(index) => Err(InputError::NotFinite(self.inputs[index].clone())),
            None => Ok(()),
        }
    }

    /// Fuzzifies, fires the rules and defuzzifies, leaving the results in `scratch`.
    pub(crate) fn infer(&self, inputs: &[f64], scratch: &mut Scratch) {
        let Scratch { degrees, outputs, defaulted, parameters, votes, union } = scratch;
        degrees.clear();
        degrees
            .extend(self.terms.iter().map(|t| t.shape.degree(inputs[t.input], inputs, parameters)));

        votes.resize_with(self.outputs.len(), Vec::new);
        votes.iter_mut().for_each(Vec::clear);
        self.fire(inputs, degrees, votes);

        if outputs.len() != self.outputs.len() {
            outputs.clear();
            outputs.extend(self.outputs.iter().map(|output| output.initial));
        }
        defaulted.clear();
        for ((output, votes), last) in self.outputs.iter().zip(votes).zip(outputs) {
            let value = output.defuzzify(votes, inputs, union);
            defaulted.push(value.is_none());
            *last = value.or(output.default).unwrap_or(*last);
        }
    }

    fn fire(&self, inputs: &[f64], degrees: &[f64], votes: &mut [Vec<Vote>]) {
        for block in &self.blocks {
            for rule in &block.rules {
                let degree = block.truth(&rule.condition, degrees);
                for conclusion in &rule.conclusions {
                    let strength = conclusion.strength(degree, inputs);
                    if strength > 0.0 {
                        let vote =
                            Vote { term: conclusion.term, strength, activation: block.activation };
                        self.outputs[conclusion.output].cast(vote, &mut votes[conclusion.output]);
                    }
                }
            }
        }
    }
}
