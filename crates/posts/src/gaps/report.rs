//! The gaps of a sheet, as they are shown and written.

use std::io::Write;

use serde::Serialize;
use trawline_sheets::{Cell, Format, WriteError, Writer};
use utoipa::ToSchema;

/// What posts ask, and what of it the sites lack.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, ToSchema)]
pub struct Gaps {
    /// The number of posts that ask anything.
    pub posts: usize,
    /// The posts without a confident answer, each in one group. The largest comes first.
    pub groups: Vec<Gap>,
    /// The subjects that most posts ask about, answered or not.
    pub subjects: Vec<AskedSubject>,
}

/// Unanswered posts on one subject.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, ToSchema)]
pub struct Gap {
    /// What they ask about; empty for the posts that have no keyphrase.
    pub phrase: String,
    /// How many they are.
    pub count: usize,
    /// Whether the sites treat the subject of most of them, so that only an answer is missing.
    pub covered: bool,
    /// The page that comes nearest to most of them, and could be extended.
    pub nearest: Option<NearestPage>,
    /// The first few.
    pub examples: Vec<GapExample>,
    /// The ids of all.
    pub ids: Vec<String>,
    /// Their places among all posts, from 0.
    #[serde(skip)]
    pub places: Vec<usize>,
}

/// A post of a [`Gap`].
#[derive(Clone, Debug, PartialEq, Eq, Serialize, ToSchema)]
pub struct GapExample {
    /// Its id.
    pub id: String,
    /// Its title, else the first words of its question.
    pub text: String,
}

/// The page that a [`Gap`] could be filled in.
#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, ToSchema)]
pub struct NearestPage {
    /// The name of its site.
    pub site: String,
    /// Its own id, else its path below the site.
    pub id: String,
    /// Its web address, else its id.
    pub url: String,
    /// Its title.
    pub title: String,
}

/// A subject that posts ask about.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, ToSchema)]
pub struct AskedSubject {
    /// What they ask about.
    pub phrase: String,
    /// How many they are.
    pub count: usize,
    /// How many of them have a confident answer.
    pub answered: usize,
}

impl Gap {
    /// The columns of a table of gaps.
    pub const COLUMNS: [&str; 7] =
        ["phrase", "count", "examples", "ids", "missing", "nearest page", "link"];

    /// What the sites lack: the whole "subject", or an "answer".
    #[must_use]
    pub fn missing(&self) -> &'static str {
        if self.covered { "answer" } else { "subject" }
    }

    /// A cell for each of [`Gap::COLUMNS`].
    #[must_use]
    pub fn cells(&self) -> [Cell; 7] {
        let examples: Vec<&str> = self.examples.iter().map(|it| &*it.text).collect();
        let (title, url) =
            self.nearest.clone().map(|page| (page.title, page.url)).unwrap_or_default();
        [
            self.phrase.as_str().into(),
            Cell::number(self.count),
            examples.join("; ").into(),
            self.ids.join("; ").into(),
            self.missing().into(),
            title.into(),
            Cell::Link(url),
        ]
    }
}

impl Gaps {
    /// The number of posts without a confident answer.
    #[must_use]
    pub fn unanswered(&self) -> usize {
        self.groups.iter().map(|group| group.count).sum()
    }

    /// Writes the groups as a table.
    pub fn write(&self, format: Format, out: impl Write + Send) -> Result<(), WriteError> {
        let mut writer = Writer::new(out, format, &Gap::COLUMNS)?;
        self.groups.iter().try_for_each(|group| writer.row(&group.cells()))?;
        writer.finish().map(drop)
    }
}
