//! Keeping every core busy with pages that one connection reads.

use std::collections::VecDeque;
use std::ops::ControlFlow;
use std::sync::mpsc::sync_channel;

use rayon::prelude::*;
use trawline_model::StoreError;

/// The pages that are handed to the pool at a time, for each of its threads.
const BATCH_PER_THREAD: usize = 16;
/// The batches under way, so that one slow page leaves no thread idle.
const BATCHES_AHEAD: usize = 4;

/// For each item, runs `read` on this thread, `work` on rayon's pool, and `gather` on this thread
/// again, in the order of `items`.
pub(super) fn pipeline<I: Sync, R: Send, T: Send>(
    items: &[I],
    read: impl Fn(&I) -> Result<R, StoreError>,
    work: impl Fn(&I, R) -> Result<T, StoreError> + Sync,
    mut gather: impl FnMut(T) -> ControlFlow<()>,
) -> Result<(), StoreError> {
    let work = &work;
    rayon::in_place_scope_fifo(|scope| {
        let mut batches = items.chunks(BATCH_PER_THREAD * rayon::current_num_threads());
        let mut pending = VecDeque::new();
        loop {
            for batch in batches.by_ref().take(BATCHES_AHEAD - pending.len()) {
                let inputs = batch.iter().map(&read).collect::<Result<Vec<R>, _>>()?;
                let (sender, receiver) = sync_channel::<Result<Vec<T>, _>>(1);
                pending.push_back(receiver);
                // Sending fails only if the pipeline has ended early, and wants no more.
                scope.spawn_fifo(move |_| {
                    drop(
                        sender.send(
                            batch
                                .par_iter()
                                .zip(inputs)
                                .map(|(item, input)| work(item, input))
                                .collect(),
                        ),
                    );
                });
            }
            // A batch that sends nothing has panicked, which the scope passes on.
            let Some(Ok(results)) = pending.pop_front().map(|receiver| receiver.recv()) else {
                return Ok(());
            };
            if results?.into_iter().try_for_each(&mut gather).is_break() {
                return Ok(());
            }
        }
    })
}
