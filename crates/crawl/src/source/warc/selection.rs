//! Which of the captures in a source's archives make up its site.

use std::time::SystemTime;

use foldhash::HashMap;
use trawline_model::{FetchStatus, Status, StatusClass, UrlKey};

use super::capture::WarcCapture;
use crate::frontier::scope::{Globs, Scope, choose_root};

/// Passes on a URL's capture only if it supersedes those before, and resolves revisits.
pub(crate) struct CaptureSelection {
    /// Set if the source is one archive, until its start page has given it a scope.
    globs: Option<Globs>,
    /// The first URL, which stands for the one that the archiver was asked to start at.
    asked: Option<String>,
    scope: Option<Scope>,
    ranks: HashMap<UrlKey, CaptureRank>,
    /// The URL that has each body, by the hash of its digest.
    bodies: HashMap<u64, String>,
}

/// Any answer outranks a failure, and then the later one wins.
#[derive(Clone, Copy, PartialEq, PartialOrd)]
struct CaptureRank {
    is_answer: bool,
    date: Option<SystemTime>,
}

impl CaptureSelection {
    /// With `globs`, the captures are a site of their own, to which the globs apply.
    pub fn new(globs: Option<Globs>) -> Self {
        let (ranks, bodies) = Default::default();
        Self { globs, asked: None, scope: None, ranks, bodies }
    }

    /// Applies the scope to a capture. Returns `None` if an earlier capture of `url` outranks it.
    pub fn admit(&mut self, url: &str, capture: &mut WarcCapture) -> Option<()> {
        self.resolve_revisit(url, capture)?;
        let has_failed =
            |fetch_status: &FetchStatus| fetch_status.status.class() == StatusClass::Failed;
        let is_answer = !capture.answer.as_ref().is_err_and(has_failed);
        let rank = CaptureRank { is_answer, date: capture.date };
        let best = self.ranks.entry(UrlKey::of(url)).or_insert(rank);
        if rank < *best {
            return None;
        }
        *best = rank;

        let asked = self.asked.get_or_insert_with(|| url.to_owned());
        if capture.answer.is_ok() {
            self.bodies.extend(capture.digest.map(|digest| (digest, url.to_owned())));
            if let Some(globs) = self.globs.take() {
                let root = choose_root(asked, url, None);
                capture.root = Some(root.clone());
                self.scope = Some(Scope::new(root, None, globs));
            }
        }
        if let Some(fetch_status) = self.scope.as_ref().and_then(|scope| scope.judge(url, true)) {
            capture.answer = Err(fetch_status);
        }
        Some(())
    }

    /// Makes a revisit lead to the page with its body. `None` if that is the page itself.
    fn resolve_revisit(&self, url: &str, capture: &mut WarcCapture) -> Option<()> {
        let Some(revisit) = capture.revisit.take() else { return Some(()) };
        let by_digest = capture.digest.and_then(|digest| self.bodies.get(&digest));
        let is_here = |url: &&String| self.ranks.contains_key(&UrlKey::of(url));
        capture.answer = Err(match by_digest.or(revisit.original.as_ref().filter(is_here)) {
            Some(original) if original == url => return None,
            Some(original) => FetchStatus::new(Status::Redirect, original),
            None => FetchStatus::new(
                Status::Unreadable,
                "a revisit of a capture in another archive; crawl a folder that holds both",
            ),
        });
        Some(())
    }
}
