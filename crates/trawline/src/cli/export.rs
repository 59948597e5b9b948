//! `trawline export`.

use trawline_engine::Engine;

use super::{Failure, Output};
use crate::llms::{Format, Llms};

#[derive(clap::Args)]
pub struct Args {
    /// Only this site
    #[arg(long, value_name = "NAME")]
    site: Option<String>,
    /// What to write [default: pages, or as -o llms.txt and -o llms-full.txt say]
    #[arg(long, value_enum)]
    format: Option<Format>,
}

impl Args {
    pub fn run(self, engine: &Engine, output: &mut Output) -> Result<(), Failure> {
        let by_name = match output.path().and_then(|path| path.file_name()?.to_str()) {
            Some("llms.txt") => Format::Llms,
            Some("llms-full.txt") => Format::LlmsFull,
            _ => Format::Pages,
        };
        let site = self.site.as_deref();
        let mut llms = Llms::new(&engine.sites()?, site, self.format.unwrap_or(by_name));
        engine.export(site, |page| match &mut llms {
            Some(llms) => Ok(llms.add(page, output)?),
            None => output.emit(&page),
        })
    }
}
