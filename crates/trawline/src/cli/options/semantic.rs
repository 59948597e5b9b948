//! `--semantic`, for the commands that crawl and for those that query.

use trawline_engine::{EmbedRequest, Engine, ModelName, Semantic};

use crate::cli::Failure;
use crate::cli::embedding::embed;

#[derive(Clone, clap::Args)]
pub struct SemanticArgs {
    /// Rank by meaning as well as by words, embedding the sections that are not embedded yet
    #[arg(long, help_heading = "Meaning")]
    semantic: bool,
    /// The model for --semantic: a name on Hugging Face or a folder [default: all-MiniLM-L6-v2]
    #[arg(long, value_name = "NAME", help_heading = "Meaning")]
    model: Option<ModelName>,
    /// Rank by words alone. With `crawl`, the site also drops its vectors
    #[arg(long, help_heading = "Meaning")]
    pub no_semantic: bool,
}

impl SemanticArgs {
    /// What the options ask of a site, which with `is_reset` remembers nothing.
    pub fn choice(&self, is_reset: bool) -> Semantic {
        match (self.semantic, self.model.clone()) {
            _ if self.no_semantic => Semantic::Off,
            (false, None) if is_reset => Semantic::Off,
            (false, None) => Semantic::Remembered,
            (_, model) => Semantic::On(model.or(is_reset.then(ModelName::default))),
        }
    }

    /// Prepares an engine for queries on `sites`, or on all if there are none.
    pub fn apply(&self, engine: Engine, sites: &[String]) -> Result<Engine, Failure> {
        match self.choice(false) {
            Semantic::Off => return Ok(engine.without_vectors()),
            Semantic::Remembered => {}
            semantic @ Semantic::On(_) => {
                embed(
                    &engine,
                    &EmbedRequest { sites: sites.to_vec(), semantic, ..<_>::default() },
                )?;
            }
        }
        Ok(engine)
    }
}
