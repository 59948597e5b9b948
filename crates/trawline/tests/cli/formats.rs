//! Data folders and PostgreSQL stores that released versions wrote. They are never written again: a
//! new format gets a folder and a dump of its own beside them.

use std::fs;
use std::io::Write;
use std::path::Path;
use std::process::{Command, Stdio};

use serde_json::json;

use crate::harness::{Project, Ran, Running, eventually, sorted, strings};

/// Where the site was when it was crawled.
const ORIGIN: &str = "http://127.0.0.1:8000";

pub fn restored(format: &str) -> Project {
    let project = Project::new();
    let folder = Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/formats").join(format);
    for file in fs::read_dir(folder).unwrap().map(Result::unwrap) {
        project.write(
            &format!(".trawline/{}", file.file_name().display()),
            fs::read(file.path()).unwrap(),
        );
    }
    project
}

fn assert_is_whole(project: &Project) {
    let published = project.lines(&["sites"]).into_iter().filter(|site| site["pages"] != 0);
    assert_eq!(sorted(strings(&published.collect::<Vec<_>>(), "name")), ["fish", "harbour"]);
    let markdown = project.json(&["show", "nets.html"])["markdown"].take();
    let expected = "# Nets\n\n## Mending\n\nKnot the **twine**.\n\n```sh\nmend --all\n```\n";
    assert_eq!(markdown, expected);
    let hit = project.json(&["search", "twine"])["hits"][0].take();
    assert_eq!(hit["url"], format!("{ORIGIN}/nets.html#mending"));
    assert_eq!(project.find(&["鰊"]), ["herring"]);
    let link = json!({ "from": format!("{ORIGIN}/"), "to": format!("{ORIGIN}/nets.html"), "text": "Mending nets" });
    assert_eq!(project.lines(&["links"]), [link]);

    for (path, status) in
        [("gone.html", "not_found"), ("private/a.html", "robots"), ("old/a.html", "excluded")]
    {
        assert_eq!(project.json(&["explain", &format!("{ORIGIN}/{path}")])["status"], status);
    }

    let server = project.serve(&[]);
    assert!(server.get("/posts").body.contains("may.csv"));
    assert!(server.get("/posts/c94421c20530a8d3").body.contains("has a hole"));
    assert!(project.ok(&["audit", "--searches"]).contains("lobster"));
}

#[test]
fn a_folder_of_format_1_keeps_its_pages_links_crawls_posts_and_searches() {
    assert_is_whole(&restored("1"));
}

#[test]
fn a_site_of_format_1_with_a_token_in_its_start_url_is_private() {
    let project = restored("1-token");
    let site = project.json(&["sites"]);
    assert_eq!(site["needs_credentials"], true);
    assert!(!site.to_string().contains("Zq9SEKRET"), "{site}");
    let serve = ["serve", "--listen", "127.0.0.1:0", "--public", "staff"];
    assert!(project.run(&serve).err.contains("credentials"));
    for recrawl in [&["crawl"][..], &["crawl", "http://127.0.0.1:8002/"]] {
        assert!(project.run(recrawl).err.contains("was crawled with credentials"), "{recrawl:?}");
    }
}

#[test]
fn a_folder_is_whole_after_kills_at_any_moment_of_its_migration() {
    let project = restored("1");
    for delay in (0..40).map(|step| std::time::Duration::from_micros(step * step * 50)) {
        let mut search = project.command(&["search", "twine"]);
        let _killed = Running(search.stdout(Stdio::null()).spawn().unwrap());
        std::thread::sleep(delay);
    }
    assert_is_whole(&project);
}

#[test]
#[ignore = "needs TRAWLINE_TEST_POSTGRES and TRAWLINE_TEST_OPENSEARCH"]
fn a_postgres_store_of_format_1_is_whole_after_a_kill_in_the_middle_of_its_migration() {
    let server = |name| std::env::var(name).expect(name);
    let (postgres, name) = (server("TRAWLINE_TEST_POSTGRES"), trawline_services::unique_name());
    let psql = || {
        let mut psql = Command::new("psql");
        psql.args(["--no-psqlrc", "--quiet", "--tuples-only", "--set=ON_ERROR_STOP=1", &postgres]);
        psql
    };
    let project = Project::new();
    project.write("dump.sql", include_str!("../formats/1.sql").replace("format_one", &name));
    let restore = Ran::of(psql().arg("--file").arg(project.path("dump.sql")));
    assert_eq!(restore.code, Some(0), "{}", restore.err);
    let index = format!("{}/{name}", server("TRAWLINE_TEST_OPENSEARCH"));
    project
        .write("trawline.toml", format!("store = '{postgres}?schema={name}'\nindex = '{index}'"));

    // The migration's last statement records it, and has to wait for this lock.
    let has_lock = |is_granted: bool| {
        let sql = format!(
            "SELECT FROM pg_locks WHERE relation = '{name}.trawline_migrations'::regclass \
             AND mode <> 'AccessShareLock' AND granted = {is_granted}"
        );
        Ran::of(psql().args(["--command", &format!("SELECT EXISTS ({sql})")])).out.trim() == "t"
    };
    let mut blocker = Running(psql().stdin(Stdio::piped()).spawn().unwrap());
    let lock = format!("BEGIN; LOCK TABLE {name}.trawline_migrations IN SHARE MODE;");
    writeln!(blocker.0.stdin.as_mut().unwrap(), "{lock}").unwrap();
    eventually(|| has_lock(true));
    let migrating = Running(project.command(&["sites"]).spawn().unwrap());
    eventually(|| has_lock(false));
    drop(migrating);
    drop(blocker);

    assert_is_whole(&project);
    // The dump has a crawl that was killed while a worker held its host.
    project.ok(&["remove", "buoys"]);
    project.write("site/a.md", "# New\n\nA fresh page.");
    project.ok(&["crawl", "site"]);
    assert_eq!(project.find(&["fresh"]), ["a.md"]);
}
