//! How likely the links of a page are to lead to the topic.
//!
//! A target gains from the words of the links to it and around them, and from a share of the
//! page's own relevance. The sum is squared, so that one good sign outweighs the many weak ones
//! that a link in every page's menu collects.

use foldhash::HashSet;
use trawline_model::{Link, LinkScore, LinkScorer, Page, PageScores};

use crate::Topic;
use crate::mentions::{TopicMatcher, is_heading};

/// The least relevance of a relevant page. Under the built-in rules one occurrence reaches it.
pub const RELEVANT: f64 = 0.02;

// The weight of the topic in each place.
const LINK_TEXT: f64 = 10.0;
const SAME_BLOCK: f64 = 0.5;
const DESCRIPTION: f64 = 0.3;
const HEADING: f64 = 0.2;
const FILE_NAME: f64 = 2.0;
const FOLDER_NAME: f64 = 0.5;
/// Each further sign of the topic adds less than the one before.
const DIMINISHING: f64 = 0.6;
/// The weight of a page's relevance for the pages that its content links to.
const CONTENT: f64 = 0.7;
/// The same for those in its navigation, such as its chapter and the next page.
const NAVIGATION: f64 = 0.5;
/// The same for the other parts of its series, such as the next page of a list.
const SERIES: f64 = 5.0;
/// A target whose many sections are linked to is a long page, and so says more of any topic. This
/// is the weight of the logarithm of their number.
const LENGTH: f64 = 0.3;
/// A block up to this long may be the label of the next, like a name in a table of classes.
const LABEL_BYTES: usize = 200;
/// What sites call a page that lists many others, by itself or among a few more words.
const DIRECTORIES: [&str; 11] = [
    "index",
    "contents",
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
const MAX_DIRECTORY_WORDS: usize = 5;

/// What a page's links to one target say.
#[derive(Clone, Copy, Default)]
struct LinkEvidence {
    /// The weighted occurrences of the topic in and around them.
    mentions: f64,
    /// The most prominent place of any of them.
    place: Option<Place>,
    /// The number of different fragments that they name.
    sections: f64,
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
    fn score_page(&self, url: &str, page: &Page) -> PageScores {
        let mut matcher = self.matcher(&page.metadata.language);
        let (found, weights) = matcher.scan_page(page);
        let relevance = self.score(found);
        let evidence = link_evidence(url, page, &contexts(page, &weights), &mut matcher);

        // The more targets share a kind of sign, the less it says of each.
        let sharing = |has: fn(&LinkEvidence) -> bool, power: f64| {
            let count =
                trawline_model::narrow(evidence.iter().filter(|evidence| has(evidence)).count());
            let share = f64::from(count.max(1)).powf(-power);
            move |evidence: &LinkEvidence| if has(evidence) { share } else { 0.0 }
        };
        let series = sharing(|evidence| evidence.in_series, 0.25);
        let content = sharing(|evidence| evidence.place == Some(Place::Content), 0.5);
        let navigation = sharing(|evidence| evidence.place == Some(Place::Navigation), 0.5);
        let link_score = |evidence: &LinkEvidence| {
            let inherited = CONTENT * content(evidence)
                + NAVIGATION * navigation(evidence)
                + SERIES * series(evidence);
            let own = evidence.mentions.powf(DIMINISHING);
            let length = 1.0 + LENGTH * evidence.sections.ln_1p();
            LinkScore {
                gain: ((own + relevance * inherited) * length).powi(2),
                names_topic: evidence.mentions >= DESCRIPTION,
                is_directory: evidence.is_directory,
            }
        };
        PageScores {
            is_relevant: relevance >= RELEVANT,
            links: evidence.iter().map(link_score).collect(),
        }
    }

    fn score_path(&self, path: &str) -> f64 {
        let path = path.trim_end_matches('/').trim_end_matches("/index.html");
        let (folder, file) = path.rsplit_once('/').unwrap_or(("", path));
        let name = file.rsplit_once('.').map_or(file, |(name, _ending)| name);
        let mut matcher = self.matcher("");
        FILE_NAME * matcher.weigh(name).min(1.0) + FOLDER_NAME * matcher.weigh(folder).min(1.0)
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

/// The evidence for each of a page's targets.
fn link_evidence(
    url: &str,
    page: &Page,
    contexts: &[Context],
    matcher: &mut TopicMatcher,
) -> Vec<LinkEvidence> {
    let links = &page.metadata.links;
    let mut all = vec![LinkEvidence::default(); links.targets.len()];
    let mut seen = HashSet::default();
    let leads_on = |link: &&Link| link.follow && ![url, ""].contains(&links.target(link));
    for link in links.items.iter().filter(leads_on) {
        let Some(evidence) = all.get_mut(link.target as usize) else { continue };
        let text = link.text.of(&links.strings).trim();
        let in_text = matcher.weigh(text);
        evidence.mentions += LINK_TEXT * in_text.min(1.0);
        evidence.is_directory |= names_directory(text);
        let fragment = link.fragment.of(&links.strings);
        evidence.sections +=
            f64::from(!fragment.is_empty() && seen.insert((link.target, fragment)));
        evidence.in_series = without_digits(url).eq(without_digits(links.target(link)));
        let Some(context) = link.block.and_then(|block| contexts.get(block as usize)) else {
            evidence.place.get_or_insert(Place::Navigation);
            continue;
        };
        let around = SAME_BLOCK * (context.own - in_text).clamp(0.0, 2.0);
        evidence.mentions += (around + DESCRIPTION * context.description) / context.links.sqrt();
        evidence.mentions += HEADING * context.heading;
        evidence.place = Some(Place::Content);
    }
    all
}

/// Whether a link's text is such as "Full index on one page". Capitals are code: "CREATE INDEX".
fn names_directory(text: &str) -> bool {
    if text.split(' ').count() > MAX_DIRECTORY_WORDS {
        return false;
    }
    let lower = text.to_lowercase();
    let has = |name: &str| {
        let stands_apart = |(before, after): (&str, &str)| {
            (before.is_empty() || before.ends_with(' '))
                && (after.is_empty() || after.starts_with(' '))
        };
        lower.split_once(name).is_some_and(stands_apart)
    };
    DIRECTORIES.contains(&&*lower)
        || text.contains(char::is_lowercase) && DIRECTORIES.into_iter().any(has)
}

fn without_digits(url: &str) -> impl Iterator<Item = u8> {
    url.bytes().filter(|byte| !byte.is_ascii_digit())
}
