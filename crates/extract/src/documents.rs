//! Reads PDF, Word and OpenDocument files, by way of the HTML that they are converted to.

use trawline_documents::DocumentError;
use trawline_model::is_page_anchor;

use crate::html::{self, Scope};
use crate::selector::Selectors;
use crate::{ExtractError, Extracted, clean, slugs};

pub(crate) fn read(bytes: &[u8]) -> Result<Extracted, ExtractError> {
    let converted = trawline_documents::convert(bytes)?;
    let mut page = html::read(&converted.html, &Selectors::default(), Scope::Everything)?.page;
    if page.body.text.trim_start().is_empty() {
        return Err(DocumentError::NoText.into());
    }
    // A word processor's bookmarks, such as `_Toc4821`, change from one save to the next.
    slugs::name_headings(&mut page.body, is_page_anchor);
    page.metadata.title = clean::line(converted.title.as_bytes());
    page.metadata.description = clean::line(converted.description.as_bytes());
    Ok(Extracted { page, ..Extracted::default() })
}
