//! The `_redirects` file, by which Netlify, Cloudflare Pages and GitLab Pages answer for paths that
//! have no file.

use foldhash::HashMap;

/// The rules of one file. The first that matches a path counts.
#[derive(Default)]
pub(crate) struct RedirectRules {
    rules: Vec<Rule>,
    /// The position of the first rule for each path without placeholders. A file may have thousands.
    literal: HashMap<String, usize>,
    /// The positions of the other rules.
    patterns: Vec<usize>,
}

struct Rule {
    from: String,
    to: String,
    status: u16,
}

/// How the host answers for a path.
#[derive(Debug, PartialEq, Eq)]
pub(crate) enum Answer {
    /// With a redirect to this path or URL.
    Redirect(String),
    /// With the content of another address.
    Rewrite,
}

impl RedirectRules {
    /// Reads lines of `from [query…] to [status[!]] [conditions…]`, and passes over all others.
    pub fn parse(text: &str) -> Self {
        let mut all = Self::default();
        for rule in text.lines().filter_map(Rule::parse) {
            if rule.from.contains([':', '*']) {
                all.patterns.push(all.rules.len());
            } else {
                all.literal.entry(rule.from.clone()).or_insert(all.rules.len());
            }
            all.rules.push(rule);
        }
        all
    }

    /// The answer for a decoded path that has no file; `None` if that is an error.
    pub fn answer(&self, path: &str) -> Option<Answer> {
        let path = path.trim_end_matches('/');
        let literal = self.literal.get(path);
        let earlier = self.patterns.iter().take_while(|&at| literal.is_none_or(|it| at < it));
        let mut rules = earlier.chain(literal).map(|&at| &self.rules[at]);
        match rules.find_map(|rule| Some((rule.status, rule.target(path)?)))? {
            (200..=299, _) => Some(Answer::Rewrite),
            (300..=399, to) => Some(Answer::Redirect(to)),
            _ => None,
        }
    }
}

impl Rule {
    fn parse(line: &str) -> Option<Self> {
        let mut words = line.split_whitespace();
        let from = words.next().filter(|from| from.starts_with('/'))?;
        let to = words.find(|word| word.starts_with('/') || word.contains("://"))?;
        let status = words.next().and_then(|word| word.trim_end_matches('!').parse().ok());
        let from = percent_encoding::percent_decode_str(from).decode_utf8_lossy();
        let from = from.trim_end_matches('/').to_owned();
        Some(Self { from, to: to.to_owned(), status: status.unwrap_or(301) })
    }

    /// Where it sends `path`, if it matches.
    fn target(&self, path: &str) -> Option<String> {
        let (mut segments, mut to) = (path.split('/'), self.to.clone());
        for pattern in self.from.split('/') {
            if let Some(prefix) = pattern.strip_suffix('*') {
                let rest = segments.collect::<Vec<_>>().join("/");
                return Some(to.replace(":splat", rest.strip_prefix(prefix)?));
            }
            match segments.next()? {
                segment if pattern.starts_with(':') => to = to.replace(pattern, segment),
                segment if segment == pattern => {}
                _ => return None,
            }
        }
        segments.next().is_none().then_some(to)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_first_rule_that_matches_answers() {
        let rules = RedirectRules::parse(
            "# Moved\r\n/old/  /new  302!\n/blog/:year/:slug\t/posts/:slug\n/v1/* /v2/:splat\n\
             /v1/kept /never\n/shop id=:id /items 301 Country=nz\n/app/* /index.html 200\n\
             /* /404.html 404\n/late /never",
        );
        let to = |path: &str| Some(Answer::Redirect(path.to_owned()));
        assert_eq!(rules.answer("/old"), to("/new"));
        assert_eq!(rules.answer("/blog/2020/hello/"), to("/posts/hello"));
        assert_eq!(rules.answer("/v1/kept"), to("/v2/kept"));
        assert_eq!(rules.answer("/v1"), to("/v2/"));
        assert_eq!(rules.answer("/shop"), to("/items"));
        assert_eq!(rules.answer("/app/users/1"), Some(Answer::Rewrite));
        assert_eq!([rules.answer("/blog/2020"), rules.answer("/late")], [None, None]);
    }
}
