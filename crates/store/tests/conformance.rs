//! What every back end of `Store` and `Frontier` must do. The tests use the traits alone.

use std::ops::ControlFlow;

use tempfile::TempDir;
use trawline_model::{
    Capture, ContentId, CrawlId, CrawlNotes, Entry, Finding, Lead, PackedPage, Page, PageRecord,
    Publication, Published, Site, SiteSpec, SiteUpdate, Stamp, Status, Store, StoreError,
    StoreWriter,
};
use trawline_store::SqliteStore;

fn open() -> (Box<dyn Store>, TempDir) {
    let folder = TempDir::new().unwrap();
    (Box::new(SqliteStore::open(folder.path()).unwrap()), folder)
}

fn spec() -> SiteSpec {
    SiteSpec { name: "docs".into(), ..SiteSpec::default() }
}

fn lead(url: &str, priority: i64) -> Lead {
    Lead { url: url.into(), priority, ..Lead::default() }
}

/// Stages a crawl that has read one page with this title.
fn crawl(writer: &mut dyn StoreWriter, title: &str) -> (CrawlId, ContentId) {
    let crawl = writer.stage(&spec()).unwrap();
    let mut frontier = writer.frontier(crawl).unwrap();
    frontier.offer(&lead("a", 0)).unwrap();
    let mut page = Page::default();
    page.outline.title = title.into();
    let content = frontier.put(&PackedPage::pack(&page).unwrap()).unwrap();
    let capture = Some(Capture { content, stamp: Stamp::default() });
    frontier.settle("a", &Finding { verdict: Status::Indexed.into(), capture }).unwrap();
    frontier.commit().unwrap();
    (crawl, content)
}

fn publish(writer: &mut dyn StoreWriter, (crawl, content): (CrawlId, ContentId)) {
    let mut entries: Vec<Entry> = Vec::new();
    writer.findings(crawl, &mut |entry| entries.push(entry)).unwrap();
    let site = Site {
        crawl,
        spec: spec(),
        notes: CrawlNotes::default(),
        boilerplate: vec![1],
        pages: 1,
        crawled_at: 0,
    };
    let (url, title) = ("a".to_owned(), String::new());
    let page = PageRecord {
        site: spec().name,
        id: url.clone(),
        url,
        address: None,
        title,
        rank: 1.0,
        inlinks: 0,
        depth: 0,
        content,
    };
    let update = Some(SiteUpdate::Put { site: &site, entries: &entries, finished: true });
    let generation = writer.generation().unwrap().next();
    writer
        .publish(Publication {
            generation,
            update,
            pages: Some(&mut [page].into_iter()),
            await_index: Box::new(|| Ok(())),
        })
        .unwrap();
}

fn titles(view: &dyn Published) -> Vec<String> {
    let mut titles = Vec::new();
    let mut each = |page: PageRecord| {
        titles.push(view.content(page.content).unwrap().unpack().unwrap().outline.title);
        ControlFlow::Continue(())
    };
    view.pages(&mut each).unwrap();
    titles
}

#[test]
fn a_reader_sees_neither_a_staged_crawl_nor_a_later_publish() {
    let (store, _folder) = open();
    let mut writer = store.write().unwrap();
    let first = crawl(&mut *writer, "first");
    publish(&mut *writer, first);
    let second = crawl(&mut *writer, "second");
    let before = store.read().unwrap();
    publish(&mut *writer, second);
    assert_eq!(titles(&*before), ["first"]);
    assert_eq!(titles(&*store.read().unwrap()), ["second"]);
    assert!(writer.content(first.1).is_err(), "content that nothing refers to is deleted");
}

#[test]
fn a_discarded_crawl_takes_its_content_along_and_no_other() {
    let (store, _folder) = open();
    let mut writer = store.write().unwrap();
    let first = crawl(&mut *writer, "first");
    publish(&mut *writer, first);
    let (second, content) = crawl(&mut *writer, "second");
    assert_eq!(writer.staged().unwrap().len(), 1);
    writer.discard(second).unwrap();
    assert!(writer.staged().unwrap().is_empty() && writer.content(content).is_err());
    assert_eq!(titles(&*writer), ["first"]);
}

#[test]
fn there_is_one_writer_at_a_time() {
    let (store, _folder) = open();
    let writer = store.write().unwrap();
    assert!(matches!(store.write(), Err(StoreError::Locked(_))));
    drop(writer);
    assert!(store.write().is_ok());
}

#[test]
fn leads_are_claimed_once_by_priority_and_again_if_never_settled() {
    let (store, _folder) = open();
    let mut writer = store.write().unwrap();
    let crawl = writer.stage(&spec()).unwrap();
    let mut frontier = writer.frontier(crawl).unwrap();
    let refused = Lead { refusal: Some(Status::NoFollow.into()), ..lead("c", 0) };
    let offers = [lead("a", 0), lead("b", 1), lead("a", 0), refused, lead("c", 0)];
    assert_eq!(offers.map(|lead| frontier.offer(&lead).unwrap()), [true, true, false, false, true]);
    let urls = |claims: Vec<trawline_model::Claim>| {
        claims.into_iter().map(|claim| claim.lead.url).collect::<Vec<_>>()
    };
    assert_eq!(urls(frontier.claim(9).unwrap()), ["b", "a", "c"]);
    assert!(frontier.claim(9).unwrap().is_empty());

    let gone = Finding { verdict: Status::NotFound.into(), capture: None };
    frontier.settle("b", &gone).unwrap();
    frontier.commit().unwrap();
    frontier.settle("a", &gone).unwrap();
    drop(frontier);
    assert_eq!(urls(writer.frontier(crawl).unwrap().claim(9).unwrap()), ["a", "c"]);
}

#[test]
fn nothing_is_published_if_the_index_fails() {
    let (store, _folder) = open();
    let mut writer = store.write().unwrap();
    let first = crawl(&mut *writer, "first");
    publish(&mut *writer, first);
    let (generation, update) =
        (writer.generation().unwrap().next(), Some(SiteUpdate::Remove("docs")));
    let await_index = Box::new(|| Err(StoreError::DiskFull));
    assert!(
        writer
            .publish(Publication {
                generation,
                update,
                pages: Some(&mut std::iter::empty()),
                await_index
            })
            .is_err()
    );
    assert_eq!(titles(&*store.read().unwrap()), ["first"]);
}

#[test]
fn the_shelf_keeps_bytes_by_kind_and_name_while_a_writer_holds_the_lock() {
    let (store, _folder) = open();
    let (shelf, _writer) = (store.shelf(), store.write().unwrap());
    assert!(shelf.list("sheets").unwrap().is_empty());
    for (kind, name, bytes) in [
        ("sheets", "a", &b"old"[..]),
        ("sheets", "a", b"\0\xff"),
        ("sheets", "B", b""),
        ("other", "a", b"kept"),
    ] {
        shelf.put(kind, name, bytes).unwrap();
    }
    assert_eq!(shelf.list("sheets").unwrap(), ["B", "a"]);
    assert_eq!(shelf.get("sheets", "a").unwrap().unwrap(), b"\0\xff");

    shelf.delete("sheets", "a").unwrap();
    assert_eq!(shelf.get("sheets", "a").unwrap(), None);
    shelf.clear("sheets").unwrap();
    assert!(shelf.list("sheets").unwrap().is_empty());
    assert_eq!(shelf.get("other", "a").unwrap().unwrap(), b"kept");
}

#[test]
fn counters_lose_no_addition_and_are_trimmed_from_the_bottom() {
    let (store, _folder) = open();
    std::thread::scope(|scope| {
        for _ in 0..4 {
            let amounts = [("c", 2), ("b", 1), ("a", 1), ("c", 3)];
            let store = &store;
            scope.spawn(move || store.shelf().add("queries", &amounts).unwrap());
        }
    });
    let shelf = store.shelf();
    shelf.add("other", &[("z", 1)]).unwrap();
    assert_eq!(shelf.top("queries", 1).unwrap(), [("c".into(), 20)]);
    shelf.trim("queries", 2).unwrap();
    assert_eq!(shelf.top("queries", 9).unwrap(), [("c".into(), 20), ("a".into(), 4)]);
    shelf.clear("queries").unwrap();
    assert!(shelf.top("queries", 9).unwrap().is_empty());
    assert_eq!(shelf.top("other", 9).unwrap(), [("z".into(), 1)]);
}
