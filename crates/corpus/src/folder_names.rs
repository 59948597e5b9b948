//! What the name of a folder says: whether it may be a version or a language, and how versions order.

use std::cmp::Reverse;

/// The ISO 639-1 codes of the languages that sites are translated into.
const LANGUAGES: &str = "af am ar az be bg bn bs ca cs cy da de el en eo es et eu fa fi fr ga gl \
    gu he hi hr hu hy id is it ja ka kk km kn ko ku ky lo lt lv mk ml mn mr ms mt my nb ne nl nn no \
    pa pl pt ro ru si sk sl sq sr sv sw ta te tg th tl tr uk ur uz vi yo zh zu";
/// Those that are seldom anything else as a folder's name, as `it`, `hr` and `id` often are.
const UNAMBIGUOUS_LANGUAGES: [&str; 9] = ["de", "en", "es", "fr", "ja", "ko", "pt", "ru", "zh"];

/// The order in which versions are preferred, the current one first.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum VersionOrder {
    /// The one that `--default-version` names.
    Chosen,
    /// The one that the other versions call canonical.
    Canonical,
    /// The pages that are in no version's folder.
    Unversioned,
    /// The one named `stable`.
    Stable,
    /// Read the Docs gives this name to the development version, if there is a `stable`.
    Latest,
    /// A release, the highest first.
    Release(Reverse<[u32; 4]>),
    /// A name that only a page's metadata shows to be a version.
    Named,
    /// An alpha, beta or release candidate.
    Prerelease(Reverse<[u32; 4]>),
    /// One with a name such as `next` or `dev`.
    Development,
}

impl VersionOrder {
    /// The order of a version with this name, unless it does not look like one.
    #[must_use]
    pub fn of(name: &str) -> Option<Self> {
        let name = name.to_ascii_lowercase();
        match name.as_str() {
            "stable" => return Some(Self::Stable),
            "latest" | "current" => return Some(Self::Latest),
            "next" | "dev" | "devel" | "develop" | "development" | "main" | "master"
            | "nightly" | "unstable" | "canary" | "edge" | "beta" => {
                return Some(Self::Development);
            }
            _ => {}
        }
        let prefixes = ["version-", "release-", "docs-", "v"];
        let bare = prefixes.iter().find_map(|it| name.strip_prefix(it));
        // After a prefix, `1-9` is no range and no date.
        let dotted = bare.filter(|it| it.bytes().all(|it| it.is_ascii_digit() || it == b'-'));
        let name = &dotted.map_or(bare.unwrap_or(&name).to_owned(), |it| it.replace('-', "."));
        let end = name.find(|it: char| !matches!(it, '0'..='9' | '.' | 'x')).unwrap_or(name.len());
        let (release, suffix) = name.split_at(end);
        let mut numbers = [0; 4];
        for (at, part) in release.trim_end_matches('.').split('.').enumerate() {
            *numbers.get_mut(at)? =
                if part == "x" && at > 0 { u32::MAX } else { part.parse().ok()? };
        }
        // A lone number with a leading zero or four digits is a month, a year or an id.
        if !release.contains('.') && (numbers[0] >= 1000 || release.starts_with('0') && end > 1) {
            return None;
        }
        match suffix.trim_start_matches('-').trim_end_matches(|it| matches!(it, '0'..='9' | '.')) {
            "" if suffix.is_empty() => Some(Self::Release(Reverse(numbers))),
            "release" | "final" | "ga" | "lts" => Some(Self::Release(Reverse(numbers))),
            "a" | "b" | "m" | "rc" | "alpha" | "beta" | "pre" | "preview" | "dev" | "snapshot" => {
                Some(Self::Prerelease(Reverse(numbers)))
            }
            _ => None,
        }
    }
}

/// The language that a folder such as `de`, `pt-BR` or `zh_Hans` names.
#[must_use]
pub fn language(folder: &str) -> Option<&'static str> {
    let (code, rest) = folder.split_at_checked(2)?;
    let is_subtag =
        |it: &str| matches!(it.len(), 2..=4) && it.bytes().all(|it| it.is_ascii_alphanumeric());
    let is_tag = rest.is_empty() || rest.strip_prefix(['-', '_'])?.split(['-', '_']).all(is_subtag);
    let is_letters = code.bytes().all(|it| it.is_ascii_lowercase());
    (is_tag && is_letters).then(|| LANGUAGES.split(' ').find(|&known| known == code))?
}

/// Whether a folder named by this code is seldom anything but a language.
#[must_use]
pub fn is_unambiguous_language(code: &str) -> bool {
    UNAMBIGUOUS_LANGUAGES.contains(&code)
}

/// Whether a folder with this name may hold a version or a translation.
#[must_use]
pub fn is_candidate(folder: &str) -> bool {
    language(folder).is_some() || VersionOrder::of(folder).is_some()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn versions_order_by_their_numbers_and_development_comes_last() {
        let names = [
            "stable",
            "latest",
            "2021.3",
            "v10",
            "5.2.9.RELEASE",
            "2.x",
            "2.10",
            "2.9.1",
            "v1-10",
            "docs-1.9",
            "11.0-rc.1",
            "3.2.0-M1",
            "next",
        ];
        assert!(names.map(|name| VersionOrder::of(name).unwrap()).is_sorted_by(|a, b| a < b));
    }

    #[test]
    fn dates_ids_and_words_are_no_versions() {
        for name in ["2021", "05", "2021-05-01", "1-intro", "x", "v", "", "3d", "1.2.3.4.5", "é"] {
            assert_eq!(VersionOrder::of(name), None, "{name}");
        }
    }

    #[test]
    fn a_language_may_have_a_region_or_a_script() {
        let folders = ["de", "pt-BR", "zh_Hans", "js", "deploy", "no-network", "é"];
        assert_eq!(
            folders.map(language),
            [Some("de"), Some("pt"), Some("zh"), None, None, None, None]
        );
    }
}
