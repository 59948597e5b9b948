//! Filing each post under one of its phrases, by greedy set cover.

use std::cmp::Reverse;
use std::collections::BinaryHeap;

/// A phrase, with the places of the posts that have it and how far it is the subject of each.
pub(super) struct Phrase {
    pub text: String,
    pub novelty: f32,
    pub posts: Vec<(usize, f32)>,
}

/// Some posts, and the place of the phrase that they are filed under.
pub(super) struct Group {
    pub phrase: usize,
    pub posts: Vec<usize>,
}

/// The phrase that says most about the posts that are `left` takes them all, again and again. Each
/// phrase counts by its factor. The posts that have no phrase stay left.
pub(super) fn cover(phrases: &[Phrase], factors: &[f32], left: &mut [bool]) -> Vec<Group> {
    // Worths are not negative, so their bits order as they do.
    let worth = |phrase: usize, left: &[bool]| {
        let posts = phrases[phrase].posts.iter().filter(|(post, _)| left[*post]);
        (factors[phrase] * posts.fold(0.0, |sum, (_, weight)| sum + weight)).to_bits()
    };
    let mut queue: BinaryHeap<_> =
        (0..phrases.len()).map(|at| (worth(at, left), Reverse(at))).collect();
    let mut groups = Vec::new();
    while let Some((was, Reverse(phrase))) = queue.pop() {
        // A worth only falls, so one that is as it was queued is the greatest.
        match worth(phrase, left) {
            0 => {}
            now if now < was => queue.push((now, Reverse(phrase))),
            _ => {
                let posts = phrases[phrase].posts.iter().map(|&(post, _)| post);
                let posts = posts.filter(|&post| std::mem::take(&mut left[post])).collect();
                groups.push(Group { phrase, posts });
            }
        }
    }
    groups.sort_by_key(|group| Reverse(group.posts.len()));
    groups
}
