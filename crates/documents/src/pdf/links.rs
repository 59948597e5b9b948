//! The link annotations of a page.

use hayro_font::kurbo::Rect;
use hayro_syntax::object::{self, Array, Dict, Name};
use hayro_syntax::page::Page;

use super::coordinates::upright;
use super::outline::{Destinations, Place};
use super::strings;

/// An area of a page that leads somewhere.
pub(super) struct Link {
    pub area: Rect,
    pub target: Target,
}

pub(super) enum Target {
    Url(String),
    Inside(Place),
}

pub(super) fn of(page: &Page<'_>, destinations: &Destinations) -> Vec<Link> {
    let annotations = page.raw().get::<Array<'_>>("Annots").unwrap_or_default();
    let to_page = upright(page);
    let link = |annotation: Dict<'_>| {
        annotation.get::<Name<'_>>("Subtype").filter(|kind| &**kind == b"Link")?;
        let area = annotation.get::<object::Rect>("Rect")?;
        let target = (destinations.of(&annotation).map(Target::Inside))
            .or_else(|| address(&annotation.get("A")?).map(Target::Url))?;
        let area = to_page.transform_rect_bbox(Rect::new(area.x0, area.y0, area.x1, area.y1));
        Some(Link { area, target })
    };
    annotations.filter_iter().filter_map(link).collect()
}

/// The URL or the other document that an action opens.
fn address(action: &Dict<'_>) -> Option<String> {
    let text: object::String<'_> = match &*action.get::<Name<'_>>("S")? {
        b"URI" => action.get("URI")?,
        b"GoToR" => action.get("F").or_else(|| action.get::<Dict<'_>>("F")?.get("F"))?,
        _ => return None,
    };
    Some(str::from_utf8(&text).map_or_else(|_| strings::decode(&text), str::to_owned))
}
