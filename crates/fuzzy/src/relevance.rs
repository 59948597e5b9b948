//! The controller that says how much a page is about a term.

use std::cell::RefCell;

use crate::controller::{Controller, Scratch};
use crate::error::RelevanceError;
use crate::explain::Explanation;

/// The rule file behind [`Relevance::default`], as a start for one's own.
pub const DEFAULT_RULES: &str = include_str!("../rules/default.fcl");

/// How often a term stands in each part of a page.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Hash)]
pub struct Occurrences {
    /// In the title.
    pub title: u32,
    /// In headings.
    pub heading: u32,
    /// In the rest of the text.
    pub body: u32,
}

type Count = fn(Occurrences) -> u32;

/// The names that rule files give to each count.
const INPUTS: [(&[&str], Count); 3] = [
    (&["title", "titles"], |found| found.title),
    (&["heading", "headings", "header", "headers"], |found| found.heading),
    (&["body", "text", "content", "paragraph", "paragraphs"], |found| found.body),
];

thread_local! {
    /// Lets threads share one [`Relevance`] with neither a lock nor an allocation per score.
    static MEMORY: RefCell<(Vec<f64>, Scratch)> = RefCell::default();
}

/// Turns [`Occurrences`] into a score from 0 to 1.
#[derive(Debug, Clone)]
pub struct Relevance {
    controller: Controller,
    counts: Vec<Count>,
    output: usize,
    range: (f64, f64),
}

impl Default for Relevance {
    /// The built-in rules: no occurrence scores 0, and no further occurrence lowers a score.
    fn default() -> Self {
        Self::parse(DEFAULT_RULES).expect("the built-in rules are valid")
    }
}

impl Relevance {
    /// Reads a rule file whose inputs are some of `title`, `heading` and `body`.
    ///
    /// # Errors
    /// If the file is broken, has another input, or has no one output with a range.
    pub fn parse(source: &str) -> Result<Self, RelevanceError> {
        let controller = Controller::parse(source)?;
        let counts = controller
            .inputs()
            .map(|name| {
                let known = INPUTS.iter().find(|(names, _)| names.contains(&&*name.to_lowercase()));
                known
                    .map(|input| input.1)
                    .ok_or_else(|| RelevanceError::UnknownInput(name.to_owned()))
            })
            .collect::<Result<_, _>>()?;
        let named = controller.outputs().position(|name| name.eq_ignore_ascii_case("relevance"));
        let output = named
            .or((controller.outputs.len() == 1).then_some(0))
            .ok_or(RelevanceError::NoOutput)?;
        let variable = &controller.outputs[output];
        let range = (variable.range.filter(|(low, high)| low < high))
            .ok_or_else(|| RelevanceError::NoRange(variable.name.clone()))?;
        Ok(Self { controller, counts, output, range })
    }

    /// The controller's output as a share of its range. It depends on `found` alone.
    ///
    /// A user's rules may give more than 0 for no occurrence at all.
    #[must_use]
    pub fn score(&self, found: Occurrences) -> f64 {
        MEMORY.with_borrow_mut(|(inputs, scratch)| {
            inputs.clear();
            inputs.extend(self.inputs(found));
            // Under `DEFAULT := NC` a page would otherwise inherit the score of the one before.
            scratch.outputs.clear();
            self.controller.infer(inputs, scratch);
            let (low, high) = self.range;
            ((scratch.outputs[self.output] - low) / (high - low)).clamp(0.0, 1.0)
        })
    }

    /// The rules behind a score. Outputs are in the rule file's own units.
    #[must_use]
    pub fn explain(&self, found: Occurrences) -> Explanation {
        self.controller.trace(&self.inputs(found).collect::<Vec<_>>(), &mut Scratch::default())
    }

    fn inputs(&self, found: Occurrences) -> impl Iterator<Item = f64> {
        self.counts.iter().map(move |count| f64::from(count(found)))
    }
}
