use std::collections::BTreeSet;

use fastrand::Rng;

use crate::graph;

const DAMPING: f64 = 0.85;

#[track_caller]
fn assert_close(ranks: &[f64], expected: &[f64]) {
    assert_eq!(ranks.len(), expected.len());
    let error: f64 = ranks.iter().zip(expected).map(|(a, b)| (a - b).abs()).sum();
    assert!(error < 1e-7, "{ranks:?} is {error:e} away from {expected:?}");
    assert!((ranks.iter().sum::<f64>() - 1.0).abs() < 1e-12);
}

fn random_links(rng: &mut Rng, pages: u32) -> Vec<(u32, u32)> {
    let count = rng.u32(..pages * 4);
    (0..count).map(|_| (rng.u32(..pages), rng.u32(..pages))).collect()
}

/// The definition itself: a high power of the full transition matrix.
fn dense_reference(pages: u32, links: &[(u32, u32)]) -> Vec<f64> {
    let even = 1.0 / f64::from(pages);
    let transitions = |from| -> Vec<f64> {
        let targets: BTreeSet<_> = links
            .iter()
            .filter(|link| link.0 == from && link.1 != from)
            .map(|link| link.1)
            .collect();
        let ways = f64::from(u32::try_from(targets.len()).unwrap());
        let follow =
            |to| if targets.is_empty() { even } else { f64::from(targets.contains(&to)) / ways };
        (0..pages).map(|to| DAMPING * follow(to) + (1.0 - DAMPING) * even).collect()
    };
    let matrix: Vec<_> = (0..pages).map(transitions).collect();
    (0..200).fold(vec![even; matrix.len()], |ranks, _| {
        let arriving =
            |to: usize| matrix.iter().zip(&ranks).map(|(row, rank)| row[to] * rank).sum();
        (0..matrix.len()).map(arriving).collect()
    })
}

#[test]
fn no_pages_have_no_ranks() {
    assert!(graph(0, []).pagerank().unwrap().is_empty());
}

#[test]
fn pages_without_links_share_evenly() {
    assert_close(&graph(1, [(0, 0)]).pagerank().unwrap(), &[1.0]);
    assert_close(&graph(4, []).pagerank().unwrap(), &[0.25; 4]);
}

#[test]
fn a_ring_shares_evenly() {
    assert_close(
        &graph(5, (0..5).map(|page| (page, (page + 1) % 5))).pagerank().unwrap(),
        &[0.2; 5],
    );
}

#[test]
fn a_star_matches_its_closed_form() {
    let ranks = graph(10, (1..10).flat_map(|leaf| [(0, leaf), (leaf, 0)])).pagerank().unwrap();
    let hub = (DAMPING + (1.0 - DAMPING) / 10.0) / (1.0 + DAMPING);
    let mut expected = [(1.0 - hub) / 9.0; 10];
    expected[0] = hub;
    assert_close(&ranks, &expected);
}

#[test]
fn a_chain_matches_its_closed_form_with_or_against_the_numbering() {
    let weights: Vec<_> = (1..=300).map(|place| 1.0 - DAMPING.powi(place)).collect();
    let total: f64 = weights.iter().sum();
    let mut expected: Vec<_> = weights.iter().map(|weight| weight / total).collect();
    assert_close(&graph(300, (1..300).map(|page| (page - 1, page))).pagerank().unwrap(), &expected);
    expected.reverse();
    assert_close(&graph(300, (1..300).map(|page| (page, page - 1))).pagerank().unwrap(), &expected);
}

#[test]
fn random_graphs_match_the_dense_reference() {
    let mut rng = Rng::with_seed(1);
    for _ in 0..100 {
        let pages = rng.u32(1..30);
        let links = random_links(&mut rng, pages);
        assert_close(
            &graph(pages, links.clone()).pagerank().unwrap(),
            &dense_reference(pages, &links),
        );
    }
}

#[test]
fn order_repeats_and_self_links_change_no_bit() {
    let mut rng = Rng::with_seed(2);
    let links = random_links(&mut rng, 500);
    let mut noisy = links.repeat(2);
    noisy.extend((0..500).map(|page| (page, page)));
    rng.shuffle(&mut noisy);
    assert_eq!(graph(500, noisy).pagerank().unwrap(), graph(500, links).pagerank().unwrap());
}

#[test]
fn pages_linked_from_the_same_pages_tie_exactly() {
    let ranks = graph(4, [(1, 0), (1, 2), (0, 1), (2, 3), (3, 1)]).pagerank().unwrap();
    assert_eq!(ranks[0].to_bits(), ranks[2].to_bits());
}
