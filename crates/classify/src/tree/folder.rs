//! A tree as a folder of files.

use std::fs;
use std::path::{Path, PathBuf};

use foldhash::HashSet;

use super::{ProbeFiles, Tree, matrix};
use crate::{ClassifyError, files};

impl Tree {
    /// Reads a folder of probe files, and its matrix if it has one.
    ///
    /// # Errors
    /// If a file can't be read or is malformed.
    pub fn load(folder: &Path) -> Result<Self, ClassifyError> {
        if folder.is_file() {
            let problem = "it is a file; name the folder that holds root.txt";
            return Err(ClassifyError::file(folder, problem));
        }
        let mut texts = ProbeFiles::new();
        for (name, path) in candidates(folder)? {
            if texts.insert(name, files::read(&path)?).is_some() {
                let problem = "another file has its name in another letter case; remove one";
                return Err(ClassifyError::file(path, problem));
            }
        }
        Self::from_files(&texts, folder)
    }

    /// Writes the tree into `folder`, in place of any that was learned there before.
    ///
    /// # Errors
    /// If a file can't be written, or would replace or be mixed up with one of another origin.
    pub fn save(&self, folder: &Path) -> Result<(), ClassifyError> {
        let present = if folder.exists() { candidates(folder)? } else { Vec::new() };
        let learned = Self::load(folder).ok().filter(|earlier| earlier.matrix.is_some());
        let replaced = learned.map(|earlier| earlier.claimed_names()).unwrap_or_default();
        let claimed = self.claimed_names();
        let is_in_the_way = |name| claimed.contains(name) && !replaced.contains(name);
        if let Some((_, path)) = present.iter().find(|(name, _)| is_in_the_way(name)) {
            let problem =
                "it is not part of a learned tree, so is not replaced; name an empty folder";
            return Err(ClassifyError::file(path, problem));
        }
        for (_, path) in present.iter().filter(|(name, _)| replaced.contains(name)) {
            fs::remove_file(path).map_err(ClassifyError::io(path))?;
        }
        self.to_files()
            .iter()
            .try_for_each(|(name, text)| files::write(folder, name, text).map(drop))
    }

    /// Every name under which a file would be read as part of this tree.
    fn claimed_names(&self) -> HashSet<String> {
        self.ids().flat_map(|id| self.file_names(id)).chain([matrix::FILE.to_owned()]).collect()
    }
}

/// The files that could be part of a tree, by their names in lower case.
fn candidates(folder: &Path) -> Result<Vec<(String, PathBuf)>, ClassifyError> {
    let listed = files::list(folder)?.into_iter().map(|(name, path)| (files::lower(&name), path));
    let is_text = |path: &Path| path.extension().is_some_and(|it| it.eq_ignore_ascii_case("txt"));
    Ok(listed.filter(|(name, path)| is_text(path) || name == matrix::FILE).collect())
}
