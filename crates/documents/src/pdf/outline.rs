//! A PDF's bookmarks, and the places that they and links lead to (ISO 32000-1, section 12.3).

use foldhash::{HashMap, HashSet};
use hayro_font::kurbo::{Affine, Point};
use hayro_syntax::Pdf;
use hayro_syntax::object::{self, Array, Dict, MaybeRef, Name, Object, ObjectIdentifier};

use super::coordinates::upright;
use super::strings;

/// A place in the document, in points from the top left corner of a page.
#[derive(Clone, Copy)]
pub(super) struct Place {
    /// Counted from 0.
    pub page: usize,
    pub left: Option<f64>,
    pub top: Option<f64>,
}

/// A bookmark.
pub(super) struct Entry {
    pub title: String,
    /// Counted from 0.
    pub level: usize,
    pub place: Place,
}

/// Resolves the destinations of one document.
pub(super) struct Destinations {
    numbers: HashMap<ObjectIdentifier, usize>,
    transforms: Vec<Affine>,
    named: HashMap<Vec<u8>, Place>,
}

impl Destinations {
    pub fn new(pdf: &Pdf) -> Self {
        let pages = pdf.pages().iter().enumerate();
        let mut all = Self {
            numbers: pages.filter_map(|(at, page)| Some((page.raw().obj_id()?, at))).collect(),
            transforms: pdf.pages().iter().map(upright).collect(),
            named: HashMap::default(),
        };
        let catalog = catalog(pdf);
        let old_style = catalog.get::<Dict<'_>>("Dests").unwrap_or_default();
        for name in old_style.keys() {
            all.name(&name, old_style.get(&name));
        }
        let root = catalog.get::<Dict<'_>>("Names").and_then(|names| names.get("Dests"));
        let (mut nodes, mut seen): (Vec<Dict<'_>>, _) = (Vec::from_iter(root), HashSet::default());
        while let Some(node) = nodes.pop() {
            if seen.insert(node.data()) {
                nodes.extend(
                    node.get::<Array<'_>>("Kids").unwrap_or_default().filter_iter::<Dict<'_>>(),
                );
                let mut pairs = node.get::<Array<'_>>("Names").unwrap_or_default().iter();
                while let Some(Object::String(name)) = pairs.next() {
                    all.name(&name, pairs.next());
                }
            }
        }
        all
    }

    fn name(&mut self, name: &[u8], destination: Option<Object<'_>>) {
        let array = match destination {
            Some(Object::Dict(dict)) => dict.get("D"),
            other => other.and_then(Object::into_array),
        };
        if let Some(place) = array.and_then(|array| self.explicit(&array)) {
            self.named.insert(name.to_vec(), place);
        }
    }

    /// Where a bookmark or an annotation leads, if that is inside the document.
    pub fn of(&self, item: &Dict<'_>) -> Option<Place> {
        let by_action = || {
            let action = item.get::<Dict<'_>>("A")?;
            action.get::<Name<'_>>("S").filter(|kind| &**kind == b"GoTo").and(action.get("D"))
        };
        match item.get::<Object<'_>>("Dest").or_else(by_action)? {
            Object::Array(array) => self.explicit(&array),
            Object::Name(name) => self.named.get(&*name).copied(),
            Object::String(name) => self.named.get(&*name).copied(),
            _ => None,
        }
    }

    fn explicit(&self, array: &Array<'_>) -> Option<Place> {
        let page = match array.raw_iter().next()? {
            MaybeRef::Ref(page) => *self.numbers.get(&page.into())?,
            MaybeRef::NotRef(number) => usize::try_from(number.into_i32()?).ok()?,
        };
        let to_page = *self.transforms.get(page)?;
        let mut rest = array.iter::<Object<'_>>().skip(1);
        let view = rest.next().and_then(Object::into_name);
        let numbers: Vec<_> = rest.take(4).map(|it| it.into_f32().map(f64::from)).collect();
        let (x, y) = match (view.as_deref(), numbers.as_slice()) {
            (Some(b"XYZ"), &[x, y, ..]) | (Some(b"FitR"), &[x, _, _, y]) => (x, y),
            (Some(b"FitH" | b"FitBH"), &[y, ..]) => (None, y),
            _ => (None, None),
        };
        let point = to_page * Point::new(x.unwrap_or_default(), y.unwrap_or_default());
        Some(Place { page, left: x.map(|_| point.x), top: y.map(|_| point.y) })
    }
}

pub(super) fn catalog(pdf: &Pdf) -> Dict<'_> {
    pdf.xref().get(pdf.xref().root_id()).unwrap_or_default()
}

/// The bookmarks, each before those beneath it. One that leads nowhere takes its first child's place.
pub(super) fn entries(pdf: &Pdf, destinations: &Destinations) -> Vec<Entry> {
    let first = catalog(pdf).get::<Dict<'_>>("Outlines").and_then(|root| root.get("First"));
    let mut pending: Vec<(Dict<'_>, usize)> = Vec::from_iter(first.zip(Some(0)));
    let (mut entries, mut seen) = (Vec::new(), HashSet::default());
    while let Some((item, level)) = pending.pop() {
        // A damaged outline can have a cycle.
        if !seen.insert(item.data()) {
            continue;
        }
        let child = item.get::<Dict<'_>>("First");
        let place = destinations.of(&item).or_else(|| destinations.of(child.as_ref()?));
        let title = item.get::<object::String<'_>>("Title").map(|title| strings::decode(&title));
        if let Some((title, place)) = title.filter(|title| !title.trim().is_empty()).zip(place) {
            entries.push(Entry { title, level, place });
        }
        pending.extend(item.get("Next").zip(Some(level)));
        pending.extend(child.zip(Some(level + 1)));
    }
    entries
}
