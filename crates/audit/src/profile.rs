//! What an audit keeps of each page, so that no page's text stays in memory.

use std::ops::ControlFlow;

use foldhash::HashMap;
use trawline_corpus::{pipeline, shown_url, strip_boilerplate};
use trawline_extract::Format;
use trawline_model::{ContentId, Entry, Page, Published, Site, Status, StoreError, UrlKey};

use crate::FaultKind;
use crate::anchors::Anchors;
use crate::minhash::MinHash;

/// A URL that was read as a page, whether or not it is indexed.
#[expect(clippy::struct_excessive_bools, reason = "each is a fact of its own")]
pub(crate) struct Profile<'a> {
    pub entry: &'a Entry,
    pub content: ContentId,
    /// Its web address, else its id.
    pub name: String,
    /// Its PageRank, if it is a page in its own right.
    pub rank: f64,
    /// Whether its faults are the site's. A page that is external, or that a glob left out, is
    /// only a target and a source of links.
    pub is_own: bool,
    /// Whether it came as a record with its own id, which no link is expected to lead to.
    pub is_record: bool,
    /// Whether it is a Markdown file, which a generator may publish elsewhere.
    pub is_markdown: bool,
    /// The address that a site generator gives it.
    pub published_url: Option<String>,
    /// If it is a server's `folder/index.html`, the place of `folder/`, which is the same page.
    pub twin: Option<usize>,
    /// Whether it loads any picture, script or style sheet.
    pub has_resources: bool,
    canonical: Option<String>,
    /// Whether it calls another page of the site canonical, and so admits to being a copy.
    pub defers: bool,
    /// Empty if it has none but its file's name.
    pub title: String,
    /// Its language, declared or detected.
    pub language: String,
    /// Its declared language and version. Pages of two variants are meant to be alike.
    pub variant: (String, String),
    pub anchors: Anchors,
    /// The links of its main content that lead to other pages.
    pub onward_links: usize,
    /// `None` if no kind of fault that was asked for needs it.
    pub signature: Option<Box<MinHash>>,
}

impl Profile<'_> {
    /// Whether it is one of the site's pages in search.
    pub fn is_indexed(&self) -> bool {
        self.is_own && self.entry.page().is_some()
    }

    /// Its file's name in lower case, without the ending.
    pub fn stem(&self) -> String {
        let file = self.entry.url.trim_end_matches('/').rsplit('/').next().unwrap_or_default();
        file.split('.').next().unwrap_or_default().to_lowercase()
    }

    /// Whether it is where visitors start, or a page that a server or a script shows them.
    pub fn is_utility_page(&self, site: &Site) -> bool {
        site.notes.start.as_ref() == Some(&self.entry.url)
            || matches!(&*self.stem(), "403" | "404" | "500" | "50x" | "search")
            || self.is_menu()
    }

    /// Whether it is the list of pages from which mdBook or Docsify makes the menu.
    pub fn is_menu(&self) -> bool {
        self.entry.url.ends_with("/SUMMARY.md") || self.entry.url.ends_with("/_sidebar.md")
    }
}

/// The profiles of all entries that have content, in their order.
pub(crate) fn read_all<'a>(
    store: &dyn Published,
    site: &Site,
    entries: &'a [Entry],
    kinds: &[FaultKind],
) -> Result<Vec<Profile<'a>>, StoreError> {
    let mut ranks = HashMap::default();
    store.pages(&mut |page| {
        ranks.extend((page.site == site.spec.name).then_some((page.content, page.rank)));
        ControlFlow::Continue(())
    })?;
    let reader = Reader {
        site,
        ranks,
        // Near duplicates are no competitors, and so must be known for those too.
        needs_signature: [FaultKind::NearDuplicate, FaultKind::Thin, FaultKind::Competing]
            .iter()
            .any(|kind| kinds.contains(kind)),
    };
    let with_content = |entry: &'a Entry| Some((entry, entry.record.capture.as_ref()?.content));
    let read: Vec<_> = entries.iter().filter_map(with_content).collect();
    let mut profiles = Vec::with_capacity(read.len());
    pipeline(
        &read,
        |batch| store.contents(&batch.iter().map(|&(_, content)| content).collect::<Vec<_>>()),
        |&(entry, content), packed| Ok(reader.profile(entry, content, packed.unpack()?)),
        |profile| {
            profiles.push(profile);
            ControlFlow::Continue(())
        },
    )?;
    mark_deferring(site, &mut profiles);
    mark_twins(&mut profiles);
    Ok(profiles)
}

/// The profiles are ordered by URL. A twin's faults are those of its folder's page.
fn mark_twins(profiles: &mut [Profile<'_>]) {
    for at in 0..profiles.len() {
        let entry = profiles[at].entry;
        let Some((folder, "index.html" | "index.htm" | "index.php")) =
            entry.url.rfind('/').map(|slash| entry.url.split_at(slash + 1))
        else {
            continue;
        };
        let Ok(other) = profiles.binary_search_by(|page| (*page.entry.url).cmp(folder)) else {
            continue;
        };
        // Of two with the same text, the crawl has chosen which is the page.
        let is_chosen = profiles[other].entry.merged_into.as_ref() == Some(&entry.url);
        let (twin, page) = if is_chosen { (other, at) } else { (at, other) };
        if profiles[page].is_own {
            (profiles[twin].twin, profiles[twin].is_own) = (Some(page), false);
        }
    }
}

/// A canonical URL outside the site is where the page itself is published, unless others name it too.
fn mark_deferring(site: &Site, profiles: &mut [Profile<'_>]) {
    let mut namings: HashMap<UrlKey, usize> = HashMap::default();
    for url in profiles.iter().filter_map(|page| page.canonical.as_ref()) {
        *namings.entry(UrlKey::of(url)).or_default() += 1;
    }
    for page in profiles {
        page.defers = page.canonical.take().is_some_and(|url| {
            !is_same_page(&url, &page.entry.url)
                && (url.starts_with(&site.notes.root) || namings[&UrlKey::of(&url)] > 1)
        });
    }
}

struct Reader<'s> {
    site: &'s Site,
    ranks: HashMap<ContentId, f64>,
    needs_signature: bool,
}

impl Reader<'_> {
    fn profile<'a>(&self, entry: &'a Entry, content: ContentId, mut page: Page) -> Profile<'a> {
        let anchors = Anchors::of(entry, &page);
        if self.needs_signature {
            strip_boilerplate(&mut page, &self.site.boilerplate);
        }
        let metadata = &page.metadata;
        let name = (metadata.own_url.clone().or_else(|| metadata.own_id.clone()))
            .unwrap_or_else(|| shown_url(&entry.url));
        let is_inside =
            !self.site.spec.options.follow_external || entry.url.starts_with(&self.site.notes.root);
        let is_file_name = shown_url(&entry.url).rsplit('/').next() == Some(&metadata.title);
        let language = if metadata.is_language_guessed { "" } else { &metadata.language };
        let links = metadata.links.items.iter().filter(|link| link.block.is_some());
        let mut profile = Profile {
            entry,
            content,
            name,
            rank: self.ranks.get(&content).copied().unwrap_or_default(),
            is_own: is_inside && entry.record.fetch_status.status != Status::Excluded,
            is_record: metadata.own_id.is_some(),
            is_markdown: self.site.has_files()
                && Format::from_path(&entry.url) == Some(Format::Markdown),
            published_url: metadata.own_url.clone().filter(|_| metadata.own_id.is_none()),
            twin: None,
            has_resources: !metadata.resources.is_empty(),
            canonical: metadata.canonical.clone(),
            defers: false,
            title: if is_file_name { String::new() } else { metadata.title.clone() },
            language: metadata.language.clone(),
            variant: (language.to_owned(), metadata.version.clone()),
            anchors,
            onward_links: links.filter(|link| metadata.links.target(link) != entry.url).count(),
            signature: None,
        };
        if self.needs_signature && profile.is_indexed() {
            profile.signature = Some(Box::new(MinHash::of(&page.body.text)));
        }
        profile
    }
}

/// Whether two URLs have the same path and query, but for the spellings that servers take as one.
/// Hosts are not compared: a folder or a preview names the host that it will be published on.
pub(crate) fn is_same_page(canonical: &str, url: &str) -> bool {
    fn path(url: &str) -> &str {
        let path = url.match_indices('/').nth(2).map_or("", |(slash, _)| &url[slash..]);
        let path = [".html", ".htm", ".php", ".md"]
            .iter()
            .find_map(|ending| path.strip_suffix(ending))
            .unwrap_or(path);
        path.strip_suffix("/index").unwrap_or(path).trim_end_matches('/')
    }
    let is_same_host = canonical.split('/').nth(2) == url.split('/').nth(2);
    if is_same_host { path(canonical) == path(url) } else { path(canonical).ends_with(path(url)) }
}
