//! Embedding sections, with its progress on standard error.

use std::cell::RefCell;
use std::sync::atomic::AtomicBool;
use std::sync::{Arc, mpsc};
use std::time::{Duration, Instant};

use indicatif::{ProgressBar, ProgressStyle};
use trawline_engine::{EmbedEvent, EmbedRequest, Engine, Error, Semantic};

use super::Failure;
use crate::http::priority::lower_thread_priority;
use crate::terminal::{Plain, counted, log_error, note, warn};

/// Where no bar can be shown, a line tells the progress this often.
const LINE_INTERVAL: Duration = Duration::from_secs(30);

/// Embeds with progress. A model that was only remembered, not asked for, may be unavailable.
pub fn embed(engine: &Engine, request: &EmbedRequest) -> Result<(), Failure> {
    let stage = RefCell::new(None);
    let outcome = engine.embed(request, &|event| show(&mut stage.borrow_mut(), event));
    drop(stage);
    match outcome {
        Err(error @ Error::Model(_)) if request.semantic == Semantic::Remembered => {
            warn(format_args!("changed sections are not embedded: {error}"));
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
        lower_thread_priority();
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
    warn(format_args!("ranking by words alone: {error}"));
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
