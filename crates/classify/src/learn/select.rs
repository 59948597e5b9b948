//! Choosing the probes that tell sibling categories apart: precise ones, by greedy cover.

use super::Example;
use super::vocabulary::{Document, Word, holders};
use crate::probing::OPENING;
use crate::{CategoryId, Tree, real};

/// How many probes a category may have.
const PROBES: usize = 20;
/// How many it may have for each of its leaves, if that is more.
const PROBES_PER_LEAF: usize = 4;
/// The precision that a probe should have, were all siblings of one size.
const PRECISE: f64 = 0.7;
/// The documents outside the parent weigh as much as this many siblings.
const OUTSIDE_WEIGHT: f64 = 3.0;
/// False hits that are added to every candidate, so that a rare word does not seem precise.
const PRIOR_FALSE_HITS: f64 = 2.0;
/// The weight of a document that a chosen probe already hits.
const COVERED_WEIGHT: f64 = 0.3;
/// How many candidates enter a cover for each probe that it may take.
const FINALISTS: usize = 15;
/// How many of the best imprecise words are tried in pairs.
const PAIRED: usize = 30;

/// Selects the probes that tell the children of one category apart.
pub(super) struct ProbeSelector<'a> {
    pub tree: &'a Tree,
    pub children: &'a [CategoryId],
    pub documents: &'a [Example],
    /// For each category, the place of the child that it is under; past the last if under none.
    sides: Vec<usize>,
    /// For each side, what one of its documents weighs.
    weights: Vec<f64>,
}

/// A possible probe for one child.
struct Candidate<'w> {
    words: Vec<&'w Word>,
    /// The share of the child's documents that it hits.
    recall: f64,
    precision: f64,
}

impl<'a> ProbeSelector<'a> {
    pub fn new(tree: &'a Tree, parent: CategoryId, documents: &'a [Example]) -> Self {
        let children = tree[parent].children.as_slice();
        let side = |id| tree.lineage(id).find_map(|above| children.binary_search(&above).ok());
        let sides: Vec<_> = tree.ids().map(|id| side(id).unwrap_or(children.len())).collect();
        let mut totals = vec![0.0_f64; children.len() + 1];
        for example in documents.iter().filter(|example| !example.is_held_out) {
            totals[sides[example.label.0]] += 1.0;
        }
        let mut weights: Vec<f64> = totals.iter().map(|total| total.max(1.0).recip()).collect();
        weights[children.len()] *= OUTSIDE_WEIGHT;
        Self { tree, children, documents, sides, weights }
    }

    /// The place of the child that a document is under; past the last if it is under none.
    pub fn side(&self, document: Document) -> usize {
        self.sides[self.documents[document as usize].label.0]
    }

    /// The words of each child's probes, best first.
    pub fn choose<'w>(&self, words: &'w [Word]) -> Vec<Vec<Vec<&'w Word>>> {
        let mut singles: Vec<Vec<Candidate>> = self.children.iter().map(|_| Vec::new()).collect();
        for word in words {
            self.judge(&[word], |child, candidate| singles[child].push(candidate));
        }
        singles.into_iter().enumerate().map(|(child, it)| self.choose_for(child, it)).collect()
    }

    /// Single words come first: they hit more documents, so their counts are less noisy.
    fn choose_for<'w>(&self, child: usize, singles: Vec<Candidate<'w>>) -> Vec<Vec<&'w Word>> {
        let (precise, mut vague): (Vec<_>, Vec<_>) =
            singles.into_iter().partition(|candidate| candidate.precision >= PRECISE);
        let is_own_leaf =
            |id: &CategoryId| self.sides[id.0] == child && self.tree[*id].children.is_empty();
        let most = PROBES.max(PROBES_PER_LEAF * self.tree.ids().filter(is_own_leaf).count());
        let mut cover = Cover { worth: vec![1.0; self.documents.len()], probes: Vec::new() };
        cover.extend(self, child, precise, most);
        keep_best(&mut vague, FINALISTS * most);
        if cover.probes.len() < most {
            cover.extend(self, child, self.pairs(child, &vague[..vague.len().min(PAIRED)]), most);
        }
        // With few or very similar documents nothing is precise, and the matrix must make up for it.
        let best = vague.iter().map(|candidate| candidate.precision).fold(0.0, f64::max);
        vague.retain(|candidate| candidate.precision >= best * PRECISE);
        cover.extend(self, child, vague, OPENING);
        cover.probes
    }

    fn pairs<'w>(&self, child: usize, singles: &[Candidate<'w>]) -> Vec<Candidate<'w>> {
        let mut pairs = Vec::new();
        for (at, first) in singles.iter().enumerate() {
            for second in &singles[at + 1..] {
                self.judge(&[first.words[0], second.words[0]], |whose, pair| {
                    if whose == child && pair.precision >= PRECISE {
                        pairs.push(pair);
                    }
                });
            }
        }
        pairs
    }

    /// Offers `words` to each child whose documents they hit at least as often as the average.
    fn judge<'w>(&self, words: &[&'w Word], mut offer: impl FnMut(usize, Candidate<'w>)) {
        let mut sides: Vec<usize> = self.hits(words).map(|document| self.side(document)).collect();
        sides.sort_unstable();
        let total: f64 = sides.iter().map(|&side| self.weights[side]).sum();
        let average = total / (real(self.children.len()) + OUTSIDE_WEIGHT);
        for run in sides.chunk_by(|a, b| a == b).filter(|run| run[0] < self.children.len()) {
            let weight = self.weights[run[0]];
            let recall = real(run.len()) * weight;
            if recall >= average {
                let precision = recall / (total + PRIOR_FALSE_HITS * weight);
                offer(run[0], Candidate { words: words.to_vec(), recall, precision });
            }
        }
    }

    /// The documents that hold `words` and are not held out.
    fn hits<'s>(&'s self, words: &'s [&'s Word]) -> impl Iterator<Item = Document> + 's {
        holders(words, |word| &word.exact).filter(|&it| !self.documents[it as usize].is_held_out)
    }
}

/// The probes of one child so far, and what it is still worth to hit each document.
struct Cover<'w> {
    worth: Vec<f64>,
    probes: Vec<Vec<&'w Word>>,
}

impl<'w> Cover<'w> {
    /// Takes the candidate that adds the most, until there are `limit` probes or no candidates.
    fn extend(
        &mut self,
        selector: &ProbeSelector<'_>,
        child: usize,
        mut candidates: Vec<Candidate<'w>>,
        limit: usize,
    ) {
        if self.probes.len() >= limit {
            return;
        }
        keep_best(&mut candidates, FINALISTS * limit);
        let own_hits = |candidate: Candidate<'w>| {
            let own = selector.hits(&candidate.words).filter(|&it| selector.side(it) == child);
            (own.map(|document| document as usize).collect(), candidate)
        };
        let mut left: Vec<(Vec<usize>, Candidate)> = candidates.into_iter().map(own_hits).collect();
        while self.probes.len() < limit {
            let gains = left.iter().map(|(hits, candidate)| {
                candidate.precision * hits.iter().map(|&at| self.worth[at]).sum::<f64>()
            });
            let Some((best, _)) = gains.enumerate().min_by(|a, b| b.1.total_cmp(&a.1)) else {
                return;
            };
            let (hits, candidate) = left.remove(best);
            for at in hits {
                self.worth[at] *= COVERED_WEIGHT;
            }
            self.probes.push(candidate.words);
        }
    }
}

/// Keeps the `count` most promising, best first. Precision counts twice, or common words would win.
fn keep_best(candidates: &mut Vec<Candidate<'_>>, count: usize) {
    let merit = |candidate: &Candidate<'_>| candidate.recall * candidate.precision.powi(2);
    candidates.sort_by(|a, b| merit(b).total_cmp(&merit(a)));
    candidates.truncate(count);
}
