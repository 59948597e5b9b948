//! Codes for whole numbers that take less than a byte for small ones.

/// Writes bits, the lowest of each byte first.
#[derive(Clone, Default)]
pub struct BitWriter {
    bytes: Vec<u8>,
    pending: u64,
    pending_bits: u32,
}

impl BitWriter {
    /// The low `count` bits of `value`, whose others are zero. At most 32.
    #[inline]
    pub fn bits(&mut self, value: u32, count: u32) {
        self.pending |= u64::from(value) << self.pending_bits;
        self.pending_bits += count;
        if self.pending_bits >= 32 {
            self.bytes.extend_from_slice(&self.pending.to_le_bytes()[..4]);
            (self.pending, self.pending_bits) = (self.pending >> 32, self.pending_bits - 32);
        }
    }

    /// The Rice code, for values that are seldom far above 2 to the power of `k`.
    #[inline]
    pub fn rice(&mut self, value: u32, k: u32) {
        (0..(value >> k) / 32).for_each(|_| self.bits(0, 32));
        let zeros = (value >> k) % 32;
        self.bits(1 << zeros, zeros + 1);
        self.bits(value & ((1 << k) - 1), k);
    }

    /// The exponential Golomb code of order `k`, for values below 2³¹ of any magnitude.
    #[inline]
    pub fn golomb(&mut self, value: u32, k: u32) {
        let shifted = value + (1 << k);
        let digits = shifted.ilog2();
        self.rice(digits - k, 0);
        self.bits(shifted - (1 << digits), digits);
    }

    /// The same for the difference of `value` from `base`.
    #[inline]
    pub fn difference(&mut self, value: u32, base: u32, k: u32) {
        self.golomb(2 * value.abs_diff(base) - u32::from(value < base), k);
    }

    /// All that `other` has written.
    pub fn append(&mut self, other: &Self) {
        other.bytes.iter().for_each(|&byte| self.bits(byte.into(), 8));
        self.bits(u32::try_from(other.pending).unwrap_or_default(), other.pending_bits);
    }

    /// The number of bytes that it would give.
    #[must_use]
    pub fn byte_len(&self) -> usize {
        self.bytes.len() + self.pending_bits.div_ceil(8) as usize
    }

    /// The bytes, of which the last is filled with zeros.
    #[must_use]
    pub fn into_bytes(mut self) -> Vec<u8> {
        let length = self.byte_len();
        self.bytes.extend(self.pending.to_le_bytes());
        self.bytes.truncate(length);
        self.bytes
    }
}

/// Reads what a [`BitWriter`] wrote. Past the end it reads ones, so every code ends.
pub struct BitReader<'a> {
    bytes: &'a [u8],
    position: usize,
}

impl<'a> BitReader<'a> {
    /// A reader at the start of `bytes`.
    #[must_use]
    pub fn new(bytes: &'a [u8]) -> Self {
        Self { bytes, position: 0 }
    }

    /// As [`BitWriter::bits`].
    pub fn bits(&mut self, count: u32) -> u32 {
        let mut value = 0;
        for digit in 0..count {
            let byte = self.bytes.get(self.position / 8).unwrap_or(&u8::MAX);
            value |= u32::from(byte >> (self.position % 8) & 1) << digit;
            self.position += 1;
        }
        value
    }

    /// As [`BitWriter::rice`].
    pub fn rice(&mut self, k: u32) -> u32 {
        let mut zeros = 0;
        while self.bits(1) == 0 {
            zeros += 1;
        }
        zeros << k | self.bits(k)
    }

    /// As [`BitWriter::golomb`].
    pub fn golomb(&mut self, k: u32) -> u32 {
        let digits = (self.rice(0) + k).min(31);
        (self.bits(digits) | 1 << digits) - (1 << k)
    }

    /// As [`BitWriter::difference`].
    pub fn difference(&mut self, base: u32, k: u32) -> u32 {
        let code = self.golomb(k);
        if code % 2 == 1 { base.saturating_sub(code.div_ceil(2)) } else { base + code / 2 }
    }
}

/// A number that stands for `value` and its near neighbours. It keeps so many binary `digits`
/// after the first.
#[must_use]
#[inline]
pub fn quantise(value: u32, digits: u32) -> u32 {
    let dropped = value.max(1).ilog2().saturating_sub(digits);
    (dropped << digits) + (value >> dropped)
}

/// The middle of the values that [`quantise`] gives this code for.
#[must_use]
#[inline]
pub fn dequantise(code: u32, digits: u32) -> u32 {
    let dropped = (code >> digits).saturating_sub(1);
    ((code - (dropped << digits)) << dropped) + (1 << dropped) / 2
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;
    use proptest::test_runner::RngSeed;

    use super::*;

    proptest! {
        #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..ProptestConfig::default() })]

        #[test]
        fn every_code_is_read_back(values in prop::collection::vec((0..1u32 << 29, 0..30u32, 0..12u32), 0..20)) {
            let values: Vec<_> = values.iter().map(|&(value, shift, k)| (value >> shift, k)).collect();
            let mut all = BitWriter::default();
            for &(value, k) in &values {
                let mut one = BitWriter::default();
                one.golomb(value, k);
                one.rice(value % 500, k);
                one.difference(value, 77, k);
                all.append(&one);
            }
            let bytes = all.into_bytes();
            let mut reader = BitReader::new(&bytes);
            for (value, k) in values {
                prop_assert_eq!([reader.golomb(k), reader.rice(k), reader.difference(77, k)], [value, value % 500, value]);
            }
        }

        #[test]
        fn a_quantised_value_is_exact_if_small_and_else_near(value in 0..100_000u32, shift in 0..14) {
            let value = value >> shift;
            prop_assert!(dequantise(quantise(value, 2), 2).abs_diff(value) <= value / 8);
        }
    }
}
