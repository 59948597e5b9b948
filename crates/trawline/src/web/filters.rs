//! How templates write numbers, times and messages. A screen's module brings `filters` into scope.
#![expect(
    clippy::unnecessary_wraps,
    clippy::inline_always,
    clippy::unused_self,
    reason = "askama sets the shape of a filter"
)]

use std::fmt::Display;

use askama::{Result, Values, filter_fn};
use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, utf8_percent_encode};

use crate::terminal::time_ago;

const SEGMENT: &AsciiSet = &NON_ALPHANUMERIC.remove(b'.').remove(b'-').remove(b'_');

/// A whole number with its thousands apart: `1,204`.
#[filter_fn]
pub fn grouped<T: Display>(number: T, _: &dyn Values) -> Result<String> {
    Ok(group(&number))
}

/// A count with its noun: `1 page`, `1,204 pages`.
#[filter_fn]
pub fn counted<T: Display>(number: T, _: &dyn Values, noun: &str) -> Result<String> {
    let number = group(&number);
    Ok(format!("{number} {noun}{}", if number == "1" { "" } else { "s" }))
}

/// A moment in seconds since 1970, as the time that has passed since.
#[filter_fn]
pub fn ago(second: i64, _: &dyn Values) -> Result<String> {
    Ok(time_ago(second))
}

/// Text as one segment of a URL's path.
#[filter_fn]
pub fn segment<T: Display>(text: T, _: &dyn Values) -> Result<String> {
    Ok(to_segment(&text.to_string()))
}

pub(super) fn to_segment(text: &str) -> String {
    utf8_percent_encode(text, SEGMENT).to_string()
}

fn group(number: &impl Display) -> String {
    let text = number.to_string();
    text.parse().map_or(text, |number| indicatif::HumanCount(number).to_string())
}
