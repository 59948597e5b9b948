//! Finding texts that are nearly the same, in time that grows with their number alone.
//!
//! A [`MinHash`] is a one-permutation signature (Li, Owen and Zhang, 2012) of a text's three-word
//! shingles. Two texts are compared only if some band of their signatures is the same.

use foldhash::HashMap;
use trawline_text::{TokenKind, tokenize};
use xxhash_rust::xxh3::{xxh3_64, xxh3_64_with_seed};

/// The least share of shingles that near duplicates have in common.
const NEAR: f64 = 0.85;
const BINS: usize = 256;
/// At [`NEAR`], two texts differ in all 32 bands about once in 25,000 times.
const BINS_PER_BAND: usize = 8;
/// A band that more groups share than this is the site's template, and tells nothing.
const GROUPS_PER_BAND: usize = 8;
const EMPTY: u16 = u16::MAX;

/// The signature of a text, in half a kilobyte.
pub(crate) struct MinHash {
    /// The least hash that fell into each bin.
    least: [u16; BINS],
    pub words: u32,
}

impl MinHash {
    pub fn of(text: &str) -> Self {
        let mut least = [u64::MAX; BINS];
        let (mut words, mut run) = (0, [0_u64; 3]);
        tokenize(text, |token| {
            if token.kind == TokenKind::Word {
                words += 1;
                run = [run[1], run[2], xxh3_64(token.term.as_bytes())];
                let hash = run[0].rotate_left(42) ^ run[1].rotate_left(21) ^ run[2];
                let bin = &mut least[usize::from(hash.to_le_bytes()[0])];
                *bin = hash.min(*bin);
            }
        });
        // The high bits of a minimum are mostly zero, so it is the middle ones that are kept.
        let shorten =
            |hash: u64| u16::from_le_bytes([hash.to_le_bytes()[1], hash.to_le_bytes()[2]]);
        Self { least: least.map(shorten), words }
    }

    /// An estimate of the shingles that both texts have, over those that either has.
    fn similarity(&self, other: &Self) -> f64 {
        let (mut same, mut used) = (0_u32, 0_u32);
        for (&ours, &theirs) in self.least.iter().zip(&other.least) {
            same += u32::from(ours == theirs && ours != EMPTY);
            used += u32::from(ours != EMPTY || theirs != EMPTY);
        }
        f64::from(same) / f64::from(used.max(1))
    }

    fn bands(&self) -> impl Iterator<Item = u64> {
        let bands = (0..).zip(self.least.chunks(BINS_PER_BAND));
        bands.filter(|(_, bins)| bins.iter().any(|&bin| bin != EMPTY)).map(|(number, bins)| {
            bins.iter().fold(number, |hash, bin| xxh3_64_with_seed(&bin.to_le_bytes(), hash))
        })
    }
}

/// For each signature, the earlier one that it is a near duplicate of, and how similar they are.
///
/// A text joins a group only by likeness to its first text, so no group drifts from topic to topic.
pub(crate) fn near_duplicates(signatures: &[&MinHash]) -> Vec<Option<(usize, f64)>> {
    let mut firsts: HashMap<u64, Vec<usize>> = HashMap::default();
    let place = |(at, signature): (usize, &&MinHash)| {
        let bands: Vec<u64> = signature.bands().collect();
        let mut candidates: Vec<usize> =
            bands.iter().filter_map(|band| firsts.get(band)).flatten().copied().collect();
        candidates.sort_unstable();
        candidates.dedup();
        let mut rated =
            candidates.into_iter().map(|first| (first, signature.similarity(signatures[first])));
        let found = rated.find(|&(_, similarity)| similarity >= NEAR);
        for band in bands.into_iter().filter(|_| found.is_none()) {
            let sharers = firsts.entry(band).or_default();
            sharers.extend((sharers.len() < GROUPS_PER_BAND).then_some(at));
        }
        found
    };
    signatures.iter().enumerate().map(place).collect()
}

#[cfg(test)]
mod tests {
    use super::{MinHash, near_duplicates};

    /// `length` words of its own, of which every `step`th is replaced.
    fn text(name: usize, length: usize, step: usize) -> MinHash {
        let word =
            |at: usize| format!("{}{name}x{at} ", if at % step == step - 1 { 'b' } else { 'a' });
        MinHash::of(&(0..length).map(word).collect::<String>())
    }

    #[test]
    fn similarity_is_estimated_for_short_and_long_texts() {
        for (length, runs) in [(100, 100.0), (1_000, 1_000.0), (20_000, 20_000.0)] {
            // One word in 20 spoils three runs, but the last word only one.
            let spoiled: f64 = 3.0 * runs / 20.0 - 2.0;
            let exact = (runs - spoiled) / (runs + spoiled);
            let estimate = text(0, length, usize::MAX).similarity(&text(0, length, 20));
            assert!((estimate - exact).abs() < 0.08, "{length}: {estimate}");
        }
    }

    #[test]
    fn light_edits_are_all_found_and_heavy_ones_never() {
        let versions = |name| [usize::MAX, 100, 10].map(|step| text(name, 300, step));
        let signatures: Vec<MinHash> = (0..200).flat_map(versions).collect();
        let found = near_duplicates(&signatures.iter().collect::<Vec<_>>());
        for (at, found) in found.into_iter().enumerate() {
            assert_eq!(found.map(|(first, _)| first), (at % 3 == 1).then(|| at - 1));
        }
    }
}
