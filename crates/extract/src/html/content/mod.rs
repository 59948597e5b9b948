//! Decides which blocks are a page's own.
//!
//! Each step drops something, the most certain first, and later steps measure only what is left. A
//! hint is never enough to drop most of a page's prose, since templates put names such as `sidebar`
//! on wrappers too.

mod drop;
mod keep;
mod text_stats;

use std::ops::Range;

use trawline_model::{Block, BlockKind, Body, CellPlace, Page};

use self::text_stats::{PageStats, TextStats};
use super::hints::Hints;
use super::names::Tag;
use super::regions::{Region, mark_document_parts};
use crate::prune::BlockAction;

/// With this many bytes of prose, a page has a main text that other parts can be compared with.
const SOME_PROSE: usize = 500;

/// What is known of a page besides its regions.
#[derive(Clone, Copy)]
pub(super) struct PageSignals {
    /// The user has said where the content is.
    pub has_root: bool,
    /// The page says that it is a dated post.
    pub is_post: bool,
}

/// Drops the blocks that are not main content. Returns whether the page or user said where it is.
pub(super) fn select(
    page: &Page,
    regions: &mut [Region],
    signals: PageSignals,
    actions: &mut [BlockAction],
) -> bool {
    mark_document_parts(regions, &page.body);
    let present = regions[0].holds;
    let stats = PageStats::new(page, present.contains(Hints::CONTENTS));
    let mut content = Content { body: &page.body, regions, stats, title: None };
    let mut is_declared = true;
    if signals.has_root {
        content.keep_marked(Hints::ROOT);
    } else if present.contains(Hints::DECLARED) {
        content.keep_marked(Hints::DECLARED);
        content.drop_bare_footers();
        content.drop_contents();
    } else {
        content.drop_landmarks();
        is_declared = content.keep_main();
        content.find_title();
        content.drop_comments();
        content.drop_likely_boilerplate();
        if signals.is_post {
            content.drop_other_posts();
        }
        content.drop_teasers();
        content.keep_article();
        content.drop_maybe_boilerplate();
        if signals.is_post {
            content.keep_paragraphs();
            content.drop_calls_to_action();
        }
        content.drop_skip_links();
        content.drop_outer_link_groups();
        content.drop_contents();
        content.drop_images();
        content.drop_emptied_headings();
    }
    apply(&page.body.blocks, &content.stats.kept, actions);
    is_declared
}

/// Sets the action for each block that is not kept. A table that keeps any cell keeps its shape.
fn apply(blocks: &[Block], kept: &[bool], actions: &mut [BlockAction]) {
    let same_table = |a: &Block, b: &Block| match (a.kind, b.kind) {
        (BlockKind::Cell { .. }, BlockKind::Cell { place, .. }) => place != CellPlace::FirstInTable,
        _ => false,
    };
    let mut start = 0;
    for group in blocks.chunk_by(same_table) {
        let range = start..start + group.len();
        start = range.end;
        let survives = kept[range.clone()].contains(&true);
        for at in range.filter(|&at| !kept[at]) {
            actions[at] = if survives && actions[at] == BlockAction::Keep {
                BlockAction::Empty
            } else {
                BlockAction::Drop
            };
        }
    }
}

struct Content<'a> {
    body: &'a Body,
    regions: &'a [Region],
    stats: PageStats,
    /// The block of the heading that names the page.
    title: Option<usize>,
}

impl Content<'_> {
    /// The blocks of the outermost regions that have any of these hints (or any region, given
    /// none), have blocks left, and pass a test.
    fn find(&self, hints: Hints, test: impl Fn(&Region, TextStats) -> bool) -> Vec<Range<usize>> {
        let fits = |own: Hints| hints.is_empty() || own.intersects(hints);
        let mut found = Vec::new();
        let mut at = 0;
        while let Some(region) = self.regions.get(at) {
            let stats = self.stats.of(&region.blocks);
            if !fits(region.holds) || stats.blocks == 0 {
                at = region.end;
            } else if fits(region.hints) && test(region, stats) {
                found.push(region.blocks.clone());
                at = region.end;
            } else {
                at += 1;
            }
        }
        found
    }

    /// As [`Self::find`], sparing the regions around the title.
    fn find_untitled(
        &self,
        hints: Hints,
        test: impl Fn(&Region, TextStats) -> bool,
    ) -> Vec<Range<usize>> {
        self.find(hints, |region, stats| !self.holds_title(region) && test(region, stats))
    }

    fn holds_title(&self, region: &Region) -> bool {
        self.title.is_some_and(|title| region.blocks.contains(&title))
    }

    /// The title is the first of the highest headings, those in the site's banner last.
    fn find_title(&mut self) {
        let headings = self.regions.iter().filter(|region| region.tag == Tag::Heading);
        let ranked = headings.filter_map(|region| {
            let at = region.blocks.start;
            let BlockKind::Heading { level: level @ 1..=2, .. } = self.body.blocks[at].kind else {
                return None;
            };
            let in_banner = region.within.contains(Hints::HEADER)
                && !region.within.intersects(Hints::MAIN | Hints::ARTICLE);
            self.stats.kept[at].then_some((level, in_banner, at))
        });
        self.title = ranked.min().map(|(.., at)| at);
    }

    /// For each region, the prose of the paragraphs, lists and listings that are its children.
    fn prose_of_children(&self) -> Vec<usize> {
        let mut prose = vec![0; self.regions.len()];
        for region in self.regions {
            if matches!(region.tag, Tag::P | Tag::Pre | Tag::Ul | Tag::Ol | Tag::Blockquote) {
                prose[region.parent] += self.stats.of(&region.blocks).prose;
            }
        }
        prose
    }
}
