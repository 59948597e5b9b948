//! `--semantic`, for the commands that crawl and for those that query, and its progress.

use std::cell::RefCell;
use std::sync::atomic::AtomicBool;
use std::sync::{Arc, mpsc};
use std::time::{Duration, Instant};

use indicatif::{ProgressBar, ProgressStyle};
use trawline_engine::{EmbedEvent, EmbedRequest, Engine, Error, ModelName, Semantic};

use super::output::style::{Plain, counted, note};
use super::{Failure, log_error};
use crate::http::priority::give_way;

/// Where no bar can be shown, a line tells the progress this often.
const LINE_INTERVAL: Duration = Duration::from_secs(30);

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

/// Embeds with progress. A model that was only remembered, not asked for, may be unavailable.
pub fn embed(engine: &Engine, request: &EmbedRequest) -> Result<(), Failure> {
    let stage = RefCell::new(None);
    let outcome = engine.embed(request, &|event| show(&mut stage.borrow_mut(), event));
    drop(stage);
    match outcome {
        Err(error @ Error::Model(_)) if request.semantic == Semantic::Remembered => {
            note(format_args!("warning: changed sections are not embedded: {}", Plain(error)));
            Ok(())
        }
        outcome => Ok(outcome?),
    }
}

/// Starts a thread that carries out requests beside a server. Nothing waits for it to end, since
/// it saves as it goes.
pub fn embed_in_background(
    engine: Arc<Engine>,
    stop: Arc<AtomicBool>,
) -> mpsc::Sender<EmbedRequest> {
    let (sender, requests) = mpsc::channel::<EmbedRequest>();
    std::thread::spawn(move || {
        give_way();
        // A server that is told to do without vectors leaves them for the next one.
        for request in requests.iter().filter(|request| request.semantic != Semantic::Off) {
            let request = EmbedRequest { spare_a_core: true, stop: Arc::clone(&stop), ..request };
            match embed(&engine, &request) {
                Ok(())
                | Err(Failure::Engine(Error::NothingStored(_) | Error::EmbeddingStopped)) => {}
                Err(failure) => log_error(failure),
            }
        }
    });
    sender
}

/// Says that a query goes without the vectors that its site has.
pub fn warn_of_unusable_vectors(error: &Error) {
    note(format_args!("warning: ranking by words alone: {}", Plain(error)));
}

/// A download, or the embedding of one site.
struct Stage {
    bar: ProgressBar,
    last_line: Instant,
}

impl Stage {
    fn new(figures: &str) -> Self {
        let template = format!("{{bar:30.cyan/dim}} {figures}, {{eta}} left");
        let style = ProgressStyle::with_template(&template);
        let style = style.unwrap_or_else(|_| ProgressStyle::default_bar()).progress_chars("━╸─");
        Self { bar: ProgressBar::new(0).with_style(style), last_line: Instant::now() }
    }

    fn advance(&mut self, done: u64, total: u64) {
        self.bar.set_length(total);
        self.bar.set_position(done);
        if self.bar.is_hidden() && self.last_line.elapsed() >= LINE_INTERVAL {
            self.last_line = Instant::now();
            note(format_args!("{}% done.", done * 100 / total.max(1)));
        }
    }
}

impl Drop for Stage {
    fn drop(&mut self) {
        self.bar.finish_and_clear();
    }
}

fn show(stage: &mut Option<Stage>, event: EmbedEvent<'_>) {
    match event {
        EmbedEvent::Downloading { model, download } => {
            let stage = stage.get_or_insert_with(|| {
                note(format_args!("Downloading the model {}.", Plain(model)));
                Stage::new("{bytes}/{total_bytes}")
            });
            stage.advance(download.bytes, download.total.unwrap_or(download.bytes));
        }
        EmbedEvent::Embedding { site, done: 0, total } => {
            *stage = None;
            note(format_args!(
                "Embedding {} of {}; its words can be searched already.",
                counted(total, "passage"),
                Plain(site)
            ));
            *stage = Some(Stage::new("{human_pos}/{human_len}"));
        }
        EmbedEvent::Embedding { site, done, total } if done == total => {
            *stage = None;
            note(format_args!("Embedded {} of {}.", counted(total, "passage"), Plain(site)));
        }
        EmbedEvent::Embedding { done, total, .. } => {
            if let Some(stage) = stage {
                stage.advance(done, total);
            }
        }
    }
}
