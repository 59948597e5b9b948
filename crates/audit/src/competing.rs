//! Keyword cannibalisation: pages that lead with the same keyphrase.
//!
//! Keyphrases are costly to compute, so titles come first: only a page whose title shares a phrase with a few
//! others is read again.

use std::collections::BTreeMap;
use std::ops::ControlFlow;
use std::sync::{Mutex, PoisonError};

use foldhash::{HashMap, HashSet};
use trawline_corpus::{pipeline, strip_boilerplate};
use trawline_model::{PackedPage, Published, Site, StoreError};
use trawline_phrases::{Corpus, Options, Phrase};

use crate::content::of_group;
use crate::profile::Profile;
use crate::{Fault, FaultKind};

/// A phrase in more titles than this names the site or a series, which no page competes for.
const MAX_COMPETITORS: usize = 5;
/// A page is about one of its best few keyphrases, if its title has that too.
const LEADING_PHRASES: usize = 3;
/// A title and a heading mention a phrase twice, so this many means that the text does too.
const MENTIONS: u64 = 3;

type Page<'a> = &'a Profile<'a>;

/// The key of a phrase, within a variant.
type PhraseKey<'a> = (u64, &'a (String, String));

/// The groups of competitors among `pages`, which come highest rank first.
pub(crate) fn find(
    store: &dyn Published,
    site: &Site,
    pages: &[Page<'_>],
) -> Result<Vec<Fault>, StoreError> {
    let contested = contested(pages);
    let mut places: Vec<usize> = contested.values().flatten().copied().collect();
    places.sort_unstable();
    places.dedup();

    let idle = Mutex::new(Vec::new());
    let mut groups: BTreeMap<PhraseKey<'_>, (String, Vec<Page<'_>>)> = BTreeMap::new();
    pipeline(
        &places,
        |batch| store.contents(&batch.iter().map(|&at| pages[at].content).collect::<Vec<_>>()),
        |&at, packed| Ok(keyphrase(site, &packed, &idle)?.map(|phrase| (pages[at], phrase))),
        |found| {
            if let Some((page, Phrase { key, text, .. })) = found
                && contested.contains_key(&(key, &page.variant))
            {
                groups.entry((key, &page.variant)).or_insert((text, Vec::new())).1.push(page);
            }
            ControlFlow::Continue(())
        },
    )?;
    Ok(groups.into_values().filter_map(|(phrase, group)| fault(phrase, group)).collect())
}

/// The phrases that a few titles share, with the places of their pages. One word is a subject,
/// which many pages may rightly share.
fn contested<'a>(pages: &[Page<'a>]) -> HashMap<PhraseKey<'a>, Vec<usize>> {
    let mut titles = Corpus::new(Options::default());
    for page in pages {
        titles.add_text(&page.title, &page.language);
    }
    let mut by_phrase: HashMap<_, Vec<usize>> = HashMap::default();
    for (at, key) in titles.compounds() {
        let competitors = by_phrase.entry((key, &pages[at].variant)).or_default();
        competitors.extend((competitors.last() != Some(&at)).then_some(at));
    }
    by_phrase.retain(|_, competitors| (2..=MAX_COMPETITORS).contains(&competitors.len()));
    by_phrase
}

/// Each corpus caches stems, so `idle` ones are reused.
fn keyphrase(
    site: &Site,
    packed: &PackedPage,
    idle: &Mutex<Vec<Corpus>>,
) -> Result<Option<Phrase>, StoreError> {
    let mut page = packed.unpack()?;
    strip_boilerplate(&mut page, &site.boilerplate);
    let idle = || idle.lock().unwrap_or_else(PoisonError::into_inner);
    let mut corpus = idle().pop().unwrap_or_else(|| Corpus::new(Options::default()));
    corpus.clear();
    corpus.add_pages(&[page]);
    let leading = corpus.top(LEADING_PHRASES);
    idle().push(corpus);
    Ok(leading.into_iter().find(|phrase| phrase.in_title && phrase.count >= MENTIONS))
}

fn fault(phrase: String, mut group: Vec<Page<'_>>) -> Option<Fault> {
    // Pages with the same title are reported as duplicate titles instead.
    let mut seen = HashSet::default();
    group.retain(|page| seen.insert(page.title.to_lowercase()));
    let what = format!("the same keyphrase (“{phrase}”)");
    let fault = (group.len() > 1).then(|| of_group(FaultKind::Competing, &group, &what))?;
    Some(Fault { shared: Some(phrase), ..fault })
}
