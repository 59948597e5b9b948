//! Decides which blocks are a page's own.

use trawline_model::Page;

use super::hints::Hints;
use super::regions::Region;
use crate::prune::Fate;

/// Drops the blocks that are not main content.
pub(super) fn select(page: &Page, regions: &[Region], has_root: bool, fates: &mut [Fate]) {
    let has = |hint| regions.iter().any(|region| region.hints.contains(hint));
    let root = if has_root {
        Some(Hints::ROOT)
    } else {
        [Hints::DECLARED, Hints::MAIN].into_iter().find(|&hint| has(hint))
    };
    let mut kept = vec![root.is_none(); page.body.blocks.len()];
    for region in regions {
        if root.is_some_and(|root| region.hints.contains(root)) {
            kept[region.blocks.clone()].fill(true);
        } else if region
            .hints
            .intersects(Hints::NAVIGATION | Hints::FURNITURE | Hints::NOSCRIPT | Hints::CLUTTER)
        {
            kept[region.blocks.clone()].fill(false);
        }
    }
    for (fate, kept) in fates.iter_mut().zip(kept) {
        if !kept {
            *fate = Fate::Drop;
        }
    }
}
