//! The names in titles, headings and definition terms: what a reader who wants just that would type.

/// Each part of a title such as "json — JSON encoder — Python documentation".
pub(super) fn of_title(title: &str) -> impl Iterator<Item = &str> {
    let parts = title.split(['—', '–', '|', '·', '»']).flat_map(|part| part.split(" - "));
    parts.take(2).flat_map(|part| [unnumbered(part), declared(unnumbered(part))])
}

/// A heading without its number, its part before a dash, and what it declares.
pub(super) fn of_heading(heading: &str) -> impl Iterator<Item = &str> {
    let whole = unnumbered(heading);
    let lead = whole.split(['—', '–']).next().unwrap_or(whole);
    let is_code = !declared(lead).trim_end().contains(' ');
    // A signature such as `pub fn push(&mut self)` is named by the word before its parameters.
    let has_parameters = lead[declared(lead).len()..].starts_with(['(', '<']);
    let function =
        declared(lead).rsplit(' ').next().filter(|it| has_parameters && !is_code && !it.is_empty());
    let short = [lead, declared(lead)].into_iter().filter(move |short| short.len() < whole.len());
    [whole]
        .into_iter()
        .chain(short)
        .chain(function)
        .chain(qualified(declared(lead)).skip(1).filter(move |_| is_code))
}

/// What a term declares, and for a signature its bare and its qualified name.
pub(super) fn of_term(term: &str) -> impl Iterator<Item = &str> {
    let declared = declared(term).trim_end();
    let last = declared.rsplit([' ', '*']).next().unwrap_or(declared);
    let is_signature = term[declared.len()..].starts_with('(')
        || last.contains(['.', '_'])
        || last.chars().skip(1).any(char::is_uppercase);
    declared.split(", ").chain(qualified(last).filter(move |_| is_signature))
}

/// Whether a signature declares `name`, with all of its qualifiers or the last few.
pub(crate) fn defines(signature: &str, name: &str) -> bool {
    let own = declared(signature).trim_end().rsplit(' ').next();
    qualified(name).any(|tail| Some(tail) == own)
}

/// `a.b.c`, `b.c` and `c`.
fn qualified(name: &str) -> impl Iterator<Item = &str> {
    let tails = name.match_indices(['.', ':']).map(|(at, _)| &name[at + 1..]);
    [name].into_iter().chain(tails.take(8))
}

/// The start of a term, up to its parameters, type or value.
pub(crate) fn declared(term: &str) -> &str {
    term.find(['(', '[', '=', '<'])
        .filter(|&at| at > 0 && term[..at].contains(char::is_alphanumeric))
        .map_or(term, |at| &term[..at])
}

/// A heading without a leading "9.4.", "F.3." or "Chapter 5.".
pub(crate) fn unnumbered(heading: &str) -> &str {
    let is_number = |word: &str| {
        let is_counter = |part: &str| {
            part.len() == 1 || part.bytes().all(|b| b.is_ascii_digit() || b"IVX".contains(&b))
        };
        word.contains('.')
            && (word.ends_with('.') || word.starts_with(|c: char| c.is_ascii_digit()))
            && word.split('.').all(is_counter)
    };
    let heading = heading.trim();
    let mut words = heading.splitn(3, char::is_whitespace);
    match (words.next(), words.next(), words.next()) {
        (Some(first), Some(_), _) if is_number(first) => heading[first.len()..].trim_start(),
        (Some(_), Some(second), Some(rest)) if is_number(second) && second.ends_with('.') => rest,
        _ => heading,
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn numbers_are_no_part_of_a_name() {
        for heading in ["9.4. Locks", "F.3. Locks", "Chapter 13. Locks", "2.1 Locks", "Locks"] {
            assert_eq!(unnumbered(heading), "Locks");
        }
        assert_eq!(unnumbered("Python 3.11 notes"), "Python 3.11 notes");
    }

    #[test]
    fn a_signature_is_named_bare_and_qualified() {
        let names: Vec<_> = of_term("class queue.Queue(maxsize=0)").collect();
        assert_eq!(names, ["class queue.Queue", "queue.Queue", "Queue"]);
    }

    #[test]
    fn a_heading_that_is_a_signature_is_named_by_its_function() {
        assert!(of_heading("pub fn push(&mut self, value: T)").any(|name| name == "push"));
        assert!(of_heading("Write-ahead log (WAL)").all(|name| name != "log"));
    }

    #[test]
    fn a_glossary_term_is_named_only_whole() {
        assert_eq!(of_term("abstract base class").collect::<Vec<_>>(), ["abstract base class"]);
    }
}
