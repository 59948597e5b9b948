//! CSS selectors, matched as elements open.
//!
//! All selectors form one automaton with a state for each compound (`div.note[lang]`). An open
//! element carries the set of states that its children may match, so matching never looks at
//! ancestors, and costs the same at any depth.

mod parse;

use std::fmt::Write;

use self::parse::{Compound, Operator, Test};

/// The most compounds that all selectors may have together: one for each bit of [`States`].
const MAX_COMPOUNDS: usize = 128;

/// Why a selector was refused.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
pub enum SelectorError {
    /// It is malformed, or uses CSS that is not supported.
    #[error(
        "cannot use the selector {selector:?}: {problem}; use tags, .class, #id, [attribute], \
         :not(), spaces, > and commas"
    )]
    Unsupported {
        /// The selector as it was given.
        selector: String,
        /// What is wrong with it.
        problem: String,
    },
    /// There are too many.
    #[error(
        "the selectors name more than {MAX_COMPOUNDS} elements in all; use fewer or shorter ones"
    )]
    TooMany,
}

/// What a selector can ask of an element.
pub(crate) trait Element {
    /// Its name, in lower case.
    fn name(&self) -> &[u8];
    /// The value of the attribute with this lower-case name.
    fn attribute(&self, name: &[u8]) -> Option<&[u8]>;
}

/// A set of compounds, by position.
type States = u128;

/// The compounds that the children of an element may match.
#[derive(Clone, Copy, Default)]
pub(crate) struct Expected {
    descendants: States,
    children: States,
}

/// Which selectors an element matches.
#[derive(Clone, Copy, Default)]
pub(crate) struct Matched {
    pub root: bool,
    pub ignored: bool,
}

/// The root selector and the ignore selectors.
#[derive(Clone, Debug, Default)]
pub(crate) struct Selectors {
    compounds: Vec<Compound>,
    /// The compounds that start a selector.
    first: States,
    /// The compounds that follow a `>`.
    child: States,
    /// The compounds that end a root selector.
    root: States,
    /// The compounds that end an ignore selector.
    ignore: States,
    source: String,
}

impl Selectors {
    pub fn new(root: Option<&str>, ignore: &[String]) -> Result<Self, SelectorError> {
        let mut selectors = Self::default();
        if let Some(root) = root {
            selectors.root = selectors.add("root", root)?;
        }
        for selector in ignore {
            selectors.ignore |= selectors.add("ignore", selector)?;
        }
        Ok(selectors)
    }

    /// Adds a list of selectors, and returns the compounds that end them.
    fn add(&mut self, purpose: &str, list: &str) -> Result<States, SelectorError> {
        let parsed = parse::list(list)
            .map_err(|problem| SelectorError::Unsupported { selector: list.to_owned(), problem })?;
        let _ = write!(self.source, "{purpose} {} {list}", list.len());
        let mut ends = 0;
        for steps in parsed {
            if self.compounds.len() + steps.len() > MAX_COMPOUNDS {
                return Err(SelectorError::TooMany);
            }
            self.first |= 1 << self.compounds.len();
            for step in steps {
                self.child |= States::from(step.is_child) << self.compounds.len();
                self.compounds.push(step.compound);
            }
            ends |= 1 << (self.compounds.len() - 1);
        }
        Ok(ends)
    }

    pub fn is_empty(&self) -> bool {
        self.compounds.is_empty()
    }

    pub fn has_root(&self) -> bool {
        self.root != 0
    }

    /// The selectors as they were given, in a form that tells any two sets apart.
    pub fn source(&self) -> &str {
        &self.source
    }

    /// Matches an element, given what its parent expects.
    pub fn advance(&self, parent: Expected, element: &impl Element) -> (Expected, Matched) {
        let candidates = self.first | parent.descendants | parent.children;
        let mut passed: States = 0;
        for (at, compound) in self.compounds.iter().enumerate() {
            if candidates >> at & 1 == 1 && passes(compound, element) {
                passed |= 1 << at;
            }
        }
        let next = (passed & !(self.root | self.ignore)) << 1;
        let descendants = parent.descendants | next & !self.child;
        (
            Expected { descendants, children: next & self.child },
            Matched { root: passed & self.root != 0, ignored: passed & self.ignore != 0 },
        )
    }
}

fn passes(compound: &[Test], element: &impl Element) -> bool {
    compound.iter().all(|test| match test {
        Test::Name(name) => element.name() == name.as_bytes(),
        Test::Not(compounds) => !compounds.iter().any(|compound| passes(compound, element)),
        Test::Attribute { name, operator, value, any_case } => {
            element.attribute(name.as_bytes()).is_some_and(|found| match any_case {
                true => operator.holds(&found.to_ascii_lowercase(), value.as_bytes()),
                false => operator.holds(found, value.as_bytes()),
            })
        }
    })
}

impl Operator {
    fn holds(self, found: &[u8], wanted: &[u8]) -> bool {
        match self {
            Self::Exists => true,
            Self::Equals => found == wanted,
            Self::Subtag => matches!(found.strip_prefix(wanted), Some([] | [b'-', ..])),
            _ if wanted.is_empty() => false,
            Self::Word => found.split(u8::is_ascii_whitespace).any(|word| word == wanted),
            Self::Prefix => found.starts_with(wanted),
            Self::Suffix => found.ends_with(wanted),
            Self::Contains => memchr::memmem::find(found, wanted).is_some(),
        }
    }
}
