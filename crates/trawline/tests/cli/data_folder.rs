//! Who may read a data folder, and what damage to one of its files costs.

use std::fs;

use crate::harness::{Project, strings};

/// A folder with a site, and with its topic tree in the key-value store.
fn classified() -> Project {
    let project = Project::with_site([("a.md", "# Kept\n\nStill here.")]);
    project.ok(&["classify", "site"]);
    project
}

#[test]
fn a_damaged_key_value_store_is_named_and_the_sites_keep_working() {
    let project = classified();
    project.write(".trawline/shelf.sqlite", "damaged ".repeat(1000));
    let error = project.fails(1, &["audit", "--searches"]);
    assert!(error.contains("shelf.sqlite") && error.contains("loses only uploaded"), "{error}");

    project.write("site/b.md", "# Added\n\nFreshly written.");
    project.ok(&["crawl"]);
    assert_eq!(project.find(&["freshly"]), ["b.md"]);
    project.ok(&["recommend", "--text", "Is it still here?"]);
    project.ok(&["audit"]);
    project.ok(&["remove", "site"]);
    assert!(project.lines(&["sites"]).is_empty());
}

#[test]
fn a_damaged_store_is_named_and_deleting_it_loses_only_the_sites() {
    let project = crate::formats::restored("1");
    project.ok(&["search", "twine"]);
    project.write(".trawline/store.sqlite", "damaged ".repeat(1000));
    let error = project.fails(1, &["search", "twine"]);
    assert!(error.contains("store.sqlite") && error.contains("loses only the crawled"), "{error}");
    assert!(project.ok(&["audit", "--searches"]).contains("lobster"));

    fs::remove_file(project.path(".trawline/store.sqlite")).unwrap();
    project.write("site/a.md", "# New\n\nAnother twine.");
    project.ok(&["crawl", "site", "--site", "site"]);
    assert_eq!(strings(&project.lines(&["sites"]), "name"), ["site"]);
    assert_eq!(project.find(&["twine"]), ["a.md"]);
    assert!(project.ok(&["audit", "--searches"]).contains("lobster"));
}

#[cfg(unix)]
mod permissions {
    use std::os::unix::fs::PermissionsExt;

    use super::*;

    fn mode(project: &Project, name: &str) -> u32 {
        fs::metadata(project.path(name)).unwrap().permissions().mode() & 0o777
    }

    #[test]
    fn a_new_folder_is_its_owners_alone() {
        let project = classified();
        let modes = ["", "store.index", "store.sqlite", "shelf.sqlite"]
            .map(|name| mode(&project, &format!(".trawline/{name}")));
        assert_eq!(modes, [0o700, 0o700, 0o600, 0o600]);
    }

    #[test]
    fn a_folder_of_the_users_own_keeps_its_permissions_and_the_data_in_it_is_private() {
        let project = Project::new();
        project.write("site/a.md", "# Kept\n\nStill here.");
        project.write("mine/notes.txt", "Mine.");
        let before = mode(&project, "mine");
        project.ok(&["--data", "mine", "crawl", "site"]);
        let modes = ["mine", "mine/store.index", "mine/store.sqlite"].map(|it| mode(&project, it));
        assert_eq!(modes, [before, 0o700, 0o600]);
    }

    #[test]
    fn what_is_added_to_a_shared_folder_is_shared() {
        let project = Project::with_site([("a.md", "# Kept\n\nStill here.")]);
        let shared = fs::Permissions::from_mode(0o640);
        fs::set_permissions(project.path(".trawline/store.sqlite"), shared).unwrap();
        fs::remove_dir_all(project.path(".trawline/store.index")).unwrap();
        project.ok(&["classify", "site"]);
        let modes =
            [".trawline/store.index", ".trawline/shelf.sqlite"].map(|it| mode(&project, it));
        assert_eq!(modes, [0o750, 0o640]);
    }
}
