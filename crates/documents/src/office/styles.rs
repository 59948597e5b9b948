//! Named styles, and what each inherits from those that it is based on.

use foldhash::HashMap;

use super::flow::{Role, TextStyle};

/// The longest chain of styles that is followed, since one can be a ring.
const INHERITANCE: usize = 32;

/// What a style, or direct formatting, sets.
#[derive(Clone, Copy, Default)]
pub(super) struct Properties<'a> {
    pub role: Option<Role>,
    pub is_code: Option<bool>,
    pub is_bold: Option<bool>,
    pub is_italic: Option<bool>,
    pub is_hidden: Option<bool>,
    /// Word's list, and the level in it.
    pub list: Option<&'a str>,
    pub list_level: Option<usize>,
}

impl Properties<'_> {
    /// These, and for what they leave open those of `base`.
    pub fn over(self, base: Self) -> Self {
        Self {
            role: self.role.or(base.role),
            is_code: self.is_code.or(base.is_code),
            is_bold: self.is_bold.or(base.is_bold),
            is_italic: self.is_italic.or(base.is_italic),
            is_hidden: self.is_hidden.or(base.is_hidden),
            list: self.list.or(base.list),
            list_level: self.list_level.or(base.list_level),
        }
    }

    pub fn look(self) -> TextStyle {
        let is = |property: Option<bool>| property == Some(true);
        TextStyle {
            is_code: is(self.is_code),
            is_bold: is(self.is_bold),
            is_italic: is(self.is_italic),
        }
    }
}

#[derive(Default)]
pub(super) struct Styles<'a>(HashMap<&'a str, (Properties<'a>, Option<&'a str>)>);

impl<'a> Styles<'a> {
    pub fn add(&mut self, id: &'a str, properties: Properties<'a>, parent: Option<&'a str>) {
        self.0.insert(id, (properties, parent));
    }

    pub fn get(&self, id: Option<&str>) -> Properties<'a> {
        let Some(id) = id else { return Properties::default() };
        let Some(first) = self.0.get(id) else {
            return Properties { role: built_in(id), ..Properties::default() };
        };
        let chain = std::iter::successors(Some(first), |(_, parent)| self.0.get((*parent)?));
        chain.take(INHERITANCE).fold(Properties::default(), |own, (base, _)| own.over(*base))
    }
}

/// The role of a built-in style. Files hold these names in English, whatever the user sees.
pub(super) fn built_in(name: &str) -> Option<Role> {
    let name = name.replace("_20_", "").replace(' ', "").to_ascii_lowercase();
    let level = |prefix| name.strip_prefix(prefix)?.parse::<usize>().ok()?.checked_sub(1);
    match name.as_str() {
        "title" => Some(Role::Title),
        "subtitle" | "tocheading" => Some(Role::Text),
        "quote" | "quotations" | "intensequote" | "blocktext" => Some(Role::Quotation),
        "sourcecode" | "preformattedtext" | "htmlpreformatted" => Some(Role::Code),
        _ => level("heading").map(Role::Heading).or(level("toc").map(|_| Role::Contents)),
    }
}
