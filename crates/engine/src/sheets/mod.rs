//! Sheets of posts that are kept in the store, to be read through with their answers.

mod browse;
mod reports;
mod table;

use std::path::Path;

use trawline_model::StoreError;
use trawline_posts::{Library, PostColumns, PostRow, Sheet, SheetsError, Upload};
use trawline_search::Post;

pub use browse::{Cursor, PostFilter, PostPage, ShownPost};
pub use table::AnswerTable;

use crate::{Engine, Error, RecommendRequest};

impl Engine {
    /// The same engine, with [`RecommendRequest::keywords_from`] for all its stored sheets.
    #[must_use]
    pub fn with_sheet_keywords_from(mut self, globs: Vec<String>) -> Self {
        self.sheet_keywords_from = globs;
        self
    }

    /// The stored sheets of posts.
    #[must_use]
    pub fn sheets(&self) -> Sheets<'_> {
        Sheets { engine: self }
    }
}

/// The sheets of posts that an [`Engine`] keeps.
pub struct Sheets<'a> {
    engine: &'a Engine,
}

impl<'a> Sheets<'a> {
    /// The sheets, newest first.
    pub fn list(&self) -> Result<Vec<Sheet>, Error> {
        match self.library() {
            Err(Error::NothingStored(_)) => Ok(Vec::new()),
            library => Ok(library?.list()?),
        }
    }

    /// The sheet with this id.
    pub fn get(&self, id: &str) -> Result<Sheet, Error> {
        match self.library() {
            Err(Error::NothingStored(_)) => Err(SheetsError::Unknown.into()),
            library => Ok(library?.get(id)?),
        }
    }

    /// Keeps an uploaded table of posts. If its columns can't be told, it has a question.
    pub fn add(&self, name: &str, bytes: Vec<u8>) -> Result<Sheet, Error> {
        self.keep_sheet(Upload::new(name, bytes)?, None)
    }

    /// Keeps the table of posts in a file, in place of what that file held before.
    pub fn add_file(&self, path: &Path) -> Result<Sheet, Error> {
        let unreadable = |cause| Error::File { path: path.into(), cause };
        if std::fs::metadata(path).map_err(unreadable)?.len() > Sheet::MAX_BYTES as u64 {
            return Err(SheetsError::TooLarge.into());
        }
        let bytes = std::fs::read(path).map_err(unreadable)?;
        let path = std::path::absolute(path).map_err(unreadable)?;
        let earlier = self.list()?.into_iter().find(|sheet| sheet.is_from(&path));
        // The user need not choose its columns again.
        let columns = earlier.as_ref().map(|sheet| sheet.columns.clone()).unwrap_or_default();
        self.keep_sheet(Upload::of_file(&path, bytes, columns)?, earlier.as_ref())
    }

    /// Keeps one post as a sheet of its own.
    pub fn add_post(&self, post: &Post) -> Result<Sheet, Error> {
        let line = serde_json::to_vec(post).map_err(StoreError::backend)?;
        let mut row = PostRow::alone(post.clone());
        row.clean();
        self.add(&row.headline(), line)
    }

    /// Reads a sheet again by these columns, which gives it another id.
    pub fn choose_columns(&self, sheet: &Sheet, columns: PostColumns) -> Result<Sheet, Error> {
        Ok(self.library()?.choose_columns(sheet, columns)?)
    }

    /// The question by which the user chooses a sheet's columns, for the first time or anew.
    pub fn columns_question(&self, sheet: &Sheet) -> Result<trawline_posts::Question, Error> {
        Ok(self.library()?.columns_question(sheet)?)
    }

    /// Deletes a sheet and its posts.
    pub fn remove(&self, sheet: &Sheet) -> Result<(), Error> {
        Ok(self.library()?.remove(&sheet.id)?)
    }

    /// Deletes what is left of uploads whose process was killed. A server calls it as it starts.
    pub fn clear_unfinished_uploads(&self) -> Result<(), Error> {
        match self.library() {
            Err(Error::NothingStored(_)) => Ok(()),
            library => Ok(library?.clear_unfinished()?),
        }
    }

    fn for_sheet(&self, request: &RecommendRequest) -> RecommendRequest {
        let keywords_from = [&*request.keywords_from, &self.engine.sheet_keywords_from].concat();
        RecommendRequest { keywords_from, ..request.clone() }
    }

    fn keep_sheet(&self, upload: Upload, replaces: Option<&Sheet>) -> Result<Sheet, Error> {
        Ok(Library(self.engine.store_to_fill()?.key_values()).add(upload, replaces)?)
    }

    fn library(&self) -> Result<Library<'a>, Error> {
        Ok(Library(self.engine.store()?.key_values()))
    }
}
