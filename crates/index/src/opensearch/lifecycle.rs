//! Beginning a build, switching to its generation, and deleting what nobody reads any more.

use reqwest::Method;
use serde_json::{Value, json};
use trawline_model::{Generation, StoreError};

use super::OpenSearchIndex;
use super::aliases::{Alias, IndexList, PhysicalIndex, new_index_name};
use super::error::{refused, unavailable};
use super::layout::{self, generations};
use super::transport::{Client, Request};
use super::write::{Base, Builder};

/// The most availability zones that the default number of replicas is adapted to.
const MAX_ZONES: u32 = 4;

impl OpenSearchIndex {
    /// Ends any abandoned build, and begins the generation after `base`.
    pub(super) fn begin(&self, base: Generation) -> Result<Builder, StoreError> {
        let client = self.client.for_build();
        let mut indexes = self.indexes(&client)?;
        discard(&client, &mut indexes, |alias| alias.is_build() || alias.generation > base)?;

        let inherited = self.base(&indexes, base)?;
        let (index, inherited) = match inherited {
            Some((index, inherited)) => {
                roll_back_to(&client, &index, base)?;
                if let Some(replicas) = self.settings.replicas {
                    let settings = layout::fixed_replicas(replicas);
                    let path = format!("{index}/_settings");
                    client
                        .execute(&Request::json(Method::PUT, path, &settings))
                        .map_err(with_replicas_hint)?;
                }
                (index, inherited)
            }
            None => (self.create(&client, &indexes)?, Base::default()),
        };
        let alias = Alias::of_build(&self.settings.name, base.next());
        client
            .change_aliases(&[json!({ "add": { "index": index, "alias": alias.to_string() } })])?;
        Ok(Builder::new(client, index, alias, inherited))
    }

    /// The index and the pages of `generation`, or `None` if the next build must start from
    /// nothing.
    pub(super) fn base(
        &self,
        indexes: &IndexList,
        generation: Generation,
    ) -> Result<Option<(String, Base)>, StoreError> {
        let load = |(physical, alias): (&PhysicalIndex, &Alias)| {
            if self.settings.shards.is_some_and(|shards| Some(shards) != physical.shards) {
                return Ok(None);
            }
            let base = Base::load(&self.client.for_build(), &physical.index, alias)?;
            Ok(Some((physical.index.clone(), base)))
        };
        match indexes.readable(generation).and_then(load) {
            Err(StoreError::StaleIndex(_)) => Ok(None),
            outcome => outcome,
        }
    }

    fn create(&self, client: &Client, indexes: &IndexList) -> Result<String, StoreError> {
        let index = new_index_name(&self.settings.name);
        let before = indexes.0.last().and_then(|physical| physical.shards);
        let shards = self.settings.shards.or(before).unwrap_or(1);
        let create = |replicas| {
            let definition = layout::definition(&self.store, shards, replicas);
            let created = client.execute(&Request::json(Method::PUT, index.clone(), &definition));
            client.ok_if_exists(&index, created)
        };
        if let Some(replicas) = self.settings.replicas {
            create(layout::fixed_replicas(replicas)).map_err(with_replicas_hint)?;
        } else {
            // A cluster that balances copies over zones refuses any count but a multiple of the
            // zones. Reading their number from its settings would need further permissions.
            create(layout::auto_replicas(1)).or_else(|error| {
                let is_refused = matches!(error, StoreError::Refused(_));
                let is_made = |most| create(layout::auto_replicas(most)).is_ok();
                if is_refused && (2..MAX_ZONES).any(is_made) { Ok(()) } else { Err(error) }
            })?;
        }
        Ok(index)
    }

    /// Points the index's plain name at `generation`, and deletes the generations that were
    /// replaced more than `linger` ago.
    pub(super) fn switch_to(&self, generation: Generation) -> Result<(), StoreError> {
        let (client, name) = (&self.client, &self.settings.name);
        let mut indexes = self.indexes(client)?;
        if let Some((current, _)) = indexes.finished(generation) {
            let index = current.index.clone();
            let others = indexes.0.iter().filter(|it| it.is_published && it.index != index);
            let mut actions: Vec<Value> = others
                .map(|it| json!({ "remove": { "index": it.index, "alias": name } }))
                .collect();
            let filter = generations::pages_of(generation);
            actions.push(json!({ "add": { "index": index, "alias": name, "filter": filter } }));
            client.change_aliases(&actions)?;
            indexes.0.iter_mut().for_each(|it| it.is_published = it.index == index);
        }

        // A generation was replaced at about the time that the next was finished.
        let settled = indexes.aliases().map(|(_, alias)| alias).filter(|alias| {
            !alias.is_build()
                && alias.generation <= generation
                && alias.age() >= self.settings.linger
        });
        let oldest = settled.map(|alias| alias.generation).max().unwrap_or_default();
        let is_obsolete = |alias: &Alias| {
            alias.generation < oldest || alias.is_build() && alias.generation <= generation.next()
        };
        discard(client, &mut indexes, is_obsolete)?;
        match indexes.finished(oldest) {
            Some((physical, _)) => change_by_query(
                client,
                &physical.index,
                "_delete_by_query",
                json!({ "query": generations::obsolete_at(oldest) }),
            ),
            None => Ok(()),
        }
    }
}

impl Client {
    /// Changes aliases atomically.
    pub(super) fn change_aliases(&self, actions: &[Value]) -> Result<(), StoreError> {
        self.execute(&Request::json(
            Method::POST,
            "_aliases".into(),
            &json!({ "actions": actions }),
        ))
    }

    /// Treats the failure to create `name` as a success if it exists, as it does when a request is
    /// retried after a lost reply.
    pub(super) fn ok_if_exists(
        &self,
        name: &str,
        outcome: Result<(), StoreError>,
    ) -> Result<(), StoreError> {
        match outcome {
            Ok(()) | Err(StoreError::Unavailable(_)) => outcome,
            Err(error) => {
                self.execute(&Request::new(Method::GET, format!("{name}/_alias"))).or(Err(error))
            }
        }
    }
}

fn with_replicas_hint(error: StoreError) -> StoreError {
    let StoreError::Refused(message) = error else { return error };
    refused(format_args!(
        "{message}. If it balances copies over zones, replicas= in --index must be one less than a \
         multiple of their number"
    ))
}

/// Removes some aliases, and then the indexes that are left with none.
fn discard(
    client: &Client,
    indexes: &mut IndexList,
    is_obsolete: impl Fn(&Alias) -> bool,
) -> Result<(), StoreError> {
    for PhysicalIndex { index, aliases, is_published, .. } in &mut indexes.0 {
        let remove =
            |alias: Alias| json!({ "remove": { "index": index, "alias": alias.to_string() } });
        let actions: Vec<Value> =
            aliases.extract_if(.., |it| is_obsolete(it)).map(remove).collect();
        let outcome = if aliases.is_empty() && !*is_published {
            client.execute(&Request::new(Method::DELETE, index.clone()))
        } else if actions.is_empty() {
            Ok(())
        } else {
            client.change_aliases(&actions)
        };
        // An index or alias that is already gone is not an error.
        if !matches!(outcome, Err(StoreError::StaleIndex(_))) {
            outcome?;
        }
    }
    Ok(())
}

/// Rolls back the writes of builds after `base` that were never published.
fn roll_back_to(client: &Client, index: &str, base: Generation) -> Result<(), StoreError> {
    client.refresh(index)?;
    change_by_query(
        client,
        index,
        "_delete_by_query",
        json!({ "query": generations::added_after(base) }),
    )?;
    let undelete =
        json!({ "query": generations::deleted_after(base), "script": generations::UNDELETE });
    change_by_query(client, index, "_update_by_query", undelete)
}

/// Runs `_delete_by_query` or `_update_by_query`.
#[expect(clippy::needless_pass_by_value, reason = "every caller makes the body for it")]
fn change_by_query(
    client: &Client,
    index: &str,
    verb: &str,
    body: Value,
) -> Result<(), StoreError> {
    let path = format!("{index}/{verb}?conflicts=proceed&refresh=true&scroll_size=100");
    let (client, request) = (client.for_by_query(), Request::json(Method::POST, path, &body));
    client.retry(|| {
        let reply: Value = client.once(&request)?;
        let is_done = reply["failures"] == json!([]) && reply["timed_out"] == false;
        if is_done { Ok(()) } else { Err(unavailable("some documents could not be cleared away")) }
    })
}
