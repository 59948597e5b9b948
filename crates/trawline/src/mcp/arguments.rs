//! What each tool takes. Assistants read these comments, as the descriptions in a JSON Schema.

use rmcp::schemars::{self, JsonSchema};
use serde::Deserialize;

use super::budget::{LEAST, MOST};

pub const MAX_HITS: usize = 50;

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Search {
    /// Keywords, an identifier or a message. "Double quotes" keep a phrase, and -word excludes one.
    pub query: String,
    /// Only this site, by its name in `list_sites`.
    pub site: Option<String>,
    /// Only this version of the documentation, as hits name it. By default, the current one.
    pub version: Option<String>,
    /// Only this language, such as "de".
    pub language: Option<String>,
    /// The most pages to give.
    #[serde(default = "number::<8>")]
    #[schemars(range(min = 1, max = MAX_HITS))]
    pub limit: usize,
    /// The pages to skip, as an earlier reply names it.
    #[serde(default)]
    pub offset: usize,
    /// The most characters in the reply.
    #[serde(default = "number::<8_000>")]
    #[schemars(range(min = LEAST, max = MOST))]
    pub max_chars: usize,
}

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Read {
    /// A URL or id as `search` gives it. Leave its #anchor off for the whole page.
    pub url: String,
    /// The page's site. Needed only if several have a page of that id.
    pub site: Option<String>,
    /// List the headings and their anchors, in place of the text.
    #[serde(default)]
    pub outline: bool,
    /// Where to carry on, as the reply before names it.
    #[serde(default)]
    pub offset: usize,
    /// The most characters in the reply.
    #[serde(default = "number::<20_000>")]
    #[schemars(range(min = LEAST, max = MOST))]
    pub max_chars: usize,
}

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Recommend {
    /// The question, post or ticket, with any code in Markdown fences.
    pub text: String,
    /// Its title or subject line, which counts for more than its text.
    pub title: Option<String>,
    /// Only this site, by its name in `list_sites`.
    pub site: Option<String>,
    /// The most sections to give, each from another page.
    #[serde(default = "number::<5>")]
    #[schemars(range(min = 1, max = MAX_HITS))]
    pub limit: usize,
    /// The most characters in the reply.
    #[serde(default = "number::<8_000>")]
    #[schemars(range(min = LEAST, max = MOST))]
    pub max_chars: usize,
}

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Sites {
    /// The sites to skip, as an earlier reply names it.
    #[serde(default)]
    pub offset: usize,
    /// The most characters in the reply.
    #[serde(default = "number::<8_000>")]
    #[schemars(range(min = LEAST, max = MOST))]
    pub max_chars: usize,
}

fn number<const N: usize>() -> usize {
    N
}
