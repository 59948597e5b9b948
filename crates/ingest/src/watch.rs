//! Notices when the folders and files that sites are read from have changed.

use std::collections::BTreeSet;
use std::mem::take;
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use std::time::{Duration, Instant};

use notify::event::{CreateKind, ModifyKind, RemoveKind};
use notify::{Config, Event, EventKind, EventKindMask, RecommendedWatcher, RecursiveMode, Watcher};
use trawline_crawl::{GlobList, PublishRules, Source, is_generator_config};
use trawline_model::Site;

use crate::commit::MAX_EDITS;
use crate::{CrawlRequest, IngestError, WatchError};

/// How long a source must be still, so that a save or a checkout is read once, and whole.
const DEBOUNCE: Duration = Duration::from_millis(200);
/// The longest that a change waits for a source that is never still.
const MAX_DELAY: Duration = Duration::from_secs(10);
/// How soon after something is printed a program such as `tee` has written it to a file.
const ECHO: Duration = Duration::from_secs(1);

/// A watch on some sources. It gathers changes from its start, also while they are being crawled.
pub struct Watch {
    watcher: RecommendedWatcher,
    state: Arc<Mutex<State>>,
}

/// A source that has changed.
#[derive(Debug, PartialEq, Eq)]
pub struct SourceChange {
    /// As the request spelled it.
    pub source: String,
    /// Whether files were only written to, and so soon after the last [`Watch::note_output`] that
    /// they may be a log of it. To print more about this change could then go on for ever.
    pub may_be_echo: bool,
    /// For [`CrawlRequest::changed_files`].
    pub files: Option<Vec<PathBuf>>,
}

struct State {
    roots: Vec<Root>,
    /// What this process writes itself. Reacting to it would never end.
    own_files: Vec<PathBuf>,
    refusal: Option<notify::Error>,
    last_output: Option<Instant>,
}

struct Root {
    /// As the request spelled it.
    source: String,
    path: PathBuf,
    /// The request's `--include` globs, and those that its site remembers.
    include: Vec<String>,
    /// The times of the first and the last change that have not been reported.
    changes: Option<(Instant, Instant)>,
    /// Whether it has itself been removed or replaced, which ends the system's watch on it.
    is_replaced: bool,
    /// Whether any of those changes was more than a write to a file that was there.
    is_rearranged: bool,
    /// The paths that have changed, unless they are many or some are unknown.
    paths: Option<BTreeSet<PathBuf>>,
    /// The file that was made last. An editor renames it to the one that it saves.
    newest_file: PathBuf,
}

impl Watch {
    /// Watches those requests' sources that are folders or files. Changes at or below `own_files` do
    /// not count, and nor do those to files that a crawl would pass over.
    pub fn start(
        requests: &[CrawlRequest],
        stored: &[Site],
        own_files: &[&Path],
    ) -> Result<Self, IngestError> {
        let root = |request: &CrawlRequest| {
            let source = Source::parse(&request.source).ok()?;
            let site = stored.iter().find(|site| site.spec.source == source.canonical());
            let mut options = site.map(|site| site.spec.options.clone()).unwrap_or_default();
            (request.tuning)(&mut options);
            match source {
                Source::Folder(path) | Source::File(path) => {
                    Some(Root::new(&request.source, path, options.include))
                }
                _ => None,
            }
        };
        let roots: Vec<Root> = requests.iter().filter_map(root).collect();
        if roots.is_empty() {
            // A path that is misspelled has a message of its own.
            requests.iter().try_for_each(|request| Source::parse(&request.source).map(drop))?;
            return Err(WatchError::NothingLocal.into());
        }
        let paths: Vec<PathBuf> = roots.iter().map(|root| root.path.clone()).collect();
        let own_files = own_files.iter().copied().filter_map(real_path).collect();
        let state =
            Arc::new(Mutex::new(State { roots, own_files, refusal: None, last_output: None }));

        let shared = Arc::clone(&state);
        // A crawl opens every file, and that is no change.
        let config =
            Config::default().with_follow_symlinks(false).with_event_kinds(EventKindMask::CORE);
        let watcher = RecommendedWatcher::new(move |event| lock(&shared).note(event), config);
        let mut watch = Self { watcher: watcher.map_err(WatchError::from)?, state };
        for parent in paths.iter().filter_map(|path| path.parent()) {
            // Only the folder above sees an editor replace a file, or a build replace a folder.
            drop(watch.watcher.watch(parent, RecursiveMode::NonRecursive));
        }
        paths.iter().try_for_each(|path| watch.follow(path))?;
        Ok(watch)
    }

    /// A source that has changed since it was last returned, and has now settled.
    ///
    /// After an error some changes may go unnoticed, but the watch goes on.
    pub fn settled(&mut self) -> Result<Option<SourceChange>, IngestError> {
        let mut state = lock(&self.state);
        if let Some(refusal) = state.refusal.take() {
            return Err(WatchError::from(refusal).into());
        }
        let Some((change, replaced)) = state.take_settled(Instant::now()) else {
            return Ok(None);
        };
        // The watcher's thread needs the lock before it can take a new path.
        drop(state);
        if let Some(path) = replaced {
            drop(self.watcher.unwatch(&path));
            if let Err(WatchError::Refused(refusal)) = self.follow(&path) {
                lock(&self.state).refusal = Some(refusal);
            }
        }
        Ok(Some(change))
    }

    /// Notes that the caller has just printed something.
    pub fn note_output(&self) {
        lock(&self.state).last_output = Some(Instant::now());
    }

    /// Notes that a crawl has failed, so that the next of each source must read all of it.
    pub fn note_failure(&self) {
        lock(&self.state).roots.iter_mut().for_each(|root| root.paths = None);
    }

    /// Reports a source as changed again after a delay, because the store was busy.
    pub fn retry(&self, source: &str) {
        let later = Instant::now() + MAX_DELAY;
        for root in lock(&self.state).roots.iter_mut().filter(|root| root.source == source) {
            root.changes.get_or_insert((later, later));
        }
    }

    fn follow(&mut self, path: &Path) -> Result<(), WatchError> {
        if path.is_dir() {
            self.watcher.watch(path, RecursiveMode::Recursive)?;
        }
        Ok(())
    }
}

impl State {
    /// A change that has settled by `now`, and the path that it has replaced, if any.
    fn take_settled(&mut self, now: Instant) -> Option<(SourceChange, Option<PathBuf>)> {
        self.roots.iter_mut().find_map(|root| {
            let (first, _) = (root.changes)
                .take_if(|(first, last)| now >= *last + DEBOUNCE || now >= *first + MAX_DELAY)?;
            let may_be_echo = !take(&mut root.is_rearranged)
                && self.last_output.is_some_and(|output| first < output + ECHO);
            let replaced = take(&mut root.is_replaced).then(|| root.path.clone());
            let paths = root.paths.replace(BTreeSet::new()).filter(|_| replaced.is_none());
            let files = paths.filter(|it| it.iter().all(|path| path.is_file())).map(Vec::from_iter);
            Some((SourceChange { source: root.source.clone(), may_be_echo, files }, replaced))
        })
    }

    fn note(&mut self, event: notify::Result<Event>) {
        let event = match event {
            Ok(event) => event,
            Err(error) if matches!(error.kind, notify::ErrorKind::MaxFilesWatch) => {
                self.refusal = Some(error);
                return self.roots.iter_mut().for_each(|root| root.paths = None);
            }
            // Such as a folder that was gone before it could be watched.
            Err(_) => return,
        };
        let is_own = |path: &&PathBuf| self.own_files.iter().any(|own| path.starts_with(own));
        let paths: Vec<&PathBuf> = event.paths.iter().filter(|path| !is_own(path)).collect();
        let now = Instant::now();
        for root in &mut self.roots {
            if let (EventKind::Create(CreateKind::File), [path]) = (event.kind, paths.as_slice()) {
                root.newest_file.clone_from(path);
            }
            let own = paths.iter().copied().filter(|path| root.is_changed_by(event.kind, path));
            let own: Vec<PathBuf> = own.cloned().collect();
            if event.need_rescan() || !own.is_empty() {
                root.paths.take_if(|known| event.need_rescan() || known.len() > MAX_EDITS);
                if let Some(known) = &mut root.paths {
                    known.extend(own);
                }
                root.changes = Some((root.changes.map_or(now, |(first, _)| first), now));
                root.is_replaced |= paths.contains(&&root.path);
                root.is_rearranged |=
                    !matches!(event.kind, EventKind::Modify(ModifyKind::Data(_) | ModifyKind::Any));
            }
        }
    }
}

impl Root {
    fn new(source: &str, path: PathBuf, include: Vec<String>) -> Self {
        Self {
            include,
            source: source.to_owned(),
            path,
            changes: None,
            is_replaced: false,
            is_rearranged: false,
            paths: Some(BTreeSet::new()),
            newest_file: PathBuf::new(),
        }
    }

    fn is_changed_by(&self, kind: EventKind, path: &Path) -> bool {
        let is_in_project = self.path.parent().is_some_and(|above| path.parent() == Some(above));
        if (is_in_project || path.starts_with(&self.path)) && is_generator_config(path) {
            return true;
        }
        let Ok(below) = path.strip_prefix(&self.path) else { return false };
        let may_be_folder = match kind {
            EventKind::Remove(kind) => kind != RemoveKind::File,
            EventKind::Modify(ModifyKind::Name(_)) => !path.is_file() && path != self.newest_file,
            _ => path.is_dir(),
        };
        let names: Vec<_> = below.iter().map(|name| name.to_string_lossy()).collect();
        let relative = names.join("/") + if may_be_folder && !names.is_empty() { "/" } else { "" };
        // The rules are read anew, as an earlier event may have changed them.
        GlobList::new("--include", &self.include).is_ok_and(|include| {
            PublishRules::new(&self.path, "", include).is_affected_by(&relative)
        })
    }
}

/// The path as events will spell it, though its last part may not exist yet.
fn real_path(path: &Path) -> Option<PathBuf> {
    let path = std::path::absolute(path).ok()?;
    path.ancestors().find_map(|above| {
        let rest = path.strip_prefix(above).ok()?;
        Some(above.canonicalize().ok()?.components().chain(rest.components()).collect())
    })
}

fn lock(state: &Mutex<State>) -> MutexGuard<'_, State> {
    state.lock().unwrap_or_else(PoisonError::into_inner)
}

#[cfg(test)]
mod tests {
    use notify::event::{CreateKind, DataChange};

    use super::*;

    /// Whether one event passes for an echo, if it comes this long after some output.
    fn may_be_echo(kind: EventKind, delay: Duration) -> bool {
        let roots = vec![Root::new("docs", "/docs".into(), Vec::new())];
        let mut state = State { roots, own_files: Vec::new(), refusal: None, last_output: None };
        state.note(Ok(Event::new(kind).add_path("/docs/log.txt".into())));
        let (changed, _) = state.roots[0].changes.unwrap();
        state.last_output = changed.checked_sub(delay);
        assert_eq!(state.take_settled(changed), None);
        state.take_settled(changed + DEBOUNCE).unwrap().0.may_be_echo
    }

    #[test]
    fn only_a_write_right_after_output_may_be_its_echo() {
        let write = EventKind::Modify(ModifyKind::Data(DataChange::Any));
        assert!(may_be_echo(write, ECHO / 2));
        assert!(!may_be_echo(write, ECHO * 2));
        assert!(!may_be_echo(EventKind::Create(CreateKind::File), ECHO / 2));
    }
}
