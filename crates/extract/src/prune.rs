//! Removes and joins blocks, and keeps all that refers to them right.

use trawline_model::{Block, Body, Extent, Page, narrow};

/// What becomes of a block.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum BlockAction {
    Keep,
    Drop,
    /// It loses its text but holds its place, as a cell must.
    Empty,
    /// It continues the last block that was kept, after a space.
    Join,
}

/// Where a block of the old body went.
#[derive(Clone, Copy)]
struct Move {
    /// The block that it is now, or else the next one that was kept.
    block: u32,
    /// Where its text now starts, if it was not dropped.
    start: Option<u32>,
}

/// Applies each block's action. The anchors of a dropped block pass to the next, so that links to
/// them are not reported as broken.
pub(crate) fn prune(page: &mut Page, actions: &[BlockAction]) {
    let Page { metadata, body } = page;
    let (text, blocks, moves) = rewrite(body, actions);
    let kept = |block: u32| moves.get(block as usize).and_then(|to| to.start.map(|_| to.block));

    let mut at = 0;
    body.spans.retain_mut(|span| {
        while body.blocks.get(at).is_some_and(|block| block.text.end() < span.text.end()) {
            at += 1;
        }
        let Some(start) = moves.get(at).and_then(|to| to.start) else { return false };
        span.text.start = start + span.text.start.saturating_sub(body.blocks[at].text.start);
        true
    });
    let last = narrow(blocks.len()).checked_sub(1);
    body.anchors.retain_mut(|anchor| {
        let Some(last) = last else { return false };
        anchor.block = moves.get(anchor.block as usize).map_or(last, |to| to.block.min(last));
        true
    });
    for link in &mut metadata.links.items {
        link.block = link.block.and_then(kept);
    }
    metadata.marks.retain_mut(|mark| kept(mark.block).map(|block| mark.block = block).is_some());
    (body.text, body.blocks) = (text, blocks);
}

fn rewrite(body: &Body, actions: &[BlockAction]) -> (String, Vec<Block>, Vec<Move>) {
    let mut text = String::with_capacity(body.text.len());
    let mut blocks: Vec<Block> = Vec::with_capacity(body.blocks.len());
    let mut moves = Vec::with_capacity(body.blocks.len());
    for (block, action) in body.blocks.iter().zip(actions) {
        if *action == BlockAction::Drop {
            moves.push(Move { block: narrow(blocks.len()), start: None });
            continue;
        }
        let own = if *action == BlockAction::Empty { "" } else { block.text.of(&body.text) };
        let start = if let (BlockAction::Join, Some(host)) = (action, blocks.last_mut()) {
            text.pop();
            if host.text.len > 0 && !own.is_empty() {
                text.push(' ');
            }
            let added = Extent::append(&mut text, own);
            host.text = Extent::between(host.text.start as usize, added.end());
            host.search.merge(block.search);
            added.start
        } else {
            let added = Extent::append(&mut text, own);
            blocks.push(Block { text: added, ..*block });
            added.start
        };
        text.push('\n');
        moves.push(Move {
            block: narrow(blocks.len() - 1),
            start: Some(start).filter(|_| *action != BlockAction::Empty),
        });
    }
    (text, blocks, moves)
}
