//! Vectors at one byte a dimension, and the search through all of them.
//!
//! A scan of a large manual's vectors takes less time than embedding the query does, so there is
//! no approximate index to build or to miss with.

use trawline_model::index::SectionAddress;

use super::Similarities;

/// A vector as it is stored: a scale of four bytes, then each number as a signed byte.
#[must_use]
#[expect(clippy::cast_possible_truncation, reason = "the scale brings every number into range")]
pub fn pack(vector: &[f32]) -> Vec<u8> {
    let largest = vector.iter().fold(f32::MIN_POSITIVE, |largest, value| largest.max(value.abs()));
    let scale = largest / f32::from(i8::MAX);
    let bytes = vector.iter().map(|value| ((value / scale).round() as i8).cast_unsigned());
    scale.to_le_bytes().into_iter().chain(bytes).collect()
}

/// The dot product of two packed vectors.
#[expect(clippy::cast_precision_loss, reason = "the rounding to bytes has lost far more")]
fn dot(a: &[u8], b: &[u8]) -> f32 {
    let (Some((scale_a, a)), Some((scale_b, b))) = (a.split_first_chunk(), b.split_first_chunk())
    else {
        return 0.0;
    };
    let widen = |byte: &u8| i32::from(byte.cast_signed());
    let sum: i32 = a.iter().zip(b).map(|(a, b)| widen(a) * widen(b)).sum();
    sum as f32 * f32::from_le_bytes(*scale_a) * f32::from_le_bytes(*scale_b)
}

fn weighted_mean(vectors: &[(Vec<f32>, f32)]) -> Vec<f32> {
    let whole: f32 = vectors.iter().map(|(_, weight)| weight).sum();
    let parts =
        |at| vectors.iter().filter_map(move |(vector, weight)| Some(vector.get(at)? * weight));
    let dimensions = vectors.first().map_or(0, |(vector, _)| vector.len());
    (0..dimensions).map(|at: usize| parts(at).sum::<f32>() / whole).collect()
}

/// The vectors that one model has made for one generation of the index.
#[derive(Debug, Default)]
pub struct Vectors {
    /// Packed vectors, end to end.
    packed: Vec<u8>,
    /// Each passage's section, and where its vector starts. Equal passages share one.
    passages: Vec<(SectionAddress, usize)>,
}

/// What a model's similarities mean. Some score unrelated texts near 0, and others near 0.75.
#[derive(Clone, Copy, Debug)]
pub struct Scale {
    unrelated: f32,
    same: f32,
}

impl Scale {
    /// Texts that have nothing to do with each other, to measure a model on.
    pub const PROBES: [&str; 4] = [
        "How do I reset a password?",
        "The river froze in January.",
        "Whisk the eggs with sugar.",
        "Interest rates rose again.",
    ];

    /// The scale of the model that gave these vectors for [`Scale::PROBES`].
    #[must_use]
    #[expect(clippy::cast_precision_loss, reason = "there are few probes")]
    pub fn measure(probes: &[Vec<f32>]) -> Self {
        let probes: Vec<_> = probes.iter().map(|probe| pack(probe)).collect();
        let mean = |step: usize| {
            let others = probes.iter().cycle().skip(step);
            probes.iter().zip(others).map(|(a, b)| dot(a, b)).sum::<f32>() / probes.len() as f32
        };
        Self { unrelated: mean(1).max(0.0), same: mean(0) }
    }

    fn similarity(self, dot: f32) -> f32 {
        ((dot - self.unrelated) / (self.same - self.unrelated).max(f32::EPSILON)).max(0.0)
    }
}

impl Vectors {
    /// Adds a [`pack`]ed vector, for a passage that stands in each of `places`.
    pub fn add(&mut self, packed: &[u8], places: &[SectionAddress]) {
        self.passages.extend(places.iter().map(|&place| (place, self.packed.len())));
        self.packed.extend(packed);
    }

    /// Orders the passages as [`Similarities`] wants them, so that no query has to.
    pub fn finish(&mut self) {
        self.passages.sort_unstable();
        self.packed.shrink_to_fit();
    }

    /// How near each section is to the weighted mean of a query's vectors.
    #[must_use]
    pub fn similarities(&self, query: &[(Vec<f32>, f32)], scale: Scale) -> Similarities {
        let query = pack(&weighted_mean(query));
        let similarity = |&(_, start): &(SectionAddress, usize)| {
            let passage = self.packed.get(start..start + query.len()).unwrap_or_default();
            scale.similarity(dot(&query, passage))
        };
        let sections = self.passages.chunk_by(|a, b| a.0 == b.0);
        sections
            .map(|parts| (parts[0].0, parts.iter().map(similarity).fold(0.0, f32::max)))
            .collect()
    }
}

#[cfg(test)]
mod tests {
    use super::{dot, pack};

    #[test]
    fn packing_keeps_dot_products_to_a_hundredth() {
        let (a, b) = (pack(&[0.6, -0.8, 0.0]), pack(&[0.28, -0.96, 0.0]));
        assert!((dot(&a, &b) - 0.936).abs() < 0.01);
        assert!(dot(&a, &pack(&[0.0; 3])).abs() < f32::EPSILON);
    }
}
