//! The names by which site generators link to a source file.

use trawline_model::Site;

/// What takes the place of a file's ending in a link to it.
const LINK_ENDINGS: [&str; 3] = ["/", ".html", ""];
/// The endings that are tried for a link, where the files can't be listed.
const SOURCE_ENDINGS: [&str; 2] = [".md", ".mdx"];

/// The other URLs that mean the file at `url`.
pub fn file_aliases(url: &str) -> impl Iterator<Item = String> {
    let name = url.rsplit_once('.').filter(|(_, ending)| !ending.contains('/'));
    name.into_iter().flat_map(|(stem, _)| LINK_ENDINGS.map(|ending| [stem, ending].concat()))
}

/// The inverse of [`file_aliases`]: the files that a link of a folder may mean.
pub(crate) fn files_meant_by(site: &Site, url: &str) -> Vec<String> {
    let files = |url: String| {
        let stem = LINK_ENDINGS.iter().find_map(|ending| url.strip_suffix(ending)).unwrap_or(&url);
        SOURCE_ENDINGS.map(|ending| [stem, ending].concat()).into_iter().chain([url])
    };
    let urls = Some(url.to_owned()).filter(|_| !site.spec.is_web());
    urls.into_iter().chain(without_own_folder(site, url)).flat_map(files).collect()
}

/// What `/docs/guide.md` means in the folder `docs`: such a link starts at the repository above.
#[must_use]
pub fn without_own_folder(site: &Site, url: &str) -> Option<String> {
    let root = &site.notes.root;
    let (first, rest) = url.strip_prefix(root).filter(|_| !site.spec.is_web())?.split_once('/')?;
    std::path::Path::new(&site.spec.source).ends_with(first).then(|| format!("{root}{rest}"))
}
