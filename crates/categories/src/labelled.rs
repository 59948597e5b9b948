//! Reading labelled documents: a table of labels and texts, or a folder for each label.

use std::fs::{self, File};
use std::io;
use std::path::Path;

use flate2::read::MultiGzDecoder;
use trawline_classify::ClassifyError;
use trawline_classify::learn::Examples;
use trawline_crawl::{Credentials, Source, read_each};
use trawline_model::CrawlOptions;
use trawline_sheets::{Column, Layout, Table};

use crate::CategoriesError;
use crate::LearnRequest;

#[derive(Default)]
pub(crate) struct TrainingSet {
    pub examples: Examples,
    pub documents: usize,
    pub skipped: usize,
    pub first_skipped: Option<String>,
}

pub(crate) fn read(request: &LearnRequest) -> Result<TrainingSet, CategoriesError> {
    let mut set = TrainingSet::default();
    if request.labelled.is_dir() {
        set.add_folder(&request.labelled, "")?;
    } else {
        set.add_table(request)?;
    }
    if let Some(first) = set.first_skipped.as_ref().filter(|_| set.documents == 0) {
        let problem = format!("none of its {} documents is usable: {first}", set.skipped);
        return Err(ClassifyError::BadFile { path: request.labelled.clone(), problem }.into());
    }
    Ok(set)
}

impl TrainingSet {
    fn add_table(&mut self, request: &LearnRequest) -> Result<(), CategoriesError> {
        let label = Column::new("label").also(&["category", "class", "topic"]);
        let text = Column::new("text").also(&["body", "content", "document"]);
        let columns = [
            label.flag("--label-column", request.label_column.as_deref()).required(),
            text.flag("--text-column", request.text_column.as_deref()).required(),
            Column::new("title"),
        ];
        let path = request.labelled.as_path();
        let table = open(path, &Layout::of(&columns).on(request.sheet.as_deref()))?;
        let [label, text, title] = ["label", "text", "title"].map(|role| table.position(role));
        for row in table {
            let row = row?;
            let place = || format!("row {}", row.number);
            self.add(path, &place, row.text(label), row.text(title), row.text(text))?;
        }
        Ok(())
    }

    /// A file's label is the path of its folder.
    fn add_folder(&mut self, folder: &Path, label: &str) -> Result<(), CategoriesError> {
        let unreadable = |cause| CategoriesError::File { path: folder.into(), cause };
        let entries = fs::read_dir(folder).and_then(Iterator::collect::<io::Result<Vec<_>>>);
        let mut entries = entries.map_err(unreadable)?;
        entries.sort_by_key(fs::DirEntry::file_name);
        for entry in entries {
            let (name, path) = (entry.file_name().to_string_lossy().into_owned(), entry.path());
            let is_link = entry.file_type().map_err(unreadable)?.is_symlink();
            match path.is_dir() {
                _ if name.starts_with('.') => {}
                // A label's folder may be a link. Deeper ones could lead in circles.
                true if is_link && !label.is_empty() => {
                    self.skip(|| format!("{label}{name} is a link"));
                }
                true => self.add_folder(&path, &format!("{label}{name}/"))?,
                false if path.is_file() => {
                    self.add_file(&path, label, &format!("{label}{name}"))?;
                }
                false => {}
            }
        }
        Ok(())
    }

    fn add_file(&mut self, path: &Path, label: &str, name: &str) -> Result<(), CategoriesError> {
        let (source, mut outcome) = (Source::File(path.into()), Ok(()));
        let read = read_each(
            &source,
            &CrawlOptions::default(),
            &Credentials::default(),
            &mut |_, page| match page {
                Ok(page) if outcome.is_ok() => {
                    outcome = self.add(
                        path,
                        &|| name.to_owned(),
                        label,
                        &page.metadata.title,
                        &page.body.text,
                    );
                }
                Ok(_) => {}
                Err(fetch_status) => {
                    self.skip(|| format!("{name} is {}", fetch_status.status.meaning()));
                }
            },
        );
        if let Err(error) = read {
            self.skip(|| error.to_string());
        }
        outcome
    }

    fn add(
        &mut self,
        path: &Path,
        place: &dyn Fn() -> String,
        label: &str,
        title: &str,
        text: &str,
    ) -> Result<(), CategoriesError> {
        let whole = format!("{title}\n{text}");
        if label.trim().is_empty() {
            self.skip(|| format!("{} has no label", place()));
        } else if whole.trim().is_empty() {
            self.skip(|| format!("{} has no text", place()));
        } else {
            self.examples.add(label, &whole).map_err(|problem| ClassifyError::BadFile {
                path: path.into(),
                problem: format!("{}: {problem}", place()),
            })?;
            self.documents += 1;
        }
        Ok(())
    }

    fn skip(&mut self, why: impl FnOnce() -> String) {
        self.skipped += 1;
        self.first_skipped.get_or_insert_with(why);
    }
}

fn open(path: &Path, layout: &Layout<'_>) -> Result<Table, CategoriesError> {
    if !path.extension().is_some_and(|ending| ending.eq_ignore_ascii_case("gz")) {
        return Ok(Table::open(path, layout)?);
    }
    let packed =
        File::open(path).map_err(|cause| CategoriesError::File { path: path.into(), cause })?;
    Ok(Table::from_stream(MultiGzDecoder::new(packed), &path.display().to_string(), layout)?)
}
