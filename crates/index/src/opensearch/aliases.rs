//! The indexes and aliases that a cluster has under one name. Aliases are the only record of
//! generations and builds.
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
pub(super) struct Alias {
    base: String,
    stage: &'static str,
    pub(super) generation: Generation,
    /// When it was made, since 1970. This also tells apart two tries at one generation.
    made: Duration,
}

impl Alias {
    pub(super) fn of_build(base: &str, generation: Generation) -> Self {
        Self { base: base.to_owned(), stage: BUILD, generation, made: now() }
    }

    /// The alias that replaces a build's alias when the build finishes.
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

impl fmt::Display for Alias {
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
pub(super) struct IndexList(pub(super) Vec<PhysicalIndex>);

/// One of OpenSearch's indexes.
pub(super) struct PhysicalIndex {
    pub(super) index: String,
    pub(super) shards: Option<u32>,
    /// Whether the alias of the published generation is on it.
    pub(super) is_published: bool,
    is_of_this_release: bool,
    pub(super) aliases: Vec<Alias>,
}

impl IndexList {
    /// Lists the indexes under `name`, all of which must have been made from `store`.
    pub(super) fn load(client: &Client, name: &str, store: &str) -> Result<Self, StoreError> {
        let path = format!("{name},{name}.*?ignore_unavailable=true&cluster_manager_timeout=5s");
        let found: BTreeMap<String, Value> = client.send(&Request::new(Method::GET, path))?;
        let mut indexes = Vec::new();
        for (index, about) in found {
            let (metadata, aliases) = (&about["mappings"]["_meta"]["trawline"], &about["aliases"]);
            let is_published = aliases.get(name).is_some();
            if metadata.is_null() && index != name && !is_published {
                continue;
            }
            if metadata["store"] != store {
                let whose =
                    if metadata.is_null() { "is not Trawline's" } else { "is another store's" };
                return Err(refused(format_args!(
                    "the index \"{name}\" in OpenSearch {whose}; check --store, or end --index \
                     with another name, as in http://HOST:9200/NAME"
                )));
            }
            let aliases = aliases.as_object().into_iter().flat_map(|aliases| aliases.keys());
            let shards = about["settings"]["index"]["number_of_shards"].as_str();
            indexes.push(PhysicalIndex {
                index,
                shards: shards.and_then(|shards| shards.parse().ok()),
                is_published,
                is_of_this_release: *metadata == layout::metadata(store),
                aliases: aliases.filter_map(|alias| Alias::parse(name, alias)).collect(),
            });
        }
        Ok(Self(indexes))
    }

    /// The alias of every build and generation, with its index.
    pub(super) fn aliases(&self) -> impl Iterator<Item = (&PhysicalIndex, &Alias)> {
        self.0
            .iter()
            .flat_map(|physical| physical.aliases.iter().map(move |alias| (physical, alias)))
    }

    pub(super) fn finished(&self, generation: Generation) -> Option<(&PhysicalIndex, &Alias)> {
        self.aliases().find(|(_, alias)| !alias.is_build() && alias.generation == generation)
    }

    /// A finished generation that this release can read.
    pub(super) fn readable(
        &self,
        generation: Generation,
    ) -> Result<(&PhysicalIndex, &Alias), StoreError> {
        match self.finished(generation) {
            Some(found) if found.0.is_of_this_release => Ok(found),
            Some(_) => Err(damaged("it was made by another release")),
            None => Err(damaged("OpenSearch does not have it")),
        }
    }
}
