//! The columns that a caller wants, and how they are found among a table's.

use crate::Problem;

/// What to look for in a file.
#[derive(Clone, Copy, Debug, Default)]
pub struct Layout<'a> {
    /// The wanted columns. With none, the first full row is the header.
    pub columns: &'a [Column<'a>],
    /// The sheet that the user named with `--sheet`.
    pub sheet: Option<&'a str>,
}

impl<'a> Layout<'a> {
    /// These columns, on whichever sheet has them.
    #[must_use]
    pub fn of(columns: &'a [Column<'a>]) -> Self {
        Self { columns, sheet: None }
    }
}

/// A wanted column. Names match whatever their letter case, spaces and punctuation.
#[derive(Clone, Copy, Debug)]
pub struct Column<'a> {
    pub(crate) role: &'a str,
    aliases: &'a [&'a str],
    flag: Option<&'a str>,
    chosen: Option<&'a str>,
    required: bool,
}

impl<'a> Column<'a> {
    /// An optional column of this name.
    #[must_use]
    pub const fn new(role: &'a str) -> Self {
        Self { role, aliases: &[], flag: None, chosen: None, required: false }
    }

    /// Its other usual names, which count where no column has the first.
    #[must_use]
    pub const fn also(self, aliases: &'a [&'a str]) -> Self {
        Self { aliases, ..self }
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

    /// The positions of the names that fit best.
    pub(crate) fn matches(&self, names: &[&str]) -> Vec<usize> {
        let own = self.chosen.unwrap_or(self.role);
        let aliases = if self.chosen.is_some() { &[] } else { self.aliases };
        let tiers: [&dyn Fn(&str) -> bool; 3] =
            [&|name| name == own, &|name| same_name(name, own), &|name| {
                aliases.iter().any(|alias| same_name(name, alias))
            }];
        let fitting = |fits: &dyn Fn(&str) -> bool| -> Vec<usize> {
            (0..names.len()).filter(|&at| fits(names[at])).collect()
        };
        tiers.into_iter().map(fitting).find(|found| !found.is_empty()).unwrap_or_default()
    }

    pub(crate) fn missing(&self, names: &[String]) -> Problem {
        Problem::MissingColumn {
            wanted: self.chosen.unwrap_or(self.role).to_owned(),
            columns: names.to_vec(),
            flag: self.flag.map(str::to_owned),
        }
    }
}

pub(crate) fn same_name(one: &str, other: &str) -> bool {
    fn letters(name: &str) -> impl Iterator<Item = char> {
        name.chars().filter(|c| c.is_alphanumeric() || *c == '#').flat_map(char::to_lowercase)
    }
    letters(one).next().is_some() && letters(one).eq(letters(other))
}

/// The position of each wanted column among `names`.
pub(crate) fn locate(
    wanted: &[Column<'_>],
    names: &[String],
) -> Result<Vec<(String, usize)>, Problem> {
    let mut free: Vec<&str> = names.iter().map(String::as_str).collect();
    let mut found = Vec::new();
    // A column that the user chose for one role is not guessed for another.
    let (chosen, guessed): (Vec<&Column<'_>>, Vec<_>) =
        wanted.iter().partition(|column| column.chosen.is_some());
    for column in chosen.into_iter().chain(guessed) {
        match column.matches(&free)[..] {
            [] if column.required || column.chosen.is_some() => return Err(column.missing(names)),
            [] => {}
            [at] => {
                free[at] = "";
                found.push((column.role.to_owned(), at));
            }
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
