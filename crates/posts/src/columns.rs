//! Which columns of a table hold the parts of a post.

use std::sync::LazyLock;

use trawline_sheets::{Column, Layout, SheetError, Table};

// The usual names of each column beside its own, and then vaguer ones, the likeliest first.
const ID: &str = "ticket id, post id, question id, case id, ticket number, case number, issue key, \
    ticket #, #, ticket nr, ticketnummer, n° du ticket, numéro du ticket, id du ticket, \
    id del ticket, número de ticket, チケットid, チケット番号";
const VAGUE_ID: &str =
    "issue id, ticket, key, number, topic id, ref, no, nr, nummer, numéro, número";
const TITLE: &str = "subject, summary, headline, question title, post title, ticket subject, \
    short description, topic title, betreff, titel, zusammenfassung, sujet, objet, titre, résumé, \
    asunto, título, assunto, oggetto, titolo, onderwerp, тема, 件名, 标题";
const TEXT: &str = "body, description, content, message, question, post, details, selftext, \
    question body, post body, post text, ticket description, raw, post raw, beschreibung, nachricht, \
    frage, descripción, mensaje, pregunta, descrição, descrizione, beschrijving, omschrijving, \
    описание, 本文, 描述";
const VAGUE_TEXT: &str = "description text, questions, cooked, post cooked, comment";
const CODE: &str = "snippet, code snippet, source code, stack trace, traceback";
const TYPE: &str = "post type, ticket type, issue type";

static NAMES: LazyLock<[Vec<&str>; 7]> = LazyLock::new(|| {
    [ID, VAGUE_ID, TITLE, TEXT, VAGUE_TEXT, CODE, TYPE].map(|names| names.split(", ").collect())
});

/// A column whose cells have this many words on average holds prose, as does one that has at least
/// the second number and more than the titles.
const PROSE_WORDS: (usize, usize) = (12, 4);

/// What the user says of a table. Whatever is `None` is found by its usual names.
#[derive(Clone, Debug, Default, PartialEq, Eq, serde::Serialize, serde::Deserialize)]
pub struct PostColumns {
    /// The sheet of a workbook.
    pub sheet: Option<String>,
    /// The column of ids.
    pub id: Option<String>,
    /// The column of subjects.
    pub title: Option<String>,
    /// The column of texts.
    pub text: Option<String>,
    /// The column of code or error messages.
    pub code: Option<String>,
    /// The column of kinds, such as "question".
    pub kind: Option<String>,
}

/// Where the id, title, text, code and type of a post are.
pub(crate) type Positions = [Option<usize>; 5];

impl PostColumns {
    pub(crate) fn wanted(&self) -> [Column<'_>; 5] {
        let [id, vague_id, title, text, vague_text, code, kind] = &*NAMES;
        [
            Column::new("id")
                .also(id)
                .failing_that(vague_id)
                .flag("--id-column", self.id.as_deref()),
            Column::new("title").also(title).flag("--title-column", self.title.as_deref()),
            Column::new("text")
                .also(text)
                .failing_that(vague_text)
                .flag("--text-column", self.text.as_deref()),
            Column::new("code").also(code).flag("--code-column", self.code.as_deref()),
            Column::new("type").also(kind).flag("--type-column", self.kind.as_deref()),
        ]
    }

    /// Opens a table. Where no column is named as the text, that is the only one with prose.
    pub(crate) fn open(
        &self,
        open: impl FnOnce(&Layout<'_>) -> Result<Table, SheetError>,
    ) -> Result<(Table, Positions), SheetError> {
        let wanted = self.wanted();
        let table = open(&Layout::of(&wanted).on(self.sheet.as_deref()).or_list_of("text"))?;
        let mut positions = named(&table);
        let [_, title, text, ..] = positions;
        if text.is_none() && self.title.is_none() && self.code.is_none() {
            match prose_columns(&table, &positions)[..] {
                // Titles alone are posts too.
                [] if title.is_some() => {}
                // A long name may be the first row of a table without a header.
                [at] if words(&table.columns()[at]) < PROSE_WORDS.1 => positions[2] = Some(at),
                _ => return Err(table.missing(&wanted[2])),
            }
        }
        Ok((table, positions))
    }
}

/// The columns that were found by their names.
pub(crate) fn named(table: &Table) -> Positions {
    ["id", "title", "text", "code", "type"].map(|role| table.position(role))
}

fn prose_columns(table: &Table, taken: &Positions) -> Vec<usize> {
    let rows = table.sample();
    let total = |at: Option<usize>| rows.iter().map(|row| words(row.text(at))).sum::<usize>();
    let least = (total(taken[1]) + 1).clamp(PROSE_WORDS.1 * rows.len(), PROSE_WORDS.0 * rows.len());
    let is_prose = |&at: &usize| !taken.contains(&Some(at)) && total(Some(at)) >= least.max(1);
    (0..table.columns().len()).filter(is_prose).collect()
}

/// Numbers and dates are no words. In a script without spaces, two letters are about one.
fn words(text: &str) -> usize {
    let count = |word: &str| {
        let unspaced = word.chars().filter(|&it| it >= '\u{2e80}' && it.is_alphabetic()).count();
        usize::from(word.starts_with(char::is_alphabetic)).max(unspaced / 2)
    };
    text.split_whitespace().map(count).sum()
}
