//! The open lists, and the marker that the next block takes.

use trawline_model::Marker;

/// Lists and definitions that nest deeper than this are written at this depth.
pub(super) const MAX_LEVELS: u8 = 12;

/// The largest number that Markdown allows before a list item.
const MAX_ITEM_NUMBER: u32 = 999_999_999;

#[derive(Default)]
pub(super) struct Lists {
    /// The marker of the next item of each open list.
    open: Vec<Marker>,
    /// How many of those hold headings, and so are the page's layout and not lists in its text.
    layout: usize,
    /// The marker of an item that has no text yet.
    pub marker: Option<Marker>,
}

impl Lists {
    pub fn depth(&self) -> u8 {
        u8::try_from(self.open.len() - self.layout)
            .map_or(MAX_LEVELS, |depth| depth.min(MAX_LEVELS))
    }

    pub fn open(&mut self, first: Marker) {
        self.open.push(first);
    }

    pub fn close(&mut self) {
        self.open.pop();
        self.layout = self.layout.min(self.open.len());
        self.marker = None;
    }

    /// Opens an item, which may give its own number.
    pub fn open_item(&mut self, value: Option<u32>) {
        self.marker = match self.open[self.layout..].last_mut() {
            None => None,
            Some(Marker::Bullet) => Some(Marker::Bullet),
            Some(Marker::Number(next)) => {
                let number = value.unwrap_or(*next).min(MAX_ITEM_NUMBER);
                *next = number + 1;
                Some(Marker::Number(number))
            }
        };
    }

    /// Treats all open lists as page layout, so that their items get no markers.
    pub fn flatten(&mut self) {
        (self.layout, self.marker) = (self.open.len(), None);
    }
}
