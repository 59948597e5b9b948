//! One key for a word that several languages spell alike.
//!
//! Each language has its own stemmer, so "Nagios" has one stem in English and another in French.
//! Stems that share a spelling are joined in a disjoint-set forest.

use foldhash::HashMap;

use super::Shard;

/// Gives the shards' words common keys, if they are in more than one language.
pub(crate) fn merge_keys(shards: &[Shard]) {
    let mut languages = shards.iter().flat_map(Shard::languages);
    let first = languages.next();
    if languages.all(|other| Some(other) == first) {
        return;
    }
    let (mut by_form, mut parents) = (HashMap::default(), HashMap::default());
    let used: Vec<_> = shards.iter().map(used_words).collect();
    for (shard, ids) in shards.iter().zip(&used) {
        let words = ids.iter().map(|&id| shard.vocabulary().word(id));
        for word in words.filter(|word| !word.is_stop) {
            let other = *by_form.entry(word.form).or_insert(word.key);
            let (a, b) = (root(&mut parents, word.key), root(&mut parents, other));
            // The least key stands for the set, whichever thread read which page.
            if a != b {
                parents.insert(a.max(b), a.min(b));
            }
        }
    }
    for (shard, ids) in shards.iter().zip(used) {
        shard.merged_keys.get_or_init(|| {
            let mut keys = vec![0; shard.vocabulary().len()];
            for id in ids {
                keys[id as usize] = root(&mut parents, shard.vocabulary().word(id).key);
            }
            keys
        });
    }
}

/// The words that a shard's pages hold. Its vocabulary may have others from pages before.
fn used_words(shard: &Shard) -> Vec<u32> {
    let mut is_seen = vec![false; shard.vocabulary().len()];
    let ids = shard.pages().flat_map(|page| page.tokens).map(|token| token.word);
    ids.filter(|&id| !std::mem::replace(&mut is_seen[id as usize], true)).collect()
}

fn root(parents: &mut HashMap<u64, u64>, mut key: u64) -> u64 {
    while let Some(&parent) = parents.get(&key) {
        // Halving the path keeps later look-ups short.
        let grandparent = parents.get(&parent).copied().unwrap_or(parent);
        parents.insert(key, grandparent);
        key = grandparent;
    }
    key
}
