//! Calendars, which link to a next month for ever.

use serde::{Deserialize, Serialize};
use trawline_model::Links;

use crate::parse::words::{hash_words, is_number, words};
use crate::uri::{Parts, decode};

/// A real calendar may have a year of empty months.
const MAX_BLANK_PAGES: u8 = 12;
/// A calendar has pages for a year, a month, a week and a day.
const VIEWS: usize = 4;
const DATE_WORDS: [&str; 19] = [
    "january",
    "february",
    "march",
    "april",
    "may",
    "june",
    "july",
    "august",
    "september",
    "october",
    "november",
    "december",
    "monday",
    "tuesday",
    "wednesday",
    "thursday",
    "friday",
    "saturday",
    "sunday",
];

/// The run of dated pages that led to a URL.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub(crate) struct Calendar {
    /// Hashes of the latest different pages, without their dates.
    views: Vec<u64>,
    /// The pages in a row that showed nothing new.
    blank_pages: u8,
}

impl Calendar {
    pub fn advance(&mut self, url: Parts, text: Option<&str>, links: &Links) {
        let Some(text) = text.filter(|_| is_dated(url)) else {
            *self = Self::default();
            return;
        };
        let text = text.to_lowercase();
        // An archive's months may read alike, but they link to different posts.
        let posts =
            links.targets.iter().map(String::as_str).filter(|target| !is_dated(Parts::of(target)));
        let view = hash_words(words(&text).filter(|word| !is_date_word(word)).chain(posts));
        if self.views.contains(&view) {
            self.blank_pages = self.blank_pages.saturating_add(1);
        } else {
            self.views.truncate(VIEWS - 1);
            self.views.insert(0, view);
            self.blank_pages = 0;
        }
    }

    pub fn is_endless(&self) -> bool {
        self.blank_pages >= MAX_BLANK_PAGES
    }
}

/// Whether a URL names a date, as `/2024/05/` does and `/2024/05/a-post` does not.
pub(crate) fn is_dated(url: Parts) -> bool {
    let last = url.segments().next_back().unwrap_or_default();
    let ends_in_number = is_number(last.split('.').next().unwrap_or_default());
    let says_calendar = url.path.contains("calendar")
        && (ends_in_number || url.query.contains(|c: char| c.is_ascii_digit()));
    let names_date =
        url.query.split('&').any(|pair| pair.starts_with("year=") || pair.starts_with("month="));
    says_calendar
        || names_date
        || holds_date(if ends_in_number { url.path } else { last })
        || holds_date(&decode(url.query))
}

/// Whether a year is followed by a month, as in `2024-5`, `y=2024&m=05` and `20240517`.
fn holds_date(text: &str) -> bool {
    let is_month = |digits: &str| digits.len() <= 2 && matches!(digits.parse(), Ok(1..=12_u8));
    let mut follows_year = false;
    text.split(|c: char| !c.is_ascii_digit()).filter(|digits| !digits.is_empty()).any(|digits| {
        let is_compact = digits.len() == 8 && is_year(&digits[..4]) && is_month(&digits[4..6]);
        is_compact || (std::mem::replace(&mut follows_year, is_year(digits)) && is_month(digits))
    })
}

fn is_year(word: &str) -> bool {
    word.len() == 4 && matches!(word.parse(), Ok(1900..2200_u16))
}

fn is_date_word(word: &str) -> bool {
    let digits = word.trim_end_matches(|c: char| !c.is_ascii_digit());
    // The digits may have an ending, as in 17th.
    (is_number(digits) && (digits.len() <= 2 || is_year(digits)))
        || (word.len() >= 3 && DATE_WORDS.iter().any(|name| name.starts_with(word)))
}
