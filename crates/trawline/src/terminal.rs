//! Text for terminals, and messages on standard error.

use std::fmt::{self, Display, Write};

use anstyle::{AnsiColor, Style};

pub const STRONG: Style = Style::new().bold();
pub const QUIET: Style = Style::new().dimmed();
pub const LINK: Style = AnsiColor::Cyan.on_default();
pub const MATCH: Style = AnsiColor::Yellow.on_default().bold();
pub const TROUBLE: Style = AnsiColor::Red.on_default().bold();

/// Shows text from a page or a user on one line, without the characters that command a terminal.
pub struct Plain<T>(pub T);

/// Like [`Plain`], keeping line breaks and tabs.
pub struct Lines<T>(pub T);

impl<T: Display> Display for Plain<T> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(&self.0.to_string().replace(char::is_control, " "))
    }
}

impl<T: Display> Display for Lines<T> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let is_shown = |letter: &char| !letter.is_control() || matches!(letter, '\n' | '\t');
        self.0.to_string().chars().filter(is_shown).try_for_each(|letter| f.write_char(letter))
    }
}

/// Prints a line on standard error, if that is still open. Unlike the log, this is part of a
/// command's output, which no filter hides.
pub fn note(line: impl Display) {
    use std::io::Write;
    let _ = writeln!(anstream::stderr(), "{line}");
}

/// Prints why the process ends.
pub fn print_fatal(error: impl Display) {
    note(format_args!("{TROUBLE}error:{TROUBLE:#} {}", Plain(error)));
}

/// [`tracing::warn!`] as a function.
pub fn warn(warning: impl Display) {
    tracing::warn!("{warning}");
}

/// [`tracing::error!`] as a function.
pub fn log_error(error: impl Display) {
    tracing::error!("{error}");
}

/// A count with its noun: "1 page", "1,204 pages".
pub fn counted(count: impl TryInto<u64>, noun: &str) -> String {
    let count = count.try_into().unwrap_or(u64::MAX);
    format!("{} {noun}{}", indicatif::HumanCount(count), if count == 1 { "" } else { "s" })
}

/// A moment in seconds since 1970, as the time that has passed since: `2 hours ago`.
pub fn time_ago(second: i64) -> String {
    let now = std::time::SystemTime::UNIX_EPOCH.elapsed().unwrap_or_default().as_secs();
    seconds_ago(now.saturating_sub(second.try_into().unwrap_or_default()))
}

fn seconds_ago(seconds: u64) -> String {
    let units = [(86_400, "day"), (3600, "hour"), (60, "minute")];
    let unit = units.into_iter().find(|&(length, _)| seconds >= length);
    unit.map_or("just now".into(), |(length, unit)| counted(seconds / length, unit) + " ago")
}

#[cfg(test)]
mod tests {
    #[test]
    fn time_is_told_in_its_largest_whole_unit() {
        let told = [59, 60, 7199, 7200, 40 * 86_400].map(super::seconds_ago);
        assert_eq!(told, ["just now", "1 minute ago", "1 hour ago", "2 hours ago", "40 days ago"]);
    }
}
