//! `serve --watch` follows a folder.

use std::fs;

use crate::harness::{Project, Server, eventually, sorted, strings};

fn found(server: &Server, word: &str) -> Vec<String> {
    let reply = server.get(&format!("/api/search?q={word}")).json();
    sorted(strings(reply["hits"].as_array().unwrap(), "id"))
}

fn watched(pages: usize) -> (Project, Server) {
    let project = Project::new();
    for n in 0..pages {
        project.write(&format!("docs/p{n}.md"), format!("# Page {n}\nCommon text {n}"));
    }
    let server = project.serve_with(&["docs", "--watch"], |command| {
        command.stderr(fs::File::create(project.path("log")).unwrap());
    });
    (project, server)
}

#[test]
fn saves_new_folders_renames_and_deletions_reach_search() {
    let (project, server) = watched(8);
    project.write("docs/.p0.md.tmp", "Herring");
    fs::rename(project.path("docs/.p0.md.tmp"), project.path("docs/p0.md")).unwrap();
    eventually(|| found(&server, "herring") == ["p0.md"]);

    project.write("docs/new/deep/a.md", "Mackerel");
    eventually(|| found(&server, "mackerel") == ["new/deep/a.md"]);
    fs::rename(project.path("docs/new"), project.path("docs/old")).unwrap();
    eventually(|| found(&server, "mackerel") == ["old/deep/a.md"]);
    project.write("docs/old/deep/a.md", "Sprat");
    eventually(|| found(&server, "sprat") == ["old/deep/a.md"]);

    fs::remove_dir_all(project.path("docs/old")).unwrap();
    eventually(|| found(&server, "sprat").is_empty());
}

#[test]
fn a_folder_that_a_build_replaces_is_still_watched() {
    let (project, server) = watched(1);
    project.write("next/p0.md", "Herring by the barrel");
    fs::rename(project.path("docs"), project.path("last")).unwrap();
    fs::rename(project.path("next"), project.path("docs")).unwrap();
    eventually(|| found(&server, "herring") == ["p0.md"]);
    project.write("docs/p0.md", "Mackerel by the barrel");
    eventually(|| found(&server, "mackerel") == ["p0.md"]);
}

#[cfg(target_os = "linux")]
#[test]
fn neither_the_data_folder_nor_hidden_files_nor_assets_start_a_crawl() {
    let project = Project::new();
    project.write("docs/a.md", "Cod");
    project.write("other/b.md", "Ling");
    fs::create_dir(project.path("aside")).unwrap();
    fs::hard_link(project.path("docs/a.md"), project.path("aside/a.md")).unwrap();
    let server = project.serve(&["docs", "other", "--watch", "--data", "docs/data"]);
    // No watch sees a change through this link, so only a needless crawl would find it.
    project.write("aside/a.md", "Hake");
    for name in ["docs/.git/notes.md", "docs/logo.png", "docs/~$report.docx"] {
        project.write(name, "x");
    }
    // Changes settle in order, so any to the first folder are crawled no later than these.
    for word in ["herring", "mackerel"] {
        project.write("next.md", word);
        fs::rename(project.path("next.md"), project.path("other/b.md")).unwrap();
        eventually(|| found(&server, word) == ["b.md"]);
    }
    assert_eq!(found(&server, "cod"), ["a.md"]);
}

#[test]
fn the_loss_guard_holds_and_watching_goes_on() {
    let (project, server) = watched(1);
    for n in 0..30 {
        project.write(&format!("docs/many/p{n}.md"), format!("Herring number {n}"));
    }
    let total = || server.get("/api/search?q=herring").json()["total"].take();
    eventually(|| total() == 30);
    fs::rename(project.path("docs/many"), project.path("away")).unwrap();
    eventually(|| project.read("log").contains("--accept-loss"));
    assert_eq!(total(), 30);

    project.write("away/p30.md", "Herring again");
    fs::rename(project.path("away"), project.path("docs/many")).unwrap();
    eventually(|| total() == 31);
}

#[test]
fn a_web_site_cannot_be_watched() {
    let message =
        Project::new().fails(1, &["serve", "http://127.0.0.1:9/", "--watch", "--listen", "0"]);
    assert!(message.contains("--every"), "{message}");
}
