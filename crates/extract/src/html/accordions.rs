//! Accordions: buttons whose label is a question, and the hidden panels that answer them.

use foldhash::HashSet;

use super::hints::Hints;
use super::names::{Attribute, Tag};
use super::regions::Regions;
use super::tokens::Token;
use crate::writer::Writer;

/// The questions so far.
#[derive(Default)]
pub(super) struct Accordions {
    /// The ids of the panels that they name.
    panels: HashSet<Vec<u8>>,
    /// How many blocks there are once the last question is written.
    question_end: Option<usize>,
}

impl Accordions {
    /// The hints that an element gains as a question, or as the answer to an earlier one.
    #[inline]
    pub fn hints(&mut self, token: &Token, own: Hints, regions: &Regions, text: &Writer) -> Hints {
        let mut hints = Hints::empty();
        if own.contains(Hints::HIDDEN) {
            let follows = token.tag.is_block() && self.question_end == Some(text.blocks.len());
            hints.set(Hints::ANSWER, follows || self.panels.contains(token.get(Attribute::Id)));
        } else if is_question(token, own, regions, text) {
            self.question_end = Some(text.position() as usize + 1);
            self.panels.extend(token.words(Attribute::AriaControls).map(<[u8]>::to_vec));
            hints = Hints::QUESTION;
        }
        hints
    }
}

/// Whether an element unfolds text. The controls of a banner or sidebar unfold menus.
#[inline]
fn is_question(token: &Token, own: Hints, regions: &Regions, text: &Writer) -> bool {
    let opens_accordion = || {
        let region = regions.current();
        region.blocks.start == text.blocks.len()
            && (region.hints.contains(Hints::ACCORDION) || region.tag == Tag::Summary)
    };
    let unfolds = token.has(Attribute::AriaExpanded)
        || token.is(Attribute::DataToggle, "collapse")
        || matches!(token.tag, Tag::Button | Tag::Heading)
            && (own.contains(Hints::ACCORDION) || opens_accordion());
    let menus = Hints::NAVIGATION | Hints::BOILERPLATE | Hints::SIDE | Hints::CONTENTS;
    unfolds && !token.has(Attribute::AriaHasPopup) && !regions.around().intersects(menus)
}
