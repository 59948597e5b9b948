//! The kind of a page, as far as it bears on ranking.

/// The factor on release notes and listings of source code. They name every feature in passing, often in a heading, and are
/// seldom what a search for the feature is after.
const DEMOTED: f32 = 0.5;

/// What a file, a folder or a part of a title is called that holds release notes, without spaces.
const NAMES: [&str; 13] = [
    "changelog",
    "changelogs",
    "changes",
    "releasenotes",
    "releasehistory",
    "versionhistory",
    "documenthistory",
    "whatsnew",
    "änderungsprotokoll",
    "versionshinweise",
    "notesdeversion",
    "更新日志",
    "リリースノート",
];

/// The factor on the score of a page whose owner has given it none.
#[must_use]
pub fn default_boost(id: &str, title: &str) -> f32 {
    let segments = id.split('/').map(|segment| segment.split('.').next().unwrap_or(segment));
    let mut names = segments.chain(super::names::of_title(title).take(1));
    // Sphinx lists the source of each module there, in which every name occurs again.
    let is_listing = id.split('/').any(|segment| segment == "_modules");
    if is_listing || names.any(names_release_notes) { DEMOTED } else { 1.0 }
}

fn names_release_notes(name: &str) -> bool {
    let letters = || name.chars().filter(|it| it.is_alphabetic()).flat_map(char::to_lowercase);
    let is_one_release =
        name.ends_with(|it: char| it.is_ascii_digit()) && letters().eq("release".chars());
    is_one_release || NAMES.iter().any(|known| letters().eq(known.chars()))
}

#[cfg(test)]
mod tests {
    use super::default_boost;

    #[test]
    fn release_notes_are_known_by_a_whole_name() {
        let notes = [
            ("CHANGELOG.md", ""),
            ("whatsnew/3.2.html", ""),
            ("_modules/requests/api.html", ""),
            ("release-15-2.html", ""),
            ("7.html", "Release notes | Acme"),
        ];
        assert!(notes.iter().all(|(id, title)| default_boost(id, title) < 1.0));
        let others = [
            ("release.html", "Release"),
            ("track-changes.html", "Tracking changes"),
            ("a.html", "Write a changelog"),
        ];
        assert!(others.iter().all(|(id, title)| default_boost(id, title) >= 1.0));
    }
}
