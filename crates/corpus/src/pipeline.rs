//! Keeping every core busy with pages that one connection reads.

use std::collections::BTreeMap;
use std::ops::ControlFlow;
use std::panic::{AssertUnwindSafe, catch_unwind, resume_unwind};
use std::sync::mpsc::channel;

use trawline_model::StoreError;

/// The pages that are handed to a thread at a time.
const BATCH: usize = 8;
/// The batches under way for each thread.
const BATCHES_PER_THREAD: usize = 8;

/// Runs `read` for each batch on this thread, `work` for each item on rayon's pool, and `gather` on
/// this thread, in the order of `items`. A slow item holds up `gather`, but no other thread.
pub fn pipeline<I: Sync, R: Send, T: Send>(
    items: &[I],
    read: impl Fn(&[I]) -> Result<Vec<R>, StoreError>,
    work: impl Fn(&I, R) -> Result<T, StoreError> + Sync,
    mut gather: impl FnMut(T) -> ControlFlow<()>,
) -> Result<(), StoreError> {
    let (work, (sender, receiver)) = (&work, channel());
    rayon::in_place_scope_fifo(|scope| {
        let mut batches = items.chunks(BATCH).enumerate();
        let (mut under_way, mut next, mut early) = (0, 0, BTreeMap::new());
        loop {
            let room = BATCHES_PER_THREAD * rayon::current_num_threads() - under_way;
            for (number, batch) in batches.by_ref().take(room) {
                let inputs = read(batch)?;
                let results = batch.iter().zip(inputs).map(|(item, input)| work(item, input));
                let sender = sender.clone();
                // A panic travels with the results, or this thread would wait for them for ever.
                scope.spawn_fifo(move |_| {
                    let results =
                        catch_unwind(AssertUnwindSafe(|| results.collect::<Result<Vec<T>, _>>()));
                    drop(sender.send((number, results)));
                });
                under_way += 1;
            }
            let Some((number, results)) = (under_way > 0).then(|| receiver.recv().ok()).flatten()
            else {
                return Ok(());
            };
            under_way -= 1;
            early.insert(number, results.unwrap_or_else(|panic| resume_unwind(panic))?);
            while let Some(results) = early.remove(&next) {
                next += 1;
                if results.into_iter().try_for_each(&mut gather).is_break() {
                    return Ok(());
                }
            }
        }
    })
}
