//! robots.txt, as RFC 9309 defines it, with the `Crawl-delay` and `Sitemap` lines in common use.

use std::time::Duration;

use crate::uri::push_uniform;

/// The name by which a robots.txt addresses this crawler.
pub const PRODUCT: &str = "Trawline";

/// What one robots.txt asks of one crawler. The default allows everything.
#[derive(Debug, Default)]
pub struct Robots {
    /// Most specific first, so that the first match decides.
    rules: Vec<Rule>,
    /// The time that it asks for between requests.
    pub delay: Option<Duration>,
    /// The sitemaps that it names, as written.
    pub sitemaps: Vec<String>,
}

/// An `Allow` or `Disallow` line.
#[derive(Clone, Debug)]
pub struct Rule {
    allows: bool,
    /// The pattern, with uniform percent-encoding.
    pattern: String,
    line: usize,
}

impl Rule {
    fn key(&self) -> &'static str {
        if self.allows { "Allow" } else { "Disallow" }
    }
}

impl std::fmt::Display for Rule {
    fn fmt(&self, formatter: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        write!(formatter, "{}: {} (line {} of robots.txt)", self.key(), self.pattern, self.line)
    }
}

/// The crawlers that the current group addresses.
#[derive(Clone, Copy, Default)]
struct Group {
    us: bool,
    everyone: bool,
    /// Whether a rule has ended the group's `User-agent` lines. No other line does.
    closed: bool,
}

impl Robots {
    /// Reads the groups for `product`, or those for every crawler if none names it.
    #[must_use]
    pub fn parse(bytes: &[u8], product: &str) -> Self {
        let (mut ours, mut general) = (Self::default(), Self::default());
        let (mut group, mut is_named) = (Group::default(), false);
        let mut sitemaps = Vec::new();
        for (line, key, value) in records(bytes) {
            let text = String::from_utf8_lossy(value);
            match key.to_ascii_lowercase().as_slice() {
                b"user-agent" => {
                    if group.closed {
                        group = Group::default();
                    }
                    let token = text
                        .split(|c: char| !c.is_ascii_alphabetic() && c != '-' && c != '_')
                        .next();
                    group.us |= token.is_some_and(|token| token.eq_ignore_ascii_case(product));
                    group.everyone |= text.split_whitespace().next() == Some("*");
                    is_named |= group.us;
                }
                b"sitemap" => sitemaps.push(text.into_owned()),
                key => {
                    group.closed |= matches!(key, b"allow" | b"disallow");
                    if group.us {
                        ours.add(line, key, value);
                    } else if group.everyone {
                        general.add(line, key, value);
                    }
                }
            }
        }
        let mut robots = Self { sitemaps, ..if is_named { ours } else { general } };
        robots.rules.sort_by_key(|rule| std::cmp::Reverse((rule.pattern.len(), rule.allows)));
        robots
    }

    fn add(&mut self, line: usize, key: &[u8], value: &[u8]) {
        match key {
            b"allow" | b"disallow" if !value.is_empty() => {
                let mut pattern = String::new();
                let (start, end) = value.split_at(value.len() - usize::from(value.ends_with(b"$")));
                push_uniform(&mut pattern, start);
                pattern = pattern.replace('$', "%24") + &String::from_utf8_lossy(end);
                self.rules.push(Rule { allows: key == b"allow", pattern, line });
            }
            b"crawl-delay" => {
                let seconds = String::from_utf8_lossy(value).parse().ok();
                let delay = seconds.and_then(|seconds| Duration::try_from_secs_f64(seconds).ok());
                self.delay = self.delay.max(delay);
            }
            _ => {}
        }
    }

    /// Its rules as a robots.txt that addresses every crawler.
    pub(crate) fn rules_as_text(&self) -> String {
        let lines = self.rules.iter().flat_map(|rule| [rule.key(), ": ", &rule.pattern, "\n"]);
        ["User-agent: *\n"].into_iter().chain(lines).collect()
    }

    /// The rule that bans the path and query of a normalised URL, if one does.
    #[must_use]
    pub fn ban(&self, path: &str) -> Option<&Rule> {
        // A pattern can name these two characters only by their escapes.
        let path = path.replace('*', "%2A").replace('$', "%24");
        let decisive = self.rules.iter().find(|rule| matches(&rule.pattern, &path));
        decisive.filter(|rule| !rule.allows && path != "/robots.txt")
    }
}

/// The line number, key and value of each record.
fn records(bytes: &[u8]) -> impl Iterator<Item = (usize, &[u8], &[u8])> {
    let mark = bytes.iter().zip(b"\xEF\xBB\xBF").take_while(|(byte, mark)| byte == mark).count();
    let lines = bytes[mark..]
        .split(|&byte| byte == b'\n')
        .flat_map(|line| line.strip_suffix(b"\r").unwrap_or(line).split(|&byte| byte == b'\r'));
    lines.zip(1..).filter_map(|(line, number)| {
        let line = line.split(|&byte| byte == b'#').next()?.trim_ascii();
        // A forgotten colon still shows what the owner wants.
        let end = line.iter().position(|&byte| byte == b':' || byte.is_ascii_whitespace())?;
        let value = line[end..].trim_ascii();
        Some((number, &line[..end], value.strip_prefix(b":").unwrap_or(value).trim_ascii()))
    })
}

/// Whether `pattern` matches the start of `path`. Taking each piece between stars at its first
/// occurrence is always right, so no pattern makes this backtrack.
fn matches(pattern: &str, path: &str) -> bool {
    let (pattern, is_anchored) =
        pattern.strip_suffix('$').map_or((pattern, false), |rest| (rest, true));
    let mut pieces = pattern.split('*');
    let Some(rest) = pieces.next().and_then(|first| path.strip_prefix(first)) else { return false };
    let Some(last) = pieces.next_back() else { return !is_anchored || rest.is_empty() };
    let rest = pieces.try_fold(rest, |rest, piece| Some(rest.split_once(piece)?.1));
    rest.is_some_and(|rest| if is_anchored { rest.ends_with(last) } else { rest.contains(last) })
}
