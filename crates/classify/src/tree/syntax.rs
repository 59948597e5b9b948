//! Probe files: `<node>.txt`, with lines of `Child word [word ...]`.

use std::fmt::Write;
use std::path::Path;

use foldhash::{HashMap, HashSet};

use super::{CategoryId, Matrix, ProbeFiles, Tree, matrix};
use crate::probe::is_separator;
use crate::{ClassifyError, Probe, files};

pub(super) const ROOT_FILE: &str = "root.txt";
const MAX_LEVELS: usize = 32;
const FORM: &str = "write a category and then its words, as in `Health blood pressure`";

impl Tree {
    /// The tree that `files` describe. Messages name them as files of `folder`.
    ///
    /// # Errors
    /// If `root.txt` is missing or empty, or a line is malformed.
    pub fn from_files(files: &ProbeFiles, folder: &Path) -> Result<Self, ClassifyError> {
        if !files.contains_key(ROOT_FILE) {
            let problem =
                "it has no root.txt; name a folder of probe files, such as `learn` writes";
            return Err(ClassifyError::file(folder, problem));
        }
        let mut tree = Self::new();
        let mut owners: HashMap<&str, CategoryId> = HashMap::default();
        // For each category, the file and line that first named it.
        let mut origins = vec![(ROOT_FILE, 1)];
        let mut id = CategoryId::ROOT;
        while let Some(&(origin, line)) = origins.get(id.0) {
            let found = tree.file_names(id).find_map(|name| files.get_key_value(&name));
            if let Some((name, text)) = found {
                if let Some(owner) = owners.insert(name, id) {
                    let problem = format!(
                        "{} and {} would both be described by {name}; rename one, or call the \
                         file {}.txt",
                        tree[owner].path,
                        tree[id].path,
                        files::lower(&tree.dotted_path(owner))
                    );
                    return Err(ClassifyError::line(folder.join(origin), line, problem));
                }
                if tree.lineage(id).count() > MAX_LEVELS {
                    let problem =
                        format!("it makes the tree more than {MAX_LEVELS} levels deep; remove it");
                    return Err(ClassifyError::file(folder.join(name), problem));
                }
                let lines = tree.read_children(id, text, &folder.join(name))?;
                origins.extend(lines.into_iter().map(|line| (name.as_str(), line)));
            }
            id.0 += 1;
        }
        if tree[CategoryId::ROOT].children.is_empty() {
            let problem = format!("it has no probes; {FORM}");
            return Err(ClassifyError::file(folder.join(ROOT_FILE), problem));
        }
        for name in files.keys().filter(|&name| name != matrix::FILE) {
            if !owners.contains_key(name.as_str()) {
                tree.warnings.push(format!("{name} is not used: no category has its name"));
            }
        }
        if let Some(text) = files.get(matrix::FILE) {
            let matrix = Matrix::parse(text, &tree, &folder.join(matrix::FILE))?;
            tree.warnings.extend(matrix.warning(&tree));
            tree.matrix = Some(matrix);
        }
        Ok(tree)
    }

    /// The files that describe the tree.
    #[must_use]
    pub fn to_files(&self) -> ProbeFiles {
        let mut files = ProbeFiles::new();
        for id in self.ids().filter(|&id| !self[id].children.is_empty()) {
            let mut text = String::new();
            for child in self[id].children.iter().map(|&child| &self[child]) {
                let is_plain = !child.name.contains(is_separator)
                    && !child.name.starts_with('#')
                    && !child.name.ends_with(':');
                let quote = if is_plain { "" } else { "\"" };
                for probe in &child.probes {
                    let _ = writeln!(text, "{quote}{}{quote} {probe}", child.name);
                }
            }
            files.insert(format!("{}.txt", files::lower(&self.file_stem(id))), text);
        }
        files.extend(self.matrix.iter().map(|it| (matrix::FILE.to_owned(), it.to_string())));
        files
    }

    /// The files that may list a category's children, the one that takes precedence first.
    pub(super) fn file_names(&self, id: CategoryId) -> impl Iterator<Item = String> + use<> {
        let by_name =
            Some(files::lower(&files::safe_name(&self[id].name))).filter(|name| name != "root");
        let stems = [Some(files::lower(&self.dotted_path(id))), by_name];
        stems.into_iter().flatten().map(|stem| format!("{stem}.txt"))
    }

    /// Adds the children that a file names, and returns the line on which each first stands.
    fn read_children(
        &mut self,
        parent: CategoryId,
        text: &str,
        path: &Path,
    ) -> Result<Vec<usize>, ClassifyError> {
        let (mut first_lines, mut seen) = (Vec::new(), HashSet::default());
        let is_probe = |line: &str| !line.starts_with('#') && !line.chars().all(is_separator);
        for (number, line) in files::lines(text).filter(|(_, line)| is_probe(line)) {
            let (name, probe) = parse_line(line).map_err(|problem| {
                ClassifyError::line(path, number, format!("{problem}; {FORM}"))
            })?;
            let child = self.branch(parent, name);
            if self[child].probes.is_empty() {
                first_lines.push(number);
            }
            if seen.insert((child, probe.clone())) {
                self.categories[child.0].probes.push(probe);
            }
        }
        Ok(first_lines)
    }
}

fn parse_line(line: &str) -> Result<(&str, Probe), String> {
    let (name, words) = if let Some(quoted) = line.strip_prefix('"') {
        quoted.split_once('"').ok_or("the category's closing quote is missing")?
    } else {
        let (name, words) = line.split_once(is_separator).unwrap_or((line, ""));
        (name.trim_end_matches(':'), words)
    };
    let name = name.trim();
    if name.is_empty() || name.contains(|c: char| c == '/' || c.is_control()) {
        return Err(format!(
            "{name:?} is not the name of one category (subcategories go in their parent's file)"
        ));
    }
    Ok((name, Probe::parse(words)?))
}
