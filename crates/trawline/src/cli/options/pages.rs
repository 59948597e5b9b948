//! The arguments that choose pages, shared by `phrases` and `cloud`.

use std::path::{Path, PathBuf};

use trawline_engine::{Engine, Selection, Stored, is_web_address, read_text};

use super::{ReadOptions, one_origin_for_secrets};
use crate::cli::{Failure, Output};

#[derive(clap::Args)]
pub struct SelectionArgs {
    /// URLs (that one page each), folders, files, or - for standard input [default: stored pages]
    #[arg(value_name = "SOURCE")]
    pub sources: Vec<String>,
    /// A file of words to leave out
    #[arg(long, value_name = "FILE")]
    ignore: Option<PathBuf>,
    /// Only the pages of this site
    #[arg(long, value_name = "NAME", help_heading = "Stored pages")]
    site: Option<String>,
    /// Only the page with this URL or id (repeatable)
    #[arg(long, value_name = "URL", conflicts_with_all = ["sources", "query"], help_heading = "Stored pages")]
    page: Vec<String>,
    /// Only the best hits of this query
    #[arg(long, value_name = "QUERY", conflicts_with = "sources", help_heading = "Stored pages")]
    query: Option<String>,
    /// How many hits of --query
    #[arg(long, value_name = "N", default_value_t = Stored::HITS, help_heading = "Stored pages")]
    hits: usize,
    #[command(flatten)]
    read: ReadOptions,
}

impl SelectionArgs {
    pub fn selection(&self, engine: &Engine) -> Result<Selection, Failure> {
        if self.sources.is_empty() {
            let query = self.query.clone().map(|query| (query, self.hits));
            return Ok(Selection::Stored(Stored {
                site: self.site.clone(),
                pages: self
                    .page
                    .iter()
                    .map(|it| engine.page_name(it, self.site.as_deref()))
                    .collect(),
                query,
            }));
        }
        self.sources.iter().try_for_each(|source| refuse_site_name(engine, source))?;
        self.read_now(&self.sources)
    }

    /// Refuses an output that would replace a file that is read.
    pub fn spare_inputs(&self, output: &Output) -> Result<(), Failure> {
        let sources = self.sources.iter().map(Path::new);
        sources.chain(self.ignore.as_deref()).try_for_each(|input| output.spare(input))
    }

    /// What `name` stands for: a source if it is one, else a stored site or page.
    pub fn other(&self, name: &str, sites: &[String]) -> Result<Selection, Failure> {
        let names = vec![name.to_owned()];
        if is_source(name) {
            // Credentials are for the sources, so this must not bring in another origin.
            self.read_now(&[&self.sources[..], &names].concat())?;
            self.read_now(&names)
        } else if sites.is_empty() {
            self.read_now(&names)
        } else if sites.contains(&names[0]) {
            Ok(Selection::Stored(Stored { site: Some(name.to_owned()), ..Stored::default() }))
        } else {
            Ok(Selection::Stored(Stored { site: self.site.clone(), pages: names, query: None }))
        }
    }

    /// The text of the file of words to leave out.
    pub fn ignored(&self) -> Result<String, Failure> {
        let text = self.ignore.as_deref().map(read_text).transpose()?.unwrap_or_default();
        let lines = text.split(['\n', '\r']).filter(|line| !line.trim_start().starts_with('#'));
        Ok(lines.collect::<Vec<_>>().join("\n"))
    }

    fn read_now(&self, sources: &[String]) -> Result<Selection, Failure> {
        let requests = sources.iter().map(|source| self.read.request(source));
        Ok(Selection::Sources(one_origin_for_secrets(requests.collect())?))
    }
}

/// Refuses the name of a stored site where a source belongs, and says where it goes.
pub fn refuse_site_name(engine: &Engine, source: &str) -> Result<(), Failure> {
    if is_source(source) || engine.sites()?.iter().all(|site| site.name != source) {
        return Ok(());
    }
    Err(Failure::Usage(format!("\"{source}\" is a stored site, and no file; put --site before it")))
}

fn is_source(name: &str) -> bool {
    name == "-" || is_web_address(name) || Path::new(name).exists()
}
