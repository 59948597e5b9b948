//! The records of a block. Each key is stored as what it adds to the one before.

use trawline_model::narrow;

/// The number of bytes that two keys begin with alike.
#[must_use]
pub fn shared_prefix(one: &[u8], other: &[u8]) -> usize {
    one.iter().zip(other).take_while(|(a, b)| a == b).count()
}

/// Records in the order of their keys, as three columns that are best compressed apart: lengths,
/// keys and values. A block is the three, end to end.
#[expect(clippy::missing_panics_doc, reason = "postcard encodes any vector of numbers")]
pub fn encode_records<'a>(records: impl Iterator<Item = (&'a [u8], &'a [u8])>) -> [Vec<u8>; 3] {
    let (mut lengths, mut keys, mut values, mut last) = (vec![], vec![], vec![], [].as_slice());
    for (key, value) in records {
        let shared = shared_prefix(last, key);
        lengths.extend([shared, key.len() - shared, value.len()].map(narrow));
        keys.extend_from_slice(&key[shared..]);
        values.extend_from_slice(value);
        last = key;
    }
    [postcard::to_stdvec(&lengths).expect("numbers can be encoded"), keys, values]
}

/// The keys and values of a block, unless it is damaged.
#[must_use]
pub fn decode_records(block: &[u8]) -> Option<Vec<(Vec<u8>, &[u8])>> {
    let (lengths, rest) = postcard::take_from_bytes::<Vec<u32>>(block).ok()?;
    let lengths = lengths.as_chunks().0;
    let (mut keys, mut values) =
        rest.split_at_checked(lengths.iter().map(|[_, added, _]| *added as usize).sum())?;
    let (mut records, mut key) = (Vec::new(), Vec::new());
    for &[shared, added, value] in lengths {
        key.truncate(shared as usize);
        key.extend_from_slice(keys.split_off(..added as usize)?);
        records.push((key.clone(), values.split_off(..value as usize)?));
    }
    Some(records)
}
