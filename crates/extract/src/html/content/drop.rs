//! The steps that remove navigation and other boilerplate from around the text.

use trawline_model::BlockKind;

use super::text_stats::TextStats;
use super::{Content, SOME_PROSE};
use crate::html::hints::Hints;
use crate::html::names::Tag;
use crate::html::regions::Region;

/// With this much prose, a box within the main content is a passage of it.
const PASSAGE_BYTES: usize = 200;

/// The length of "Table of contents:", past which a line is more than a caption.
const CAPTION_BYTES: usize = 18;

/// A teaser, with its heading, date and excerpt, has less text than this.
const TEASER_BYTES: usize = 500;

impl Content<'_> {
    /// Drops hidden elements and landmarks such as `nav`. One that holds most of the text stays,
    /// since then a tag was never closed, or a script was meant to reveal the page.
    pub(super) fn drop_landmarks(&mut self) {
        let total = self.stats.total();
        let is_wrapper = |region: &Region, stats: TextStats| {
            region.holds.contains(Hints::MAIN) && stats.prose * 2 > total.prose
                || stats.prose >= SOME_PROSE && stats.prose * 10 > total.prose * 7
        };
        let is_folded = |region: &Region| {
            (region.hints | self.regions[region.parent].hints).contains(Hints::FOLDED)
        };
        let unseen = self.find(Hints::NOSCRIPT | Hints::HIDDEN, |region, stats| {
            let is_answer =
                region.hints.contains(Hints::ANSWER) && stats.linked * 4 < stats.text * 3;
            // A streamed element may be a list of links as well as a part of the text.
            let is_late = region.hints.contains(Hints::STREAMED) && stats.linked * 4 < stats.text;
            !is_wrapper(region, stats) && !is_folded(region) && !is_answer && !is_late
        });
        let landmarks = self.find(Hints::NAVIGATION | Hints::BOILERPLATE, |region, stats| {
            !is_wrapper(region, stats)
        });
        self.stats.drop_even_all(&unseen);
        self.stats.drop(&landmarks);
    }

    /// Drops comments and cookie notices, even if they are longer than the text. On a page with no
    /// other text the comments stay, as it is a discussion.
    pub(super) fn drop_comments(&mut self) {
        let requests = self.find_untitled(Hints::CONSENT, |region, _| {
            !(region.within | region.holds).intersects(Hints::MAIN | Hints::ARTICLE)
        });
        self.stats.drop(&requests);
        let comments = self.find_untitled(Hints::COMMENTS, |_, _| true);
        if self.stats.total().prose - self.stats.of_all(&comments).prose >= SOME_PROSE {
            self.stats.drop(&comments);
        }
    }

    pub(super) fn drop_likely_boilerplate(&mut self) {
        let total = self.stats.total();
        let found = self
            .find_untitled(Hints::LIKELY_BOILERPLATE, |_, stats| stats.prose * 2 <= total.prose);
        self.stats.drop(&found);
    }

    /// Drops the footers that have no prose, only lines such as "Edit page" and "Next".
    pub(super) fn drop_bare_footers(&mut self) {
        let is_bare = |region: &Region, stats: TextStats| {
            region.tag == Tag::Footer && stats.prose == 0 && stats.linked > 0
        };
        self.stats.drop(&self.find(Hints::empty(), is_bare));
    }

    /// Drops the excerpts of other pages, unless listing them is what the page is for.
    pub(super) fn drop_teasers(&mut self) {
        let total = self.stats.total();
        if total.teasers == 0 {
            return;
        }
        let found = self.find_untitled(Hints::empty(), |region, stats| {
            stats.blocks > stats.teasers
                && stats.text < stats.teasers * TEASER_BYTES
                && !(region.hints | region.within).contains(Hints::PART)
        });
        let teasers = self.stats.of_all(&found);
        if teasers.teasers > 1 && total.prose - teasers.prose > teasers.text {
            self.stats.drop(&found);
        }
    }

    /// Drops the short articles that stand beside a post, each under a link to its own page. They may
    /// well have more text than the post.
    pub(super) fn drop_other_posts(&mut self) {
        let found = self.find_untitled(Hints::ARTICLE, |region, stats| {
            stats.teasers == 1
                && stats.text < 2 * TEASER_BYTES
                && !region.within.intersects(Hints::ARTICLE | Hints::BODY | Hints::PART)
        });
        if self.stats.total().prose - self.stats.of_all(&found).prose >= SOME_PROSE {
            self.stats.drop(&found);
        }
    }

    /// Drops the site's banner, and sidebars and the like, unless they are boxes amid the text.
    pub(super) fn drop_maybe_boilerplate(&mut self) {
        let total = self.stats.total();
        let children = self.prose_of_children();
        let found =
            self.find_untitled(Hints::MAYBE_BOILERPLATE | Hints::HEADER, |region, stats| {
                let is_apart = if region.hints.contains(Hints::MAYBE_BOILERPLATE) {
                    let is_passage = region.within.intersects(Hints::MAIN | Hints::ARTICLE)
                        && stats.prose > PASSAGE_BYTES.max(stats.text / 2);
                    let is_box =
                        children[region.parent] > 0 || is_passage || total.prose < SOME_PROSE;
                    !is_box || stats.linked * 2 > stats.text
                } else {
                    !region.within.intersects(Hints::MAIN | Hints::ARTICLE | Hints::SECTION)
                        && self.title.is_some_and(|title| title >= region.blocks.end)
                };
                is_apart && stats.prose * 3 <= total.prose
            });
        self.stats.drop(&found);
    }

    /// Drops the groups of links that stand outside the element with the title and the text.
    pub(super) fn drop_outer_link_groups(&mut self) {
        let total = self.stats.total();
        let is_core = |region: &&Region| {
            self.holds_title(region) && self.stats.of(&region.blocks).prose * 5 > total.prose * 4
        };
        let Some(core) = self.regions.iter().rfind(is_core).filter(|_| total.prose >= SOME_PROSE)
        else {
            return;
        };
        let found = self.find(Hints::empty(), |region, stats| {
            region.is_apart_from(core)
                && self.holds_title(&self.regions[region.parent])
                && !(region.within | region.holds).contains(Hints::PART)
                && !region.hints.contains(Hints::CONTENTS)
                && stats.linked * 3 >= stats.text
        });
        self.stats.drop(&found);
    }

    /// Drops the links such as "Skip to content" that come before all else.
    pub(super) fn drop_skip_links(&mut self) {
        let blocks = (0..self.body.blocks.len()).map(|at| at..at + 1);
        let found = blocks.take_while(|block| {
            let stats = self.stats.of(block);
            stats.blocks == 0
                || stats.local == stats.text
                    && self.body.blocks[block.start].kind == BlockKind::Paragraph
        });
        self.stats.drop(&found.collect::<Vec<_>>());
    }

    /// Drops the lines of a post that are only a link to another page, such as "Buy now" or the title
    /// of a further post. The entries of a list stay, as they may be what the post recommends.
    pub(super) fn drop_calls_to_action(&mut self) {
        if self.stats.total().prose < SOME_PROSE || self.regions[0].holds.contains(Hints::PART) {
            return;
        }
        let blocks = self.body.blocks.iter().enumerate().filter(|&(at, block)| {
            let stats = self.stats.of(&(at..at + 1));
            let is_loose = block.list_depth == 0 && block.term_depth == 0 && !block.quoted;
            block.kind == BlockKind::Paragraph && is_loose && stats.linked == stats.text
        });
        self.stats.drop(&blocks.map(|(at, _)| at..at + 1).collect::<Vec<_>>());
    }

    /// Drops the page's own table of contents.
    pub(super) fn drop_contents(&mut self) {
        if self.stats.total().local == 0 {
            return;
        }
        let found = self.find_untitled(Hints::empty(), |region, stats| {
            let tenths = match region.tag {
                _ if region.hints.contains(Hints::CONTENTS) => 5,
                Tag::Ul | Tag::Ol | Tag::Dl => 8,
                Tag::Div if stats.blocks > 3 && stats.prose == 0 => 9,
                _ => return false,
            };
            stats.blocks > 1
                && stats.local * 10 > stats.text * tenths
                && !self.is_introduced(region)
        });
        self.stats.drop(&found);
    }

    /// Whether a list belongs to a definition, a label such as "See also", or a sentence.
    fn is_introduced(&self, list: &Region) -> bool {
        let blocks = &self.body.blocks;
        let (first, before) =
            (&blocks[list.blocks.start], &blocks[list.blocks.start.saturating_sub(1)]);
        let lead = before.text.of(&self.body.text);
        let follows_sentence = lead.len() > CAPTION_BYTES && lead.ends_with(':');
        first.term_depth > 0
            || follows_sentence
            || [first.kind, before.kind].contains(&BlockKind::Label)
    }

    /// Beside prose, the alternative text of images repeats it or names a decoration. In a manual
    /// it describes a diagram, unless it is only the name of a file.
    pub(super) fn drop_images(&mut self) {
        if self.stats.total().prose < SOME_PROSE {
            return;
        }
        let parts = self.find(Hints::PART, |_, _| true);
        let is_manual = self.stats.of_all(&parts).prose * 2 > self.stats.total().prose;
        let images = self.body.blocks.iter().enumerate().filter(|(_, block)| {
            block.kind == BlockKind::Image
                && !(is_manual && block.text.of(&self.body.text).contains(' '))
        });
        self.stats.drop(&images.map(|(at, _)| at..at + 1).collect::<Vec<_>>());
    }

    /// Drops headings such as "Related posts", all of whose text has been dropped.
    pub(super) fn drop_emptied_headings(&mut self) {
        let (blocks, kept) = (&self.body.blocks, &self.stats.kept);
        let mut found = Vec::new();
        // The level of the next block that is kept, if that is a heading or the end of the page.
        let mut next = Some(0);
        for at in (0..blocks.len()).rev().filter(|&at| kept[at]) {
            let BlockKind::Heading { level, .. } = blocks[at].kind else {
                next = None;
                continue;
            };
            let lost_text = blocks
                .get(at + 1)
                .is_some_and(|after| !kept[at + 1] && after.kind != BlockKind::Image);
            if lost_text
                && next.is_some_and(|next| next <= level)
                && self.title.is_some_and(|title| title != at)
            {
                found.push(at..at + 1);
            } else {
                next = Some(level);
            }
        }
        self.stats.drop(&found);
    }
}
