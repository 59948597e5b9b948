//! Where a command's results go, and in which format.

mod atomic_file;
mod describe;
mod table;

use std::io::{self, BufWriter, Write};
use std::path::{Path, PathBuf};

use anstream::{AutoStream, ColorChoice, StripStream};
use serde::Serialize;
use serde_json::Value;

use super::Failure;
use atomic_file::AtomicFile;
pub use describe::{branches, describe_hit, describe_rules};
pub use table::Sheet;
use table::Table;

type Sink = BufWriter<Box<dyn Write + Send>>;

/// One result of a command. Its serialised form is its line of JSON.
pub trait Report: Serialize {
    /// Writes it for people. Text from pages goes through [`Plain`](crate::terminal::Plain).
    fn describe(&self, out: &mut dyn Write) -> io::Result<()>;

    /// Its rows in a table.
    fn rows(&self) -> serde_json::Result<Vec<Value>> {
        Ok(vec![serde_json::to_value(self)?])
    }

    /// Its Markdown, if it is a document rather than rows.
    fn markdown(&self) -> Option<&str> {
        None
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum Format {
    People,
    JsonLines,
    Sheet(trawline_sheets::Format),
    Markdown,
    Html,
}

/// Standard output, or a file that replaces its namesake only once it is whole.
pub struct Output {
    format: Option<Format>,
    path: Option<PathBuf>,
    atomic_file: Option<AtomicFile>,
    writer: Sink,
    table: Table,
    documents: String,
}

impl Output {
    pub fn new(json: bool, path: Option<PathBuf>) -> Result<Self, Failure> {
        let Some(path) = path.filter(|path| path != Path::new("-")) else {
            let choice = if json { ColorChoice::AlwaysAnsi } else { ColorChoice::Auto };
            let format = if json { Format::JsonLines } else { Format::People };
            return Ok(Self::to(Box::new(AutoStream::new(io::stdout(), choice)), Some(format)));
        };
        let ending = path.extension().unwrap_or_default().to_string_lossy().to_lowercase();
        let format = match ending.as_str() {
            "txt" => Some(Format::People),
            "jsonl" | "ndjson" => Some(Format::JsonLines),
            "csv" => Some(Format::Sheet(trawline_sheets::Format::Csv)),
            "xlsx" => Some(Format::Sheet(trawline_sheets::Format::Xlsx)),
            "md" => Some(Format::Markdown),
            "html" | "htm" => Some(Format::Html),
            _ => json.then_some(Format::JsonLines),
        };
        let unwritable = |cause| Failure::File { path: path.clone(), cause };
        let (atomic_file, file) = AtomicFile::begin(&path).map_err(unwritable)?;
        let writer: Box<dyn Write + Send> = if format == Some(Format::People) {
            Box::new(StripStream::new(file))
        } else {
            Box::new(file)
        };
        Ok(Self { path: Some(path), atomic_file: Some(atomic_file), ..Self::to(writer, format) })
    }

    fn to(writer: Box<dyn Write + Send>, format: Option<Format>) -> Self {
        let writer = BufWriter::with_capacity(1 << 16, writer);
        Self {
            format,
            path: None,
            atomic_file: None,
            writer,
            table: Table::default(),
            documents: String::new(),
        }
    }

    /// The file that was named with `-o`.
    pub fn path(&self) -> Option<&Path> {
        self.path.as_deref()
    }

    /// Whether results are described for people, so that headings and notes belong among them.
    pub fn is_for_people(&self) -> bool {
        self.format == Some(Format::People)
    }

    pub fn is_json(&self) -> bool {
        self.format == Some(Format::JsonLines)
    }

    /// Refuses to replace the file that the command reads, under whatever name.
    pub fn spare(&self, input: &Path) -> Result<(), Failure> {
        let Some(path) = &self.path else { return Ok(()) };
        let input = match input.to_str() {
            Some("-") => same_file::Handle::stdin().ok(),
            // To open a named pipe and close it again would end its writer.
            _ => input.is_file().then(|| same_file::Handle::from_path(input).ok()).flatten(),
        };
        if input.is_some() && path.is_file() && input == same_file::Handle::from_path(path).ok() {
            let path = path.display();
            return Err(Failure::Usage(format!(
                "-o {path} would overwrite the input; choose another name"
            )));
        }
        Ok(())
    }

    /// Refuses a file whose format [`Output::emit`] can't write, before any work is done for it.
    pub fn check(&self) -> Result<(), Failure> {
        self.format.map(drop).ok_or_else(|| {
            Failure::Usage(
                "-o can't tell the format; end the name in .csv, .xlsx, .jsonl, .md, .html or .txt"
                    .into(),
            )
        })
    }

    pub fn emit(&mut self, report: &impl Report) -> Result<(), Failure> {
        self.check()?;
        match (self.format, report.markdown()) {
            (Some(Format::People), _) => report.describe(&mut self.writer)?,
            (Some(Format::JsonLines), _) => {
                serde_json::to_writer(&mut self.writer, report).map_err(io::Error::from)?;
                self.writer.write_all(b"\n")?;
            }
            (Some(Format::Markdown | Format::Html), Some(markdown)) => {
                self.documents.extend([markdown, "\n"]);
            }
            _ => self.table.extend(report.rows().map_err(io::Error::from)?),
        }
        Ok(())
    }

    /// Names the first columns of a table, which then has its headings even if it gets no rows.
    pub fn columns(&mut self, names: &[&str]) {
        self.table = Table::with_columns(names);
    }

    /// For a table too long to hold back: its writer, if the output is CSV or a workbook.
    pub fn sheet(&mut self, columns: &[String]) -> Result<Option<Sheet<'_>>, Failure> {
        let Some(Format::Sheet(format)) = self.format else { return Ok(None) };
        Ok(Some(Sheet::new(&mut self.writer, format, columns)?))
    }

    /// Writes what was held back, and puts the file in its place. Later calls do nothing more.
    pub fn finish(&mut self) -> Result<(), Failure> {
        let (table, documents) =
            (std::mem::take(&mut self.table), std::mem::take(&mut self.documents));
        match self.format.filter(|_| self.atomic_file.is_some()) {
            Some(Format::Sheet(format)) if !self.has_bytes() => {
                table.write(&mut self.writer, format)?;
            }
            Some(Format::Markdown) => {
                self.writer.write_all((documents + &table.to_markdown()).as_bytes())?;
            }
            Some(Format::Html) if !self.has_bytes() => {
                let page = crate::web::standalone(&(documents + &table.to_markdown()));
                self.writer.write_all(page.as_bytes())?;
            }
            _ => {}
        }
        self.writer.flush()?;
        if let (Some(atomic_file), Some(path)) = (self.atomic_file.take(), &self.path) {
            atomic_file.finish().map_err(|cause| Failure::File { path: path.clone(), cause })?;
        }
        Ok(())
    }

    /// Whether the command wrote the file's bytes itself.
    fn has_bytes(&self) -> bool {
        !self.writer.buffer().is_empty()
            || self.atomic_file.as_ref().is_some_and(AtomicFile::has_bytes)
    }
}

/// For what is no [`Report`]: a heading for people, a picture, a script.
impl Write for Output {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        self.writer.write(bytes)
    }

    fn flush(&mut self) -> io::Result<()> {
        self.writer.flush()
    }
}
