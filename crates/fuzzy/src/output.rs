//! An output variable: from the rules' conclusions to one number.

use crate::curve::{self, Segment, Union};
use crate::formula::Formula;
use crate::operators::{Accumulation, Activation, Method};

/// A singleton of an output term.
#[derive(Debug, Clone)]
pub(crate) struct Spike {
    pub term: usize,
    pub position: Formula,
    pub height: f64,
}

/// An output's terms: all with an area, or all singletons.
#[derive(Debug, Clone)]
pub(crate) enum Sets {
    Curves(Vec<Vec<Segment>>),
    Spikes(Vec<Spike>),
}

/// One rule's conclusion that an output is `term`.
#[derive(Debug, Clone, Copy)]
pub(crate) struct Vote {
    pub term: usize,
    pub strength: f64,
    pub activation: Activation,
}

#[derive(Debug, Clone)]
pub(crate) struct Output {
    pub name: String,
    pub terms: Vec<String>,
    pub sets: Sets,
    /// The declared range, else the span of the terms. Singletons that move have none.
    pub range: Option<(f64, f64)>,
    pub method: Method,
    /// `None` until a block names one, so that two that disagree can be refused.
    pub accumulation: Option<Accumulation>,
    /// The value when no rule fires; `None` keeps the last one.
    pub default: Option<f64>,
    /// The last value, before there is one.
    pub initial: f64,
}

impl Output {
    fn accumulation(&self) -> Accumulation {
        self.accumulation.unwrap_or(Accumulation::Max)
    }

    /// The points that are gone through for one conclusion that the output is `term`.
    pub fn points(&self, term: usize) -> usize {
        match &self.sets {
            Sets::Curves(curves) => curves[term].len(),
            Sets::Spikes(spikes) => spikes.len(),
        }
    }

    /// Records a vote. Under `MAX` only a term's strongest matters, which saves merging curves.
    pub fn cast(&self, vote: Vote, votes: &mut Vec<Vote>) {
        if self.accumulation() == Accumulation::Max
            && let Some(rival) =
                votes.iter_mut().find(|v| v.term == vote.term && v.activation == vote.activation)
        {
            rival.strength = rival.strength.max(vote.strength);
        } else {
            votes.push(vote);
        }
    }

    /// The value that `votes` call for, if they call for any.
    pub fn defuzzify(&self, votes: &[Vote], inputs: &[f64], union: &mut Union) -> Option<f64> {
        let accu = self.accumulation();
        let value = match &self.sets {
            Sets::Curves(curves) => {
                union.clear();
                for vote in votes {
                    union.add(&curves[vote.term], vote.strength, vote.activation, accu);
                }
                union.defuzzify(self.method, accu)
            }
            Sets::Spikes(spikes) => {
                let raised = spikes.iter().filter_map(|spike| {
                    let height = votes
                        .iter()
                        .filter(|vote| vote.term == spike.term)
                        .map(|vote| vote.activation.apply(vote.strength, spike.height))
                        .reduce(|a, b| accu.apply(a, b))?;
                    Some((spike.position.value(inputs), height))
                });
                match self.method {
                    Method::Centroid => curve::weighted_mean(raised),
                    method => curve::summit(raised.map(|(x, height)| (x, x, height)), method),
                }
            }
        };
        let (low, high) = self.range.unwrap_or((f64::MIN, f64::MAX));
        value.filter(|value| value.is_finite()).map(|value| value.clamp(low, high))
    }
}
