//! Tells a title that an author gave from one that a program filled in.

/// What programs call a document that has no title, without any number.
const PLACEHOLDERS: [&str; 22] = [
    "",
    "untitled",
    "untitled document",
    "no title",
    "title",
    "unknown",
    "anonymous",
    "unspecified",
    "about:blank",
    "null",
    "none",
    "document",
    "word document",
    "slide",
    "powerpoint presentation",
    "presentation",
    "unbenannt",
    "dokument",
    "sans titre",
    "sin título",
    "無題",
    "未命名",
];
const ENDINGS: [&str; 20] = [
    "pdf", "doc", "docx", "odt", "rtf", "txt", "tex", "dvi", "ps", "eps", "indd", "qxd", "fm",
    "ppt", "pptx", "xls", "xlsx", "html", "md", "tmp",
];

/// The title in a document's metadata, unless it is a placeholder or the name of a file.
pub(crate) fn declared(title: &str) -> Option<String> {
    let title = title.trim_matches(|c: char| c.is_whitespace() || c.is_control());
    let lower = title.to_lowercase();
    let bare = lower.trim_matches(|c: char| !c.is_alphabetic());
    let is_junk = PLACEHOLDERS.contains(&bare)
        || bare.rsplit_once('.').is_some_and(|(_, ending)| ENDINGS.contains(&ending))
        || ["microsoft word - ", "microsoft powerpoint - ", "/"]
            .iter()
            .any(|it| lower.starts_with(it))
        || lower.contains(":\\");
    (!is_junk).then(|| title.to_owned())
}

#[cfg(test)]
mod tests {
    use super::declared;

    #[test]
    fn placeholders_and_file_names_are_not_titles() {
        for junk in [
            " ",
            "Untitled-1",
            "(plot.eps)",
            "Microsoft Word - a",
            "C:\\a",
            "Slide 1",
            "42",
            "(anonymous)",
        ] {
            assert_eq!(declared(junk), None, "{junk}");
        }
        for title in ["Node.js", "Document control", "参考手册"] {
            assert_eq!(declared(title).as_deref(), Some(title));
        }
    }
}
