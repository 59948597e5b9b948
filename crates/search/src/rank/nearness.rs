//! Credit for words that stand as they do in the query, or near that.

use trawline_model::index::{Candidate, Field, Occurrence};

use super::Ranker;
use crate::tune;

/// Words further apart than this are not near.
const REACH: u32 = 6;

impl Ranker<'_> {
    /// For each two words that follow each other in the query, credit for their closest meeting.
    pub(super) fn nearness(&self, section: &Candidate) -> f32 {
        if section.occurrences.len() < 2 {
            return 0.0;
        }
        let placed = (self.clauses.iter().enumerate())
            .filter_map(|(number, clause)| Some((number, clause.position?)));
        let pairs = placed.clone().zip(placed.skip(1));
        let credit = pairs.map(|((first, here), (second, there))| {
            let (a, b) = (self.importance(first), self.importance(second));
            let gap = there.saturating_sub(here);
            (a.min(b) + tune("nearmax", 0.2) * a.max(b))
                * closest(&section.occurrences, (first, second), gap)
        });
        tune("near", 0.4) * credit.sum::<f32>()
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
            let is_running_text = matches!(here.field, Field::Body | Field::Code);
            best = best.max(
                if is_running_text { tune("nearbody", 0.7) } else { 1.0 }
                    / (1.0 + tune("slack", 1.0) * f32::from(slack)),
            );
        }
    }
    best
}

#[cfg(test)]
mod tests {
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
