//! Weights as spreadsheets write them, with either decimal mark and with thousands grouped.

/// The decimal mark that `cell` proves its table to use. `1,5` and `1.234,5` prove the comma and
/// `1,234,567` the point, while `1,234` proves nothing.
pub(super) fn proven_mark(cell: &str) -> Option<char> {
    match (parse(cell, '.'), parse(cell, ',')) {
        (Some(_), None) => Some('.'),
        (None, Some(_)) => Some(','),
        _ => None,
    }
}

/// Whether `cell` is a number under either decimal mark.
pub(super) fn is_number(cell: &str) -> bool {
    parse(cell, '.').or_else(|| parse(cell, ',')).is_some()
}

/// The number in `cell`, if `mark` is the decimal mark. A percent sign is ignored.
pub(super) fn parse(cell: &str, mark: char) -> Option<f64> {
    let cell = cell.trim_end_matches('%').trim_end();
    let (whole, fraction) =
        cell.split_once(mark).map_or((cell, None), |(whole, rest)| (whole, Some(rest)));
    let groups: Vec<&str> = whole.split([',', '.', ' ', '\'', '\u{a0}', '\u{202f}']).collect();
    if let [first, rest @ ..] = &groups[..]
        && !rest.is_empty()
    {
        let is_digits = |group: &str| group.bytes().all(|byte| byte.is_ascii_digit());
        let leads = (1..=3).contains(&first.len()) && !first.starts_with('0');
        if !leads || !rest.iter().all(|group| group.len() == 3 && is_digits(group)) {
            return None;
        }
    }
    let whole = groups.concat();
    fraction.map_or_else(|| whole.parse(), |fraction| format!("{whole}.{fraction}").parse()).ok()
}
