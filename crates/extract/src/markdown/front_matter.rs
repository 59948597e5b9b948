//! The YAML or TOML that static site generators expect at the top of a Markdown file.

use crate::clean;

/// The front matter of a file, without its fences.
#[derive(Default)]
pub(super) struct FrontMatter<'a>(&'a str);

impl<'a> FrontMatter<'a> {
    /// Splits a file into its front matter and the rest.
    pub fn split(source: &'a str) -> (Self, &'a str) {
        Self::find(source.trim_start()).unwrap_or((Self::default(), source))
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
        is_data.then_some((Self(matter), &rest[end..]))
    }

    /// The text of a top-level field; empty if there is none.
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
