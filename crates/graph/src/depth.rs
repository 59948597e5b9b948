//! Click depth: how many links away from a start page each page is.

use std::io;

use crate::adjacency::Adjacency;

/// The distance of each page from the nearest of `starts`, given each page's link `targets`.
pub(crate) fn breadth_first(targets: &Adjacency, starts: &[u32]) -> io::Result<Vec<Option<u32>>> {
    let mut depths = vec![None; targets.pages()];
    let mut reach = |pages: &[u32], depth: u32, level: &mut Vec<u32>| {
        for &page in pages {
            let known = &mut depths[page as usize];
            if known.is_none() {
                *known = Some(depth);
                level.push(page);
            }
        }
    };
    let (mut level, mut buffer, mut depth) = (Vec::new(), Vec::new(), 0);
    reach(starts, depth, &mut level);
    while !level.is_empty() {
        depth += 1;
        // In this order, rows that are in a file are read from its start to its end.
        level.sort_unstable();
        for page in std::mem::take(&mut level) {
            reach(targets.row(page as usize, &mut buffer)?, depth, &mut level);
        }
    }
    Ok(depths)
}
