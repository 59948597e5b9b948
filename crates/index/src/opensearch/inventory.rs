//! What a cluster holds under one name. Aliases are the only record of generations and builds.
//!
//! | Name | Is |
//! |---|---|
//! | `NAME.TIME` | An index. There are two while a rebuild replaces one with the other |
//! | `NAME.build.GENERATION.TIME` | The alias that a build writes through |
//! | `NAME.generation.GENERATION.TIME` | The alias that a finished generation is read through |
//! | `NAME` | An alias for the pages of the published generation, for operators and their tools |

use std::collections::BTreeMap;
use std::fmt;
use std::time::{Duration, SystemTime};

use reqwest::Method;
use serde_json::Value;
use trawline_model::{Generation, StoreError};

use super::error::{damaged, refused};
use super::layout;
use super::transport::{Client, Request};

const BUILD: &str = "build";
const FINISHED: &str = "generation";

/// The alias of a build or of a finished generation.
#[derive(Clone)]
pub(super) struct Name {
    base: String,
    stage: &'static str,
    pub(super) generation: Generation,
    /// When it was made, since 1970. This also tells apart two tries at one generation.
    made: Duration,
}

impl Name {
    pub(super) fn of_build(base: &str, generation: Generation) -> Self {
        Self { base: base.to_owned(), stage: BUILD, generation, made: now() }
    }

    /// The alias that a build leaves when it finishes.
    pub(super) fn finished(&self) -> Self {
        Self { stage: FINISHED, made: now(), ..self.clone() }
    }

    pub(super) fn is_build(&self) -> bool {
        self.stage == BUILD
    }

    pub(super) fn age(&self) -> Duration {
        now().saturating_sub(self.made)
    }

    fn parse(base: &str, alias: &str) -> Option<Self> {
        let parts: Vec<&str> = alias.strip_prefix(base)?.split('.').collect();
        let ["", stage, generation, made] = parts[..] else { return None };
        Some(Self {
            base: base.to_owned(),
            stage: [BUILD, FINISHED].into_iter().find(|&known| known == stage)?,
            generation: Generation(generation.parse().ok()?),
            made: Duration::from_micros(made.parse().ok()?),
        })
    }
}

impl fmt::Display for Name {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Self { base, stage, generation, made } = self;
        write!(f, "{base}.{stage}.{}.{}", generation.0, made.as_micros())
    }
}

/// A name for a new index.
pub(super) fn new_index_name(base: &str) -> String {
    format!("{base}.{}", now().as_micros())
}

fn now() -> Duration {
    SystemTime::UNIX_EPOCH.elapsed().unwrap_or_default()
}

/// The indexes of one store.
pub(super) struct Inventory(pub(super) Vec<Holding>);

/// One of OpenSearch's indexes.
pub(super) struct Holding {
    pub(super) index: String,
    pub(super) shards: Option<u32>,
    /// Whether the alias of the published generation is on it.
    pub(super) is_published: bool,
    is_of_this_release: bool,
    pub(super) aliases: Vec<Name>,
}

impl Inventory {
    /// Lists what is under `name`, all of which must have been made from `store`.
    pub(super) fn take(client: &Client, name: &str, store: &str) -> Result<Self, StoreError> {
        let path = format!("{name},{name}.*?ignore_unavailable=true&cluster_manager_timeout=5s");
        let found: BTreeMap<String, Value> = client.send(&Request::new(Method::GET, path))?;
        let mut holdings = Vec::new();
        for (index, about) in found {
            let (stamp, aliases) = (&about["mappings"]["_meta"]["trawline"], &about["aliases"]);
            let is_published = aliases.get(name).is_some();
            if stamp.is_null() && index != name && !is_published {
                continue;
            }
            if stamp["store"] != store {
                let whose =
                    if stamp.is_null() { "is not Trawline's" } else { "is another store's" };
                return Err(refused(format_args!(
                    "the index \"{name}\" in OpenSearch {whose}; check --store, or end --index \
                     with another name, as in http://HOST:9200/NAME"
                )));
            }
            let aliases = aliases.as_object().into_iter().flat_map(|aliases| aliases.keys());
            let shards = about["settings"]["index"]["number_of_shards"].as_str();
            holdings.push(Holding {
                index,
                shards: shards.and_then(|shards| shards.parse().ok()),
                is_published,
                is_of_this_release: *stamp == layout::stamp(store),
                aliases: aliases.filter_map(|alias| Name::parse(name, alias)).collect(),
            });
        }
        Ok(Self(holdings))
    }

    /// Every build and generation, beside its index.
    pub(super) fn marks(&self) -> impl Iterator<Item = (&Holding, &Name)> {
        self.0.iter().flat_map(|holding| holding.aliases.iter().map(move |alias| (holding, alias)))
    }

    pub(super) fn finished(&self, generation: Generation) -> Option<(&Holding, &Name)> {
        self.marks().find(|(_, alias)| !alias.is_build() && alias.generation == generation)
    }

    /// A finished generation that this release can read.
    pub(super) fn readable(&self, generation: Generation) -> Result<(&Holding, &Name), StoreError> {
        match self.finished(generation) {
            Some(found) if found.0.is_of_this_release => Ok(found),
            Some(_) => Err(damaged("it was made by another release")),
            None => Err(damaged("OpenSearch does not have it")),
        }
    }
}
