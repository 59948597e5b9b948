//! The merge policy.

use tantivy::index::SegmentMeta;
use tantivy::indexer::{LogMergePolicy, MergeCandidate, MergePolicy};

/// Segments with more documents than this are merged only to drop deleted ones. A search pays
/// microseconds for each segment, and a merge rewrites everything in it.
const LARGE_SEGMENT: usize = 10_000;
const MAX_DELETED_SHARE: f32 = 0.3;
/// A merge maps all its segments into memory.
const MAX_SEGMENTS_AT_ONCE: usize = 8;

/// Tantivy's `LogMergePolicy`, with a limit on the segments in one merge.
#[derive(Debug)]
pub(super) struct BoundedMergePolicy(LogMergePolicy);

impl Default for BoundedMergePolicy {
    fn default() -> Self {
        let mut policy = LogMergePolicy::default();
        policy.set_max_docs_before_merge(LARGE_SEGMENT);
        policy.set_del_docs_ratio_before_merge(MAX_DELETED_SHARE);
        Self(policy)
    }
}

impl MergePolicy for BoundedMergePolicy {
    fn compute_merge_candidates(&self, segments: &[SegmentMeta]) -> Vec<MergeCandidate> {
        let candidates = self.0.compute_merge_candidates(segments);
        let groups =
            candidates.iter().flat_map(|candidate| candidate.0.chunks(MAX_SEGMENTS_AT_ONCE));
        groups.map(|group| MergeCandidate(group.to_vec())).collect()
    }
}
