//! Click depth: how many links away from a start page each page is.

use std::collections::VecDeque;

use crate::adjacency::Adjacency;

/// The distance of each page from the nearest of `starts`, given each page's link `targets`.
pub(crate) fn breadth_first(targets: &Adjacency, starts: &[u32]) -> Vec<Option<u32>> {
    let mut depths = vec![None; targets.pages()];
    let mut queue = VecDeque::new();
    let mut reach = |pages: &[u32], depth: u32, queue: &mut VecDeque<_>| {
        for &page in pages {
            let known = &mut depths[page as usize];
            if known.is_none() {
                *known = Some(depth);
                queue.push_back((page, depth));
            }
        }
    };
    reach(starts, 0, &mut queue);
    while let Some((page, depth)) = queue.pop_front() {
        reach(targets.row(page as usize), depth + 1, &mut queue);
    }
    depths
}
