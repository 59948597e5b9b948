//! How a site's owner steers its ranking: boosts and pins.

use trawline_crawl::GlobList;
use trawline_model::{Boost, CrawlOptions, Pin};
use trawline_search::document::{default_boost, pin_key};
use trawline_text::Language;

/// The factors that `--boost` takes. Past them, scores would say nothing of how pages match.
const FACTORS: std::ops::RangeInclusive<f32> = 0.001..=100.0;

/// A `--boost` or `--pin` that can't be read.
#[derive(Debug, thiserror::Error)]
pub enum SteeringError {
    /// It is not a glob and a factor.
    #[error("write GLOB=FACTOR, with a factor from 0.001 to 100, such as 'blog/*=0.5'")]
    Boost,
    /// It is not a query and a page.
    #[error(
        "write QUERY=PAGE, with up to eight words and a page's id or address without an anchor, \
         such as 'pricing=plans.html'"
    )]
    Pin,
}

/// Reads `GLOB=FACTOR`.
///
/// # Errors
/// If either part is malformed.
pub fn parse_boost(text: &str) -> Result<Boost, SteeringError> {
    let (glob, factor) = text.rsplit_once('=').ok_or(SteeringError::Boost)?;
    let factor = factor.trim().parse().ok().filter(|factor| FACTORS.contains(factor));
    let boost = Boost { glob: glob.trim().to_owned(), factor: factor.ok_or(SteeringError::Boost)? };
    globs(&boost).filter(|_| !boost.glob.is_empty()).map(|_| boost).ok_or(SteeringError::Boost)
}

/// Reads `QUERY=PAGE`.
///
/// # Errors
/// If either part is malformed.
pub fn parse_pin(text: &str) -> Result<Pin, SteeringError> {
    let (query, page) = text.split_once('=').ok_or(SteeringError::Pin)?;
    let (query, page) = (query.trim(), page.trim());
    let is_valid = pin_key(query, Language::from_code("")).is_some()
        && !page.is_empty()
        && !page.contains('#');
    is_valid.then(|| Pin { query: query.into(), page: page.into() }).ok_or(SteeringError::Pin)
}

fn globs(boost: &Boost) -> Option<GlobList> {
    GlobList::new("--boost", std::slice::from_ref(&boost.glob)).ok()
}

/// The boosts and pins of one site.
#[derive(Default)]
pub(super) struct Steering {
    boosts: Vec<(GlobList, f32)>,
    pins: Vec<Pin>,
}

impl Steering {
    pub fn new(options: &CrawlOptions) -> Self {
        let boosts = options.boosts.iter().filter_map(|it| Some((globs(it)?, it.factor)));
        Self { boosts: boosts.collect(), pins: options.pins.clone() }
    }

    /// The product of the boosts that match a page and of its own `docsearch:pagerank`, at 100 of
    /// which it doubles. A page with neither has the factor of its kind.
    pub fn boost(&self, id: &str, title: &str, priority: i8) -> f32 {
        let matching = self.boosts.iter().filter(|it| it.0.matching(id).is_some()).map(|it| it.1);
        let own = (priority != 0).then(|| (f32::from(priority) / 100.0).exp2());
        let product = matching.chain(own).reduce(|a, b| a * b);
        product.map_or_else(
            || default_boost(id, title),
            |it| it.clamp(*FACTORS.start(), *FACTORS.end()),
        )
    }

    /// The queries that the page with this id and URL is pinned for.
    pub fn pins(&self, id: &str, url: &str) -> Vec<&str> {
        let names_it = |pin: &&Pin| {
            pin.page == url || pin.page.trim_start_matches('/') == id.trim_start_matches('/')
        };
        self.pins.iter().filter(names_it).map(|pin| pin.query.as_str()).collect()
    }
}
