//! Keyphrases, clouds and fuzzy rules, each against its peer.

pub(super) mod cloud;
pub(super) mod fuzzy;
pub(super) mod keyphrases;
