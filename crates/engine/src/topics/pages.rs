//! The categories of stored pages.
//!
//! They cost a crawl or a plain search nothing: the first search that names one asks the index which
//! pages match each probe, and they are kept for as long as that generation is searched.

use std::collections::BTreeMap;
use std::fs;
use std::io::ErrorKind;
use std::path::PathBuf;
use std::sync::{Arc, Mutex, PoisonError, Weak};
use std::time::SystemTime;

use trawline_classify::{CategoryId, ProbeFiles, Tree, categorise};
use trawline_model::index::{CategoryFilter, IndexReader, PageCategories};
use trawline_model::{StoreError, narrow};
use trawline_search::{SearchRequest, Searcher, Synonyms};
use xxhash_rust::xxh3::xxh3_128;

use super::stored;
use crate::{Engine, Error};

const ROOT: &str = "Root";

/// The tree that each site was last classified in, and the categories that follow from them.
pub(crate) struct PageTopics {
    /// A file for each site that was classified: its probe files as JSON, or `null` for the
    /// general tree.
    folder: PathBuf,
    current: Mutex<Option<Current>>,
}

struct Current {
    index: Weak<dyn IndexReader>,
    /// When a site was last classified, by this process or another.
    changed: Option<SystemTime>,
    categories: Arc<PageCategories>,
}

impl Engine {
    /// Has a search count its matches by category, if any site has been classified.
    #[must_use]
    pub fn counting_topics(&self, mut request: SearchRequest) -> SearchRequest {
        let wanted = &mut request.filter.categories.wanted;
        if wanted.is_empty() && self.topics.changed().is_some() {
            wanted.push(ROOT.to_owned());
        }
        request
    }
}

impl PageTopics {
    pub fn new(folder: PathBuf) -> Self {
        Self { folder, current: Mutex::default() }
    }

    /// Notes the tree that a site was classified in; `None` is the general one.
    pub fn remember(&self, site: &str, tree: Option<&Tree>) -> Result<(), StoreError> {
        let json = serde_json::to_vec(&tree.map(Tree::to_files)).map_err(StoreError::backend)?;
        let (draft, path) =
            (self.folder.join(format!("draft-{}", std::process::id())), self.file(site));
        fs::create_dir_all(&self.folder)
            .and_then(|()| fs::write(&draft, json))
            .and_then(|()| fs::rename(&draft, &path))
            .map_err(|cause| StoreError::io(path, cause))
    }

    /// Forgets a site's tree, so that a later site of that name does not get it.
    pub fn forget(&self, site: &str) -> Result<(), StoreError> {
        match fs::remove_file(self.file(site)) {
            Err(cause) if cause.kind() == ErrorKind::NotFound => Ok(()),
            Err(cause) => Err(StoreError::io(self.file(site), cause)),
            // This fails, as it should, while another site has a tree.
            Ok(()) => fs::remove_dir(&self.folder).or(Ok(())),
        }
    }

    pub fn tree_of(&self, site: &str) -> Result<Tree, Error> {
        self.tree(self.files_of(site)?.as_ref())
    }

    /// When a site was last classified, if any has been.
    pub fn changed(&self) -> Option<SystemTime> {
        fs::metadata(&self.folder).and_then(|folder| folder.modified()).ok()
    }

    /// Makes `filter` ready for `index`; `None` if it names no category, so is ready as it stands.
    pub fn resolve(
        &self,
        index: &Arc<dyn IndexReader>,
        filter: &CategoryFilter,
    ) -> Result<Option<CategoryFilter>, Error> {
        if filter.wanted.is_empty() {
            return Ok(None);
        }
        let known = self.categories(index, self.changed())?;
        let mut wanted = Vec::new();
        for name in &filter.wanted {
            wanted.extend(paths_named(&known.paths, name)?);
        }
        // Every page is in the root, so none need be tested.
        if wanted.iter().any(|path| path == ROOT) {
            wanted.clear();
        }
        Ok(Some(CategoryFilter { wanted, known: Some(known) }))
    }

    fn categories(
        &self,
        index: &Arc<dyn IndexReader>,
        changed: Option<SystemTime>,
    ) -> Result<Arc<PageCategories>, Error> {
        let mut current = self.current.lock().unwrap_or_else(PoisonError::into_inner);
        let index_now = Arc::downgrade(index);
        if let Some(it) =
            current.as_ref().filter(|it| it.changed == changed && it.index.ptr_eq(&index_now))
        {
            return Ok(Arc::clone(&it.categories));
        }
        let categories = Arc::new(self.work_out(&**index)?);
        *current = Some(Current { index: index_now, changed, categories: Arc::clone(&categories) });
        Ok(categories)
    }

    fn work_out(&self, index: &dyn IndexReader) -> Result<PageCategories, Error> {
        let mut sites_by_tree: BTreeMap<Option<ProbeFiles>, Vec<String>> = BTreeMap::new();
        for site in index.sites() {
            sites_by_tree.entry(self.files_of(site)?).or_default().push(site.clone());
        }
        let no_synonyms = Synonyms::default();
        let searcher = Searcher::new(index, &no_synonyms);
        let mut categories = PageCategories { paths: Vec::new(), places: Vec::new() };
        for (files, sites) in sites_by_tree {
            let tree = self.tree(files.as_ref())?;
            let of_pages = categorise(&tree, |probe| {
                let pages = searcher.matching_pages(&stored::request(probe, &sites))?;
                Ok::<_, Error>(
                    pages.into_iter().filter_map(|it| usize::try_from(it.0).ok()).collect(),
                )
            })?;
            let first = categories.paths.len();
            categories.paths.extend(tree.ids().map(|id| tree[id].path.clone()));
            categories.places.resize(categories.places.len().max(of_pages.len()), 0);
            for (place, id) in categories.places.iter_mut().zip(of_pages) {
                if id != CategoryId::ROOT {
                    *place = narrow(first + id.index());
                }
            }
        }
        Ok(categories)
    }

    fn files_of(&self, site: &str) -> Result<Option<ProbeFiles>, StoreError> {
        let json = match fs::read(self.file(site)) {
            Err(cause) if cause.kind() == ErrorKind::NotFound => return Ok(None),
            json => json.and_then(|json| Ok(serde_json::from_slice(&json)?)),
        };
        json.map_err(|cause| StoreError::io(self.file(site), cause))
    }

    fn tree(&self, files: Option<&ProbeFiles>) -> Result<Tree, Error> {
        Ok(files
            .map_or_else(|| Ok(Tree::general()), |files| Tree::from_files(files, &self.folder))?)
    }

    fn file(&self, site: &str) -> PathBuf {
        self.folder.join(format!("{:032x}.json", xxh3_128(site.as_bytes())))
    }
}

/// The paths that a user's name for a category stands for: in any letter case, a whole path, one
/// without its `Root/`, or else the end of some.
fn paths_named(paths: &[String], name: &str) -> Result<Vec<String>, Error> {
    let typed = name.trim().trim_matches('/').to_lowercase();
    let (below_root, ending) = (format!("root/{typed}"), format!("/{typed}"));
    let matching = |fits: &dyn Fn(&str) -> bool| -> Vec<String> {
        paths.iter().filter(|path| fits(&path.to_lowercase())).cloned().collect()
    };
    let whole = matching(&|path| path == typed || path == below_root);
    let found = if whole.is_empty() { matching(&|path| path.ends_with(&ending)) } else { whole };
    if found.is_empty() {
        let mut branches = matching(&|path| path.matches('/').count() == 1);
        branches.sort();
        branches.dedup();
        return Err(Error::UnknownCategory { name: name.to_owned(), branches });
    }
    Ok(found)
}
