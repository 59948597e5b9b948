//! The sites and files that the examples name.

use std::fs::File;

use serde_json::json;
use trawline_mock::documents::{Pdf, archive, line};
use trawline_mock::{Mock, html};
use trawline_sheets::{Cell, Format, Writer};

use crate::harness::Project;

const TEXT: &str = "Rotate keys and log files monthly. Streaming replication copies each backup, \
                    and a connection pool serves the index.";

/// Stands in for every web site.
pub fn web() -> Mock {
    Mock::new(|hit| {
        let path = &hit.path;
        let body = if path.ends_with('/') || path == "/guide.html" {
            format!("<h1>Start at {path}</h1><p>{TEXT} <a href=/docs/guide/tls.html>TLS</a>")
        } else if path == "/docs/guide/tls.html" {
            format!("<h1>TLS</h1><h2 id=rotation>Rotation</h2><p>{TEXT}")
        } else {
            return None;
        };
        Some(html(format!("<article class=doc>{body}</article>")))
    })
}

/// A folder with the sites `docs` and `blog` stored.
pub fn project(web: &Mock) -> Project {
    let project = Project::new();
    for site in ["docs", "blog"] {
        project.ok(&["crawl", &web.url(&format!("/{site}/")), "--site", site]);
    }
    for name in ["notes.md", "report.txt", "notes/a.md", "public/index.md", "docs/b.md"] {
        project.write(name, TEXT);
    }
    for name in ["public/about.html", "site/index.html"] {
        project.write(name, format!("<title>About</title><p>{TEXT}"));
    }
    project.write("weights.tsv", "backup\t3\nreplication\t5\n");
    project.write("table.csv", "title,heading,body\n1,0,4\n");
    project.write("rules.fcl", project.ok(&["fuzzy", "--print"]));
    project.write("heart.png", include_bytes!("../../../../../docs/images/cloud.png"));

    let record = json!({ "id": "1", "text": TEXT });
    project.write("papers.jsonl", record.to_string());
    let judged = json!({ "id": "1", "query": "tls rotation", "relevant": ["guide/tls.html"] });
    for name in ["queries.jsonl", "judgments.jsonl"] {
        project.write(name, judged.to_string());
    }
    let labelled = ["insulin", "replication"].map(|word| json!({ "label": word, "text": word }));
    project.write("labelled.jsonl", format!("{}\n{}\n", labelled[0], labelled[1]).repeat(15));
    project.write("summaries/Root-docs.txt", "insulin#1#1\n");

    for name in ["posts.xlsx", "tickets.xlsx"] {
        let file = File::create(project.path(name)).unwrap();
        let mut posts = Writer::new(file, Format::Xlsx, &["text"]).unwrap();
        posts.row(&[Cell::from("How do I rotate keys?")]).unwrap();
        posts.finish().unwrap();
    }
    let page =
        |pdf: Pdf, number| pdf.page(line(72, 500, 10, &format!("Rotate key {number} daily")));
    project.write("manuals/manual.pdf", (0..41).fold(Pdf::default(), page).bytes());
    let document = format!("<d><body><p><r><t>{TEXT}</t></r></p></body></d>");
    project.write("report.docx", archive(&[("word/document.xml", &document)]));
    project
}
