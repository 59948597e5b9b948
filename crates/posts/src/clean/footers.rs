//! What mail programs, gateways, forms and lawyers add to a message.

use std::ops::Range;
use std::sync::LazyLock;

use regex::Regex;

use super::letter::CONTACT;
use super::text::{Line, Text, asks, is_first_person, sentences};
use super::{Kind, pattern};

/// Sentences that a mail program or a gateway adds.
static NOTICE: LazyLock<Regex> = LazyLock::new(|| {
    pattern(concat!(
        r"(?i)^[\[*_ ]*(?:sent (?:from|with|via) (?:my [^.?]{2,40}|(?:mail|outlook|yahoo|proton|gmail)[^.?]{0,30})\.?$",
        r"|get outlook for |von meinem .{2,30} gesendet|envoyé (?:de|depuis) mon |enviado desde mi ",
        r"|please consider the environment|you don't often get e-?mail from",
        r"|(?:(?:caution|warning|attention|external(?: e-?mail| sender)?)[\]*:! -]+)+(?:this (?:e-?mail|message) (?:originated|came|was sent|is from)|do not |be |use |$)",
        r"|this (?:e-?mail|message) (?:originated from outside|was sent (?:from|via|using) [^.?]*form|has been (?:scanned|checked) for)",
        r"|do not (?:click|open) [a-z ]*(?:links|attachments)[a-z, ]* (?:unless|or|and) ",
        r"|you (?:are receiving|received) this (?:e-?mail |message )?because|to unsubscribe,? (?:from this|click))",
    ))
});

static DISCLAIMER_START: LazyLock<Regex> = LazyLock::new(|| {
    pattern(concat!(
        r"(?i)^[\[*_ -]*(?:confidential|disclaimer|(?:legal |important |privacy )?(?:notice|note):|privileged",
        r"|this (?:e-?mail|message|communication|transmission|electronic)|the (?:information|contents?) ",
        r"|if you (?:are not|have received|received)|diese (?:e-?mail|nachricht)|der inhalt dieser|ce (?:message|courriel)",
        r"|cet e-?mail|est[ea] (?:mensaje|correo|e-?mail|mensagem)|quest[oa] (?:messaggio|e-?mail)|dit bericht|deze e-?mail)",
    ))
});
static DISCLAIMER_TERM: LazyLock<Regex> = LazyLock::new(|| {
    pattern(concat!(
        r"(?i)confiden|privileg|disclaimer|intended (?:solely|only|recipient|for the)|addressee|in error|by mistake",
        r"|notify (?:the sender|us)|prohibited|liability|unlawful|vertraulich|irrtümlich|adressat|nicht gestattet",
        r"|destinata|par erreur|por error|riservat|vertrouwelijk|geadresseerde|views? (?:or|and) opinions?|solely",
        r"|(?:accepts?|any|no) responsibility|loss or damage|unauthori[sz]ed (?:use|review|copy)|disclosure|viruses",
        r"|registered (?:in|office|address|company)|(?:company|vat|registration) (?:number|no\.)|privacy (?:policy|notice)",
        r"|geschäftsführ|amtsgericht|handelsregister|sitz der gesellschaft|siège social|all rights reserved",
    ))
});
/// The bytes after the start of a disclaimer in which its terms are looked for.
const DISCLAIMER_BYTES: usize = 400;

/// The terms that make a paragraph a legal notice however it starts.
const LEGAL_TERMS: usize = 3;

/// What a phone adds, in mail that has lost its line breaks.
static SENT_FROM: LazyLock<Regex> =
    LazyLock::new(|| pattern(r" Sent from my [^.?\n]{2,40}\.?\s*$"));

/// The lines below a rule that can be a footer.
const FOOTER_LINES: usize = 8;

/// The fields of a contact form that tell who is asking, and the label of the one that asks.
static FIELD: LazyLock<Regex> = LazyLock::new(|| {
    pattern(concat!(
        r"(?im)^[* ]*(?:your )?(?:(?:(?:first |last |full )?name|nom|nombre|e-?mail(?: address)?|phone(?: number)?|telefon",
        r"|company|firma|organi[sz]ation|country)\** ?:.{0,80}$|(?:message|nachricht|mensaje|question|comments?)\** ?:)",
    ))
});

pub(super) fn strip(text: &mut Text<'_>, has_title: bool) {
    strip_form(text);
    if let Some(at) = SENT_FROM.find(text.left()).map(|found| found.start() + 1..found.end()) {
        text.remove(at, Kind::Footer);
    }
    let (lines, end) = (text.prose(), text.left().trim_end().len());
    for (place, line) in lines.iter().enumerate() {
        if (is_rule_above_footer(text, &lines[place..]) || is_legal_paragraph(text, line))
            && text.has_words_before(line.at.start)
        {
            return text.remove(line.at.start..end, Kind::Footer);
        }
        for at in sentences(text.of(line), line.at.start).collect::<Vec<_>>() {
            if NOTICE.is_match(&text.left()[at.clone()]) {
                text.remove(at, Kind::Footer);
            } else if starts_disclaimer(text, &at) && (has_title || text.has_words_before(at.start))
            {
                return text.remove(at.start..end, Kind::Footer);
            }
        }
    }
}

/// A form is known by its field for an e-mail address, beside another.
fn strip_form(text: &mut Text<'_>) {
    if !text.left().contains('@') {
        return;
    }
    let fields: Vec<_> = FIELD.find_iter(text.left()).map(|field| field.range()).collect();
    let opens = fields.first().is_some_and(|at| text.left()[..at.start].lines().count() <= 3);
    if opens && fields.len() > 1 && fields.iter().any(|at| text.left()[at.clone()].contains('@')) {
        for at in fields {
            text.remove(at, Kind::Template);
        }
    }
}

fn ahead<'a>(text: &'a Text<'_>, start: usize) -> &'a str {
    let rest = &text.left()[start..];
    &rest[..rest.floor_char_boundary(DISCLAIMER_BYTES)]
}

fn paragraph(text: &str) -> &str {
    let ends = ["\n\n", "\n \n"].into_iter().filter_map(|blank| text.find(blank));
    &text[..ends.min().unwrap_or(text.len())]
}

/// Whether the writer asks, or speaks of themselves, as no footer does.
fn is_personal(text: &str) -> bool {
    asks(text) || is_first_person(text)
}

fn starts_disclaimer(text: &Text<'_>, sentence: &Range<usize>) -> bool {
    let ahead = ahead(text, sentence.start);
    DISCLAIMER_START.is_match(&text.left()[sentence.clone()])
        && DISCLAIMER_TERM.find_iter(ahead).count() >= 2
        && DISCLAIMER_TERM.is_match(paragraph(ahead))
        && !asks(ahead)
}

fn is_legal_paragraph(text: &Text<'_>, line: &Line) -> bool {
    let ahead = ahead(text, line.at.start);
    line.starts_paragraph
        && line.at.start > 0
        && !is_personal(ahead)
        && DISCLAIMER_TERM.find_iter(paragraph(ahead)).count() >= LEGAL_TERMS
}

/// Whether these lines are a rule and a few more, with an address or a notice among them.
fn is_rule_above_footer(text: &Text<'_>, lines: &[Line]) -> bool {
    let rule = text.of(&lines[0]);
    let below = || lines[1..].iter().map(|line| text.of(line));
    lines[0].starts_paragraph
        && lines.len() <= FOOTER_LINES + 1
        && rule.chars().count() >= 3
        && rule.chars().all(|it| "-_=*~─━—".contains(it))
        && !below().any(|it| is_personal(it) || it.contains("Error") || it.contains("Exception"))
        && below().any(|it| it.contains("://") || CONTACT.is_match(it) || NOTICE.is_match(it))
}
