//! The address of a screen, and the links that lead to its variants.

use crate::http::params::Params;

/// A screen's path and parameters, from which links with other parameters are made.
pub(super) struct ScreenUrl {
    path: String,
    pub params: Params,
}

/// One of a few links that choose something.
pub(super) struct Chip {
    pub label: String,
    pub address: String,
    pub is_current: bool,
}

impl ScreenUrl {
    pub fn new(path: String, params: Params) -> Self {
        Self { path, params }
    }

    /// This address with some parameters changed. An empty value takes one away.
    pub fn with(&self, changes: &[(&str, &str)]) -> String {
        let params = changes.iter().fold(self.params.clone(), |params, &(name, value)| {
            params.with(name, Some(value).filter(|value| !value.is_empty()))
        });
        match params.to_query() {
            query if query.is_empty() => self.path.clone(),
            query => format!("{}?{query}", self.path),
        }
    }

    /// Another path, with only these of this address's parameters.
    pub fn at(&self, path: impl Into<String>, kept: &[&str]) -> Self {
        let keep = |params: Params, name: &&str| params.with(name, self.params.get(name));
        Self::new(path.into(), kept.iter().fold(Params::default(), keep))
    }

    /// The link that sets a parameter, and takes away those that depend on it.
    pub fn chip(&self, label: &str, (name, value): (&str, &str), reset: &[&str]) -> Chip {
        let changes: Vec<_> = reset.iter().map(|&name| (name, "")).chain([(name, value)]).collect();
        let is_current = self.value(name) == value;
        Chip { label: label.to_owned(), address: self.with(&changes), is_current }
    }

    pub fn value(&self, name: &str) -> &str {
        self.params.get(name).unwrap_or_default()
    }

    pub fn waiting(&self) -> String {
        self.with(&[("wait", "1")])
    }

    /// The search for `query`, in the site that this address names.
    pub fn search(&self, query: &str) -> String {
        self.at("/", &["site"]).with(&[("q", query)])
    }
}
