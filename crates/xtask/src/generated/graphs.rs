//! Link graphs with an exact number of distinct links and no self-links.

use std::ops::Range;

use fastrand::Rng;

use super::zipf;

/// Any page links to any other. Rank mixes quickly here, but memory is read at random.
pub fn uniform(pages: u32, links: usize) -> Vec<(u32, u32)> {
    let mut rng = Rng::with_seed(1);
    distinct(links, || Some((rng.u32(..pages), rng.u32(..pages))))
}

/// Sites of very different sizes, whose links mostly stay at home and favour a few pages. One site
/// in five never links out and one page in seven has no links, so rank settles slowly, as it does
/// on the web.
pub fn web_like(pages: u32, links: usize) -> Vec<(u32, u32)> {
    let mut rng = Rng::with_seed(2);
    let mut sites: Vec<Range<u32>> = Vec::new();
    let mut start = 0;
    while start < pages {
        let end = pages.min(start + 20 + zipf(&mut rng, 5000));
        sites.push(start..end);
        start = end;
    }

    distinct(links, || {
        let from = rng.u32(..pages);
        let number = sites.partition_point(|site| site.end <= from);
        let home = &sites[number];
        // Sites are open or closed, and pages are terse or rich in links.
        let leaves = number % 5 != 0 && rng.u8(..10) == 0;
        let wanted = from % 7 != 6 && rng.u32(..16) < 16 >> (from % 4);
        let to = if leaves {
            zipf(&mut rng, pages)
        } else if rng.bool() {
            home.start + zipf(&mut rng, home.end - home.start)
        } else {
            rng.u32(home.start.max(from.saturating_sub(30))..home.end.min(from + 30))
        };
        wanted.then_some((from, to))
    })
}

/// Draws until there are `count` distinct links between distinct pages.
fn distinct(count: usize, mut draw: impl FnMut() -> Option<(u32, u32)>) -> Vec<(u32, u32)> {
    let mut links = Vec::with_capacity(count);
    while links.len() < count {
        let drawn = std::iter::repeat_with(&mut draw).flatten().filter(|(from, to)| from != to);
        links.extend(drawn.take(count - links.len()));
        // A stable sort merges the new links into those that are already in order.
        #[expect(clippy::stable_sort_primitive, reason = "see above")]
        links.sort();
        links.dedup();
    }
    links
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn graphs_have_exactly_the_distinct_links_asked_for() {
        for links in [uniform(2000, 20_000), web_like(2000, 20_000)] {
            assert_eq!(links.len(), 20_000);
            assert!(links.is_sorted_by(|a, b| a < b));
            assert!(links.iter().all(|&(from, to)| from != to && from.max(to) < 2000));
        }
    }
}
