//! The steps that narrow a page to the element with its text.

use super::{Content, SOME_PROSE};
use crate::html::hints::Hints;
use crate::html::regions::Region;

impl Content<'_> {
    /// Keeps what the user or the site has marked as content, less the navigation inside it.
    pub(super) fn keep_marked(&mut self, mark: Hints) {
        self.stats.keep_only(&self.find(mark, |_, _| true));
        let navigation = Hints::NAVIGATION | Hints::NOSCRIPT;
        self.stats.drop(&self.find(navigation, |region, _| !region.holds.contains(mark)));
    }

    /// Returns whether the page has a main landmark that can be trusted.
    pub(super) fn keep_main(&mut self) -> bool {
        let main = self.find(Hints::MAIN | Hints::STREAMED, |_, _| true);
        let has_main = !self.find(Hints::MAIN, |_, _| true).is_empty();
        let inside = self.stats.of_all(&main).prose;
        let outside = self.stats.total().prose - inside;
        let is_trusted = has_main && (outside < 2 * SOME_PROSE || inside * 5 > outside);
        if is_trusted {
            self.stats.keep_only(&main);
        }
        is_trusted
    }

    /// Narrows the page to its one article and then to that article's body.
    pub(super) fn keep_article(&mut self) {
        for hint in [Hints::ARTICLE, Hints::BODY] {
            let total = self.stats.total();
            let is_most = |region: &&Region| self.stats.of(&region.blocks).prose * 2 > total.prose;
            let Some(article) =
                self.regions.iter().filter(|region| region.hints.contains(hint)).rfind(is_most)
            else {
                continue;
            };
            let peers = self.find(hint | Hints::PART, |other, stats| {
                let is_peer = other.hints.contains(Hints::PART)
                    || other.hints == article.hints && other.depth == article.depth;
                is_peer && stats.prose > 0 && other.is_apart_from(article)
            });
            if peers.is_empty() {
                self.keep_with_intro(article);
            }
        }
    }

    /// A post is one run of paragraphs, so narrows it to the element whose children they are.
    pub(super) fn keep_paragraphs(&mut self) {
        let total = self.stats.total();
        let prose = self.prose_of_children();
        let run =
            prose.iter().position(|&prose| prose >= SOME_PROSE && prose * 3 > total.prose * 2);
        if let Some(run) = run {
            self.keep_with_intro(&self.regions[run]);
        }
    }

    /// Keeps a region, the title, and the paragraphs that lead from the title to the region.
    fn keep_with_intro(&mut self, region: &Region) {
        let start = region.blocks.start;
        let lead = (self.title.unwrap_or(start)..start).map(|at| at..at + 1);
        let lead =
            lead.filter(|block| Some(block.start) == self.title || self.stats.of(block).prose > 0);
        let kept: Vec<_> = lead.chain([region.blocks.clone()]).collect();
        self.stats.keep_only(&kept);
    }
}
