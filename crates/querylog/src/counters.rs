//! How the log is laid out in the key-value store.
//!
//! Each measure has a kind of counter for each day, such as `search/2026-03-01`, whose names are a
//! query, its site and any hit, with tabs between. Format 1 had no days and no sites, which is the
//! same layout without them. The totals have one kind of their own, which is never trimmed.

use jiff::civil::Date;
use jiff::tz::TimeZone;
use jiff::{Timestamp, ToSpan};
use trawline_model::{KeyValueStore, StoreError};

/// The days for which queries are kept.
pub const RETENTION_DAYS: u16 = 90;
/// The names of each measure and day that a trim keeps.
pub(crate) const KEPT: u32 = 5_000;
/// Its names are a day, a site and a measure.
pub(crate) const TOTALS: &str = "search totals";
/// The kind and name of the time at which the log was last cleared.
const CLEARED: (&str, &str) = ("search log", "cleared");

/// What is counted.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Measure {
    Searched,
    Fruitless,
    Weak,
    Corrected,
    Opened,
}

impl Measure {
    const ALL: [Self; 5] =
        [Self::Searched, Self::Fruitless, Self::Weak, Self::Corrected, Self::Opened];

    pub fn name(self) -> &'static str {
        match self {
            Self::Searched => "search",
            Self::Fruitless => "fruitless search",
            Self::Weak => "weak search",
            Self::Corrected => "corrected search",
            Self::Opened => "opened hit",
        }
    }

    pub fn named(name: &str) -> Option<Self> {
        Self::ALL.into_iter().find(|measure| measure.name() == name)
    }

    pub fn kind(self, day: Date) -> String {
        format!("{}/{day}", self.name())
    }
}

/// The kinds of counter that hold queries, each with its measure and any day.
pub(crate) fn kinds(
    store: &dyn KeyValueStore,
) -> Result<impl Iterator<Item = (String, Measure, Option<Date>)>, StoreError> {
    Ok(store.kinds()?.into_iter().filter_map(|kind| {
        let (name, day) = kind.split_once('/').unwrap_or((&kind, ""));
        let (measure, day) = (Measure::named(name)?, day.parse().ok());
        Some((kind, measure, day))
    }))
}

/// The day in UTC, which all servers agree on.
pub(crate) fn day_of(time: Timestamp) -> Date {
    TimeZone::UTC.to_datetime(time).date()
}

/// The first of so many days that end with `today`.
pub(crate) fn first_day(today: Date, days: u16) -> Date {
    today.saturating_sub((i32::from(days) - 1).days())
}

/// Deletes the queries that are past their retention.
pub(crate) fn expire(store: &dyn KeyValueStore, today: Date) -> Result<(), StoreError> {
    let first = first_day(today, RETENTION_DAYS);
    let mut expired = kinds(store)?.filter(|(.., day)| day.is_some_and(|day| day < first));
    expired.try_for_each(|(kind, ..)| store.clear(&kind))
}

/// Deletes those, and today's rarest.
pub(crate) fn trim(store: &dyn KeyValueStore, today: Date) -> Result<(), StoreError> {
    expire(store, today)?;
    Measure::ALL.into_iter().try_for_each(|measure| store.trim(&measure.kind(today), KEPT))
}

/// Forgets every search, also those that a server has yet to save.
pub fn clear(store: &dyn KeyValueStore) -> Result<(), StoreError> {
    store.put(CLEARED.0, CLEARED.1, Timestamp::now().to_string().as_bytes())?;
    kinds(store)?.try_for_each(|(kind, ..)| store.clear(&kind))?;
    store.clear(TOTALS)
}

/// When the log was last cleared.
pub(crate) fn cleared_at(store: &dyn KeyValueStore) -> Result<Option<Timestamp>, StoreError> {
    let bytes = store.get(CLEARED.0, CLEARED.1)?.unwrap_or_default();
    Ok(String::from_utf8_lossy(&bytes).parse().ok())
}
