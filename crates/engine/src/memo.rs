//! Results that are worked out once, however many ask for them at the same time.

use std::collections::VecDeque;
use std::hash::{Hash, Hasher};
use std::sync::{Arc, Mutex, OnceLock, PoisonError};

use xxhash_rust::xxh3::Xxh3Default;

use crate::Error;

/// What to do about a result that is slow to work out, and not yet known.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Patience {
    /// Do without it.
    None,
    /// Work it out, or wait for whoever is doing so.
    Wait,
}

/// The `N` results that were last used.
pub(crate) struct Memo<T, const N: usize>(Mutex<VecDeque<(u64, Arc<Slot<T>>)>>);

struct Slot<T> {
    value: OnceLock<Arc<T>>,
    /// Held while the value is worked out.
    turn: Mutex<()>,
}

/// The key of a result, from all that it depends on.
pub(crate) fn key(parts: impl Hash) -> u64 {
    let mut hasher = Xxh3Default::new();
    parts.hash(&mut hasher);
    hasher.finish()
}

impl<T, const N: usize> Default for Memo<T, N> {
    fn default() -> Self {
        Self(Mutex::default())
    }
}

impl<T, const N: usize> Memo<T, N> {
    /// The result, which `make` works out unless another thread has or is about to.
    pub fn get(&self, key: u64, make: impl FnOnce() -> Result<T, Error>) -> Result<Arc<T>, Error> {
        let slot = self.slot(key);
        // Whoever has the turn may need rayon's pool, so the pool's own threads never wait for it.
        let may_wait = slot.value.get().is_none() && rayon::current_thread_index().is_none();
        let _turn = may_wait.then(|| slot.turn.lock().unwrap_or_else(PoisonError::into_inner));
        if let Some(value) = slot.value.get() {
            return Ok(Arc::clone(value));
        }
        let value = make()?;
        Ok(Arc::clone(slot.value.get_or_init(|| Arc::new(value))))
    }

    /// As [`Memo::get`]; but without patience, only a result that is known.
    pub fn within(
        &self,
        patience: Patience,
        key: u64,
        make: impl FnOnce() -> Result<T, Error>,
    ) -> Result<Option<Arc<T>>, Error> {
        match patience {
            Patience::None => Ok(self.slot(key).value.get().cloned()),
            Patience::Wait => self.get(key, make).map(Some),
        }
    }

    /// Keeps a result that was found elsewhere.
    pub fn put(&self, key: u64, value: T) -> Arc<T> {
        Arc::clone(self.slot(key).value.get_or_init(|| Arc::new(value)))
    }

    fn slot(&self, key: u64) -> Arc<Slot<T>> {
        let mut slots = self.0.lock().unwrap_or_else(PoisonError::into_inner);
        let known = slots.iter().position(|(other, _)| *other == key);
        let slot = known.and_then(|at| slots.remove(at)).map_or_else(
            || Arc::new(Slot { value: OnceLock::new(), turn: Mutex::default() }),
            |(_, slot)| slot,
        );
        slots.push_front((key, Arc::clone(&slot)));
        slots.truncate(N);
        slot
    }
}

#[cfg(test)]
mod tests {
    use std::sync::atomic::{AtomicU32, Ordering};

    use super::*;

    fn known<const N: usize>(memo: &Memo<u32, N>, key: u64) -> Option<u32> {
        memo.within(Patience::None, key, || unreachable!()).unwrap().map(|value| *value)
    }

    #[test]
    fn many_askers_cause_one_piece_of_work() {
        let (memo, runs) = (Memo::<u32, 2>::default(), AtomicU32::new(0));
        let make = || {
            assert_eq!(known(&memo, 1), None, "the impatient neither wait nor work");
            Ok(runs.fetch_add(1, Ordering::Relaxed))
        };
        std::thread::scope(|scope| {
            for _ in 0..8 {
                scope.spawn(|| assert_eq!(*memo.get(1, make).unwrap(), 0));
            }
        });
        assert_eq!(runs.into_inner(), 1);
    }

    #[test]
    fn neither_a_failure_nor_the_least_used_result_is_kept() {
        let memo = Memo::<u32, 2>::default();
        assert!(memo.get(1, || Err(Error::Stopped)).is_err());
        for key in [1, 2, 1, 3] {
            memo.get(key, || Ok(7)).unwrap();
        }
        assert_eq!([known(&memo, 1), known(&memo, 3), known(&memo, 2)], [Some(7), Some(7), None]);
    }
}
