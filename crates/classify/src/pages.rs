//! A category for each page of a collection whose index is at hand.

use std::cmp::Reverse;

use foldhash::HashMap;

use crate::{CategoryId, Probe, Tree};

/// A probe counts for this much in its own category, and for 1 in each category above.
const OWN_VOTE: u32 = 2;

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
    mut pages_of: impl FnMut(&Probe) -> Result<Vec<usize>, E>,
) -> Result<Vec<CategoryId>, E> {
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

/// The child with more votes than any other, and at least those of one probe of its own.
fn leader(tree: &Tree, parent: CategoryId, votes: &[u32]) -> Option<CategoryId> {
    let children = || tree[parent].children.iter().copied();
    let best = children().min_by_key(|child| Reverse(votes[child.0]))?;
    let is_alone = children().all(|child| child == best || votes[child.0] < votes[best.0]);
    (is_alone && votes[best.0] >= OWN_VOTE).then_some(best)
}
