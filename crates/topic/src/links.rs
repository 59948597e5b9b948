//! How likely the links of a page are to lead to the topic.
//!
//! A target gains from the words of the links to it and around them, and from a share of the
//! page's own relevance. The sum is squared, so that one good sign outweighs the many weak ones
//! that a link in every page's menu collects.

use trawline_model::{Appraisal, Link, LinkScorer, Page, Promise};

use crate::Topic;
use crate::mentions::{Finder, is_heading};

/// The least relevance of a relevant page. Under the built-in rules one occurrence reaches it.
pub const RELEVANT: f64 = 0.02;

// The weight of the topic in each place.
const LINK_TEXT: f64 = 10.0;
const SAME_BLOCK: f64 = 0.5;
const DESCRIPTION: f64 = 0.3;
const HEADING: f64 = 0.2;
const FILE_NAME: f64 = 6.0;
const FOLDER_NAME: f64 = 0.5;
/// Each further sign of the topic adds less than the one before.
const DIMINISHING: f64 = 0.6;
/// The weight of a page's relevance for the pages that its content links to.
const CONTENT: f64 = 1.5;
/// The same for those in its navigation, such as its chapter and the next page.
const NAVIGATION: f64 = 2.5;
/// The same for the other parts of its series, such as the next page of a list.
const SERIES: f64 = 20.0;
/// A block up to this long may be the label of the next, like a name in a table of classes.
const LABEL_BYTES: usize = 200;
/// What sites call the page that lists all others.
const DIRECTORIES: [&str; 14] = [
    "index",
    "general index",
    "a-z index",
    "contents",
    "table of contents",
    "sitemap",
    "site map",
    "all pages",
    "inhaltsverzeichnis",
    "stichwortverzeichnis",
    "plan du site",
    "índice",
    "索引",
    "目次",
];

/// What a page's links to one target say.
#[derive(Clone, Copy, Default)]
struct Signs {
    /// The weighted occurrences of the topic in and around them.
    evidence: f64,
    /// The most prominent place of any of them.
    place: Option<Place>,
    in_series: bool,
    is_directory: bool,
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Place {
    Navigation,
    Content,
}

/// What surrounds the links of one block.
struct Context {
    /// The occurrences in the block, links included.
    own: f64,
    /// Whether the block after it describes it and names the topic, from 0 to 1.
    description: f64,
    /// The same for the heading above it.
    heading: f64,
    links: f64,
}

impl LinkScorer for Topic {
    fn appraise(&self, url: &str, page: &Page) -> Appraisal {
        let mut finder = self.finder(&page.metadata.language);
        let (found, weights) = finder.survey(page);
        let relevance = self.score(found);
        let signs = signs(url, page, &contexts(page, &weights), &mut finder);

        // The more targets share a kind of sign, the less it says of each.
        let sharing = |has: fn(&Signs) -> bool, power: f64| {
            let count = trawline_model::narrow(signs.iter().filter(|signs| has(signs)).count());
            let share = f64::from(count.max(1)).powf(-power);
            move |signs: &Signs| if has(signs) { share } else { 0.0 }
        };
        let named = sharing(|signs| signs.evidence > 0.0, 0.25);
        let series = sharing(|signs| signs.in_series, 0.25);
        let content = sharing(|signs| signs.place == Some(Place::Content), 0.5);
        let navigation = sharing(|signs| signs.place == Some(Place::Navigation), 0.5);
        let promise = |signs: &Signs| {
            let inherited =
                CONTENT * content(signs) + NAVIGATION * navigation(signs) + SERIES * series(signs);
            let own = signs.evidence.powf(DIMINISHING) * named(signs);
            Promise {
                gain: (own + relevance * inherited).powi(2),
                names_topic: signs.evidence >= DESCRIPTION,
                is_directory: signs.is_directory,
            }
        };
        Appraisal { is_relevant: relevance >= RELEVANT, links: signs.iter().map(promise).collect() }
    }

    fn appraise_path(&self, path: &str) -> f64 {
        let path = path.trim_end_matches('/').trim_end_matches("/index.html");
        let (folder, file) = path.rsplit_once('/').unwrap_or(("", path));
        let name = file.rsplit_once('.').map_or(file, |(name, _ending)| name);
        let mut finder = self.finder("");
        FILE_NAME * finder.weigh(name).min(1.0) + FOLDER_NAME * finder.weigh(folder).min(1.0)
    }
}

/// The context of each block, given the occurrences in each.
fn contexts(page: &Page, weights: &[f64]) -> Vec<Context> {
    let mut heading = 0.0;
    let blocks = page.body.blocks.iter().zip(weights).enumerate();
    let contexts = blocks.map(|(at, (block, &own))| {
        if is_heading(block) {
            heading = own.min(1.0);
        }
        let next = weights.get(at + 1).filter(|_| block.text.len as usize <= LABEL_BYTES);
        Context { own, description: next.map_or(0.0, |next| next.min(1.0)), heading, links: 0.0 }
    });
    let mut contexts: Vec<_> = contexts.collect();
    for block in page.metadata.links.items.iter().filter_map(|link| link.block) {
        if let Some(context) = contexts.get_mut(block as usize) {
            context.links += 1.0;
        }
    }
    contexts
}

/// The signs of each of a page's targets.
fn signs(url: &str, page: &Page, contexts: &[Context], finder: &mut Finder) -> Vec<Signs> {
    let links = &page.metadata.links;
    let mut all = vec![Signs::default(); links.targets.len()];
    let leads_on = |link: &&Link| link.follow && ![url, ""].contains(&links.target(link));
    for link in links.items.iter().filter(leads_on) {
        let Some(signs) = all.get_mut(link.target as usize) else { continue };
        let text = link.text.of(&links.strings).trim();
        let in_text = finder.weigh(text);
        signs.evidence += LINK_TEXT * in_text.min(1.0);
        signs.is_directory |= DIRECTORIES.contains(&&*text.to_lowercase());
        signs.in_series = without_digits(url).eq(without_digits(links.target(link)));
        let Some(context) = link.block.and_then(|block| contexts.get(block as usize)) else {
            signs.place.get_or_insert(Place::Navigation);
            continue;
        };
        let around = SAME_BLOCK * (context.own - in_text).clamp(0.0, 2.0);
        signs.evidence += (around + DESCRIPTION * context.description) / context.links.sqrt();
        signs.evidence += HEADING * context.heading;
        signs.place = Some(Place::Content);
    }
    all
}

fn without_digits(url: &str) -> impl Iterator<Item = u8> {
    url.bytes().filter(|byte| !byte.is_ascii_digit())
}
