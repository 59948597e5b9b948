//! Crawling sources in turn into a data folder, and publishing them together.
//!
//! A publish reads the outline of every stored page, so one for each source would take time in
//! proportion to the square of their number.

use std::sync::atomic::Ordering;

use trawline_crawl::Source;
use trawline_model::StoreWriter;

use super::known::{Known, Target};
use super::run::{Draft, Run};
use super::{CrawlEvent, CrawlRequest, CrawlSummary, Observer, Outcomes, all_failed};
use crate::{Engine, Error};

pub(super) fn crawl(
    engine: &Engine,
    requests: &[CrawlRequest],
    observe: &mut dyn FnMut(usize, CrawlEvent<'_>),
) -> Outcomes {
    let mut outcomes = Vec::with_capacity(requests.len());
    while let rest @ [next, ..] = &requests[outcomes.len()..] {
        let done = outcomes.len();
        // A wrong source is to be found before a data folder is made for it.
        match Source::parse(&next.source) {
            Ok(_) => outcomes.extend(
                round(engine, rest, &mut |at, event| observe(done + at, event))
                    .unwrap_or_else(|error| all_failed(error, rest)),
            ),
            Err(error) => outcomes.push(Err(error.into())),
        }
    }
    outcomes
}

/// Gives the outcomes of the requests up to the first whose site has been read already.
fn round(
    engine: &Engine,
    requests: &[CrawlRequest],
    observe: &mut dyn FnMut(usize, CrawlEvent<'_>),
) -> Result<Outcomes, Error> {
    let writer = &mut *engine.writer()?;
    let mut known = Known::load(writer)?;
    let mut runs: Vec<Result<(Run<'_>, CrawlSummary), Error>> = Vec::new();
    let (mut drafts, mut drafted) = (Vec::new(), Vec::new());
    for (at, request) in requests.iter().enumerate() {
        let target = known.resolve(request);
        let is_read =
            |it: &Target| runs.iter().flatten().any(|(run, _)| run.spec.name == it.spec.name);
        if target.as_ref().is_ok_and(is_read) {
            break;
        }
        let observe = &mut |event: CrawlEvent<'_>| observe(at, event);
        let read = target.and_then(|it| read(engine, writer, &mut known, request, it, observe));
        runs.push(read.map(|(run, draft, summary)| {
            drafts.push(draft);
            drafted.push(at);
            (run, summary)
        }));
    }

    let observe = &mut |event: CrawlEvent<'_>| drafted.iter().for_each(|&at| observe(at, event));
    engine.publish_drafts(writer, drafts, observe).inspect_err(|error| {
        runs.iter().flatten().for_each(|(run, _)| run.abandon(writer, error));
    })?;
    let report = |(run, summary): (Run<'_>, _)| run.report(writer, summary);
    Ok(runs.into_iter().map(|run| run.and_then(report)).collect())
}

/// Stages and reads one source, up to where it is fit to be published.
fn read<'a>(
    engine: &Engine,
    writer: &mut dyn StoreWriter,
    known: &mut Known,
    request: &'a CrawlRequest,
    target: Target,
    observe: Observer<'_>,
) -> Result<(Run<'a>, Draft, CrawlSummary), Error> {
    if request.stop.load(Ordering::Relaxed) {
        return Err(Error::Stopped);
    }
    let run = Run::stage(engine, writer, known, request, target, observe)?;
    let concluded = run.fetch(engine, writer, observe).and_then(|()| run.conclude(writer));
    let (draft, summary) = concluded.inspect_err(|error| run.abandon(writer, error))?;
    Ok((run, draft, summary))
}
