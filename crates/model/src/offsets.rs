//! Offsets as distances from the one before, which is how they are stored.
//!
//! An offset is a large number that never repeats, so it does not compress. Its distance from the
//! end of the extent before is small and mostly the same.

use crate::{BlockKind, Body, Extent, Links, Style};

#[derive(Clone, Copy)]
pub(crate) enum Direction {
    Shrink,
    Restore,
}

/// Recodes one series of numbers.
struct Series {
    direction: Direction,
    last: u32,
}

impl Series {
    /// The distance may be negative, so its sign moves to the lowest bit.
    fn number(&mut self, number: &mut u32) {
        match self.direction {
            Direction::Shrink => {
                let distance = number.wrapping_sub(self.last).cast_signed();
                self.last = *number;
                *number = (distance << 1 ^ distance >> 31).cast_unsigned();
            }
            Direction::Restore => {
                *number = self.last.wrapping_add(*number >> 1 ^ (*number & 1).wrapping_neg());
                self.last = *number;
            }
        }
    }

    /// An empty extent covers nothing wherever it starts, and is left as it is.
    fn extent(&mut self, extent: &mut Extent) {
        if extent.len > 0 {
            self.number(&mut extent.start);
            self.last = self.last.wrapping_add(extent.len);
        }
    }
}

fn series<const N: usize>(direction: Direction) -> [Series; N] {
    std::array::from_fn(|_| Series { direction, last: 0 })
}

pub(crate) fn recode_body(body: &mut Body, direction: Direction) {
    let [mut blocks, mut names, mut spans, mut links, mut anchors, mut anchored] =
        series(direction);
    for block in &mut body.blocks {
        blocks.extent(&mut block.text);
        if let BlockKind::Heading { anchor, .. } | BlockKind::Term { anchor } = &mut block.kind {
            names.extent(anchor);
        }
    }
    for span in &mut body.spans {
        spans.extent(&mut span.text);
        if let Style::Link(link) = &mut span.style {
            links.number(link);
        }
    }
    for anchor in &mut body.anchors {
        anchors.extent(&mut anchor.name);
        anchored.number(&mut anchor.block);
    }
}

pub(crate) fn recode_links(links: &mut Links, direction: Direction) {
    let [mut strings, mut blocks] = series(direction);
    for link in &mut links.items {
        strings.extent(&mut link.fragment);
        strings.extent(&mut link.text);
        if let Some(block) = &mut link.block {
            blocks.number(block);
        }
    }
}

#[cfg(test)]
mod tests {
    use super::{Direction, series};

    #[test]
    fn any_series_is_restored() {
        let original = [5, 6, 0, u32::MAX, 7, 1 << 31, 7];
        let mut numbers = original;
        for direction in [Direction::Shrink, Direction::Restore] {
            let [mut series] = series(direction);
            for number in &mut numbers {
                series.number(number);
            }
        }
        assert_eq!(numbers, original);
    }
}
