//! Editions: the versions and languages of a site. Each must keep all its pages, so copies of a
//! text in different editions are not duplicates.

use foldhash::HashMap;
use trawline_model::{Entry, PageMetadata};

/// Folders that stand for a release without naming its number.
const RELEASE_NAMES: [&str; 8] =
    ["current", "dev", "latest", "main", "master", "next", "nightly", "stable"];

/// What tells one edition from another: the declared version and language, and the folders of the
/// URL that are named like either.
pub(super) type Edition<'a> = (String, String, Vec<&'a str>);

/// The folders of a site that may be editions, with the number of pages in each.
pub(super) struct Editions<'a>(HashMap<&'a str, u32>);

impl<'a> Editions<'a> {
    pub fn of_site(entries: &'a [Entry]) -> Self {
        let mut pages = HashMap::default();
        for entry in entries.iter().filter(|entry| entry.text().is_some()) {
            for (path, _) in edition_folders(&entry.url) {
                *pages.entry(path).or_default() += 1;
            }
        }
        Self(pages)
    }

    /// The edition of the page at `url`.
    pub fn of_page(&self, url: &'a str, metadata: &PageMetadata) -> Edition<'a> {
        // A folder with a single page, such as `/page/2/`, is part of that page's name.
        let folders = edition_folders(url).filter(|(path, _)| self.0.get(path) > Some(&1));
        let language = if metadata.is_language_guessed { "" } else { &metadata.language };
        (metadata.version.clone(), language.to_owned(), folders.map(|(_, name)| name).collect())
    }
}

/// The path and the name of each folder of `url` that is named like a version or a language.
fn edition_folders(url: &str) -> impl Iterator<Item = (&str, &str)> {
    let url = url.split(['?', '#']).next().unwrap_or(url);
    // The first three slashes end the scheme and the host.
    let paths = url.match_indices('/').skip(3).map(|(end, _)| &url[..end]);
    let folders = paths.filter_map(|path| Some((path, path.rsplit_once('/')?.1)));
    folders.filter(|(_, name)| is_version(name) || is_language(name))
}

/// Such as `15`, `2.0`, `v3`, `1.x`, `version-4.2`, `5.0-beta` or `stable`, but no year.
fn is_version(name: &str) -> bool {
    let number = name.trim_start_matches("version-").trim_start_matches(['v', 'V']);
    let major = number.split(['.', '-', '_']).next().unwrap_or(number);
    let is_year = number.len() == 4 && major == number;
    RELEASE_NAMES.contains(&name) || (major.parse::<u16>().is_ok() && !is_year)
}

/// Such as `fr`, `pt-BR` or `zh_Hans`.
fn is_language(name: &str) -> bool {
    let (code, region) = name.split_once(['-', '_']).unwrap_or((name, "xx"));
    code.len() == 2
        && code.bytes().all(|byte| byte.is_ascii_lowercase())
        && (2..=4).contains(&region.len())
}

#[cfg(test)]
mod tests {
    use super::edition_folders;

    fn names(path: &str) -> Vec<String> {
        edition_folders(&format!("https://de/{path}")).map(|(_, name)| name.to_owned()).collect()
    }

    #[test]
    fn folders_of_versions_and_languages_are_told_from_years_and_files() {
        assert_eq!(names("pt-BR/docs/v2.1/guide/3.html"), ["pt-BR", "v2.1"]);
        assert_eq!(names("en/stable/"), ["en", "stable"]);
        assert_eq!(names("docs/2024.1/a?next=/fr/"), ["2024.1"]);
        assert!(names("blog/2021/video/3d-models/fr").is_empty());
    }
}
