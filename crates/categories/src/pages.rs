//! The categories of stored pages.
//!
//! They cost a crawl or a plain search nothing: the first search that names one asks the index which
//! pages match each probe, and they are kept for as long as that generation is searched.

use std::collections::BTreeMap;
use std::ops::Range;
use std::path::Path;
use std::sync::{Arc, Mutex, PoisonError, Weak};

use trawline_classify::{CategoryId, ProbeFiles, Tree, categorise};
use trawline_model::index::{CategoryFilter, Filter, IndexReader, PageCategories};
use trawline_model::{KeyValueStore, StoreError, narrow};
use trawline_search::{Searcher, Synonyms};
use xxhash_rust::xxh3::xxh3_128;

use crate::CategoriesError;
use crate::stored;

/// The path of the category that every page is in.
pub const ROOT: &str = "Root";
/// In the key-value store, each site that was classified has its probe files as JSON, or `null` for the
/// general tree. The one counter of this kind counts their changes.
const TREES: &str = "topic-trees";

/// The tree that each site was last classified in, and the categories that follow from them.
#[derive(Default)]
pub struct PageTopics {
    current: Mutex<Option<Current>>,
}

struct Current {
    index: Weak<dyn IndexReader>,
    /// How often sites had been classified, by this process or another.
    changed: Option<u64>,
    known: Arc<CategoriesByTree>,
}

struct CategoriesByTree {
    categories: Arc<PageCategories>,
    /// The sites of each tree, and where its paths are among those of `categories`.
    trees: Vec<(Vec<String>, Range<usize>)>,
}

impl CategoriesByTree {
    /// The paths in the trees of these sites only, so that an error can't reveal a private site's
    /// categories. No sites stand for all.
    fn paths_of(&self, sites: &[String]) -> Vec<String> {
        let is_searched = |site| sites.is_empty() || sites.contains(site);
        let trees = self.trees.iter().filter(|(sites, _)| sites.iter().any(is_searched));
        trees.flat_map(|(_, paths)| &self.categories.paths[paths.clone()]).cloned().collect()
    }
}

impl PageTopics {
    /// Notes the tree that a site was classified in; `None` is the general one.
    pub fn remember(
        key_values: &dyn KeyValueStore,
        site: &str,
        tree: Option<&Tree>,
    ) -> Result<(), StoreError> {
        let json = serde_json::to_vec(&tree.map(Tree::to_files)).map_err(StoreError::backend)?;
        key_values.put(TREES, &name_of(site), &json)?;
        key_values.add(TREES, &[("changes", 1)])
    }

    /// Forgets a site's tree, so that a later site of that name does not get it.
    pub fn forget(key_values: &dyn KeyValueStore, site: &str) -> Result<(), StoreError> {
        match key_values.list(TREES)?.as_slice() {
            [] => Ok(()),
            [only] if *only == name_of(site) => key_values.clear(TREES),
            _ => key_values.delete(TREES, &name_of(site)),
        }
    }

    /// The tree that a site was last classified in, or else the general one.
    pub fn tree_of(key_values: &dyn KeyValueStore, site: &str) -> Result<Tree, CategoriesError> {
        tree(files_of(key_values, site)?.as_ref())
    }

    /// How often sites have been classified, if any has been.
    pub fn changed(key_values: &dyn KeyValueStore) -> Result<Option<u64>, StoreError> {
        Ok(key_values.top(TREES, 1)?.pop().map(|(_, count)| count))
    }

    /// The categories that `filter` names, as `index` can test them.
    pub fn resolve(
        &self,
        trees: &dyn KeyValueStore,
        index: &Arc<dyn IndexReader>,
        filter: &Filter,
    ) -> Result<CategoryFilter, CategoriesError> {
        if filter.categories.wanted.is_empty() {
            return Ok(CategoryFilter::default());
        }
        let known = self.categories(trees, index)?;
        let (paths, mut wanted) = (known.paths_of(&filter.sites), Vec::new());
        // A site that is not stored has no tree, and the search itself says that it is unknown.
        for name in filter.categories.wanted.iter().filter(|_| !paths.is_empty()) {
            wanted.extend(paths_named(&paths, name)?);
        }
        // Every page is in the root, so none need be tested.
        if wanted.iter().any(|path| path == ROOT) {
            wanted.clear();
        }
        Ok(CategoryFilter { wanted, known: Some(Arc::clone(&known.categories)) })
    }

    fn categories(
        &self,
        trees: &dyn KeyValueStore,
        index: &Arc<dyn IndexReader>,
    ) -> Result<Arc<CategoriesByTree>, CategoriesError> {
        let changed = Self::changed(trees)?;
        let mut current = self.current.lock().unwrap_or_else(PoisonError::into_inner);
        let index_now = Arc::downgrade(index);
        if let Some(it) =
            current.as_ref().filter(|it| it.changed == changed && it.index.ptr_eq(&index_now))
        {
            return Ok(Arc::clone(&it.known));
        }
        let known = Arc::new(Self::work_out(trees, &**index)?);
        *current = Some(Current { index: index_now, changed, known: Arc::clone(&known) });
        Ok(known)
    }

    fn work_out(
        key_values: &dyn KeyValueStore,
        index: &dyn IndexReader,
    ) -> Result<CategoriesByTree, CategoriesError> {
        let mut sites_by_tree: BTreeMap<Option<ProbeFiles>, Vec<String>> = BTreeMap::new();
        for site in index.sites() {
            sites_by_tree.entry(files_of(key_values, site)?).or_default().push(site.clone());
        }
        let no_synonyms = Synonyms::default();
        let searcher = Searcher::new(index, &no_synonyms);
        let mut categories = PageCategories { paths: Vec::new(), places: Vec::new() };
        let mut trees = Vec::new();
        for (files, sites) in sites_by_tree {
            let tree = tree(files.as_ref())?;
            let of_pages = categorise(&tree, |it| stored::matching_pages(searcher, it, &sites))?;
            let first = categories.paths.len();
            categories.paths.extend(tree.ids().map(|id| tree[id].path.clone()));
            trees.push((sites, first..categories.paths.len()));
            categories.places.resize(categories.places.len().max(of_pages.len()), 0);
            for (place, id) in categories.places.iter_mut().zip(of_pages) {
                if id != CategoryId::ROOT {
                    *place = narrow(first + id.index());
                }
            }
        }
        Ok(CategoriesByTree { categories: Arc::new(categories), trees })
    }
}

fn files_of(key_values: &dyn KeyValueStore, site: &str) -> Result<Option<ProbeFiles>, StoreError> {
    let Some(json) = key_values.get(TREES, &name_of(site))? else { return Ok(None) };
    serde_json::from_slice(&json).map_err(StoreError::damaged)
}

fn tree(files: Option<&ProbeFiles>) -> Result<Tree, CategoriesError> {
    let stored = |files| Tree::from_files(files, Path::new(TREES));
    Ok(files.map_or_else(|| Ok(Tree::general()), stored)?)
}

/// A site's name may be too long for a key.
fn name_of(site: &str) -> String {
    format!("{:032x}", xxh3_128(site.as_bytes()))
}

/// The paths that a user's name for a category stands for: in any letter case, a whole path, one
/// without its `Root/`, or else the end of some.
fn paths_named(paths: &[String], name: &str) -> Result<Vec<String>, CategoriesError> {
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
        return Err(CategoriesError::Unknown { name: name.to_owned(), branches });
    }
    Ok(found)
}
