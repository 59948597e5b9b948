//! Filing each post under one of its phrases, by greedy set cover.

use std::cmp::Reverse;
use std::collections::BinaryHeap;

/// A phrase, with the places of the posts that have it and how far it is the subject of each.
pub(super) struct Phrase {
    pub text: String,
    /// How often the sites use the rarest of its words.
    pub frequency: u32,
    pub posts: Vec<(usize, f32)>,
}

impl Phrase {
    /// From 0 to 1; higher the less the sites use it.
    pub fn novelty(&self) -> f32 {
        1.0 / (1.0 + f32::from(u16::try_from(self.frequency).unwrap_or(u16::MAX)).ln_1p())
    }
}

/// Some posts, and the place of the phrase that they are filed under.
pub(super) struct Group {
    pub phrase: usize,
    pub posts: Vec<usize>,
}

/// Repeatedly picks the phrase with the highest gain over the `uncovered` posts, and files those
/// under it. The gain is the sum of their weights times the phrase's factor, and a phrase needs at
/// least `min_posts` of them. The largest group comes first.
pub(super) fn cover(
    phrases: &[Phrase],
    factor: &dyn Fn(&Phrase) -> f32,
    min_posts: usize,
    uncovered: &mut [bool],
) -> Vec<Group> {
    let factors: Vec<f32> = phrases.iter().map(factor).collect();
    // Gains are not negative, so their bits order as they do.
    let gain = |phrase: usize, uncovered: &[bool]| {
        let posts = phrases[phrase].posts.iter().filter(|(post, _)| uncovered[*post]);
        let (count, sum) =
            posts.fold((0, 0.0), |(count, sum), (_, weight)| (count + 1, sum + weight));
        if count < min_posts { 0 } else { f32::to_bits(factors[phrase] * sum) }
    };
    let mut queue: BinaryHeap<_> =
        (0..phrases.len()).map(|at| (gain(at, uncovered), Reverse(at))).collect();
    let mut groups = Vec::new();
    while let Some((queued, Reverse(phrase))) = queue.pop() {
        // Lazy greedy: gains only fall, so an unchanged top of the heap is the best.
        match gain(phrase, uncovered) {
            0 => {}
            now if now < queued => queue.push((now, Reverse(phrase))),
            _ => {
                let posts = phrases[phrase].posts.iter().map(|&(post, _)| post);
                let posts = posts.filter(|&post| std::mem::take(&mut uncovered[post])).collect();
                groups.push(Group { phrase, posts });
            }
        }
    }
    groups.sort_by_key(|group| Reverse(group.posts.len()));
    groups
}
