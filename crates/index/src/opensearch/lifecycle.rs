//! Beginning a build, switching to its generation, and deleting what nobody reads any more.

use reqwest::Method;
use serde_json::{Value, json};
use trawline_model::{Generation, StoreError};

use super::OpenSearchIndex;
use super::error::{refused, unavailable};
use super::inventory::{Holding, Inventory, Name, new_index_name};
use super::layout::{self, marks};
use super::transport::{Client, Request};
use super::write::{Base, Builder};

/// The most availability zones that the default number of replicas is adapted to.
const MAX_ZONES: u32 = 4;

impl OpenSearchIndex {
    /// Ends any build that was left, and begins the generation after `base`.
    pub(super) fn begin(&self, base: Generation) -> Result<Builder, StoreError> {
        let client = self.client.patient();
        let mut inventory = self.inventory(&client)?;
        discard(&client, &mut inventory, |alias| alias.is_build() || alias.generation > base)?;

        let inherited = self.base(&inventory, base)?;
        let (index, inherited) = match inherited {
            Some((index, inherited)) => {
                undo_after(&client, &index, base)?;
                if let Some(replicas) = self.settings.replicas {
                    let settings = layout::fixed_replicas(replicas);
                    let path = format!("{index}/_settings");
                    client
                        .order(&Request::json(Method::PUT, path, &settings))
                        .map_err(with_replicas_hint)?;
                }
                (index, inherited)
            }
            None => (self.create(&client, &inventory)?, Base::default()),
        };
        let alias = Name::of_build(&self.settings.name, base.next());
        client
            .change_aliases(&[json!({ "add": { "index": index, "alias": alias.to_string() } })])?;
        Ok(Builder::new(client, index, alias, inherited))
    }

    /// The index of `generation` and what it holds, unless the next build must start afresh.
    pub(super) fn base(
        &self,
        inventory: &Inventory,
        generation: Generation,
    ) -> Result<Option<(String, Base)>, StoreError> {
        let load = |(holding, alias): (&Holding, &Name)| {
            if self.settings.shards.is_some_and(|shards| Some(shards) != holding.shards) {
                return Ok(None);
            }
            let base = Base::load(&self.client.patient(), &holding.index, alias)?;
            Ok(Some((holding.index.clone(), base)))
        };
        match inventory.readable(generation).and_then(load) {
            Err(StoreError::StaleIndex(_)) => Ok(None),
            outcome => outcome,
        }
    }

    fn create(&self, client: &Client, inventory: &Inventory) -> Result<String, StoreError> {
        let index = new_index_name(&self.settings.name);
        let before = inventory.0.last().and_then(|holding| holding.shards);
        let shards = self.settings.shards.or(before).unwrap_or(1);
        let create = |replicas| {
            let definition = layout::definition(&self.store, shards, replicas);
            let created = client.order(&Request::json(Method::PUT, index.clone(), &definition));
            client.unless_there(&index, created)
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

    /// Gives `generation` the index's plain name, and deletes those that have lingered enough.
    pub(super) fn switch_to(&self, generation: Generation) -> Result<(), StoreError> {
        let (client, name) = (&self.client, &self.settings.name);
        let mut inventory = self.inventory(client)?;
        if let Some((current, _)) = inventory.finished(generation) {
            let index = current.index.clone();
            let others = inventory.0.iter().filter(|it| it.is_published && it.index != index);
            let mut actions: Vec<Value> = others
                .map(|it| json!({ "remove": { "index": it.index, "alias": name } }))
                .collect();
            let filter = marks::pages_of(generation);
            actions.push(json!({ "add": { "index": index, "alias": name, "filter": filter } }));
            client.change_aliases(&actions)?;
            inventory.0.iter_mut().for_each(|it| it.is_published = it.index == index);
        }

        // A generation was replaced at about the time that the next was finished.
        let settled = inventory.marks().map(|(_, alias)| alias).filter(|alias| {
            !alias.is_build()
                && alias.generation <= generation
                && alias.age() >= self.settings.linger
        });
        let oldest = settled.map(|alias| alias.generation).max().unwrap_or_default();
        let is_over = |alias: &Name| {
            alias.generation < oldest || alias.is_build() && alias.generation <= generation.next()
        };
        discard(client, &mut inventory, is_over)?;
        match inventory.finished(oldest) {
            Some((holding, _)) => sweep(
                client,
                &holding.index,
                "_delete_by_query",
                json!({ "query": marks::gone_by(oldest) }),
            ),
            None => Ok(()),
        }
    }
}

impl Client {
    /// Changes aliases, all at one moment.
    pub(super) fn change_aliases(&self, actions: &[Value]) -> Result<(), StoreError> {
        self.order(&Request::json(Method::POST, "_aliases".into(), &json!({ "actions": actions })))
    }

    /// A request that makes `name` fails when it is sent again because its reply was lost.
    pub(super) fn unless_there(
        &self,
        name: &str,
        outcome: Result<(), StoreError>,
    ) -> Result<(), StoreError> {
        match outcome {
            Ok(()) | Err(StoreError::Unavailable(_)) => outcome,
            Err(error) => {
                self.order(&Request::new(Method::GET, format!("{name}/_alias"))).or(Err(error))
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
    inventory: &mut Inventory,
    is_over: impl Fn(&Name) -> bool,
) -> Result<(), StoreError> {
    for Holding { index, aliases, is_published, .. } in &mut inventory.0 {
        let remove =
            |alias: Name| json!({ "remove": { "index": index, "alias": alias.to_string() } });
        let actions: Vec<Value> = aliases.extract_if(.., |it| is_over(it)).map(remove).collect();
        let outcome = if aliases.is_empty() && !*is_published {
            client.order(&Request::new(Method::DELETE, index.clone()))
        } else if actions.is_empty() {
            Ok(())
        } else {
            client.change_aliases(&actions)
        };
        // What is already gone needs no removing.
        if !matches!(outcome, Err(StoreError::StaleIndex(_))) {
            outcome?;
        }
    }
    Ok(())
}

/// Takes back what builds that were never published did to an index.
fn undo_after(client: &Client, index: &str, base: Generation) -> Result<(), StoreError> {
    client.refresh(index)?;
    sweep(client, index, "_delete_by_query", json!({ "query": marks::added_after(base) }))?;
    let revive = json!({ "query": marks::retired_after(base), "script": marks::REVIVE });
    sweep(client, index, "_update_by_query", revive)
}

/// Deletes or changes the documents that a query matches.
#[expect(clippy::needless_pass_by_value, reason = "every caller makes the body for it")]
fn sweep(client: &Client, index: &str, verb: &str, body: Value) -> Result<(), StoreError> {
    let path = format!("{index}/{verb}?conflicts=proceed&refresh=true&scroll_size=100");
    let (client, request) = (client.sweeping(), Request::json(Method::POST, path, &body));
    client.retry(|| {
        let reply: Value = client.once(&request)?;
        let is_done = reply["failures"] == json!([]) && reply["timed_out"] == false;
        if is_done { Ok(()) } else { Err(unavailable("some documents could not be cleared away")) }
    })
}
