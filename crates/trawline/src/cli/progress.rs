//! A crawl's progress, on standard error.

use std::time::Duration;

use indicatif::{ProgressBar, ProgressStyle};
use trawline_engine::{CrawlEvent, Progress};

use crate::terminal::{Plain, note, warn};

/// Failures past this many are logged only with `-v`.
const FAILURES_SHOWN: u32 = 20;

/// A bar that shows only on a terminal, and goes when it is dropped.
pub struct CrawlBar {
    bar: ProgressBar,
    failures: u32,
    /// The pages read and queued of each of several crawls.
    counts: Vec<(u64, u64)>,
}

impl CrawlBar {
    pub fn new() -> Self {
        let style = ProgressStyle::with_template(
            "{prefix:.bold} {bar:30.cyan/dim} {human_pos}/{human_len} {msg}",
        );
        let style = style.unwrap_or_else(|_| ProgressStyle::default_bar()).progress_chars("━╸─");
        let bar = ProgressBar::new(0).with_style(style);
        if !bar.is_hidden() {
            bar.enable_steady_tick(Duration::from_millis(200));
        }
        Self { bar, failures: 0, counts: Vec::new() }
    }

    /// No bar, only the warnings, for work that crawls nothing.
    pub fn idle() -> Self {
        Self { bar: ProgressBar::hidden(), failures: 0, counts: Vec::new() }
    }

    /// Shows an event of the crawl at `place` among `crawls` that share the bar.
    pub fn show_one_of(&mut self, crawls: usize, place: usize, mut event: CrawlEvent<'_>) {
        if let CrawlEvent::Progress(Progress { read, queued, .. }) = &mut event
            && crawls > 1
        {
            self.counts.resize(crawls, (0, 0));
            self.counts[place] = (*read, *queued);
            (*read, *queued) =
                self.counts.iter().fold((0, 0), |sum, it| (sum.0 + it.0, sum.1 + it.1));
        }
        self.show(event);
        if matches!(event, CrawlEvent::Started { .. }) && crawls > 1 {
            self.bar.set_prefix(format!("{crawls} sites"));
        }
    }

    pub fn show(&mut self, event: CrawlEvent<'_>) {
        match event {
            CrawlEvent::Started { site, resumed } => {
                self.bar.suspend(|| tracing::debug!(site, resumed, "crawl started"));
                self.bar.set_prefix(Plain(site).to_string());
                if resumed {
                    self.bar.suspend(|| {
                        note(format_args!("Carrying on with the crawl of {}.", Plain(site)));
                    });
                }
            }
            CrawlEvent::Progress(Progress { read, queued, .. }) if !self.bar.is_hidden() => {
                self.bar.update(|state| {
                    state.set_len(read + queued);
                    state.set_pos(read);
                });
            }
            CrawlEvent::Progress(_) => {}
            CrawlEvent::Failed(failure) => {
                self.failures += 1;
                if self.failures <= FAILURES_SHOWN {
                    self.bar.suspend(|| warn(failure));
                } else {
                    tracing::debug!("{failure}");
                }
            }
            CrawlEvent::Waiting(error) => {
                self.bar.suspend(|| note_wait(error));
            }
            CrawlEvent::Publishing => {
                self.bar.suspend(|| tracing::debug!("publishing"));
                self.bar.set_message("indexing");
            }
            CrawlEvent::Published => self.bar.set_message(""),
        }
    }
}

/// Says why work that will go on is held up.
pub fn note_wait(cause: impl std::fmt::Display) {
    tracing::info!("waiting: {cause}");
}

impl Drop for CrawlBar {
    fn drop(&mut self) {
        self.bar.finish_and_clear();
    }
}
