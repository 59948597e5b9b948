//! The frame of a letter: its greeting, its sign-off and signature, and its footer.
//!
//! The usual phrases of some languages are listed. In any other, these parts are known by their
//! shape: a few words and a comma, a name, lines of contact details.

use std::sync::LazyLock;

use regex::Regex;

use super::text::{Line, Text, asks, is_name, sentences, word_count};
use super::{Kind, pattern};

/// A greeting, and whom it greets.
static GREETING: LazyLock<Regex> = LazyLock::new(|| {
    pattern(concat!(
        r"^[> ]*(?i:hi|hello|hey|hiya|dear|greetings|howdy|good (?:morning|afternoon|evening|day)|to whom it may concern",
        r"|hallo|moin|servus|guten (?:tag|morgen|abend)|sehr geehrte[rs]?|liebe[rs]?|bonjour|bonsoir|salut|madame|monsieur",
        r"|chère?|¡?hola|buen[oa]s (?:días|tardes)|estimad[oa]s?|ciao|salve|buongiorno|gentile|olá|bom dia|boa tarde",
        r"|prezad[oa]s?|hoi|beste|geachte|hej|hei|cześć|dzień dobry|здравствуйте|привет|добрый день|こんにちは|你好|您好)",
        r"(?:,? (?:(?i:all|there|team|everyone|everybody|guys|folks|again|support|customer|service|help|desk|sirs?|madam",
        r"|or|and|und|zusammen|à tous|a todos|m[rs]s?\.?|dr\.?)|[A-ZÀ-Þ][^\s,.!:?]+)){0,5}",
        r" ?(?:[,.!:;，、。！]+|- |$)",
    ))
});

/// The sign-offs that are never part of a sentence.
const FAREWELL: &str = "(?:(?:with |with my )?(?:very )?(?:kind(?:est)?|best|warm(?:est)?|many) )?regards|(?:best|warm) wishes\
    |(?:yours )?sincerely(?: yours)?|yours (?:faithfully|truly)|all the best|cheers|rgds|respectfully\
    |(?:mit )?(?:freundliche|beste|viele|liebe|herzliche|schöne)[nm]? gr[uü]e?(?:ß|ss)(?:en?)?|mfg|gru(?:ß|ss)\
    |(?:bien |très )?cordialement|bien à vous|(?:sincères |meilleures )?salutations|(?:un )?saludos?(?: cordiales)?\
    |atentamente|(?:cordiali |distinti )?saluti|atenciosamente|(?:met )?vriendelijke groet(?:en)?|groeten\
    |med v[äe]n(?:lig|nlig)a? h[äi]ls[a-z]+|mvh|pozdrawiam|с уважением|よろしくお願い(?:いた|致)?します";
const THANKS: &str = "(?:many )?(?:thanks|thank you|thx)(?: (?:a lot|so much|very much|again|kindly|in advance\
    |for (?:your|any|the) (?:help|time|support|assistance)))*|tia|best|br|warmly|have a (?:nice|great|good) day\
    |danke(?: schön)?|vielen dank(?: im voraus| für (?:ihre|eure|die) (?:hilfe|unterstützung))*|merci(?: beaucoup| d['’]avance| par avance| (?:pour|de) votre (?:aide|réponse|retour))*|(?:muchas )?gracias(?: de antemano| por (?:su|tu|la) ayuda)*\
    |grazie(?: mille)?|obrigad[oa]|(?:alvast )?bedankt|спасибо|谢谢";

/// One or two sign-offs, and the mark after them.
static SIGN_OFF: LazyLock<Regex> = LazyLock::new(|| {
    let one = format!("(?:{FAREWELL}|{THANKS})");
    pattern(&format!(r"(?i)^[> ]*{one}(?:(?:,| and| &| /) {one})? ?(?:[,.!;，。！]+|- |$)"))
});
/// A sign-off and a name that end a line, after a question that has no full stop.
static SIGNED_END: LazyLock<Regex> = LazyLock::new(|| {
    pattern(&format!(r" (?i:{FAREWELL}|{THANKS})(?:[,!](?: [A-ZÀ-Þ][^\s?]*){{1,3}}|!)$"))
});
static STARTS_FAREWELL: LazyLock<Regex> =
    LazyLock::new(|| pattern(&format!("(?i)^(?:{FAREWELL})")));

/// Sentences that are polite, and say nothing.
static COURTESY: LazyLock<Regex> = LazyLock::new(|| {
    pattern(concat!(
        r"(?i-u)^(?:(?:i )?hope (?:you(?:'re| are)|this (?:e-?mail |message )?finds|all is)(?: [a-z]+){1,6}",
        r"|any (?:help|advice|ideas?|suggestions?|pointers)(?: [a-z]+){0,4} appreciated",
        r"|(?:i |i am |i'm |we )?look(?:ing)? forward to(?: [a-z]+){1,5}|please (?:help|advise)",
        r"|(?:i|we)(?: would|'d) (?:be grateful for|appreciate) (?:an?|any|your)(?: [a-z]+)? (?:reply|response|answer|help)",
        r"|(?:my name is|this is) (?-i:[A-Z][a-z]+ [A-Z][a-z]+(?: (?:from|at|with)(?: [A-Z][A-Za-z]+){1,3})?)|my name is [a-z]+)[.!,]*$",
    ))
});

/// Sentences that a mail program or a gateway adds.
static NOTICE: LazyLock<Regex> = LazyLock::new(|| {
    pattern(concat!(
        r"(?i)^[\[*_ ]*(?:sent (?:from|with|via) (?:my [^.?]{2,40}|(?:mail|outlook|yahoo|proton|gmail)[^.?]{0,30})\.?$",
        r"|get outlook for |von meinem .{2,30} gesendet|envoyé (?:de|depuis) mon |enviado desde mi ",
        r"|please consider the environment|you don't often get e-?mail from",
        r"|(?:caution|warning|external(?: e-?mail)?)[\]:! -]+(?:this (?:e-?mail|message) (?:originated|came|was sent|is from)|do not click)",
        r"|this e-?mail originated from outside|do not click (?:on )?(?:any )?links or open attachments",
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
        r"|destinata|par erreur|por error|riservat|vertrouwelijk|geadresseerde",
    ))
});
/// The bytes after the start of a disclaimer in which its terms are looked for.
const DISCLAIMER_BYTES: usize = 400;

static CONTACT: LazyLock<Regex> = LazyLock::new(|| {
    pattern(
        r"[^\s@]@[^\s@]+\.[a-z]|(?:\+|\(|(?i-u:tel|phone|mobile)[.: ]+)[0-9][0-9 ()./-]{7,}|[0-9]{3}[ -][0-9]{3}[ -][0-9]{4}|www\.|[a-z] \| [A-Z]",
    )
});
/// The lines of a signature in which its contact details are looked for.
const SIGNATURE_LINES: usize = 6;

/// Whether a line is nothing but a greeting.
pub(super) fn is_greeting(line: &str) -> bool {
    GREETING.find(line).is_some_and(|greeting| greeting.end() == line.len())
}

/// Whether these lines have a greeting or a sign-off.
pub(super) fn is_letter(text: &Text<'_>, lines: &[Line]) -> bool {
    lines.iter().any(|line| is_greeting(text.of(line)) || SIGN_OFF.is_match(text.of(line)))
}

pub(super) fn strip(text: &mut Text<'_>, has_title: bool) {
    strip_notices(text, has_title);
    let is_greeted = strip_greeting(text);
    strip_closing(text, has_title, is_greeted);
}

fn prose(text: &Text<'_>) -> Vec<Line> {
    text.lines().into_iter().filter(|line| !line.is_code).collect()
}

fn strip_notices(text: &mut Text<'_>, has_title: bool) {
    let end = text.left().trim_end().len();
    for line in prose(text) {
        for at in sentences(text.of(&line), line.at.start).collect::<Vec<_>>() {
            let sentence = &text.left()[at.clone()];
            if NOTICE.is_match(sentence) {
                text.remove(at, Kind::Footer);
            } else if DISCLAIMER_START.is_match(sentence) {
                let ahead = &text.left()[at.start..];
                let ahead = &ahead[..ahead.floor_char_boundary(DISCLAIMER_BYTES)];
                let is_legal = DISCLAIMER_TERM.find_iter(ahead).count() >= 2
                    && DISCLAIMER_TERM.is_match(ahead.split("\n\n").next().unwrap_or_default())
                    && !asks(ahead);
                if is_legal && (has_title || text.has_words_before(at.start)) {
                    return text.remove(at.start..end, Kind::Footer);
                }
            }
        }
    }
}

/// Forwarded mail has a greeting of its own, so any line may be one.
fn strip_greeting(text: &mut Text<'_>) -> bool {
    let (lines, mut is_greeted) = (prose(text), false);
    for (place, line) in lines.iter().enumerate() {
        let words = text.of(line);
        let has_shape = place == 0
            && words.ends_with([',', '，', '、'])
            && word_count(words) <= 4
            && words.chars().count() <= 40
            && lines.get(1).is_some_and(|next| {
                next.starts_paragraph || text.of(next).starts_with(char::is_uppercase)
            });
        let known =
            GREETING.find(words).map(|it| it.end()).filter(|&end| place == 0 || end == words.len());
        if let Some(length) = has_shape.then_some(words.len()).or(known) {
            text.remove(line.at.start..line.at.start + length, Kind::Greeting);
            is_greeted = true;
        }
    }
    is_greeted
}

fn strip_closing(text: &mut Text<'_>, has_title: bool, is_greeted: bool) {
    let lines = prose(text);
    let mut has_said = false;
    for (place, line) in lines.iter().enumerate() {
        let next = lines.get(place + 1).map_or("", |next| text.of(next)).to_owned();
        let may_end = has_said || (has_title && is_name(&next));
        if may_end && starts_signature(text, &lines, place, is_greeted) {
            return remove_signature(text, line.at.start, &lines[place..]);
        }
        for at in sentences(text.of(line), line.at.start).collect::<Vec<_>>() {
            let onward = &text.left()[at.start..line.at.end];
            let Some(sign_off) = SIGN_OFF.find(onward) else {
                if COURTESY.is_match(&text.left()[at.clone()]) {
                    text.remove(at, Kind::Greeting);
                } else {
                    has_said = true;
                }
                continue;
            };
            let (phrase, rest) = (sign_off.as_str(), onward[sign_off.end()..].trim());
            let is_formal = STARTS_FAREWELL.is_match(phrase);
            let is_signed = if rest.is_empty() {
                is_name(&next)
                    || (is_formal || phrase.ends_with(','))
                        && word_count(&next) <= 6
                        && !asks(&next)
            } else {
                is_name(rest) || is_formal && rest.starts_with(char::is_uppercase)
            };
            if is_signed && (has_said || has_title && (is_formal || phrase.ends_with(','))) {
                return remove_signature(text, at.start, &lines[place..]);
            } else if sign_off.end() >= at.len() {
                text.remove(at, Kind::Signature);
            } else {
                has_said = true;
            }
        }
    }
    let Some(last) = lines.last() else { return };
    let is_apart = |found: &regex::Match<'_>| found.as_str()[1..].starts_with(char::is_uppercase);
    if let Some(start) = SIGNED_END.find(text.of(last)).filter(is_apart).map(|it| it.start() + 1) {
        text.remove(last.at.start + start..last.at.end, Kind::Signature);
    }
}

/// Whether a signature starts at this line, by its shape alone.
fn starts_signature(text: &Text<'_>, lines: &[Line], place: usize, is_greeted: bool) -> bool {
    let (line, words) = (&lines[place], text.of(&lines[place]));
    // The line just before may have been a courtesy, which is gone by now.
    let mut earlier = lines[..place].iter().rev().take(3).map(|line| text.of(line).trim_end());
    let before = earlier.find(|line| !line.is_empty()).unwrap_or_default();
    let after = || lines[place + 1..].iter().take(SIGNATURE_LINES).map(|line| text.of(line));
    if words == "--" {
        return after().next().is_some_and(|next| word_count(next) <= 10 && !asks(next));
    }
    let follows_sentence = before.ends_with(['.', '?', '!', '。', '？']);
    if !(line.starts_paragraph || follows_sentence) || before.ends_with(':') {
        return false;
    }
    let is_sign_off = words.strip_suffix(',').is_some_and(|phrase| {
        word_count(phrase) <= 4 && phrase.chars().all(|it| it.is_alphabetic() || it == ' ')
    });
    if is_sign_off {
        return after().next().is_some_and(is_name);
    }
    let block =
        || std::iter::once(words).chain(after().take_while(|it| word_count(it) <= 12 && !asks(it)));
    // A letter may end in no more than a name and a role.
    let is_label = |line: &str| word_count(line) <= 6 && !line.ends_with(['.', '?', '!', ':']);
    let is_last = lines.len() - place <= 3
        && word_count(words) <= 2
        && is_label(words)
        && after().all(is_label);
    is_name(words)
        && (block().any(|it| CONTACT.is_match(it)) || is_greeted && is_last && follows_sentence)
}

/// Sets aside `lines` from the byte `start` on, except for a postscript.
pub(super) fn remove_signature(text: &mut Text<'_>, start: usize, lines: &[Line]) {
    let mut is_postscript = false;
    for line in lines {
        let opens = |mark: &&str| text.of(line).starts_with(mark);
        is_postscript =
            ["PS:", "PS ", "PS.", "P.S", "p.s", "ps:", "EDIT", "Edit:", "UPDATE", "Update:"]
                .iter()
                .any(opens)
                || (is_postscript && !line.starts_paragraph);
        if !is_postscript || line.at.start <= start {
            text.remove(line.at.start.max(start)..line.at.end, Kind::Signature);
        }
    }
}
