//! The operator's synonyms.

use foldhash::HashMap;
use trawline_text::{TokenKind, fold, tokenize};

/// The most words in one synonym.
pub(crate) const MAX_WORDS: usize = 5;
/// The most synonyms of one word, each of which is searched for.
const MAX_ALTERNATIVES: usize = 100;

/// Words and phrases that a query finds besides its own.
#[derive(Clone, Debug, Default)]
pub struct Synonyms {
    /// From folded words, joined by spaces, to the words of each alternative.
    alternatives: HashMap<String, Vec<Vec<String>>>,
}

/// A line of a synonyms file that can't be read.
#[derive(Debug, PartialEq, Eq, thiserror::Error)]
#[error(
    "line {line} {problem}; write `log in, sign in` for words that find each other, or \
     `k8s => kubernetes` for one way"
)]
pub struct SynonymsError {
    /// The line, from 1.
    pub line: usize,
    /// What is wrong with it.
    pub problem: &'static str,
}

impl Synonyms {
    /// Reads Solr's format: a line of equivalents, or `typed => found`, with `#` for comments.
    /// Semicolons and tabs separate as commas do.
    ///
    /// # Errors
    /// At the first line that does not name two things, or is past a limit.
    pub fn parse(text: &str) -> Result<Self, SynonymsError> {
        let mut synonyms = Self::default();
        for (line, content) in
            (1..).zip(text.split('\n').flat_map(|line| line.trim_end().split('\r')))
        {
            let content = content.trim();
            let content = content.split(" #").next().filter(|_| !content.starts_with('#'));
            let content = content.unwrap_or_default();
            let (typed, found) = content.split_once("=>").unwrap_or((content, content));
            let (typed, found) = (entries(typed), entries(found));
            let problem = match (typed.len(), found.len()) {
                (0, 0) => continue,
                (0, _) | (_, 0) => "has nothing on one side of `=>`",
                (1, 1) if typed == found => "names only one thing",
                _ if typed.iter().chain(&found).any(|words| words.len() > MAX_WORDS) => {
                    "has a synonym of more than five words"
                }
                _ => match synonyms.add(&typed, &found) {
                    Ok(()) => continue,
                    Err(problem) => problem,
                },
            };
            return Err(SynonymsError { line, problem });
        }
        Ok(synonyms)
    }

    fn add(&mut self, typed: &[Vec<String>], found: &[Vec<String>]) -> Result<(), &'static str> {
        for words in typed {
            let alternatives =
                self.alternatives.entry(key(words.iter().map(String::as_str))).or_default();
            for other in found {
                if other != words && !alternatives.contains(other) {
                    if alternatives.len() == MAX_ALTERNATIVES {
                        return Err("gives a word more than 100 synonyms");
                    }
                    alternatives.push(other.clone());
                }
            }
        }
        Ok(())
    }

    /// Each thing that is typed, in order, with the words of each thing that it finds.
    #[must_use]
    pub fn entries(&self) -> Vec<(String, Vec<Vec<String>>)> {
        let mut entries = Vec::from_iter(self.alternatives.clone());
        entries.sort_unstable();
        entries
    }

    /// The synonyms that gave these [`Synonyms::entries`].
    #[must_use]
    pub fn from_entries(entries: Vec<(String, Vec<Vec<String>>)>) -> Self {
        Self { alternatives: entries.into_iter().collect() }
    }

    pub(crate) fn is_empty(&self) -> bool {
        self.alternatives.is_empty()
    }

    /// What these words find besides themselves.
    pub(crate) fn of<'a>(&self, words: impl Iterator<Item = &'a str>) -> &[Vec<String>] {
        self.alternatives.get(&key(words)).map_or(&[], Vec::as_slice)
    }
}

fn key<'a>(words: impl Iterator<Item = &'a str>) -> String {
    words.map(fold).collect::<Vec<_>>().join(" ")
}

fn entries(list: &str) -> Vec<Vec<String>> {
    let words = |entry| {
        let mut words = Vec::new();
        tokenize(entry, |token| {
            if token.kind == TokenKind::Word {
                words.push(token.term.to_owned());
            }
        });
        words
    };
    list.split([',', ';', '\t']).map(words).filter(|words| !words.is_empty()).collect()
}

#[cfg(test)]
mod tests {
    use super::Synonyms;

    #[test]
    fn equivalents_go_both_ways_and_arrows_one() {
        let text =
            "# names\r\nLog in; \"sign in\"\r\n;;\r\nk8s => Kubernetes # short\r\nC#, csharp";
        let synonyms = Synonyms::parse(text).unwrap();
        assert_eq!(synonyms.of(["sign", "in"].into_iter()), [["log", "in"]]);
        assert_eq!(synonyms.of(["k8s"].into_iter()), [["kubernetes"]]);
        assert_eq!(synonyms.of(["csharp"].into_iter()), [["c#"]]);
        assert!(synonyms.of(["kubernetes"].into_iter()).is_empty());
    }

    #[test]
    fn a_line_without_a_pair_is_named() {
        assert_eq!(Synonyms::parse("a, b\n\nlonely").unwrap_err().line, 3);
        assert_eq!(Synonyms::parse("a =>").unwrap_err().line, 1);
    }

    #[test]
    fn a_word_has_at_most_a_hundred_synonyms() {
        let lines = |count| (0..count).map(|n| format!("a => b{n}")).collect::<Vec<_>>().join("\n");
        assert_eq!(Synonyms::parse(&lines(100)).unwrap().of(["a"].into_iter()).len(), 100);
        assert_eq!(Synonyms::parse(&lines(200)).unwrap_err().line, 101);
    }
}
