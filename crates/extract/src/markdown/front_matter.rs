//! The YAML, TOML or JSON that static site generators expect at the top of a file.

use std::borrow::Cow;

use serde_json::{Map, Value};

use crate::clean;

/// The fields by which generators keep a page off the site or out of its search, and the values
/// that do so. A nested value is given as `key:value`.
const WITHHOLDING: [(&str, &[&str]); 16] = [
    ("draft", YES),
    ("cascade", &["draft:true"]),
    ("published", NO),
    ("unlisted", YES),
    ("private", YES),
    ("headless", YES),
    ("noindex", YES),
    ("search_exclude", YES),
    ("exclude_search", YES),
    ("pagefind", NO),
    ("permalink", &["false"]),
    ("search", &["false", "exclude:true"]),
    ("robots", &["noindex", "none", "index:false"]),
    ("head", &["content:noindex"]),
    ("build", &["render:never", "render:false"]),
    ("_build", &["render:never", "render:false"]),
];
const YES: &[&str] = &["true", "yes", "on"];
const NO: &[&str] = &["false", "no", "off"];

/// The front matter of a file, without its fences.
///
/// It is read line by line, and not by a YAML parser, which would reject the whole of it for one
/// stray colon and so let a draft through.
#[derive(Default)]
pub struct FrontMatter<'a>(Cow<'a, str>);

impl<'a> FrontMatter<'a> {
    /// Splits a file into its front matter and the rest.
    #[must_use]
    pub fn split(source: &'a str) -> (Self, &'a str) {
        let start = source.trim_start();
        let found = if start.starts_with('{') { Self::find_json(start) } else { Self::find(start) };
        found.unwrap_or((Self::default(), source))
    }

    /// Reads an object, as Hugo allows, and writes it as YAML with a line for each field.
    fn find_json(source: &'a str) -> Option<(Self, &'a str)> {
        let mut objects = serde_json::Deserializer::from_str(source).into_iter();
        let fields: Map<String, Value> = objects.next()?.ok()?;
        let lines = fields.iter().map(|(name, value)| format!("{name}: {value}"));
        let matter = Self(lines.collect::<Vec<_>>().join("\n").into());
        let is_matter = fields.contains_key("title") || matter.withheld_by().is_some();
        is_matter.then(|| (matter, &source[objects.byte_offset()..]))
    }

    fn find(source: &'a str) -> Option<(Self, &'a str)> {
        let (fence, rest) = source.split_once('\n')?;
        let fence = Some(fence.trim_end()).filter(|fence| matches!(*fence, "---" | "+++"))?;
        let mut end = 0;
        let closing = rest.split_inclusive('\n').find(|line| {
            end += line.len();
            [fence, "..."].contains(&line.trim_end())
        })?;
        let matter = &rest[..end - closing.len()];
        // Two rules with prose between them are not front matter.
        let first = matter.lines().find(|line| !line.trim().is_empty() && !line.starts_with('#'));
        let is_data = first.map_or(matter.trim().is_empty(), |line| field(line).is_some());
        is_data.then_some((Self(matter.into()), &rest[end..]))
    }

    /// The field that keeps the page off its site or out of search, if one does.
    #[must_use]
    pub fn withheld_by(&self) -> Option<&'static str> {
        let has = |&(key, values): &(&str, &[&str])| {
            let value = self.nested(key).to_ascii_lowercase().replace(['"', '\''], "");
            let value = value.replace('=', ":").replace(" :", ":").replace(": ", ":");
            let mut words = value.split([' ', ',', '{', '}', '[', ']']).filter(|it| !it.is_empty());
            words.any(|word| values.contains(&word))
        };
        WITHHOLDING.into_iter().find(has).map(|(key, _)| key)
    }

    /// When the page is published and when it expires, as written; empty if it does not say.
    pub(crate) fn schedule(&self) -> [String; 2] {
        ["publishDate", "expiryDate"].map(|key| self.get(key))
    }

    /// All that stands in or below a top-level field or a TOML table, with single spaces.
    fn nested(&self, key: &str) -> String {
        let (mut text, mut is_inside, mut in_table) = (String::new(), false, false);
        for line in self.0.lines().filter_map(|line| line.split('#').next()) {
            let mut value = line;
            if let Some(table) = line.strip_prefix('[') {
                (is_inside, in_table, value) =
                    (table.trim_end().strip_suffix(']') == Some(key), true, "");
            } else if !in_table
                && !line.starts_with([' ', '\t', '-'])
                && let Some((name, own)) = field(line)
            {
                (is_inside, value) = (name.eq_ignore_ascii_case(key), own);
            }
            text.extend(
                value.split_whitespace().filter(|_| is_inside).flat_map(|word| [word, " "]),
            );
        }
        text
    }

    /// The text of a top-level field; empty if there is none.
    #[must_use]
    pub fn get(&self, key: &str) -> String {
        // In TOML, the fields after a `[table]` are that table's.
        let mut lines = self.0.lines().take_while(|line| !line.starts_with('['));
        let Some((_, first)) =
            lines.find_map(|line| field(line).filter(|(name, _)| name.eq_ignore_ascii_case(key)))
        else {
            return String::new();
        };
        // A YAML value may go on over indented lines, with or without a mark such as `>-`.
        let first = Some(first).filter(|first| !first.starts_with(['>', '|']));
        let parts: Vec<&str> =
            first.into_iter().chain(lines.take_while(|line| line.starts_with(' '))).collect();
        clean::line(unquote(parts.join(" ").trim()).as_bytes())
    }
}

fn field(line: &str) -> Option<(&str, &str)> {
    let (name, value) = line.split_once([':', '='])?;
    let name = name.trim_end().trim_matches('"');
    (!name.is_empty() && !name.contains(' ')).then_some((name, value.trim()))
}

fn unquote(value: &str) -> String {
    let quoted = |quote| Some(value.strip_prefix(quote)?.rsplit_once(quote)?.0);
    match (quoted('"'), quoted('\'')) {
        (Some(text), _) => text.replace("\\\"", "\"").replace("\\\\", "\\"),
        (_, Some(text)) => text.replace("''", "'"),
        _ => value.split(" #").next().unwrap_or_default().to_owned(),
    }
}
