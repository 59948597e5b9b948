//! What takes a pass over a whole sheet: its gaps, and its answers as a file.

use std::io::Write;
use std::sync::Arc;

use trawline_sheets::{Format, Writer};

use super::{AnswerTable, Sheet, SheetsError};
use crate::cache::{CacheExt, key};
use crate::{Engine, Error, Gaps, OnMiss, PostRow, RecommendRequest};

/// The gaps of a sheet.
#[derive(Clone, Debug)]
pub struct SheetGaps {
    /// Its unanswered posts, by subject.
    pub gaps: Gaps,
    /// For each group, the places of its posts in the sheet, in order.
    pub places: Vec<Vec<usize>>,
}

impl Engine {
    /// The gaps of a sheet, which are kept until another generation is published.
    pub fn sheet_gaps(
        &self,
        sheet: &Sheet,
        request: &RecommendRequest,
        on_miss: OnMiss,
    ) -> Result<Option<Arc<SheetGaps>>, Error> {
        let (generation, vectors) = (self.published()?.generation()?, self.store()?.vectors());
        let key = key((&sheet.id, generation.0, vectors.revision()?, format!("{request:?}")));
        self.sheet_gaps.look_up(on_miss, key, || {
            // Ids may repeat or be blank, so the posts go by their places meanwhile.
            let mut ids = Vec::new();
            let posts = self.library()?.posts(sheet)?.enumerate().map(|(place, row)| {
                let row = row?;
                ids.push(row.id);
                Ok(PostRow { id: place.to_string(), ..row })
            });
            let mut gaps = self.gaps(posts, request)?;
            let mut places = Vec::new();
            for group in &mut gaps.groups {
                let own: Vec<usize> = group.ids.iter().filter_map(|id| id.parse().ok()).collect();
                group.ids = own.iter().map(|&place| std::mem::take(&mut ids[place])).collect();
                for (example, id) in group.examples.iter_mut().zip(&group.ids) {
                    example.id.clone_from(id);
                }
                places.push(own);
            }
            Ok(SheetGaps { gaps, places })
        })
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
        self.recommend_all(posts, request, |answer| {
            writer.row(&table.cells(&answer)).map_err(SheetsError::from)?;
            if is_wanted() { Ok(()) } else { Err(Error::Stopped) }
        })?;
        Ok(writer.finish().map(drop).map_err(SheetsError::from)?)
    }
}
