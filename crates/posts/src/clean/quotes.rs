//! Earlier mail that a reply quotes.
//!
//! Lines that begin with `>` are not enough: in a forum they hold the error that is asked about.

use std::sync::LazyLock;

use regex::Regex;

use super::text::{Line, Text, asks, is_first_person, word_count};
use super::{Kind, letter, pattern};

/// A time, a date or an e-mail address.
static DATE_OR_ADDRESS: LazyLock<Regex> = LazyLock::new(|| {
    pattern(r"[0-9][:h][0-9]{2}|(?:19|20)[0-9]{2}|[0-9]/[0-9]+/[0-9]|[^\s@]@[^\s@]+\.[a-z]")
});

const WROTE: &str = "wrote|writes|schrieb|a écrit|escribió|ha scritto|escreveu|schreef|skrev|napisał|kirjoitti|писал|写道";

static ATTRIBUTION: LazyLock<Regex> = LazyLock::new(|| pattern(&format!("(?i){WROTE}")));

/// Where a quote starts in the middle of a line, as it does in mail that has lost its line breaks.
static INLINE: LazyLock<Regex> = LazyLock::new(|| {
    pattern(&format!(
        r" (?:(?:On|Am|Le|El|Il|Em|Op|Den) [^\n?!]{{0,24}}[0-9][^\n?!]{{4,120}}(?:{WROTE})[^\n:]{{0,80}}:|-{{2,}} ?Original Message|From: [^\n]{{1,100}} (?:Sent|Date): )"
    ))
});

/// `-----Original Message-----`, in any language, or a help desk's "reply above this line".
static DIVIDER: LazyLock<Regex> = LazyLock::new(|| {
    pattern(r"(?i)^(?:[-_=]{2,} ?[^-_=]{3,40} ?[-_=]{2,}|[-_=]{8,}|begin forwarded message:)$")
});

static REPLY_MARK: LazyLock<Regex> =
    LazyLock::new(|| pattern(r"(?i)^##-.*-##$|reply above this line|^-+ ?original message ?-+$"));

static FORWARD: LazyLock<Regex> = LazyLock::new(|| {
    pattern(r"(?i)forward|weitergeleitet|transféré|reenviado|inoltrato|encaminhad|doorgestuurd")
});

static HEADER: LazyLock<Regex> =
    LazyLock::new(|| pattern(r"^\*{0,2}[^\s:：*0-9]{1,14}(?: le| el)? ?[:：]"));

static FROM: LazyLock<Regex> = LazyLock::new(|| {
    pattern(r"(?i)^\*{0,2}(?:from|von|de|da|van|från|fra|od|от|差出人|发件人) ?[:：]")
});

/// How a help desk's automatic reply opens.
static AUTOMATIC: LazyLock<Regex> = LazyLock::new(|| {
    pattern(concat!(
        r"(?i)^[> ]*(?:thank(?:s| you) for (?:contacting|reaching out to|getting in touch with) ",
        r"|we(?: have|'ve)? received your (?:request|message|ticket|e-?mail)",
        r"|your (?:request|ticket|case) [^.?]{0,20}has been (?:received|created|logged|updated)",
        r"|this is an? automat(?:ic|ed) (?:reply|response|message))",
    ))
});

static FORUM_QUOTE: LazyLock<Regex> = LazyLock::new(|| pattern(r"(?s)\[quote=.*?\[/quote\]"));

pub(super) fn strip(text: &mut Text<'_>) {
    let found: Vec<_> = FORUM_QUOTE.find_iter(text.left()).map(|it| it.range()).collect();
    for at in found {
        text.remove(at, Kind::Quote);
    }
    let lines = text.prose();
    let end = text.left().trim_end().len();
    // Whether the sender has said anything so far.
    let (mut at, mut has_own) = (0, false);
    while let Some(line) = lines.get(at) {
        let rest = &lines[at..];
        let introduction = introduction(text, rest);
        let quoted = rest[introduction..].iter().take_while(|it| is_quoted(text.of(it))).count();
        let is_forward = introduction > 0 && FORWARD.is_match(text.of(line));
        let length = if introduction + quoted == 0 {
            if let Some(quote) = INLINE.find(text.of(line)) {
                return text.remove(line.at.start + quote.start() + 1..end, Kind::Quote);
            }
            let is_request = || asks(text.of(line)) && is_first_person(text.of(line));
            if has_own
                && line.starts_paragraph
                && AUTOMATIC.is_match(text.of(line))
                && !is_request()
            {
                return text.remove(line.at.start..end, Kind::Quote);
            }
            has_own |= !letter::says_nothing(text.of(line));
            0
        } else if introduction == 0 {
            let is_mail = letter::is_letter(text, &lines[at.saturating_sub(12)..at + quoted])
                || rest[..quoted].iter().any(|it| AUTOMATIC.is_match(text.of(it)));
            if !(has_own && is_mail && quoted == rest.len()) {
                at += quoted;
                continue;
            }
            quoted
        } else if is_forward || !has_own && (quoted == 0 || introduction + quoted == rest.len()) {
            // The question is in the mail that is passed on.
            has_own = false;
            introduction
        } else if quoted == 0 {
            return text.remove(line.at.start..end, Kind::Quote);
        } else {
            introduction + quoted
        };
        if length > 0 {
            text.remove(line.at.start..rest[length - 1].at.end, Kind::Quote);
        }
        at += length.max(1);
    }
}

fn is_quoted(line: &str) -> bool {
    (line.starts_with('>') && !line.starts_with(">>> ")) || line.starts_with("&gt;")
}

/// How many of `lines` introduce earlier mail: "On Monday, Ann wrote:", or a block of headers.
fn introduction(text: &Text<'_>, lines: &[Line]) -> usize {
    let line =
        |at: usize| lines.get(at).map_or("", |it| text.of(it).trim_start_matches(['>', ' ']));
    let divider = usize::from(DIVIDER.is_match(line(0)));
    let is_header = |at: &usize| HEADER.is_match(line(*at));
    let headers = (divider..divider + 8).take_while(is_header).count();
    let is_dated = (divider..divider + headers).any(|at| DATE_OR_ADDRESS.is_match(line(at)));
    let is_from = FROM.is_match(line(divider)) || divider > 0 && line(divider).contains('@');
    if headers >= 2 && is_from && (is_dated || headers + divider > 2) {
        return divider + headers;
    }
    if REPLY_MARK.is_match(line(0)) && word_count(line(0)) <= 12 {
        return 1;
    }
    // A mail program wraps a long attribution.
    let is_wrapped = !line(0).ends_with([':', '.', '?', '!'])
        && DATE_OR_ADDRESS.is_match(line(0))
        && word_count(line(1)) <= 4;
    let length = if is_wrapped { 2 } else { 1 };
    let last = line(length - 1);
    if !last.ends_with([':', '：']) || line(0).len() + last.len() > 400 || INLINE.is_match(line(0))
    {
        return 0;
    }
    let words = [line(0), if is_wrapped { last } else { "" }].join(" ");
    let (is_dated, has_verb) = (DATE_OR_ADDRESS.is_match(&words), ATTRIBUTION.is_match(&words));
    let leads_quote = lines.get(length).is_some_and(|it| is_quoted(text.of(it)));
    let is_own = words.starts_with("I ") || words.contains(" I ");
    let has_both = words.contains('@') && DATE_OR_ADDRESS.find_iter(&words).count() > 2;
    let is_sure = has_verb && (is_dated || leads_quote)
        || is_dated && leads_quote && words.contains('@')
        || has_both;
    if is_sure && !is_own { length } else { 0 }
}
