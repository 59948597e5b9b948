//! Credit for words that stand as they do in the query, or near that.

use trawline_model::index::{Candidate, FieldSet, Occurrence};

use super::Ranker;

/// Words further apart than this are not near.
const REACH: u32 = 6;
/// What an exact pair in a heading earns, as a share of what its commoner word can.
const WEIGHT: f32 = 0.25;
/// The share of that which it earns in running text.
const IN_RUNNING_TEXT: f32 = 0.6;

impl Ranker<'_> {
    /// For each two words that follow each other in the query, credit for their closest meeting.
    pub(super) fn proximity(&self, section: &Candidate) -> f32 {
        if section.occurrences.len() < 2 {
            return 0.0;
        }
        let placed = (self.clauses.iter().enumerate())
            .filter_map(|(number, clause)| Some((number, clause.position?)));
        let pairs = placed.clone().zip(placed.skip(1));
        let credit = pairs.map(|((first, here), (second, there))| {
            let closeness =
                closest(&section.occurrences, (first, second), there.saturating_sub(here));
            self.importance(first).min(self.importance(second)) * closeness
        });
        WEIGHT * credit.sum::<f32>()
    }
}

/// From 0 to 1, how nearly the second clause ever stands `gap` words after the first.
fn closest(occurrences: &[Occurrence], (first, second): (usize, usize), gap: u32) -> f32 {
    let mut best: f32 = 0.0;
    let (mut last_first, mut last_second) = (None, None);
    for here in occurrences {
        let (other, is_in_order) = if here.clause == first {
            last_first = Some(here);
            (last_second, false)
        } else if here.clause == second {
            last_second = Some(here);
            (last_first, true)
        } else {
            continue;
        };
        let Some(other) = other.filter(|other| other.field == here.field) else { continue };
        // The parts of one identifier share a position.
        let slack = match here.position - other.position {
            0 => 0,
            distance if is_in_order => distance.abs_diff(gap),
            distance => distance.abs_diff(gap) + 1,
        };
        if let Some(slack) = u8::try_from(slack).ok().filter(|_| slack < REACH) {
            let worth = if FieldSet::LONG.contains(here.field) { IN_RUNNING_TEXT } else { 1.0 };
            best = best.max(worth / (1.0 + f32::from(slack)));
        }
    }
    best
}

#[cfg(test)]
mod tests {
    use trawline_model::index::Field;

    use super::*;

    fn closeness(places: &[(u32, usize)]) -> f32 {
        let occurrence = |&(position, clause)| Occurrence { field: Field::Body, position, clause };
        closest(&places.iter().map(occurrence).collect::<Vec<_>>(), (0, 1), 1)
    }

    #[test]
    fn a_phrase_beats_its_reverse_which_beats_distant_words() {
        let phrase = closeness(&[(1, 1), (20, 0), (21, 1)]);
        let reversed = closeness(&[(4, 1), (5, 0)]);
        let near = closeness(&[(1, 0), (5, 1)]);
        assert!(phrase > reversed && reversed > near && near > closeness(&[(1, 0), (40, 1)]));
    }
}
