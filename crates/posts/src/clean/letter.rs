//! The frame of a letter: its greeting, its courtesies, and its sign-off and signature.
//!
//! The usual phrases of some languages are listed. In any other, these parts are known by their
//! shape: a few words and a comma, a name, lines of contact details.

use std::sync::LazyLock;

use regex::Regex;
use trawline_phrases::EnglishWord;

use super::courtesy::is_courtesy;
use super::text::{Line, Text, asks, is_first_person, is_name, sentences, word_count};
use super::{Kind, pattern};

/// A greeting, and whom it greets.
static GREETING: LazyLock<Regex> = LazyLock::new(|| {
    pattern(concat!(
        r"^[> ]*(?i:hi|hello|hey|hiya|dear|greetings|howdy|good (?:morning|afternoon|evening|day)|to whom it may concern",
        r"|hallo|moin|servus|guten (?:tag|morgen|abend)|sehr geehrte[rs]?|liebe[rs]?|bonjour|bonsoir|salut|madame|monsieur",
        r"|chère?|¡?hola|buen[oa]s (?:días|tardes)|estimad[oa]s?|ciao|salve|buongiorno|gentile|olá|bom dia|boa tarde",
        r"|prezad[oa]s?|hoi|beste|geachte|hej|hei|cześć|dzień dobry|здравствуйте|привет|добрый день|こんにちは|你好|您好",
        r"|dobrý den|ahoj|merhaba|szia|jó napot|bună ziua|안녕하세요|مرحبا|שלום|γεια σας)",
        r"(?:,? (?:(?i:all|there|team|everyone|everybody|guys|folks|again|support|customer|service|help|desk|sirs?|madam",
        r"|or|and|und|zusammen|à tous|a todos|m[rs]s?\.?|dr\.?)|[A-ZÀ-Þ][^\s,.!:?]+)){0,5}",
        r" ?(?:[,.!:;，、。！：]+|[-–—](?: |$)|$)",
    ))
});

/// The addressee of Japanese mail, and the line in which its writer introduces themselves.
static JAPANESE_OPENING: LazyLock<Regex> = LazyLock::new(|| {
    pattern(
        r"^[^。]{1,30}(?:様|御中|各位)$|^(?:いつも)?(?:大変)?お世話にな[^。]*。(?:[^。]{1,30}(?:です|申します)。)?$",
    )
});

/// The sign-offs that are never part of a sentence.
const FAREWELL: &str = "(?:(?:with |with my )?(?:very )?(?:kind(?:est)?|best|warm(?:est)?|many) )?regards|(?:best|warm) wishes\
    |(?:yours )?sincerely(?: yours)?|yours (?:faithfully|truly)|all the best|cheers|rgds|respectfully\
    |(?:mit )?(?:freundliche|beste|viele|liebe|herzliche|schöne)[nm]? gr[uü]e?(?:ß|ss)(?:en?)?|mfg|gru(?:ß|ss)\
    |(?:bien |très )?cordialement|bien à vous|(?:sincères |meilleures )?salutations|(?:un )?saludos?(?: cordiales)?\
    |atentamente|(?:cordiali |distinti )?saluti|atenciosamente|(?:met )?vriendelijke groet(?:en)?|groeten\
    |med v[äe]n(?:lig|nlig)a? h[äi]ls[a-z]+|mvh|pozdrawiam|с уважением|(?:お手数[^、。]*、)?(?:何卒|どうぞ)?よろしくお願い(?:いた|致)?します";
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
    pattern(&format!(
        r" (?i:{FAREWELL}|{THANKS})(?:[,!](?: [A-ZÀ-Þ][^\s?]*){{1,3}}(?: [(|][^?]{{1,60}})?|!)$"
    ))
});
static STARTS_FAREWELL: LazyLock<Regex> =
    LazyLock::new(|| pattern(&format!("(?i)^(?:{FAREWELL})")));

/// A sentence in which the writer gives their name, and perhaps their role.
static INTRODUCTION: LazyLock<Regex> = LazyLock::new(|| {
    pattern(concat!(
        r"^(?:(?:[Mm]y name is|[Tt]his is|I am|I'm) [A-Z][a-z]+ [A-Z][a-z]+|[Mm]y name is [A-Za-z]+)",
        r"(?:,?(?: and I(?: am|'m| work as))? (?:an?|the)(?: [A-Za-z]+){1,3})?(?: (?:from|at|with)(?: [A-Z][A-Za-z]+){1,3})?[.!,]*$",
    ))
});

pub(super) static CONTACT: LazyLock<Regex> = LazyLock::new(|| {
    pattern(
        r"[^\s@]@[^\s@]+\.[a-z]|(?:\+|\(|(?i-u:tel|phone|mobile|cell|fax)[.: ]+)[0-9][0-9 ()./-]{7,}|[0-9]{3}[ -][0-9]{3}[ -][0-9]{4}|www\.| (?:GmbH|Ltd|LLC)(?:[ .,]|$)|[a-z] \| [A-Z]",
    )
});
/// The lines of a signature in which its contact details are looked for.
const SIGNATURE_LINES: usize = 6;

/// Whether a line is nothing but a greeting or courtesies.
pub(super) fn says_nothing(line: &str) -> bool {
    is_greeting(line) || is_courtesy(line)
}

/// Whether a line is nothing but a greeting.
fn is_greeting(line: &str) -> bool {
    GREETING.find(line).is_some_and(|greeting| greeting.end() == line.len())
}

/// Whether these lines have a greeting or a sign-off.
pub(super) fn is_letter(text: &Text<'_>, lines: &[Line]) -> bool {
    lines.iter().any(|line| is_greeting(text.of(line)) || SIGN_OFF.is_match(text.of(line)))
}

pub(super) fn strip(text: &mut Text<'_>, has_title: bool) {
    strip_greeting(text);
    strip_closing(text, has_title);
    strip_courtesies(text, has_title);
}

/// Forwarded mail has a greeting of its own, so any line may be one.
fn strip_greeting(text: &mut Text<'_>) {
    let lines = text.prose();
    for (place, line) in lines.iter().enumerate() {
        let words = text.of(line);
        let has_shape = place == 0
            && words.ends_with([',', '，', '、'])
            && word_count(words) <= 4
            && words.chars().count() <= 40
            && !(words.contains(" not ") || words.contains("n't ") || is_first_person(words))
            && lines.get(1).is_some_and(|next| {
                next.starts_paragraph || text.of(next).starts_with(char::is_uppercase)
            });
        let is_japanese = place < 3 && JAPANESE_OPENING.is_match(words);
        let known =
            GREETING.find(words).map(|it| it.end()).filter(|&end| place == 0 || end == words.len());
        if let Some(length) = (has_shape || is_japanese).then_some(words.len()).or(known) {
            text.remove(line.at.start..line.at.start + length, Kind::Greeting);
        }
    }
}

/// Sets aside the courtesies, unless a post has nothing else: it may ask about those very words.
fn strip_courtesies(text: &mut Text<'_>, has_title: bool) {
    let (lines, mut has_said) = (text.prose(), has_title);
    let mut courtesies = Vec::new();
    for at in lines.iter().flat_map(|line| sentences(text.of(line), line.at.start)) {
        let sentence = &text.left()[at.clone()];
        if is_courtesy(sentence) || INTRODUCTION.is_match(sentence) {
            courtesies.push(at);
        } else {
            has_said = true;
        }
    }
    for at in courtesies.into_iter().filter(|_| has_said) {
        text.remove(at, Kind::Greeting);
    }
}

fn strip_closing(text: &mut Text<'_>, has_title: bool) {
    let (lines, mut has_said) = (text.prose(), false);
    for (place, line) in lines.iter().enumerate() {
        let next = lines.get(place + 1).map_or("", |next| text.of(next)).to_owned();
        let may_end = has_said || (has_title && is_name(&next));
        if may_end && starts_signature(text, &lines, place) {
            return remove_signature(text, line.at.start, &lines[place..]);
        }
        for at in sentences(text.of(line), line.at.start).collect::<Vec<_>>() {
            let onward = &text.left()[at.start..line.at.end];
            let Some(sign_off) = SIGN_OFF.find(onward) else {
                has_said = has_said || !is_courtesy(&text.left()[at]);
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
fn starts_signature(text: &Text<'_>, lines: &[Line], place: usize) -> bool {
    let (line, words) = (&lines[place], text.of(&lines[place]));
    // The line just before may have been a sign-off, which is gone by now.
    let mut earlier = lines[..place].iter().rev().take(3).map(|line| text.of(line).trim_end());
    let before = earlier.find(|line| !line.is_empty()).unwrap_or_default();
    let after = || lines[place + 1..].iter().take(SIGNATURE_LINES).map(|line| text.of(line));
    if words == "--" {
        return after().next().is_some_and(|next| word_count(next) <= 10 && !asks(next));
    }
    let follows_sentence = before.ends_with(['.', '?', '!', '。', '？', '！']);
    if !(line.starts_paragraph || follows_sentence || is_courtesy(before)) || before.ends_with(':')
    {
        return false;
    }
    let is_label = |line: &str| word_count(line) <= 6 && !line.ends_with(['.', '?', '!', ':']);
    let has_contact = || {
        let block = after().take_while(|it| word_count(it) <= 12 && !asks(it));
        let is_clause = |line: &str| line.split(' ').any(|it| matches!(it, "not" | "is" | "does"));
        std::iter::once(words).chain(block).any(|it| CONTACT.is_match(it) && !is_clause(it))
    };
    if is_name(words) {
        // Mail may end in no more than a name and a role.
        let is_last = lines.len() - place <= 3 && word_count(words) <= 2 && is_label(words);
        let is_signed_off = is_courtesy(before) && !asks(before) && word_count(words) <= 4;
        // A first name may stand above the signature that a mail program adds.
        let is_repeated = after().next().is_some_and(|it| it.starts_with(words) && is_name(it));
        return has_contact()
            || text.is_mail() && is_repeated
            || text.is_mail() && (is_signed_off || is_last) && after().all(is_label);
    }
    // A sign-off in a language that has no list is a few words above a name.
    let phrase = words.trim_end_matches([',', '!', '，', '！']);
    let is_phrase = phrase.chars().all(|it| it.is_alphabetic() || " ,，".contains(it));
    let is_foreign = || {
        let is_rare = |word: &str| EnglishWord::of(&word.to_lowercase()).information() >= 1.0;
        phrase.split(' ').filter(|word| is_rare(word)).count() * 2 > word_count(phrase)
    };
    is_phrase
        && after().next().is_some_and(is_name)
        && (words.ends_with(',') && word_count(phrase) <= 4
            || is_label(phrase) && phrase.chars().count() <= 40 && is_foreign() && has_contact())
}

/// Sets aside `lines` from the byte `start` on, except for a postscript or a further question.
pub(super) fn remove_signature(text: &mut Text<'_>, start: usize, lines: &[Line]) {
    let mut is_postscript = false;
    for line in lines {
        let opens = |mark: &&str| text.of(line).starts_with(mark);
        is_postscript =
            ["PS:", "PS ", "PS.", "P.S", "p.s", "ps:", "EDIT", "Edit:", "UPDATE", "Update:"]
                .iter()
                .any(opens)
                || (is_postscript && !line.starts_paragraph)
                || (line.starts_paragraph && asks(text.of(line)) && is_first_person(text.of(line)));
        if !is_postscript || line.at.start <= start {
            text.remove(line.at.start.max(start)..line.at.end, Kind::Signature);
        }
    }
}
