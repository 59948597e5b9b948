//! The robots rule `unavailable_after`, whose date may be in any common format.

use jiff::civil::DateTime;
use jiff::tz::TimeZone;
use jiff::{Timestamp, fmt::rfc2822};

/// Whether the rules of a robots header or meta tag have an `unavailable_after`, and if so whether
/// its date has passed.
pub(crate) fn has_expired(rules: &str) -> Option<bool> {
    let rules = rules.to_ascii_uppercase();
    let (_, rest) = rules.split_once("UNAVAILABLE_AFTER")?;
    // A comma ends the rule, unless it follows the name of a day.
    let mut parts = rest.trim_start_matches([':', ' ']).split([',', ';']);
    let date = parts.find(|part| part.contains(|c: char| c.is_ascii_digit()))?.trim();
    Some(parse(date)? < Timestamp::now())
}

/// Reads ISO 8601, RFC 822 or RFC 850, without the name of the day. A missing zone is UTC.
fn parse(date: &str) -> Option<Timestamp> {
    let civil = || TimeZone::UTC.to_timestamp(date.parse::<DateTime>().ok()?).ok();
    let mail = || {
        let (day, time) = date.split_once(' ').unwrap_or((date, ""));
        let spaced = format!("{} {time}", day.replace('-', " ")).replace("UTC", "GMT");
        let mut completed = ["", " GMT", " 00:00 GMT"].into_iter();
        completed
            .find_map(|end| rfc2822::parse(&format!("{}{end}", spaced.trim())).ok())
            .map(|it| it.timestamp())
    };
    date.parse().ok().or_else(civil).or_else(mail)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_date_is_read_in_each_usual_format() {
        for date in [
            "2010-06-25",
            "2010-06-25T15:00:00+01:00, nofollow",
            "25 Jun 2010 15:00:00 PST",
            "Fri, 25 Jun 2010 15:00:00 UTC",
            "friday, 25-jun-10 15:00:00 gmt",
            "25-Jun-2010",
        ] {
            assert_eq!(
                has_expired(&format!("noarchive, unavailable_after: {date}")),
                Some(true),
                "{date}"
            );
        }
        assert_eq!(has_expired("unavailable_after: 25 Jun 2999 15:00:00 PST"), Some(false));
        assert_eq!(has_expired("unavailable_after: soon"), None);
    }
}
