//! The fields that text is indexed in.

use std::ops::{Index, IndexMut};

/// A place where a word can stand. The first four belong to a page and count for each of its
/// sections.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Field {
    /// The page's title.
    Title,
    /// The anchor text of links to the page as a whole.
    PageAnchorText,
    /// The page's title and the texts of links to it, each as one term.
    PageName,
    /// The first fifty or so words of the page's running text.
    Opening,
    /// The section's heading.
    Heading,
    /// The terms that the section defines.
    DefinedTerm,
    /// What the section sets out without a heading: the first cells of rows, the code or bold text
    /// that opens a list item, and emphasised words.
    Emphasis,
    /// The headings above the section.
    Breadcrumb,
    /// The section's running text.
    Body,
    /// The section's code listings.
    Code,
    /// The items of the section's lists that are nothing but a link, as in a table of contents.
    Menu,
    /// The anchor text of links to the section.
    AnchorText,
    /// The section's heading, what it defines and the texts of links to it, each as one term.
    Name,
}

impl Field {
    /// Every field, in order.
    pub const ALL: [Self; 13] = [
        Self::Title,
        Self::PageAnchorText,
        Self::PageName,
        Self::Opening,
        Self::Heading,
        Self::DefinedTerm,
        Self::Emphasis,
        Self::Breadcrumb,
        Self::Body,
        Self::Code,
        Self::Menu,
        Self::AnchorText,
        Self::Name,
    ];

    /// Its name in an index and in explanations.
    #[must_use]
    pub fn name(self) -> &'static str {
        match self {
            Self::Title => "title",
            Self::PageAnchorText => "page_links",
            Self::PageName => "page_name",
            Self::Opening => "opening",
            Self::Heading => "heading",
            Self::DefinedTerm => "term",
            Self::Emphasis => "keyword",
            Self::Breadcrumb => "trail",
            Self::Body => "body",
            Self::Code => "code",
            Self::Menu => "menu",
            Self::AnchorText => "links",
            Self::Name => "name",
        }
    }
}

/// A set of fields.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct FieldSet(pub u16);

impl FieldSet {
    /// Every field.
    pub const ALL: Self = Self::of(&Field::ALL);
    /// The fields of a page, rather than of a section.
    pub const OF_PAGE: Self =
        Self::of(&[Field::Title, Field::PageAnchorText, Field::PageName, Field::Opening]);
    /// The fields whose terms are whole names, as [`trawline_text::name_key`] makes them.
    pub const NAMES: Self = Self::of(&[Field::PageName, Field::Name]);
    /// The other fields, whose terms are in the lexicon.
    pub const WORDS: Self = Self(Self::ALL.0 & !Self::NAMES.0);
    /// The fields that hold a page's own text. Only these keep the positions of their words.
    pub const OWN_TEXT: Self = Self::of(&[
        Field::Title,
        Field::Heading,
        Field::DefinedTerm,
        Field::Body,
        Field::Code,
        Field::Menu,
    ]);
    /// The fields of running text, code and lists.
    pub const LONG: Self = Self::of(&[Field::Opening, Field::Body, Field::Code, Field::Menu]);

    /// The set of these fields.
    #[must_use]
    pub const fn of(mut fields: &[Field]) -> Self {
        let mut set = 0;
        while let [field, rest @ ..] = fields {
            set |= 1 << *field as u16;
            fields = rest;
        }
        Self(set)
    }

    /// Whether `field` is in the set.
    #[must_use]
    pub fn contains(self, field: Field) -> bool {
        self.0 & 1 << field as u16 != 0
    }

    /// The fields that are in both sets.
    #[must_use]
    pub fn and(self, other: Self) -> Self {
        Self(self.0 & other.0)
    }

    /// The fields that are not in `other`.
    #[must_use]
    pub fn without(self, other: Self) -> Self {
        Self(self.0 & !other.0)
    }

    /// The fields of the set, in order.
    pub fn fields(self) -> impl Iterator<Item = Field> {
        Field::ALL.into_iter().filter(move |&field| self.contains(field))
    }
}

/// A value for each field.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, serde::Serialize, serde::Deserialize)]
pub struct PerField<T>(pub [T; Field::ALL.len()]);

impl<T> PerField<T> {
    /// The values that `value` gives.
    pub fn from_fn(value: impl FnMut(Field) -> T) -> Self {
        Self(Field::ALL.map(value))
    }
}

impl<T> Index<Field> for PerField<T> {
    type Output = T;

    fn index(&self, field: Field) -> &T {
        &self.0[field as usize]
    }
}

impl<T> IndexMut<Field> for PerField<T> {
    fn index_mut(&mut self, field: Field) -> &mut T {
        &mut self.0[field as usize]
    }
}
