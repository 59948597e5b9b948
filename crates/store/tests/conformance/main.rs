//! What every back end of `Store` and `Frontier` must do. The tests use the traits alone.

mod postgres;
#[cfg(target_os = "linux")]
mod tls;

use std::collections::BTreeMap;
use std::ops::ControlFlow;

use trawline_model::{
    AnalysedRecord, Capture, ContentId, ContentKey, CrawlId, CrawlNotes, CrawlRecord, Entry,
    FetchStatus, FrontierEntry, ModelId, PackedPage, Page, PageRecord, Publication, Published,
    Site, SiteSpec, SiteUpdate, Status, Store, StoreError, StoreWriter, TextKey, Validators,
};

/// Runs each of these functions as a test of each back end.
macro_rules! on_each_back_end {
    ($($test:ident,)*) => {
        mod on_sqlite {$(
            #[test]
            fn $test() {
                let folder = tempfile::TempDir::new().unwrap();
                super::$test(&trawline_store::SqliteStore::open(folder.path()).unwrap());
            }
        )*}
        mod on_postgres {$(
            #[test]
            #[ignore = "needs TRAWLINE_TEST_POSTGRES"]
            fn $test() {
                super::$test(&super::postgres::open());
            }
        )*}
    };
}

on_each_back_end! {
    a_reader_sees_neither_a_staged_crawl_nor_a_later_publish,
    a_discarded_crawl_takes_its_content_along_and_no_other,
    pages_with_one_text_share_it_until_the_last_of_them_goes,
    there_is_one_writer_at_a_time,
    leads_are_claimed_once_by_priority_and_again_if_never_settled,
    nothing_is_published_if_the_index_fails,
    the_shelf_keeps_bytes_by_kind_and_name_while_a_writer_holds_the_lock,
    counters_lose_no_addition_and_are_trimmed_from_the_bottom,
    any_text_of_any_length_comes_back_as_it_went_in,
    thousands_of_findings_and_pages_keep_their_order,
    a_publish_moves_ranks_replaces_changed_pages_and_drops_the_rest,
    a_frontier_promotes_shortens_and_forgets_and_knows_what_is_published,
    vectors_are_replaced_and_retained_by_model_and_text,
}

fn spec() -> SiteSpec {
    SiteSpec { name: "docs".into(), ..SiteSpec::default() }
}

fn frontier_entry(url: &str, priority: i64) -> FrontierEntry {
    FrontierEntry { url: url.into(), priority, ..FrontierEntry::default() }
}

/// Stages a crawl that has read one page with this title.
fn crawl(writer: &mut dyn StoreWriter, title: &str) -> (CrawlId, ContentId) {
    let crawl = writer.stage(&spec()).unwrap();
    let mut frontier = writer.open_crawl(crawl).unwrap();
    frontier.offer(&frontier_entry("a", 0)).unwrap();
    let mut page = Page::default();
    page.metadata.title = title.into();
    let content =
        frontier.put(&PackedPage::pack(&page).unwrap(), ContentKey { text: 0, url: 0 }).unwrap();
    let capture = Some(Capture { content, validators: Validators::default() });
    frontier.settle("a", &CrawlRecord { fetch_status: Status::Indexed.into(), capture }).unwrap();
    frontier.commit().unwrap();
    (crawl, content)
}

fn publish(writer: &mut dyn StoreWriter, (crawl, content): (CrawlId, ContentId)) {
    let mut entries: Vec<Entry> = Vec::new();
    writer.records(crawl, &mut |entry| entries.push(entry)).unwrap();
    let site = Site {
        crawl,
        spec: spec(),
        notes: CrawlNotes::default(),
        boilerplate: vec![1],
        pages: 1,
        crawled_at: 0,
    };
    let updates = [SiteUpdate::Put { site: &site, entries: &entries, finished: true }];
    advance(writer, &updates, vec![page_record("a", content)]);
}

fn page_record(url: &str, content: ContentId) -> PageRecord {
    PageRecord {
        site: spec().name,
        id: url.into(),
        url: url.into(),
        address: None,
        title: String::new(),
        rank: 0.1,
        inlinks: 2,
        depth: 3,
        content,
    }
}

fn advance(writer: &mut dyn StoreWriter, updates: &[SiteUpdate<'_>], pages: Vec<PageRecord>) {
    let (generation, await_index) = (writer.generation().unwrap().next(), Box::new(|| Ok(())));
    let pages = &mut pages.into_iter().map(|page| AnalysedRecord {
        checksum: trawline_model::stable_hash(&format!(
            "{:?}",
            PageRecord { rank: 0.0, ..page.clone() }
        )),
        page,
        index_context: Box::new(|| None),
    });
    writer.publish(Publication { generation, updates, pages, await_index }).unwrap();
}

fn titles(view: &dyn Published) -> Vec<String> {
    let mut titles = Vec::new();
    let mut each = |page: PageRecord| {
        titles.push(view.content(page.content).unwrap().unpack().unwrap().metadata.title);
        ControlFlow::Continue(())
    };
    view.pages(&mut each).unwrap();
    titles
}

fn a_reader_sees_neither_a_staged_crawl_nor_a_later_publish(store: &dyn Store) {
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

fn pages_with_one_text_share_it_until_the_last_of_them_goes(store: &dyn Store) {
    let version = |url: &str| {
        let mut page = Page::default();
        page.body.text = (0..2000_u64).map(|n| (n.pow(5) % 9973).to_string() + " ").collect();
        (page.metadata.version, page.body.names) = (url.into(), url.into());
        page
    };
    let mut writer = store.write().unwrap();
    // Publishes the `kept` versions and the `new` ones, and returns all.
    let mut recrawl = |kept: &[(&'static str, ContentId)], new: &[&'static str]| {
        let crawl = writer.stage(&spec()).unwrap();
        let mut frontier = writer.open_crawl(crawl).unwrap();
        let mut all = kept.to_vec();
        for &url in new {
            let (page, key) = (version(url), ContentKey::new(url, &Validators::default()));
            all.push((url, frontier.put(&PackedPage::pack(&page).unwrap(), key).unwrap()));
        }
        for &(url, content) in &all {
            frontier.offer(&frontier_entry(url, 0)).unwrap();
            let capture = Some(Capture { content, validators: Validators::default() });
            let record = CrawlRecord { fetch_status: Status::Indexed.into(), capture };
            frontier.settle(url, &record).unwrap();
        }
        frontier.commit().unwrap();
        drop(frontier);
        publish(&mut *writer, (crawl, all[0].1));
        all
    };
    let read = |content| store.read().unwrap().content(content);
    let first = recrawl(&[], &["1.0", "2.0"]);
    let second = recrawl(&first[1..], &["3.0"]);
    let base = read(first[0].1).unwrap();
    for (url, content) in second {
        let page = read(content).unwrap();
        assert_eq!(page.unpack().unwrap(), version(url));
        assert!(page.body.strip_prefix(&*base.body).unwrap().len() < base.body.len() / 50);
    }
    // A page's own earlier content is no base.
    let third = recrawl(&[], &["1.0"]);
    assert_eq!(read(third[0].1).unwrap(), base);
    assert!(first.iter().all(|&(_, content)| read(content).is_err()));
}

fn a_discarded_crawl_takes_its_content_along_and_no_other(store: &dyn Store) {
    let mut writer = store.write().unwrap();
    let first = crawl(&mut *writer, "first");
    publish(&mut *writer, first);
    let (second, content) = crawl(&mut *writer, "second");
    assert_eq!(writer.staged().unwrap().len(), 1);
    writer.discard(second).unwrap();
    assert!(writer.staged().unwrap().is_empty() && writer.content(content).is_err());
    assert_eq!(titles(&*writer), ["first"]);
}

fn there_is_one_writer_at_a_time(store: &dyn Store) {
    let writer = store.write().unwrap();
    assert!(store.write().is_err_and(|error| error.is_transient()));
    drop(writer);
    assert!(store.write().is_ok());
}

fn leads_are_claimed_once_by_priority_and_again_if_never_settled(store: &dyn Store) {
    let mut writer = store.write().unwrap();
    let crawl = writer.stage(&spec()).unwrap();
    let mut frontier = writer.open_crawl(crawl).unwrap();
    let refused =
        FrontierEntry { refusal: Some(Status::NoFollow.into()), ..frontier_entry("c", 0) };
    let offers = [
        frontier_entry("a", 0),
        frontier_entry("b", 1),
        frontier_entry("a", 0),
        refused,
        frontier_entry("c", 0),
    ];
    assert_eq!(
        offers.map(|frontier_entry| frontier.offer(&frontier_entry).unwrap()),
        [true, true, false, false, true]
    );
    let urls = |claims: Vec<trawline_model::Claim>| {
        claims.into_iter().map(|claim| claim.frontier_entry.url).collect::<Vec<_>>()
    };
    assert_eq!(urls(frontier.claim(9).unwrap()), ["b", "a", "c"]);
    assert!(frontier.claim(9).unwrap().is_empty());

    let gone = CrawlRecord { fetch_status: Status::NotFound.into(), capture: None };
    frontier.settle("b", &gone).unwrap();
    frontier.commit().unwrap();
    frontier.settle("a", &gone).unwrap();
    drop(frontier);
    assert_eq!(urls(writer.open_crawl(crawl).unwrap().claim(9).unwrap()), ["a", "c"]);
}

fn nothing_is_published_if_the_index_fails(store: &dyn Store) {
    let mut writer = store.write().unwrap();
    let first = crawl(&mut *writer, "first");
    publish(&mut *writer, first);
    let (generation, updates) =
        (writer.generation().unwrap().next(), &[SiteUpdate::Remove("docs")]);
    let await_index = Box::new(|| Err(StoreError::DiskFull));
    assert!(
        writer
            .publish(Publication {
                generation,
                updates,
                pages: &mut std::iter::empty(),
                await_index
            })
            .is_err()
    );
    assert_eq!(titles(&*store.read().unwrap()), ["first"]);
}

fn the_shelf_keeps_bytes_by_kind_and_name_while_a_writer_holds_the_lock(store: &dyn Store) {
    let (key_values, _writer) = (store.key_values(), store.write().unwrap());
    assert!(key_values.list("sheets").unwrap().is_empty());
    for (kind, name, bytes) in [
        ("sheets", "a", &b"old"[..]),
        ("sheets", "a", b"\0\xff"),
        ("sheets", "B", b""),
        ("other", "a", b"kept"),
    ] {
        key_values.put(kind, name, bytes).unwrap();
    }
    assert_eq!(key_values.list("sheets").unwrap(), ["B", "a"]);
    assert_eq!(key_values.get("sheets", "a").unwrap().unwrap(), b"\0\xff");

    key_values.add("Counts", &[("a", 1)]).unwrap();
    assert_eq!(key_values.kinds().unwrap(), ["Counts", "other", "sheets"]);

    key_values.delete("sheets", "a").unwrap();
    assert_eq!(key_values.get("sheets", "a").unwrap(), None);
    key_values.clear("sheets").unwrap();
    assert!(key_values.list("sheets").unwrap().is_empty());
    assert_eq!(key_values.get("other", "a").unwrap().unwrap(), b"kept");
}

fn counters_lose_no_addition_and_are_trimmed_from_the_bottom(store: &dyn Store) {
    std::thread::scope(|scope| {
        for _ in 0..4 {
            let amounts = [("c", 2), ("b", 1), ("a", 1), ("c", 3)];
            scope.spawn(move || store.key_values().add("queries", &amounts).unwrap());
        }
    });
    let key_values = store.key_values();
    key_values.add("other", &[("z", 1)]).unwrap();
    assert_eq!(key_values.top("queries", 1).unwrap(), [("c".into(), 20)]);
    key_values.trim("queries", 2).unwrap();
    assert_eq!(key_values.top("queries", 9).unwrap(), [("c".into(), 20), ("a".into(), 4)]);
    key_values.clear("queries").unwrap();
    assert!(key_values.top("queries", 9).unwrap().is_empty());
    assert_eq!(key_values.top("other", 9).unwrap(), [("z".into(), 1)]);
}

fn any_text_of_any_length_comes_back_as_it_went_in(store: &dyn Store) {
    let noise: String = (0..9000_u32).filter_map(|n| char::from_u32(n * n % 20_011)).collect();
    let odd = format!("\0 \u{1}0 \u{1}\0 '\\ {noise}");
    let spec = SiteSpec { name: odd.clone(), ..SiteSpec::default() };
    let frontier_entry = FrontierEntry {
        referrer: Some(odd.clone()),
        discovery_path: vec![0, 255],
        ..frontier_entry(&odd, i64::MIN)
    };
    let record =
        CrawlRecord { fetch_status: FetchStatus::new(Status::Redirect, &odd), capture: None };
    let mut writer = store.write().unwrap();
    let crawl = writer.stage(&spec).unwrap();
    let mut frontier = writer.open_crawl(crawl).unwrap();
    frontier.offer(&frontier_entry).unwrap();
    frontier.commit().unwrap();
    drop(frontier);

    let mut frontier = writer.open_crawl(crawl).unwrap();
    assert_eq!(frontier.claim(1).unwrap()[0].frontier_entry, frontier_entry);
    frontier.settle(&odd, &record).unwrap();
    let notes = CrawlNotes { root: odd.clone(), ..CrawlNotes::default() };
    frontier.set_notes(&notes).unwrap();
    frontier.commit().unwrap();
    drop(frontier);
    assert_eq!(writer.open_crawl(crawl).unwrap().notes().unwrap(), notes);

    let site = Site { crawl, spec, notes, boilerplate: vec![u64::MAX], pages: 1, crawled_at: 7 };
    let entries = [Entry {
        url: odd.clone(),
        depth: 3,
        record,
        merged_into: Some(odd.clone()),
        read_at: Some(7),
    }];
    let (address, content) = (Some(odd.clone()), ContentId(1));
    let page =
        PageRecord { site: odd.clone(), title: odd.clone(), address, ..page_record(&odd, content) };
    let updates = [SiteUpdate::Put { site: &site, entries: &entries, finished: true }];
    advance(&mut *writer, &updates, vec![page.clone()]);
    let view = store.read().unwrap();
    assert_eq!(
        (view.sites().unwrap(), view.entries(&odd).unwrap()),
        (vec![site], entries.to_vec())
    );
    assert_eq!(view.entry(&odd, &odd).unwrap().as_ref(), entries.first());
    assert_eq!(view.page(&odd, &odd).unwrap(), Some(page));
    assert_eq!(view.url_state(crawl, &odd).unwrap().unwrap().referrer, Some(odd));
}

fn thousands_of_findings_and_pages_keep_their_order(store: &dyn Store) {
    let urls: Vec<String> = (0..4100).rev().map(|number| number.to_string()).collect();
    let mut writer = store.write().unwrap();
    let crawl = writer.stage(&spec()).unwrap();
    let mut frontier = writer.open_crawl(crawl).unwrap();
    let mut pages = Vec::new();
    for url in &urls {
        frontier.offer(&frontier_entry(url, 0)).unwrap();
        let key = ContentKey { text: url.parse().unwrap(), url: 0 };
        let content =
            frontier.put(&PackedPage { metadata: url.clone().into(), body: vec![0] }, key);
        let capture = Capture { content: content.unwrap(), validators: Validators::default() };
        pages.push(page_record(url, capture.content));
        let record = CrawlRecord { fetch_status: Status::Indexed.into(), capture: Some(capture) };
        frontier.settle(url, &record).unwrap();
    }
    frontier.commit().unwrap();
    drop(frontier);
    let (notes, boilerplate) = Default::default();
    let site = &Site { crawl, spec: spec(), notes, boilerplate, pages: 1, crawled_at: 0 };
    advance(&mut *writer, &[SiteUpdate::Put { site, entries: &[], finished: true }], pages.clone());

    let (view, mut found, mut listed) = (store.read().unwrap(), Vec::new(), Vec::new());
    view.records(crawl, &mut |entry| found.push(entry.url)).unwrap();
    let mut list = |page| {
        listed.push(page);
        ControlFlow::Continue(())
    };
    view.pages(&mut list).unwrap();
    assert_eq!((found, &listed), (urls, &pages));
    let wanted = [pages[4099].content, pages[0].content, pages[4099].content];
    assert_eq!(view.metadata_of_all(&wanted).unwrap(), ["0", "4099", "0"].map(str::as_bytes));
    assert_eq!(view.contents(&wanted).unwrap()[1], view.content(wanted[1]).unwrap());
    assert!(view.contents(&[ContentId(-1)]).is_err());
}

fn a_publish_moves_ranks_replaces_changed_pages_and_drops_the_rest(store: &dyn Store) {
    let mut writer = store.write().unwrap();
    let (crawl, content) = crawl(&mut *writer, "first");
    publish(&mut *writer, (crawl, content));
    let page = |url, rank, title: &str| PageRecord {
        rank,
        title: title.into(),
        ..page_record(url, content)
    };
    for pages in [
        vec![page("a", 0.5, ""), page("b", 0.3, ""), page("c", 0.2, "")],
        vec![page("c", 0.4, ""), page("d", 0.3, ""), page("b", 0.3, "New")],
        vec![page("b", 0.5, "New"), page("a", 0.5, "Back")],
    ] {
        advance(&mut *writer, &[], pages.clone());
        let mut listed = Vec::new();
        let mut list = |page| {
            listed.push(page);
            ControlFlow::Continue(())
        };
        store.read().unwrap().pages(&mut list).unwrap();
        assert_eq!(listed, pages);
    }
}

fn a_frontier_promotes_shortens_and_forgets_and_knows_what_is_published(store: &dyn Store) {
    let mut writer = store.write().unwrap();
    let first = crawl(&mut *writer, "first");
    publish(&mut *writer, first);
    let crawl = writer.stage(&spec()).unwrap();
    let mut frontier = writer.open_crawl(crawl).unwrap();
    for url in ["b", "a", "c", "d"] {
        frontier.offer(&FrontierEntry { depth: 5, ..frontier_entry(url, 0) }).unwrap();
    }
    frontier.raise_priority("a", 2, Some(b"new")).unwrap();
    frontier.raise_priority("a", 1, None).unwrap();
    frontier.forget("b").unwrap();
    frontier.lower_depth("c", 2).unwrap();
    let gone = CrawlRecord { fetch_status: Status::NotFound.into(), capture: None };
    frontier.settle("d", &gone).unwrap();
    [4, 4].into_iter().try_for_each(|depth| frontier.lower_depth("d", depth)).unwrap();
    let depth_changes = trawline_model::DepthChange { url: "d".into(), depth: 4, record: gone };
    assert_eq!(frontier.claim_depth_changes(), [depth_changes]);
    assert!(
        frontier.url_state("b").unwrap().is_none()
            && frontier.offer(&frontier_entry("b", -1)).unwrap()
    );
    let counts = frontier.counts().unwrap();
    assert_eq!((counts.queued, counts.by_status[&Status::NotFound]), (3, 1));
    frontier.commit().unwrap();

    let claims = frontier.claim(9).unwrap();
    let a = FrontierEntry { depth: 5, discovery_path: b"new".to_vec(), ..frontier_entry("a", 3) };
    let frontier_entries: Vec<_> =
        claims.iter().map(|claim| claim.frontier_entry.clone()).collect();
    assert_eq!(
        frontier_entries,
        [a, FrontierEntry { depth: 2, ..frontier_entry("c", 0) }, frontier_entry("b", -1)]
    );
    assert_eq!(claims[0].known.clone().unwrap().capture.unwrap().content, first.1);
    drop(frontier);
    assert_eq!(writer.open_crawl(crawl).unwrap().claim(9).unwrap(), claims);

    let mut met = Vec::new();
    let mut each = |frontier_entry: FrontierEntry, found: Option<CrawlRecord>| {
        met.push((frontier_entry.url, frontier_entry.depth, found.is_some()));
        Ok(())
    };
    writer.frontier_entries(crawl, &mut each).unwrap();
    let met: Vec<_> =
        met.iter().map(|(url, depth, is_found)| (&**url, *depth, *is_found)).collect();
    assert_eq!(met, [("a", 5, false), ("c", 2, false), ("d", 4, true), ("b", 0, false)]);
}

fn vectors_are_replaced_and_retained_by_model_and_text(store: &dyn Store) {
    let (vectors, model) = (store.vectors(), ModelId { name: "small", fingerprint: u64::MAX });
    let all = |model| {
        let mut found = BTreeMap::new();
        vectors
            .each(model, &mut |text, vector| drop(found.insert(text.0, vector.to_vec())))
            .unwrap();
        Vec::from_iter(found)
    };
    assert_eq!(vectors.revision().unwrap(), 0);
    vectors
        .put(model, &[(TextKey(1), vec![1]), (TextKey(2), vec![2]), (TextKey(1), vec![3])])
        .unwrap();
    assert_eq!(all(model), [(1, vec![3]), (2, vec![2])]);
    assert_eq!(vectors.makers().unwrap(), [("small".to_owned(), u64::MAX)]);
    assert!(all(ModelId { fingerprint: 0, ..model }).is_empty());
    vectors.retain(&|name, text| name == "small" && text == TextKey(2)).unwrap();
    assert_eq!((all(model), vectors.revision().unwrap()), (vec![(2, vec![2])], 1));

    for (site, model) in [("a", Some("big")), ("a", Some("small")), ("b", Some("big")), ("b", None)]
    {
        vectors.set_model(site, model).unwrap();
    }
    assert_eq!(Vec::from_iter(vectors.models().unwrap()), [("a".into(), "small".into())]);
}
