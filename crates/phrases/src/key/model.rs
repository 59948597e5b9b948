//! How likely a candidate is to be a keyphrase of its page.
//!
//! This is a logistic model. The weights of its first three parts were fitted to the keyphrases of
//! abstracts (Inspec's validation set) and of whole papers (SemEval-2010's training set) together,
//! and rounded. Those sets mark no headings and few names, so the last part is set by judgment.

use super::candidate::Candidate;
use crate::read::{Class, PageTokens};

const BIAS: f32 = -1.9;

/// Rates the candidates of one page.
pub(super) struct Scorer<'a> {
    text: PageTokens<'a>,
    /// Near 0 for a sentence, 0.7 for an abstract and 4 for a paper.
    length: f32,
}

impl<'a> Scorer<'a> {
    pub fn of(text: PageTokens<'a>) -> Self {
        Self { text, length: (float(text.tokens.len()) / 150.0).ln_1p() }
    }

    /// From 0 to 1. It is the square of the likelihood, so that across a site a few pages that are
    /// about a phrase outweigh many that mention it.
    pub fn rate(&self, candidate: &Candidate) -> f32 {
        let Self { text, length } = *self;
        let odds = BIAS
            + standing(candidate)
            + prominence(candidate, length)
            + wording(candidate, text, length)
            + marking(candidate);
        // A stub rates its few phrases highly, but says little about its site.
        (1.0 + (-odds).exp()).powi(-2) * (length / 2.0).min(1.0)
    }
}

/// Whether it stands on its own, or only as a part of longer noun phrases.
fn standing(&Candidate { count, whole, opened, closed, punctuated, .. }: &Candidate) -> f32 {
    1.1 * f32::from(whole > 0.0)
        + 0.3 * (whole + 1.0).ln()
        + (0.4 * closed + 0.3 * opened + 0.25 * punctuated) / count
}

/// How often and how early it comes. Both matter more in a long text.
fn prominence(candidate: &Candidate, length: f32) -> f32 {
    let lateness = float(candidate.first.start + 10).ln();
    let repetition = 0.14 * candidate.count.ln() - 0.17 * f32::from(candidate.count < 2.0);
    length * (repetition - 0.08 * lateness - 0.2) - 0.2 * lateness
}

/// What its words are. One word alone must be rare to say much.
fn wording(candidate: &Candidate, text: PageTokens<'_>, length: f32) -> f32 {
    let words = || candidate.first.clone().map(|at| text.word(at));
    let first = text.word(candidate.first.start);
    let rarity = words().map(|word| f32::from(word.rarity)).sum::<f32>() / float(words().len());
    let size = match words().len() {
        1 => 0.13 * rarity + 0.4 * f32::from(first.capitals > 1) - 0.25 * length - 3.1,
        3 => 0.35,
        _ => 0.0,
    };
    let opening = match first.class {
        Class::Adjective => -0.25 * f32::from(11u8.saturating_sub(first.rarity)),
        Class::Participle => -0.6,
        Class::Gerund => -0.15,
        _ => 0.0,
    };
    size + opening + 0.04 * rarity - 1.2 * f32::from(words().any(|word| word.class == Class::Vague))
}

/// What the author has marked: the title, headings, and names that come back.
fn marking(candidate: &Candidate) -> f32 {
    // A title is often one word, which no other evidence could lift above the phrases.
    let is_subject = candidate.in_title && candidate.count >= 3.0;
    let is_lone = candidate.first.len() == 1;
    0.2 * f32::from(candidate.in_title)
        + 0.6 * f32::from(candidate.in_heading)
        + 0.8 * f32::from(is_subject && is_lone && candidate.whole >= 2.0)
        + 0.4 * f32::from(candidate.named >= 2.0)
}

#[expect(clippy::cast_precision_loss, reason = "only its logarithm or a mean is taken")]
fn float(count: usize) -> f32 {
    count as f32
}
