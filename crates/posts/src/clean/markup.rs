//! What trackers, templates and mail programs add to the words of a post.

use std::ops::Range;
use std::sync::LazyLock;

use regex::Regex;

use super::courtesy::is_empty_title;
use super::text::{Text, asks};
use super::{Kind, pattern};

/// A tag such as `[asyncio]` or `[Errno 2]` tells of the subject, so only these go.
static SUBJECT_TAG: LazyLock<Regex> = LazyLock::new(|| {
    pattern(concat!(
        r"(?i)^\s*(?:re|fwd?|aw|wg|sv|vs|vb|tr|rv|enc|antw|odp|rif|回复|答复|转发|転送|urgent|external|bug|question",
        r"|automatic reply)\s*(?:\[[0-9]+\])?\s*[:：]",
        r"|[\[(][^\[\]()]{0,30}#\s*[a-z-]*[0-9][0-9a-z-]*\s*#*[\])]:?",
        r"|\[(?:(?:ticket|case|request|incident|issue|ref|jira|support|help\s?desk)(?:[^a-z\]][^\]]{0,30})?",
        r"|ext|externe?|external(?: e-?mail| sender)?|bug(?: report)?|question|feature(?: request)?|urgent|spam",
        r"|help|solved|docs?|[0-9]{4,})\]:?",
        r"|^\s*\[[^\]]{1,40}\]\s*(?:re|fwd?):",
        r"|^\s*(?:ticket|case|request)\s*#?\s*[0-9]{3,}\s*[:-]?",
    ))
});

/// The title that a form or a chat gives all that is sent through it.
static FROM_FORM: LazyLock<Regex> = LazyLock::new(|| {
    pattern(concat!(
        r"(?i)^\s*(?:new )?(?:(?:message|submission|[ei]nquiry|request) (?:from|via) [^?]*(?:form|site|widget)",
        r"|(?:contact |web )?form submission|(?:chat|conversation|voicemail) (?:with|from) (?-i:[A-Z+0-9]\S* ?){1,3})\s*$",
    ))
});

static JIRA_CODE: LazyLock<Regex> =
    LazyLock::new(|| pattern(r"\{(?:code|noformat)(?::[^{}\n]*)?\}"));

static MARKUP: LazyLock<Regex> = LazyLock::new(|| {
    pattern(concat!(
        // Markdown images, and the addresses of links.
        r"!\[[^\]\n]*\]\([^)\n]*\)|\]\((?:https?|upload|mailto):[^)\s]*\)|<img [^<>]*>",
        // Jira.
        r"|![^!|\s][^!|\n]*\.(?i-u:png|jpe?g|gif|bmp|svg|webp)(?:\|[^!\n]*)?!|\[[~^][^\]\n]+\]",
        r"|\|(?:https?|mailto):[^\]\s]*\]|\{(?:color|panel|quote|anchor)(?::[^{}\n]*)?\}|(?m:^(?:h[1-6]|bq)\. )",
        // Discourse, and mail as plain text.
        r"|\[/?(?:details|spoiler)(?:=[^\]\n]*)?\]|\[(?:cid|image):[^\]\n]*\]|<(?:mailto|tel):[^<>\s]*>",
    ))
});

static TEMPLATE: LazyLock<Regex> = LazyLock::new(|| {
    pattern(r"(?s:<!--.*?-->)|(?m)^[ \t]*(?:_No response_|[-*] \[[ xX]\] .*)[ \t]*$")
});

/// A heading in Markdown or Jira's markup, or a line in bold.
static HEADING: LazyLock<Regex> = LazyLock::new(|| {
    pattern(r"(?m)^(?:(?:#{2,6}|h[1-6]\.) +[^\n]{1,80}|\*\*[^*\n]{1,80}\*\*:? *)$")
});

/// The headings that are a template's even if they stand alone.
static USUAL_HEADING: LazyLock<Regex> = LazyLock::new(|| {
    pattern(
        r"(?i-u)^(?:h[1-6]\.|[#*]+) *(?:problem|description|summary|question|issue|details|describe [a-z ]+|what happened\??)[*: ]*$",
    )
});

pub(super) fn strip_subject_tags(title: &mut Text<'_>) {
    // Each tag that goes may bare another at the start.
    for _ in 0..8 {
        let Some(tag) = SUBJECT_TAG.find(title.left()) else { break };
        let start = tag.end() - tag.as_str().trim_start().len();
        title.remove(start..tag.end(), Kind::SubjectTag);
    }
}

/// Sets aside a title that any ticket could have.
pub(super) fn strip_empty_title(title: &mut Text<'_>) {
    if is_empty_title(title.left()) || FROM_FORM.is_match(title.left()) {
        title.remove(0..title.left().len(), Kind::SubjectTag);
    }
}

pub(super) fn strip(text: &mut Text<'_>) {
    let tags: Vec<_> = JIRA_CODE.find_iter(text.left()).map(|tag| tag.range()).collect();
    let starts_line = |at: usize| at == 0 || text.left()[..at].ends_with('\n');
    let ends_line = |at: usize| {
        text.left()[at..].trim_start_matches(' ').chars().next().is_none_or(|it| it == '\n')
    };
    let is_fence = |tag: &Range<usize>| starts_line(tag.start) && ends_line(tag.end);
    let pairs: Vec<_> = tags.chunks(2).map(|pair| (pair, pair.iter().all(is_fence))).collect();
    for (pair, are_fences) in pairs {
        for tag in pair.iter().cloned() {
            if are_fences { text.make_fence(tag) } else { text.remove(tag, Kind::Markup) }
        }
    }

    let code: Vec<_> = text.lines().into_iter().filter(|line| line.is_code).collect();
    let find = |text: &Text<'_>, pattern: &Regex| -> Vec<Range<usize>> {
        let is_prose = |at: &Range<usize>| {
            let line = code.get(code.partition_point(|line| line.at.end <= at.start));
            line.is_none_or(|line| line.at.start >= at.end)
        };
        pattern.find_iter(text.left()).map(|found| found.range()).filter(is_prose).collect()
    };
    let mut headings = find(text, &HEADING);
    let is_usual = |at: &Range<usize>| USUAL_HEADING.is_match(&text.left()[at.clone()]);
    if headings.len() < 3 && !headings.iter().any(is_usual) {
        headings.clear();
    }
    // A customer may word their question as a heading.
    headings
        .retain(|at| !(asks(&text.left()[at.clone()]) && text.left()[at.clone()].contains(" my ")));
    for at in headings.into_iter().chain(find(text, &TEMPLATE)) {
        text.remove(at, Kind::Template);
    }
    for at in find(text, &MARKUP) {
        text.remove(at, Kind::Markup);
    }
}
