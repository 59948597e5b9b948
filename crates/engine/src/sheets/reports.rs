//! What takes a pass over a whole sheet: its gaps, and its answers as a file.

use std::io::Write;
use std::sync::Arc;

use trawline_sheets::{Format, Writer};

use super::{AnswerTable, Sheet, Sheets, SheetsError};
use crate::cache::{CacheExt, key};
use crate::{Error, Gaps, OnMiss, RecommendRequest};

impl Sheets<'_> {
    /// The gaps of a sheet, which are kept until another generation is published.
    pub fn gaps(
        &self,
        sheet: &Sheet,
        request: &RecommendRequest,
        on_miss: OnMiss,
    ) -> Result<Option<Arc<Gaps>>, Error> {
        let (generation, vectors) =
            (self.engine.published()?.generation()?, self.engine.store()?.vectors());
        let key = key((&sheet.id, generation.0, vectors.revision()?, format!("{request:?}")));
        self.engine
            .sheet_gaps
            .look_up(on_miss, key, || self.engine.gaps(self.library()?.posts(sheet)?, request))
    }

    /// Writes a sheet with its answers, as `recommend -o` does, for as long as `is_wanted` holds.
    pub fn write_answers(
        &self,
        sheet: &Sheet,
        request: &RecommendRequest,
        format: Format,
        out: impl Write + Send,
        is_wanted: &dyn Fn() -> bool,
    ) -> Result<(), Error> {
        let posts = self.library()?.posts(sheet)?;
        let table = AnswerTable::new(posts.columns(), request.limit);
        let mut writer = Writer::new(out, format, table.columns()).map_err(SheetsError::from)?;
        self.engine.recommend_all(posts, &self.for_sheet(request), |answer| {
            writer.row(&table.cells(&answer)).map_err(SheetsError::from)?;
            if is_wanted() { Ok(()) } else { Err(Error::Stopped) }
        })?;
        Ok(writer.finish().map(drop).map_err(SheetsError::from)?)
    }
}
