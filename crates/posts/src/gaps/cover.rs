//! Filing each post under one of its phrases, by greedy set cover.

use std::cmp::Reverse;
use std::collections::BinaryHeap;

/// The place of a post, and how far a phrase is its subject.
pub(super) type Weighted = (u32, f32);

/// Some posts that could be filed under the phrase at this place.
pub(super) struct Candidate {
    pub phrase: usize,
    pub posts: Vec<Weighted>,
}

/// Some posts, and the place of the phrase that they are filed under.
pub(super) struct Filed {
    pub phrase: usize,
    pub posts: Vec<usize>,
}

/// Repeatedly picks the candidate whose `uncovered` posts weigh most, and files those under it. A
/// candidate needs at least `min_posts` of them. The largest group comes first.
pub(super) fn cover(
    candidates: &[Candidate],
    min_posts: usize,
    uncovered: &mut [bool],
) -> Vec<Filed> {
    // Gains are not negative, so their bits order as they do.
    let gain = |at: usize, uncovered: &[bool]| {
        let posts = candidates[at].posts.iter().filter(|(post, _)| uncovered[*post as usize]);
        let (count, sum) =
            posts.fold((0, 0.0), |(count, sum), (_, weight)| (count + 1, sum + weight));
        if count < min_posts { 0 } else { f32::to_bits(sum) }
    };
    let mut queue: BinaryHeap<_> =
        (0..candidates.len()).map(|at| (gain(at, uncovered), Reverse(at))).collect();
    let mut groups = Vec::new();
    while let Some((queued, Reverse(at))) = queue.pop() {
        // Lazy greedy: gains only fall, so an unchanged top of the heap is the best.
        match gain(at, uncovered) {
            0 => {}
            now if now < queued => queue.push((now, Reverse(at))),
            _ => {
                let posts = candidates[at].posts.iter().map(|&(post, _)| post as usize);
                let posts = posts.filter(|&post| std::mem::take(&mut uncovered[post])).collect();
                groups.push(Filed { phrase: candidates[at].phrase, posts });
            }
        }
    }
    groups.sort_by_key(|group| Reverse(group.posts.len()));
    groups
}
