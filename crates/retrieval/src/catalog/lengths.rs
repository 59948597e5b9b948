//! The mean lengths of fields and pages, which BM25F measures each length against.

use serde::{Deserialize, Serialize};
use trawline_model::index::{Field, FieldSet, PerField};

use super::Catalog;

/// The lengths of each field over many documents. They are whole numbers, so the sums are exact
/// in whatever order documents come and go.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct FieldLengths(PerField<Mean>);

impl FieldLengths {
    /// Counts a document. Returns the length of its own text.
    pub fn add(&mut self, document: &PerField<f32>) -> f32 {
        for field in Field::ALL {
            self.0[field].add(document[field]);
        }
        FieldSet::OWN_TEXT.fields().map(|field| document[field]).sum()
    }

    /// Takes back a document that was counted.
    pub fn remove(&mut self, document: &PerField<f32>) {
        for field in Field::ALL {
            self.0[field].sum -= f64::from(document[field]);
            self.0[field].count -= u32::from(document[field] > 0.0);
        }
    }
}

impl Catalog {
    /// Works out the collection statistics, once every page is counted.
    pub fn total_up(&mut self, lengths: &FieldLengths) {
        let mut page_length = Mean::default();
        self.pages.iter().for_each(|row| page_length.add(row.length));
        let counted = self.pages.iter().filter(|row| row.is_shown() && !row.is_secondary);
        self.sections = counted.clone().map(|row| row.section_count).sum();
        self.page_count = trawline_model::narrow(counted.count());
        self.largest_group = self.count_largest_group();
        self.mean_page_length = page_length.value();
        self.mean_lengths = PerField::from_fn(|field| lengths.0[field].value());
    }
}

/// The mean of the lengths that are not zero.
#[derive(Clone, Copy, Debug, Default, Serialize, Deserialize)]
struct Mean {
    sum: f64,
    count: u32,
}

impl Mean {
    fn add(&mut self, length: f32) {
        self.sum += f64::from(length);
        self.count += u32::from(length > 0.0);
    }

    #[expect(clippy::cast_possible_truncation, reason = "scores are single precision")]
    fn value(self) -> f32 {
        (self.sum / f64::from(self.count.max(1))) as f32
    }
}
