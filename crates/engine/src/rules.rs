//! Checking a file of fuzzy rules, and evaluating it.

use std::path::Path;

use serde::Serialize;
use serde::ser::SerializeMap;
use trawline_fuzzy::{Controller, Explanation, InputError, ParseError, Scratch};
use trawline_sheets::{Column, Layout, NumberFault, Numerals, Table};

use crate::Error;

/// Why rules can't be read or evaluated.
#[derive(Debug, thiserror::Error)]
pub enum RulesError {
    /// The file is not valid FCL.
    #[error("{file}: {cause}")]
    Parse {
        /// What the file is called.
        file: String,
        /// The fault and its place.
        cause: ParseError,
    },
    /// The file has several function blocks, or none of the name that was given.
    #[error("the function blocks are {}; choose one with --block", .0.join(", "))]
    Block(Vec<String>),
    /// A value is given for no input of the rules, or an input has none.
    #[error("give one value for each of the inputs {}, and for no other", .0.join(", "))]
    Names(Vec<String>),
    /// A value is no finite number.
    #[error("`{input}` is {value:?}, {fault}")]
    Number {
        /// The input.
        input: String,
        /// How its value starts.
        value: String,
        /// What is wrong with it.
        fault: NumberFault,
    },
    /// The values do not fit the rules.
    #[error(transparent)]
    Input(#[from] InputError),
}

/// The function blocks of a rule file.
#[derive(Debug)]
pub struct Rules {
    blocks: Vec<Controller>,
    scratch: Scratch,
}

/// What a function block declares.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, utoipa::ToSchema)]
pub struct RuleSummary {
    /// Its name.
    pub block: String,
    /// Its input variables.
    pub inputs: Vec<String>,
    /// Its output variables.
    pub outputs: Vec<String>,
    /// The number of its rules.
    pub rules: usize,
}

/// What the rules make of one set of inputs. Its JSON has a field for each output.
#[derive(Debug)]
pub struct Inference<'a> {
    controller: &'a Controller,
    inputs: &'a [f64],
    outputs: &'a [f64],
    /// The rules that fired, if those were asked for.
    pub explanation: Option<Explanation>,
}

impl Rules {
    /// Reads FCL, keeping only the function block of this name if one is given. Messages call it `file`.
    pub fn parse(text: &str, file: &str, block: Option<&str>) -> Result<Self, Error> {
        let mut blocks = Controller::parse_all(text)
            .map_err(|cause| RulesError::Parse { file: file.to_owned(), cause })?;
        if let Some(name) = block {
            let found = blocks.iter().position(|block| block.name().eq_ignore_ascii_case(name));
            blocks = vec![blocks.swap_remove(found.ok_or_else(|| unchosen(&blocks))?)];
        }
        Ok(Self { blocks, scratch: Scratch::default() })
    }

    /// What each function block declares.
    #[must_use]
    pub fn summaries(&self) -> Vec<RuleSummary> {
        let summary = |block: &Controller| RuleSummary {
            block: block.name().to_owned(),
            inputs: block.inputs().map(str::to_owned).collect(),
            outputs: block.outputs().map(str::to_owned).collect(),
            rules: block.rule_count(),
        };
        self.blocks.iter().map(summary).collect()
    }

    /// Evaluates one set of inputs, each a name and a number as it was typed.
    pub fn evaluate<T>(
        &mut self,
        values: &[(String, String)],
        explain: bool,
        then: impl FnOnce(&Inference<'_>) -> T,
    ) -> Result<T, Error> {
        let controller = only(&self.blocks)?;
        let misnamed = || RulesError::Names(controller.inputs().map(str::to_owned).collect());
        let inputs = controller.inputs().map(|input| {
            let given = values.iter().find(|(name, _)| name.trim().eq_ignore_ascii_case(input));
            let text = &given
                .filter(|_| values.len() == controller.inputs().len())
                .ok_or_else(misnamed)?
                .1;
            Numerals::default().read(text).map_err(|fault| {
                let value = text.chars().take(40).collect();
                RulesError::Number { input: input.to_owned(), value, fault }
            })
        });
        let inputs: Vec<f64> = inputs.collect::<Result<_, _>>()?;
        Ok(then(&Inference::of(controller, &inputs, &mut self.scratch, explain)?))
    }

    /// Evaluates each row of a table, or of standard input for `-`. Other columns are ignored.
    pub fn evaluate_table<E: From<Error>>(
        &mut self,
        path: &Path,
        explain: bool,
        mut each: impl FnMut(&Inference<'_>) -> Result<(), E>,
    ) -> Result<(), E> {
        let fail = |error: RulesError| Error::from(error);
        let controller = only(&self.blocks).map_err(fail)?;
        let columns: Vec<_> =
            controller.inputs().map(|name| Column::new(name).numeric().required()).collect();
        let mut table = Table::open(path, &Layout::of(&columns)).map_err(Error::from)?;
        let places: Vec<_> = controller.inputs().map(|name| table.position(name)).collect();
        let mut inputs = Vec::new();
        while let Some(row) = table.next().transpose().map_err(Error::from)? {
            inputs.clear();
            for &column in &places {
                inputs.push(table.number(&row, column).map_err(Error::from)?);
            }
            each(&Inference::of(controller, &inputs, &mut self.scratch, explain).map_err(fail)?)?;
        }
        Ok(())
    }
}

impl<'a> Inference<'a> {
    fn of(
        controller: &'a Controller,
        inputs: &'a [f64],
        scratch: &'a mut Scratch,
        explain: bool,
    ) -> Result<Self, RulesError> {
        // Explaining evaluates too, and must not move on what `DEFAULT := NC` remembers.
        let explanation =
            explain.then(|| controller.explain(inputs, &mut scratch.clone())).transpose()?;
        Ok(Self { controller, inputs, outputs: controller.evaluate(inputs, scratch)?, explanation })
    }

    /// The name and value of each input.
    pub fn inputs(&self) -> impl Iterator<Item = (&str, f64)> {
        self.controller.inputs().zip(self.inputs.iter().copied())
    }

    /// The name and value of each output.
    pub fn outputs(&self) -> impl Iterator<Item = (&str, f64)> {
        self.controller.outputs().zip(self.outputs.iter().copied())
    }
}

impl Serialize for Inference<'_> {
    fn serialize<S: serde::Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let mut map = serializer.serialize_map(None)?;
        self.outputs().try_for_each(|(name, value)| map.serialize_entry(name, &value))?;
        if let Some(explanation) = &self.explanation {
            map.serialize_entry("explanation", explanation)?;
        }
        map.end()
    }
}

fn only(blocks: &[Controller]) -> Result<&Controller, RulesError> {
    if let [block] = blocks { Ok(block) } else { Err(unchosen(blocks)) }
}

fn unchosen(blocks: &[Controller]) -> RulesError {
    RulesError::Block(blocks.iter().map(|block| block.name().to_owned()).collect())
}
