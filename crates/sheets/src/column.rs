//! The columns that a caller wants, and how they are found among a table's.

use std::collections::{HashMap, HashSet};

use crate::Problem;

/// What to look for in a file.
#[derive(Clone, Copy, Debug, Default)]
pub struct Layout<'a> {
    /// The wanted columns. With none, the first full row is the header.
    pub(crate) columns: &'a [Column<'a>],
    pub(crate) sheet: Option<&'a str>,
    /// Whether the columns may go unnamed.
    pub(crate) in_order: bool,
    /// The column that a bare list stands for, if the table may be one.
    pub(crate) list: Option<&'a str>,
}

impl<'a> Layout<'a> {
    /// These columns, on whichever sheet has them.
    #[must_use]
    pub fn of(columns: &'a [Column<'a>]) -> Self {
        Self { columns, sheet: None, in_order: false, list: None }
    }

    /// On the sheet that the user named with `--sheet`, if they did.
    #[must_use]
    pub fn on(self, sheet: Option<&'a str>) -> Self {
        Self { sheet, ..self }
    }

    /// Lets the table have no header, or one in other words. The columns are then its first ones,
    /// in their order. One of them must be [numeric](Column::numeric), which tells rows from a header.
    #[must_use]
    pub fn or_in_order(self) -> Self {
        Self { in_order: true, ..self }
    }

    /// Lets the table be a bare list, a value to a line, which is then the column `role`.
    #[must_use]
    pub fn or_list_of(self, role: &'a str) -> Self {
        Self { list: Some(role), ..self }
    }
}

/// A wanted column. Names match whatever their letter case, spaces and punctuation.
#[derive(Clone, Copy, Debug)]
pub struct Column<'a> {
    pub(crate) role: &'a str,
    aliases: &'a [&'a str],
    fallbacks: &'a [&'a str],
    flag: Option<&'a str>,
    pub(crate) chosen: Option<&'a str>,
    required: bool,
    pub(crate) is_numeric: bool,
}

impl<'a> Column<'a> {
    /// An optional column of this name.
    #[must_use]
    pub const fn new(role: &'a str) -> Self {
        Self {
            role,
            aliases: &[],
            fallbacks: &[],
            flag: None,
            chosen: None,
            required: false,
            is_numeric: false,
        }
    }

    /// Its other usual names, which count where no column has the first.
    #[must_use]
    pub const fn also(self, aliases: &'a [&'a str]) -> Self {
        Self { aliases, ..self }
    }

    /// Vaguer names, the likeliest first, which count where no column has a usual one.
    #[must_use]
    pub const fn failing_that(self, fallbacks: &'a [&'a str]) -> Self {
        Self { fallbacks, ..self }
    }

    /// The flag that names it, such as `--text-column`, and the value that the user gave to it.
    #[must_use]
    pub const fn flag(self, flag: &'a str, chosen: Option<&'a str>) -> Self {
        Self { flag: Some(flag), chosen, ..self }
    }

    /// Makes a table without it an error.
    #[must_use]
    pub const fn required(self) -> Self {
        Self { required: true, ..self }
    }

    /// Says that it holds numbers, which [`Table::number`](crate::Table::number) reads.
    #[must_use]
    pub const fn numeric(self) -> Self {
        Self { is_numeric: true, ..self }
    }

    /// How `name` fits, if it is this column's own or a usual one.
    pub(crate) fn fit(&self, name: &str) -> Option<Fit> {
        let own = self.chosen.unwrap_or(self.role);
        if name == own {
            Some(Fit::Exact)
        } else if same_name(name, own) {
            Some(Fit::Respelled)
        } else {
            let is_alias = self.aliases.iter().any(|alias| same_name(name, alias));
            (is_alias && self.chosen.is_none()).then_some(Fit::Alias)
        }
    }

    /// The positions of the names that fit best.
    pub(crate) fn matches(&self, names: &[&str]) -> Vec<usize> {
        let fits: Vec<_> = names.iter().map(|name| self.fit(name)).collect();
        if let Some(&best) = fits.iter().flatten().min() {
            return (0..names.len()).filter(|&at| fits[at] == Some(best)).collect();
        }
        let fallbacks = if self.chosen.is_some() { &[] } else { self.fallbacks };
        let position = |vague: &&str| names.iter().position(|name| same_name(name, vague));
        fallbacks.iter().find_map(position).into_iter().collect()
    }

    pub(crate) fn missing(&self, names: &[String]) -> Problem {
        Problem::MissingColumn {
            wanted: self.chosen.unwrap_or(self.role).to_owned(),
            columns: names.to_vec(),
            flag: self.flag.map(str::to_owned),
        }
    }
}

/// How well a name fits a wanted column, the best first.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Fit {
    Exact,
    Respelled,
    Alias,
}

/// The names, with a number after each that repeats an earlier one.
pub(crate) fn numbered(typed: &[String]) -> Vec<String> {
    let taken: HashSet<&String> = typed.iter().collect();
    let mut counts = HashMap::new();
    let distinct = |name: &String| {
        let count = counts.entry(name.clone()).or_insert(0_usize);
        loop {
            *count += 1;
            if *count == 1 {
                return name.clone();
            }
            let next = format!("{name} {count}");
            if !taken.contains(&next) {
                return next;
            }
        }
    };
    typed.iter().map(distinct).collect()
}

pub(crate) fn same_name(one: &str, other: &str) -> bool {
    fn letters(name: &str) -> impl Iterator<Item = char> {
        name.chars().filter(|c| c.is_alphanumeric() || *c == '#').flat_map(char::to_lowercase)
    }
    letters(one).next().is_some() && letters(one).eq(letters(other))
}

/// The position of each wanted column among `names`, which are the `typed` ones [`numbered`].
pub(crate) fn locate(
    wanted: &[Column<'_>],
    typed: &[String],
    names: &[String],
) -> Result<Vec<(String, usize)>, Problem> {
    let mut found: Vec<(String, usize)> = Vec::new();
    // A column that the user chose for one role is not guessed for another.
    let (chosen, guessed): (Vec<&Column<'_>>, Vec<_>) =
        wanted.iter().partition(|column| column.chosen.is_some());
    for column in chosen.into_iter().chain(guessed) {
        // Only the user can choose between columns that were typed alike.
        let spellings = if column.chosen.is_some() { names } else { typed };
        let mut free: Vec<&str> = spellings.iter().map(String::as_str).collect();
        for &(_, at) in &found {
            free[at] = "";
        }
        match column.matches(&free)[..] {
            [] if column.required || column.chosen.is_some() => return Err(column.missing(names)),
            [] => {}
            [at] => found.push((column.role.to_owned(), at)),
            ref several => {
                return Err(Problem::AmbiguousColumn {
                    role: column.role.to_owned(),
                    candidates: several.iter().map(|&at| names[at].clone()).collect(),
                    columns: names.to_vec(),
                    flag: column.flag.map(str::to_owned),
                });
            }
        }
    }
    Ok(found)
}
