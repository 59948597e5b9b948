//! How likely a candidate is to be a keyphrase of its page.

use super::evidence::Candidate;
use crate::read::Text;

/// From 0 to 1.
pub(super) fn rate(c: &Candidate, text: Text<'_>) -> f32 {
    let n = c.first.len() as f32;
    let rarity = c.first.clone().map(|at| f32::from(text.word(at).rarity)).sum::<f32>() / n;
    let s = c.whole.ln_1p() + 0.5 * c.count.ln() + 0.5 * c.whole / c.count
        - 0.5 * (c.first.start as f32 + 10.0).ln()
        - if n == 1.0 { 1.5 } else { 0.0 }
        + rarity.ln()
        - 3.0;
    1.0 / (1.0 + (-s).exp())
}
