//! What several commands show to people: hits, the rules behind a relevance, and trees.

use std::io::{self, Write};

use trawline_engine::{Explanation, Hit, PageRelevance, SectionHit, SignalScore};

use crate::terminal::{LINK, MATCH, Plain, QUIET, STRONG};

/// The most variants of a hit that are named.
const VARIANTS: usize = 6;

pub fn describe_hit(number: usize, hit: &Hit, out: &mut dyn Write) -> io::Result<()> {
    write!(out, "\n{number:>2}. {STRONG}{}{STRONG:#}", Plain(&hit.best.heading))?;
    if !hit.title.starts_with(&hit.best.heading) {
        write!(out, " {QUIET}in{QUIET:#} {}", Plain(&hit.title))?;
    }
    if !hit.label().is_empty() {
        write!(out, " {QUIET}[{}]{QUIET:#}", Plain(hit.label()))?;
    }
    writeln!(out, "{QUIET}{}{QUIET:#}", if hit.partial { " (partial match)" } else { "" })?;
    let site = if hit.local { format!(" ({})", hit.site) } else { String::new() };
    let link = if hit.local { &hit.best.url } else { hit.best.link() };
    writeln!(out, "    {LINK}{}{LINK:#}{QUIET}{}{QUIET:#}", Plain(link), Plain(site))?;
    describe_snippet(&hit.best, out)?;
    for section in &hit.sections {
        let anchor = section.anchor.as_ref().map(|anchor| format!("#{anchor}")).unwrap_or_default();
        writeln!(
            out,
            "    {QUIET}also{QUIET:#} {} {LINK}{}{LINK:#}",
            Plain(&section.heading),
            Plain(anchor)
        )?;
    }
    if !hit.variants.is_empty() {
        let labels: Vec<_> =
            hit.variants.iter().take(VARIANTS).map(|it| hit.label_of(it)).collect();
        let more = hit.variants.len() - labels.len();
        let more = if more > 0 { format!(" and {more} more") } else { String::new() };
        writeln!(out, "    {QUIET}variants: {}{more}{QUIET:#}", Plain(labels.join(", ")))?;
    }
    hit.explanation
        .iter()
        .try_for_each(|explanation| describe_score(hit.best.score, explanation, out))
}

fn describe_snippet(section: &SectionHit, out: &mut dyn Write) -> io::Result<()> {
    if section.snippet.text.is_empty() {
        return Ok(());
    }
    write!(out, "    ")?;
    for (text, is_match) in section.snippet.pieces() {
        let style = if is_match { MATCH } else { anstyle::Style::new() };
        write!(out, "{style}{}{style:#}", Plain(text))?;
    }
    writeln!(out)
}

fn describe_score(score: f32, explanation: &Explanation, out: &mut dyn Write) -> io::Result<()> {
    let Explanation { signals, boost, terms } = explanation;
    writeln!(out, "    {QUIET}score {score:.2} = boost {boost} × the sum of")?;
    for SignalScore { name, value, weight } in signals.iter().filter(|it| it.value > 0.0) {
        writeln!(
            out,
            "      {name:<16} {:>5.2} = {value:.2} × weight {weight:.2}",
            value * weight
        )?;
    }
    for term in terms {
        let fields: Vec<_> =
            term.fields.iter().map(|(field, count)| format!("{field} {count:.1}")).collect();
        let (text, percent) = (Plain(&term.term), 100.0 * term.importance);
        writeln!(out, "    {text} ({percent:.0}% of the query): {}", fields.join(", "))?;
    }
    write!(out, "{QUIET:#}")
}

/// Writes the counts and rules behind a page's relevance.
pub fn describe_rules(page: &PageRelevance, out: &mut dyn Write) -> io::Result<()> {
    let steps = page.explanation.to_string();
    steps.lines().try_for_each(|line| writeln!(out, "    {QUIET}{}{QUIET:#}", Plain(line)))
}

/// The last name of each path behind the lines of a tree. A path comes right before its children.
pub fn branches<'a>(paths: impl DoubleEndedIterator<Item = &'a str>) -> Vec<String> {
    // Going up from the bottom: for each level, whether a line leads down to a later sibling.
    let mut continues: Vec<bool> = Vec::new();
    let label = |path: &str| {
        let (above, name) = path.rsplit_once('/').unwrap_or(("", path));
        let level = above.matches('/').count();
        continues.resize(level + 1, false);
        let joint = if std::mem::replace(&mut continues[level], true) {
            "├── "
        } else {
            "└── "
        };
        let lines = continues[..level].iter().map(|&goes_on| if goes_on { "│   " } else { "    " });
        lines.chain([joint, name]).collect()
    };
    let mut labels: Vec<String> = paths.rev().map(label).collect();
    labels.reverse();
    labels
}
