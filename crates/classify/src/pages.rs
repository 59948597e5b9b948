//! The categories of the pages of a collection whose index is at hand.

use std::cmp::Reverse;

use foldhash::HashMap;

use crate::{CategoryId, Probe, Tree, real};

/// A probe counts for this much in its own category, and for 1 in each category above.
const OWN_VOTE: u32 = 2;

/// How many times as likely each probe of a leaf that a page matches makes that leaf.
const LIKELIHOOD_RATIO: f64 = 3.0;
/// The shares are estimated from at most about so many pages, in so many rounds.
const SAMPLE: usize = 2000;
const ROUNDS: usize = 30;

/// The category of each page up to the last that matches anything, given the numbers of the pages
/// that match each probe.
///
/// A page goes down to the child whose probes, with those below it, it matches most. It stays
/// where no child leads, so a page that matches nothing is in the root.
///
/// # Errors
/// If `pages_of` fails.
pub fn categorise<E>(
    tree: &Tree,
    pages_of: impl FnMut(&Probe) -> Result<Vec<usize>, E>,
) -> Result<Vec<CategoryId>, E> {
    let matched = matches(tree, pages_of)?;
    let mut votes = vec![0; tree.ids().len()];
    let place = |matched: &Vec<CategoryId>| {
        votes.fill(0);
        for &id in matched {
            votes[id.0] += OWN_VOTE;
            tree.lineage(id).skip(1).for_each(|above| votes[above.0] += 1);
        }
        let way = std::iter::successors(Some(CategoryId::ROOT), |&id| leader(tree, id, &votes));
        way.last().unwrap_or(CategoryId::ROOT)
    };
    Ok(matched.iter().map(place).collect())
}

/// How many of the pages that match any probe are in or below each category, by [`Tree::ids`].
///
/// Sums of hit counts take a long page for many, and for one on every subject that it mentions.
/// Here each page is on one leaf, and the leaves' shares are those of the mixture that best
/// explains the matches, by expectation-maximisation. So a page that fits two leaves goes mostly
/// to the one that the other pages speak for.
///
/// # Errors
/// If `pages_of` fails.
#[expect(clippy::cast_possible_truncation, clippy::cast_sign_loss, reason = "they are counts")]
pub fn estimate_pages<E>(
    tree: &Tree,
    pages_of: impl FnMut(&Probe) -> Result<Vec<usize>, E>,
) -> Result<Vec<u64>, E> {
    let mut pages = matches(tree, pages_of)?;
    pages.retain(|matched| !matched.is_empty());
    let leaves: Vec<_> = tree.ids().filter(|&id| tree[id].children.is_empty()).collect();
    let likelihoods = |matched: &Vec<CategoryId>| {
        let mut hits = vec![0.0; tree.ids().len()];
        for id in matched {
            hits[id.0] += 1.0;
        }
        let votes = leaves.iter().map(|&leaf| {
            let above: f64 = tree.lineage(leaf).skip(1).map(|id| hits[id.0]).sum();
            hits[leaf.0] + above / f64::from(OWN_VOTE)
        });
        let most = votes.clone().fold(0.0, f64::max);
        votes.map(|it| LIKELIHOOD_RATIO.powf(it - most)).collect::<Vec<_>>()
    };
    let sample: Vec<_> = pages.iter().step_by(1 + pages.len() / SAMPLE).map(likelihoods).collect();

    let mut shares = vec![1.0; leaves.len()];
    for _ in 0..ROUNDS {
        let mut next = vec![0.0; leaves.len()];
        for page in &sample {
            let joint = || page.iter().zip(&shares).map(|(likelihood, share)| likelihood * share);
            let all = joint().sum::<f64>() * real(sample.len() as u64);
            next.iter_mut().zip(joint()).for_each(|(share, joint)| *share += joint / all);
        }
        shares = next;
    }
    let mut counts = vec![0.0; tree.ids().len()];
    for (&leaf, share) in leaves.iter().zip(shares) {
        tree.lineage(leaf).for_each(|id| counts[id.0] += share * real(pages.len() as u64));
    }
    Ok(counts.into_iter().map(|count: f64| count.round() as u64).collect())
}

/// For each page up to the last that matches anything, the category of each probe that it matches.
fn matches<E>(
    tree: &Tree,
    mut pages_of: impl FnMut(&Probe) -> Result<Vec<usize>, E>,
) -> Result<Vec<Vec<CategoryId>>, E> {
    let mut owners: HashMap<&Probe, Vec<CategoryId>> = HashMap::default();
    for id in tree.ids() {
        tree[id].probes.iter().for_each(|probe| owners.entry(probe).or_default().push(id));
    }
    let mut matched = Vec::new();
    for (probe, ids) in owners {
        for page in pages_of(probe)? {
            matched.resize_with(matched.len().max(page + 1), Vec::new);
            matched[page].extend(&ids);
        }
    }
    Ok(matched)
}

/// The child with more votes than any other, and at least those of one probe of its own.
fn leader(tree: &Tree, parent: CategoryId, votes: &[u32]) -> Option<CategoryId> {
    let children = || tree[parent].children.iter().copied();
    let best = children().min_by_key(|child| Reverse(votes[child.0]))?;
    let is_alone = children().all(|child| child == best || votes[child.0] < votes[best.0]);
    (is_alone && votes[best.0] >= OWN_VOTE).then_some(best)
}
