//! Topic trees, and the files that they are kept in.

mod folder;
mod general;
mod matrix;
mod syntax;

use std::collections::BTreeMap;

use foldhash::HashMap;
use unicode_normalization::UnicodeNormalization;

pub(crate) use self::matrix::{Column, Matrix};
use crate::{Probe, files};

/// The text of each file of a tree, by its name in lower case.
pub type ProbeFiles = BTreeMap<String, String>;

/// Categories, each with its probes.
#[derive(Clone, Debug)]
pub struct Tree {
    /// A parent comes before its children.
    categories: Vec<Category>,
    by_name: HashMap<String, Vec<CategoryId>>,
    pub(crate) matrix: Option<Matrix>,
    warnings: Vec<String>,
    /// Whether it is [`Tree::general`].
    pub is_general: bool,
}

/// A category's place in its [`Tree`].
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct CategoryId(pub(crate) usize);

/// One node of a [`Tree`].
#[derive(Clone, Debug)]
pub struct Category {
    /// Its own name, such as `Fitness`.
    pub name: String,
    /// The names from the root down, such as `Root/Health/Fitness`.
    pub path: String,
    /// The category above it. Only the root has none.
    pub parent: Option<CategoryId>,
    /// The categories below it.
    pub children: Vec<CategoryId>,
    /// The probes that tell it from its siblings, best first.
    pub probes: Vec<Probe>,
}

impl CategoryId {
    /// The root of every tree.
    pub const ROOT: Self = Self(0);

    /// Its place among [`Tree::ids`].
    #[must_use]
    pub fn index(self) -> usize {
        self.0
    }
}

impl Tree {
    /// A tree that is only a root.
    pub(crate) fn new() -> Self {
        let root = Category {
            name: "Root".to_owned(),
            path: "Root".to_owned(),
            parent: None,
            children: Vec::new(),
            probes: Vec::new(),
        };
        let by_name = [(key(&root.name), vec![CategoryId::ROOT])].into_iter().collect();
        let (categories, warnings) = (vec![root], Vec::new());
        Self { categories, by_name, matrix: None, warnings, is_general: false }
    }

    /// Every category, each before its children.
    pub fn ids(&self) -> impl ExactSizeIterator<Item = CategoryId> + use<> {
        (0..self.categories.len()).map(CategoryId)
    }

    /// A category, then its parent, and so on up to the root.
    pub fn lineage(&self, id: CategoryId) -> impl Iterator<Item = CategoryId> {
        std::iter::successors(Some(id), |&id| self[id].parent)
    }

    /// What is odd about the files that it was read from.
    #[must_use]
    pub fn warnings(&self) -> &[String] {
        &self.warnings
    }

    /// The child of that name in any letter case.
    fn child(&self, parent: CategoryId, name: &str) -> Option<CategoryId> {
        let namesakes = self.by_name.get(&key(name))?;
        namesakes.iter().copied().find(|&id| self[id].parent == Some(parent))
    }

    /// The child of that name, which is added if it is new.
    pub(crate) fn branch(&mut self, parent: CategoryId, name: &str) -> CategoryId {
        self.child(parent, name).unwrap_or_else(|| {
            let id = CategoryId(self.categories.len());
            self.categories.push(Category {
                name: name.to_owned(),
                path: format!("{}/{name}", self[parent].path),
                parent: Some(parent),
                children: Vec::new(),
                probes: Vec::new(),
            });
            self.categories[parent.0].children.push(id);
            self.by_name.entry(key(name)).or_default().push(id);
            id
        })
    }

    pub(crate) fn set_probes(&mut self, id: CategoryId, probes: Vec<Probe>) {
        self.categories[id.0].probes = probes;
    }

    /// What a category is called in file names: its name, or its path where it has a namesake.
    pub(crate) fn file_stem(&self, id: CategoryId) -> String {
        let has_namesake = self.by_name[&key(&self[id].name)].len() > 1;
        if has_namesake { self.dotted_path(id) } else { files::safe_name(&self[id].name) }
    }

    fn dotted_path(&self, id: CategoryId) -> String {
        files::safe_name(&self[id].path.replace('/', "."))
    }
}

impl std::ops::Index<CategoryId> for Tree {
    type Output = Category;

    fn index(&self, id: CategoryId) -> &Category {
        &self.categories[id.0]
    }
}

/// Names are one if they would share a file, or differ only in the width of their letters or a
/// closing full stop.
fn key(name: &str) -> String {
    let plain: String = files::lower(&files::safe_name(name)).nfkc().collect();
    files::lower(plain.trim_end_matches('.'))
}
