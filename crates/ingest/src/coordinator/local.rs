//! The executor that fetches in this process, one site after another.

use std::collections::VecDeque;

use trawline_crawl::{Progress, RunOutcome};
use trawline_model::StoreWriter;

use super::{Coordinator, Executor, State};
use crate::{CrawlEvent, IngestError, StagedCrawl};

/// Fetches through the store's writer, and so holds the write lock from staging to publishing.
#[derive(Default)]
pub struct LocalExecutor {
    queue: VecDeque<usize>,
}

impl Executor for LocalExecutor {
    /// Another process would hold the write lock for as long as it crawled.
    fn is_free(&mut self, _: &str) -> Result<bool, IngestError> {
        Ok(true)
    }

    fn submit(
        &mut self,
        at: usize,
        _: &StagedCrawl,
        _: &mut dyn StoreWriter,
    ) -> Result<(), IngestError> {
        self.queue.push_back(at);
        Ok(())
    }

    fn run(&mut self, coordinator: &mut Coordinator<'_>) -> Result<(), IngestError> {
        while let Some(at) = self.queue.pop_front() {
            let Some(crawl) = coordinator.states[at].crawl().cloned() else { continue };
            let outcome = fetch(coordinator, at, &crawl);
            coordinator.end(at, outcome);
        }
        Ok(())
    }
}

/// Reads one site to its end, pausing for each early publish.
fn fetch(
    coordinator: &mut Coordinator<'_>,
    at: usize,
    crawl: &StagedCrawl,
) -> Result<(), IngestError> {
    let mut pages = 0;
    loop {
        // The sites that have been read do not wait for the end of a slow one.
        let has_pages = crawl.publishes_early()
            || coordinator.states.iter().any(|state| matches!(state, State::Fetched(..)));
        let Coordinator { lock, schedule, observe, .. } = &mut *coordinator;
        let should_pause = &mut |progress: Progress<'_>| {
            pages = progress.read;
            has_pages && progress.queued > 0 && schedule.is_due(schedule.elapsed(), pages)
        };
        let observe = &mut |event: CrawlEvent<'_>| observe(at, event);
        if crawl.fetch(lock.writer()?, observe, should_pause)? == RunOutcome::Finished {
            return Ok(());
        }
        coordinator.publish_early_if_due(pages)?;
    }
}
