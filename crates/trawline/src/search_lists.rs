//! The lists of the search log as tables, for the command line and the web app.

use serde::{Deserialize, Serialize};
use serde_json::Value;
use trawline_engine::Searches;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Deserialize, clap::ValueEnum)]
#[serde(rename_all = "snake_case")]
pub enum SearchList {
    /// The counts by day and site
    #[default]
    Days,
    /// All searches
    Commonest,
    /// Those that found nothing
    Fruitless,
    /// Those whose first hit lacks some word
    Weak,
    /// Those that were corrected
    Corrected,
    /// Those after which nothing was opened
    Unopened,
    /// The hits that were opened
    Opened,
    /// The same as judgments for `eval`
    Judgments,
}

impl SearchList {
    /// The lists that are meant for people.
    pub const SHOWN: [Self; 7] = [
        Self::Days,
        Self::Commonest,
        Self::Fruitless,
        Self::Weak,
        Self::Corrected,
        Self::Unopened,
        Self::Opened,
    ];

    pub fn name(self) -> String {
        format!("{self:?}").to_lowercase()
    }

    pub fn title(self) -> &'static str {
        match self {
            Self::Days => "Searches by day",
            Self::Commonest => "Commonest searches",
            Self::Fruitless => "Searches that found nothing",
            Self::Weak => "Searches with a weak first hit",
            Self::Corrected => "Searches that were corrected",
            Self::Unopened => "Searches with nothing opened",
            Self::Opened => "Hits that were opened",
            Self::Judgments => "Judgments",
        }
    }

    /// The fields of its rows.
    pub fn columns(self) -> &'static [&'static str] {
        match self {
            Self::Days => &["day", "site", "searches", "fruitless", "weak", "corrected", "opened"],
            Self::Opened => &["query", "count", "site", "url"],
            Self::Judgments => &["query", "relevant"],
            _ => &["query", "count"],
        }
    }

    /// Its rows in `searches`, each an object with its columns.
    pub fn rows(self, searches: &Searches) -> Vec<Value> {
        fn values(rows: &[impl Serialize]) -> Vec<Value> {
            rows.iter().filter_map(|row| serde_json::to_value(row).ok()).collect()
        }
        match self {
            Self::Days => values(&searches.days),
            Self::Commonest => values(&searches.commonest),
            Self::Fruitless => values(&searches.fruitless),
            Self::Weak => values(&searches.weak),
            Self::Corrected => values(&searches.corrected),
            Self::Unopened => values(&searches.unopened),
            Self::Opened => values(&searches.opened),
            Self::Judgments => values(&searches.judgments),
        }
    }
}
