//! The anchors that GitHub gives to headings.

use foldhash::HashMap;
use trawline_model::{Anchor, BlockKind, Body, Extent, narrow};
use unicode_general_category::{GeneralCategory, get_general_category};

/// The anchors of one page so far, and how often each has been asked for again.
#[derive(Default)]
pub(crate) struct Slugs(HashMap<String, u32>);

impl Slugs {
    /// Notes an anchor that the page gave itself.
    pub fn reserve(&mut self, name: &str) {
        self.0.entry(name.to_owned()).or_default();
    }

    /// The anchor of the next heading. One that is taken is numbered: `usage`, `usage-1`, `usage-2`.
    pub fn next(&mut self, heading: &str) -> String {
        let slug = heading.to_lowercase().replace(|c| !is_kept(c), "").replace(' ', "-");
        let mut name = slug.clone();
        let mut repeats = self.0.get(&slug).copied().unwrap_or_default();
        while self.0.contains_key(&name) {
            repeats += 1;
            name = format!("{slug}-{repeats}");
        }
        self.reserve(&name);
        self.0.insert(slug, repeats);
        name
    }
}

fn is_kept(c: char) -> bool {
    use GeneralCategory::{
        ConnectorPunctuation, DecimalNumber, EnclosingMark, NonspacingMark, SpacingMark,
    };
    c.is_alphabetic()
        || matches!(c, ' ' | '-')
        || matches!(
            get_general_category(c),
            ConnectorPunctuation | DecimalNumber | EnclosingMark | NonspacingMark | SpacingMark
        )
}

/// Gives an anchor to each heading whose own, which may be empty, `is_good` rejects.
pub(crate) fn name_headings(body: &mut Body, is_good: fn(&str) -> bool) {
    let mut slugs = Slugs::default();
    for anchor in &body.anchors {
        slugs.reserve(anchor.name.of(&body.names));
    }
    for (at, block) in body.blocks.iter_mut().enumerate() {
        if let BlockKind::Heading { anchor, .. } = &mut block.kind
            && !is_good(anchor.of(&body.names))
        {
            *anchor = Extent::append(&mut body.names, &slugs.next(block.text.of(&body.text)));
            body.anchors
                .extend((anchor.len > 0).then_some(Anchor { name: *anchor, block: narrow(at) }));
        }
    }
    body.anchors.sort_by_key(|anchor| anchor.block);
}
