//! Leaves out the faults that an earlier audit reported.
//!
//! A fault is known by its kind, its address and each of its pages, relative to the site's root.
//! So an edit that moves a line, or a preview on another port, makes no fault new, while a new page
//! with an old broken link does.

use std::borrow::Cow;

use foldhash::{HashMap, HashSet};
use percent_encoding::percent_decode_str;
use serde::Deserialize;

use crate::{Audit, Fault, FaultKind};

/// The fields of a [`Fault`] that say which it is.
#[derive(Debug, Deserialize)]
pub struct KnownFault {
    kind: FaultKind,
    url: String,
    #[serde(default)]
    pages: Vec<String>,
    #[serde(default)]
    site: String,
    root: Option<String>,
}

/// The faults of an earlier audit, by site.
#[derive(Debug, Default)]
pub struct Baseline(HashMap<String, Vec<KnownFault>>);

impl FromIterator<KnownFault> for Baseline {
    fn from_iter<I: IntoIterator<Item = KnownFault>>(faults: I) -> Self {
        let mut baseline = Self::default();
        for fault in faults {
            baseline.0.entry(fault.site.clone()).or_default().push(fault);
        }
        baseline
    }
}

/// A kind, an address that is linked to or else nothing, and a page.
type Key<'a> = (FaultKind, Cow<'a, str>, Cow<'a, str>);

impl Baseline {
    /// Removes what is known from `audits`. A lone site may have had another name.
    pub fn subtract_from(&self, audits: &mut [Audit]) {
        let only = self.0.values().next().filter(|_| self.0.len() == 1 && audits.len() == 1);
        for audit in audits {
            let known = self.0.get(&audit.site).or(only).into_iter().flatten();
            let root = audit.root.clone();
            let known: HashSet<Key<'_>> = known
                .flat_map(|it| keys(it.kind, &it.url, &it.pages, it.root.as_ref().unwrap_or(&root)))
                .collect();
            let before = audit.faults.len();
            audit.faults.retain_mut(|fault| keep_new(fault, &known, &root));
            audit.known = (before - audit.faults.len()) as u64;
        }
    }
}

/// Leaves a link's fault only its new pages. Returns whether anything of `fault` is new.
fn keep_new(fault: &mut Fault, known: &HashSet<Key<'_>>, root: &str) -> bool {
    let is_new: Vec<bool> =
        keys(fault.kind, &fault.url, &fault.pages, root).map(|key| !known.contains(&key)).collect();
    if fault.kind.is_about_links() {
        let occurrences = std::mem::take(&mut fault.occurrences).into_iter().zip(&is_new);
        fault.set_occurrences(occurrences.filter(|it| *it.1).map(|it| it.0).collect());
    }
    is_new.contains(&true)
}

/// A key for each page of a fault. Which page stands for a group may change, so none is singled out.
fn keys<'a>(
    kind: FaultKind,
    url: &'a str,
    pages: &'a [String],
    root: &'a str,
) -> impl Iterator<Item = Key<'a>> {
    let (target, own) = if kind.is_about_links() { (url, None) } else { ("", Some(url)) };
    let pages = pages.iter().map(String::as_str).chain(own);
    pages.map(move |page| (kind, relative(target, root), relative(page, root)))
}

/// An address, decoded, without the site's root or, failing that, without the site's origin.
pub(crate) fn relative<'a>(url: &'a str, root: &str) -> Cow<'a, str> {
    let origin = root.match_indices('/').nth(2).map(|(slash, _)| &root[..slash]);
    let on_host = || url.strip_prefix(origin?).filter(|path| path.starts_with('/'));
    percent_decode_str(url.strip_prefix(root).or_else(on_host).unwrap_or(url)).decode_utf8_lossy()
}
