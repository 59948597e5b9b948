//! A view of a generation that holds only some sites. The documents of the others count as deleted.

use trawline_model::index::PerField;
use trawline_retrieval::{Collection, FieldLengths, NO_PAGE};

use super::segments::{Segment, Segments};
use super::write::lexicon;

/// The view of `whole` that holds `sites`. It shares the open files.
pub(super) fn of(
    whole: &Collection<Segments>,
    sites: &[String],
) -> tantivy::Result<Collection<Segments>> {
    let segments =
        || whole.postings.list.iter().map(|it| Segment::new(it.reader.clone(), it.docs.start));
    let (mut catalog, mut lengths) = (whole.catalog.view(sites), FieldLengths::default());
    for segment in &whole.postings.list {
        for doc in segment.docs.clone().filter(|&doc| catalog.page_of[doc as usize] != NO_PAGE) {
            lengths.add(&PerField::from_fn(|field| segment.length(field, doc)));
        }
    }
    catalog.total_up(&lengths);
    catalog.lexicon = lexicon::build(segments(), &catalog)?;
    let postings = Segments::new(segments().collect::<tantivy::Result<_>>()?);
    Ok(Collection::new(catalog, postings, None))
}
