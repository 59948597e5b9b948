//! Numbers in a rule file that may depend on the inputs.

/// A constant, or the value of an input.
#[derive(Debug, Clone, Copy)]
pub(crate) enum Operand {
    Number(f64),
    Input(usize),
}

impl Operand {
    pub fn value(self, inputs: &[f64]) -> f64 {
        match self {
            Self::Number(number) => number,
            Self::Input(index) => inputs[index],
        }
    }

    pub fn constant(self) -> Option<f64> {
        match self {
            Self::Number(number) => Some(number),
            Self::Input(_) => None,
        }
    }
}

pub(crate) type Unary = fn(f64) -> f64;
pub(crate) type Binary = fn(f64, f64) -> f64;

/// Arithmetic on the inputs: the position of a singleton in a Takagi-Sugeno controller.
#[derive(Debug, Clone)]
pub(crate) enum Formula {
    Operand(Operand),
    Call(Unary, Box<Formula>),
    /// Operations applied from left to right. A list, so that a long sum is not a deep tree.
    Chain(Box<Formula>, Vec<(Binary, Formula)>),
}

impl Formula {
    pub fn value(&self, inputs: &[f64]) -> f64 {
        match self {
            Self::Operand(operand) => operand.value(inputs),
            Self::Call(function, argument) => function(argument.value(inputs)),
            Self::Chain(first, rest) => rest
                .iter()
                .fold(first.value(inputs), |left, (apply, right)| apply(left, right.value(inputs))),
        }
    }

    pub fn constant(&self) -> Option<f64> {
        match self {
            Self::Operand(operand) => operand.constant(),
            _ => None,
        }
    }
}
