//! Markdown files get the addresses and anchors that their site generator gives them.

use trawline_model::{Generator, Status};

use crate::harness::{Bench, Found, crawl, folder, name};

const BASE: &str = "https://site.test/base/";

/// Crawls the folder `below` of a project.
fn published(files: &[(&str, &str)], below: &str, generator: Option<Generator>) -> Found {
    let project = folder(files);
    let bench = Bench::new(&name(project.path().join(below)));
    bench.with(|o| (o.base_url, o.generator) = (Some(BASE.into()), generator)).crawl()
}

/// The address of the one page of a project that has this configuration file, with its anchors.
fn address(config: (&str, &str), page: (&str, &str), below: &str) -> String {
    let found = published(&[config, page], below, None);
    let page = found.page(found.indexed()[0]);
    let anchors = page.body.sections().into_iter().filter_map(|section| section.anchor);
    let url = page.metadata.own_url.as_deref().unwrap_or("as it is").replace(BASE, "");
    anchors.fold(url, |url, anchor| url + "#" + anchor)
}

#[test]
fn a_configuration_file_shows_the_generator_and_so_the_address() {
    let (docusaurus, hugo) = (("docusaurus.config.ts", ""), ("hugo.toml", ""));
    let options = "## server.proxy\n## 2 Größen & more\n## server.proxy";
    for (config, page, below, expected) in [
        (docusaurus, ("docs/01-guide/02-run.md", "## a.b"), "docs", "guide/run#ab"),
        (docusaurus, ("docs/01-guide/a.mdx", "---\nslug: /start\n---\nA"), "docs", "start"),
        (docusaurus, ("docs/guide/a.md", "---\nid: b\n---\nA"), "", "docs/guide/b"),
        (docusaurus, ("docs/guide/guide.md", "A"), "docs", "guide/"),
        (
            docusaurus,
            ("docs/guide/2024-05-news.md", "A"),
            "docs/guide",
            "https://site.test/guide/2024-05-news",
        ),
        (docusaurus, ("notes/a.md", "A"), "notes", "as it is"),
        (
            ("docs/.vitepress/config.mts", ""),
            ("docs/config/server.md", options),
            "docs",
            "config/server.html#server-proxy#_2-großen-more#server-proxy-1",
        ),
        (("docs/.vitepress/config.js", "{ cleanUrls: true }"), ("docs/a.md", "A"), "", "a"),
        (
            ("mkdocs.yml", ""),
            ("docs/a.md", options),
            "docs",
            "a/#serverproxy#2-groen-more#serverproxy_1",
        ),
        (
            ("mkdocs.yml", "docs_dir: text\nuse_directory_urls: false"),
            ("text/a.md", "A"),
            "",
            "a.html",
        ),
        (("astro.config.mjs", ""), ("src/content/docs/My Guide.mdx", "A"), "", "my-guide/"),
        (hugo, ("content/Docs/_index.md", "A"), "content", "docs/"),
        (hugo, ("content/docs/a/index.md", "+++\nslug = 'b'\n+++\nA"), "", "docs/b/"),
        (("book.toml", "[book]\nsrc = \"text\""), ("text/a/README.md", "A"), "text", "a/"),
        (
            hugo,
            ("content/A (v1.2).md", "## a -- `--b`\n## c {.d id=\"e\"}"),
            "",
            "a-v1.2/#a----b#e",
        ),
        (
            ("mkdocs.yml", ""),
            ("docs/a.md", "## 設定\n## :tada: b\n## c {: .d #e }"),
            "",
            "a/#_1#b#e",
        ),
        (("_config.yml", ""), ("a.md", "---\npermalink: /about/\n---\nA"), "", "about/"),
    ] {
        assert_eq!(address(config, page, below), expected, "{page:?}");
    }
}

#[test]
fn the_option_names_a_generator_and_the_published_address_leads_to_the_file() {
    let files = [("a b.md", "A"), ("mkdocs.yml", "docs_dir: .")];
    let found = published(&files, "", Some(Generator::Html));
    assert_eq!(found.page("a b.md").metadata.own_url, Some(format!("{BASE}a%20b.html")));
    found.expect("a b.html", Status::Redirect, "a%20b.md");
    assert_eq!(published(&files, "", Some(Generator::None)).page("a b.md").metadata.own_url, None);
}

#[test]
fn the_text_of_a_partial_belongs_to_the_page_that_uses_it() {
    let page = "import Banner from '../_banner.mdx';\nimport Key from '../key.md';\n\n\
                <Banner kind=\"x\" />\n\n<Key />\n\nUnbox it.";
    let project = folder(&[
        ("guide/start.mdx", page),
        ("_banner.mdx", "---\ntitle: B\n---\nUnder construction."),
        ("key.md", "Secret"),
        (".gitignore", "key.md"),
        ("loop.md", "Again <!--@include: ./loop.md-->"),
        ("old.rst", "Text"),
    ]);
    let bench = Bench::new(&name(&project));
    let found = bench.crawl();
    assert_eq!(found.indexed(), ["guide/start.mdx", "loop.md"]);
    assert_eq!(found.page("guide/start.mdx").body.text, "Under construction.\nUnbox it.\n");
    std::fs::write(project.path().join("_banner.mdx"), "Done.").unwrap();
    assert_eq!(bench.crawl().page("guide/start.mdx").body.text, "Done.\nUnbox it.\n");
    crawl(&name(&project)).expect("old.rst", Status::Unsupported, "crawl the built folder");
}

#[test]
fn docusaurus_publishes_its_newest_release_without_a_name_and_its_sources_as_next() {
    let pages = ["docs/a.md", "versioned_docs/version-2.0/a.md", "versioned_docs/version-1.0/a.md"];
    for (config, expected) in [
        ("", ["docs/next/a", "docs/a", "docs/1.0/a"]),
        ("lastVersion: 'current',", ["docs/a", "docs/2.0/a", "docs/1.0/a"]),
    ] {
        let mut files =
            vec![("docusaurus.config.js", config), ("versions.json", r#"["2.0", "1.0"]"#)];
        files.extend(pages.map(|page| (page, page)));
        let found = published(&files, "", None);
        let addresses = pages.map(|page| found.page(page).metadata.own_url.clone().unwrap());
        assert_eq!(addresses, expected.map(|path| format!("{BASE}{path}")));
    }
}

#[test]
fn the_templates_of_a_project_are_no_pages() {
    let hugo =
        [("hugo.toml", ""), ("content/themes/a.md", "A"), ("layouts/all.html", "{{ .Title }}")];
    assert_eq!(published(&hugo, "", None).indexed(), ["content/themes/a.md"]);
    let book = [("book.toml", ""), ("src/a.md", "A"), ("src/SUMMARY.md", "- [A](a.md)")];
    assert_eq!(published(&book, "src", None).indexed(), ["a.md"]);
}
