//! The filters of a search, which are the same on the command line and in a URL.

use percent_encoding::percent_decode_str;
use serde::Deserialize;
use trawline_engine::{CategoryFilter, Filter};
use utoipa::IntoParams;

#[derive(Default, clap::Args, Deserialize, IntoParams)]
#[command(next_help_heading = "Filters (each repeatable)")]
#[serde(default)]
#[into_params(parameter_in = Query)]
pub struct FilterArgs {
    /// Only this site
    #[arg(long, value_name = "NAME")]
    pub site: Vec<String>,
    /// Only paths that begin like this, such as guide/
    #[arg(long, value_name = "PREFIX")]
    path: Vec<String>,
    /// Only this language, such as de
    #[arg(long, value_name = "CODE", visible_alias = "lang")]
    #[serde(alias = "lang")]
    language: Vec<String>,
    /// Only this version, such as 2.1
    #[arg(long, value_name = "VERSION")]
    version: Vec<String>,
    /// Only pages on this topic, such as Computers/Databases; Root counts the hits of each
    #[arg(long, value_name = "PATH")]
    category: Vec<String>,
    /// Only the version and the language of the page at this path, such as /docs/2.1/intro
    #[arg(skip)]
    from: Option<String>,
}

impl From<FilterArgs> for Filter {
    fn from(args: FilterArgs) -> Self {
        Self {
            sites: args.site,
            paths: args.path,
            languages: args.language,
            versions: args.version,
            categories: CategoryFilter { wanted: args.category, known: None },
            from: args.from.map(|path| percent_decode_str(&path).decode_utf8_lossy().into_owned()),
        }
    }
}
