//! The filters that are offered beside results.

use std::cmp::Reverse;
use std::collections::BTreeMap;

use trawline_engine::{SearchResults, VersionOrder};

use crate::http::params::Params;

/// The values of one facet that are in plain view. The rest are folded away.
const SHOWN: usize = 8;

/// One of the things that results can be narrowed by.
pub(super) struct Facet {
    pub label: &'static str,
    pub choices: Vec<Choice>,
}

impl Facet {
    pub fn shown(&self) -> &[Choice] {
        &self.choices[..self.choices.len().min(SHOWN)]
    }

    pub fn folded(&self) -> &[Choice] {
        &self.choices[self.shown().len()..]
    }
}

pub(super) struct Choice {
    pub label: String,
    /// The pages that it leaves; none if it is chosen already.
    pub count: Option<u32>,
    /// The results with this choice made or, if it is chosen, undone.
    pub address: String,
}

/// The facets that can narrow the results, or already do.
pub(super) fn facets(params: &Params, results: &SearchResults) -> Vec<Facet> {
    let facets = &results.facets;
    let all = [
        ("Site", "site", &facets.site),
        ("Folder", "path", &facets.path),
        ("Language", "language", &facets.language),
        ("Version", "version", &facets.version),
        ("Topic", "category", &facets.category),
    ];
    let total = u32::try_from(results.total).unwrap_or(u32::MAX);
    let facet =
        |(label, name, counts)| Facet { label, choices: choices(params, name, counts, total) };
    all.into_iter().map(facet).filter(|facet| !facet.choices.is_empty()).collect()
}

fn choices(params: &Params, name: &str, counts: &BTreeMap<String, u32>, total: u32) -> Vec<Choice> {
    let label = |value: &str| match value.strip_prefix("Root/") {
        Some(topic) if name == "category" => topic.to_owned(),
        _ => value.to_owned(),
    };
    let chosen: Vec<_> = params.all(name).map(label).collect();
    if !chosen.is_empty() {
        let address = address_with(params, name, None);
        return vec![Choice { label: chosen.join(", "), count: None, address }];
    }
    // Every hit may exist in every version and language, and choosing one still changes the hits.
    let has_variants = matches!(name, "version" | "language") && counts.len() > 1;
    let mut narrowing: Vec<_> =
        counts.iter().filter(|&(_, &count)| count < total || has_variants).collect();
    if name == "version" {
        narrowing.sort_by_key(|&(value, _)| VersionOrder::of(value).unwrap_or(VersionOrder::Named));
    } else {
        narrowing.sort_by_key(|&(_, &count)| Reverse(count));
    }
    let choice = |(value, &count): (&String, &u32)| Choice {
        label: label(value),
        count: Some(count),
        address: address_with(params, name, Some(value)),
    };
    narrowing.into_iter().map(choice).collect()
}

/// The address of a search with one parameter changed, from its first page.
pub(super) fn address_with(params: &Params, name: &str, value: Option<&str>) -> String {
    format!("/?{}", params.with("offset", None).with(name, value).to_query())
}
