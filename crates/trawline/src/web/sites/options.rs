//! A site's options: reading them from a form, and listing them.

use percent_encoding::percent_decode_str;
use serde_json::{Value, json};
use trawline_engine::{CrawlOptions, is_web_address};

use crate::http::params::Params;
use crate::http::problem::Problem;

/// The options that the forms have fields for.
pub(super) struct FormOptions {
    pub max_pages: Option<u64>,
    pub exclude: Vec<String>,
}

impl FormOptions {
    /// The options in a form about the site that starts at `source`.
    pub fn read(form: &Params, source: &str) -> Result<Self, Problem> {
        let max_pages = form.get("max_pages").map(str::trim).filter(|it| !it.is_empty());
        let max_pages = max_pages.map(|text| {
            text.parse().ok().filter(|&pages| pages > 0).ok_or_else(|| {
                Problem::bad_request("the most pages must be a whole number, such as 500")
            })
        });
        // One to a line may hold spaces. Several on a line are parted by them.
        let typed = form.get("exclude").unwrap_or_default().trim();
        let is_one_to_a_line = form.has("lines");
        let paths = typed.split(|it: char| it == '\n' || (it.is_whitespace() && !is_one_to_a_line));
        let paths = paths.map(|it| it.trim().trim_end_matches(',')).filter(|it| !it.is_empty());
        let mut exclude = Vec::new();
        for glob in paths.flat_map(|path| globs_for(path, source)) {
            if !exclude.contains(&glob) {
                exclude.push(glob);
            }
        }
        Ok(Self { max_pages: max_pages.transpose()?, exclude })
    }
}

/// The globs that a typed path means. A glob is matched below the site's start, but people copy
/// a path from the address bar, perhaps with its host.
fn globs_for(typed: &str, source: &str) -> Vec<String> {
    let Some((_, start)) = source.split_once("://").filter(|_| is_web_address(source)) else {
        return vec![typed.to_owned()];
    };
    let (host, start) = start.split_once('/').unwrap_or((start, ""));
    let bare = typed.split_once("://").map_or(typed, |(_, rest)| rest);
    let below_host = bare.trim_start_matches("www.").strip_prefix(host.trim_start_matches("www."));
    let below_host = below_host.filter(|path| path.starts_with('/'));
    let path = below_host.unwrap_or(typed);
    let path = percent_decode_str(path.split('#').next().unwrap_or(path)).decode_utf8_lossy();
    let start = percent_decode_str(start.split('?').next().unwrap_or(start)).decode_utf8_lossy();
    // The start is a folder, perhaps without its last slash, or else a file in one.
    let folders = [start.trim_end_matches('/'), start.rsplit_once('/').map_or("", |it| it.0)];
    let below_start = folders.iter().find_map(|folder| {
        let rest = path.trim_start_matches('/').strip_prefix(folder)?.strip_prefix('/')?;
        (!rest.is_empty()).then(|| rest.to_owned())
    });
    match below_start {
        Some(rest) if path.starts_with('/') => vec![rest],
        // Without the first slash, it may be a glob below the start already.
        Some(rest) => vec![path.into_owned(), rest],
        None => vec![path.into_owned()],
    }
}

/// The name and value of each option that is not at its default, and that no form has a field for.
pub(super) fn others(options: &CrawlOptions) -> Vec<(String, String)> {
    let (Value::Object(given), usual) = (json!(options), json!(CrawlOptions::default())) else {
        return Vec::new();
    };
    let is_listed = |(name, value): &(String, Value)| {
        usual[name] != *value
            && !["max_pages", "exclude", "guard_start", "rules"].contains(&&**name)
    };
    let listed = given.into_iter().filter(is_listed);
    listed.map(|(name, value)| (name.replace('_', " "), text(&value))).collect()
}

fn text(value: &Value) -> String {
    match value {
        Value::String(text) => text.clone(),
        Value::Bool(true) => "yes".to_owned(),
        Value::Array(values) => values.iter().map(text).collect::<Vec<_>>().join(", "),
        other => other.to_string(),
    }
}

#[cfg(test)]
mod tests {
    use super::globs_for;

    #[test]
    fn a_path_from_the_address_bar_becomes_a_glob_below_the_start() {
        for start in ["docs/", "docs", "docs/index.html"] {
            let source = format!("https://example.com/{start}");
            for typed in [
                "old news/",
                "/docs/old%20news/",
                "example.com/docs/old%20news/",
                "https://www.example.com/docs/old%20news/#top",
            ] {
                assert_eq!(globs_for(typed, &source), ["old news/"], "{typed} at {start}");
            }
            assert_eq!(globs_for("docs/v1/**", &source), ["docs/v1/**", "v1/**"]);
        }
        assert_eq!(globs_for("https://example.com/blog", "https://example.com"), ["/blog"]);
        assert_eq!(globs_for("/srv/100%25", "/srv"), ["/srv/100%25"]);
    }
}
