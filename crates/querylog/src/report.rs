//! The log's counters, summed over some days and sites.

use std::cmp::Reverse;
use std::collections::BTreeMap;

use jiff::Timestamp;
use serde::Serialize;
use trawline_model::{KeyValueStore, StoreError};
use utoipa::ToSchema;

use crate::counters::{self, Measure, TOTALS, day_of, first_day};

/// A hit is judged relevant unless another of its query was opened this many times as often.
const JUDGED_RATIO: u64 = 4;

/// Which searches a report covers. By default, all.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct SearchScope {
    /// Only those of this site.
    pub site: Option<String>,
    /// Only those of so many days, today included.
    pub days: Option<u16>,
}

/// A query and how often it was searched for.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, ToSchema)]
pub struct SearchCount {
    /// The query, in lower case.
    pub query: String,
    /// How often.
    pub count: u64,
}

/// A hit, and how often it was opened from the results of one query.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, ToSchema)]
pub struct OpenedHit {
    /// The query, in lower case.
    pub query: String,
    /// How often.
    pub count: u64,
    /// The hit's site.
    pub site: String,
    /// Its web address, else its id, with its anchor.
    pub url: String,
}

/// The searches of one site on one day. Those whose query is not kept count too.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, ToSchema)]
pub struct DayCounts {
    /// The day in UTC, as `2026-03-01`.
    pub day: String,
    /// The site that was searched, else that of the first hit; empty if there is neither.
    pub site: String,
    /// All of them.
    pub searches: u64,
    /// Those that found nothing.
    pub fruitless: u64,
    /// Those whose first hit lacks some word.
    pub weak: u64,
    /// Those that were corrected.
    pub corrected: u64,
    /// The hits that were opened.
    pub opened: u64,
}

/// A query with the hits that visitors opened, as `trawline eval` reads it.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, ToSchema)]
pub struct QueryJudgment {
    /// The query, in lower case.
    pub query: String,
    /// The hits, the most opened first.
    pub relevant: Vec<String>,
}

/// What visitors have searched for. Each list has the commonest or latest first.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, ToSchema)]
pub struct Searches {
    /// The counts by day and site.
    pub days: Vec<DayCounts>,
    /// All searches.
    pub commonest: Vec<SearchCount>,
    /// Those that found nothing.
    pub fruitless: Vec<SearchCount>,
    /// Those whose first hit lacks some word.
    pub weak: Vec<SearchCount>,
    /// Those that were corrected.
    pub corrected: Vec<SearchCount>,
    /// Those that had hits, less the hits that were opened from them.
    pub unopened: Vec<SearchCount>,
    /// The hits that were opened.
    pub opened: Vec<OpenedHit>,
    /// The same, by query.
    pub judgments: Vec<QueryJudgment>,
}

impl Searches {
    /// Sums what has been saved.
    pub fn read(store: &dyn KeyValueStore, scope: &SearchScope) -> Result<Self, StoreError> {
        let today = day_of(Timestamp::now());
        // No server may be saving searches any more. A store that is read-only is read all the same.
        counters::expire(store, today).ok();
        let first = scope.days.map(|days| first_day(today, days));
        let has_site = |site: &str| scope.site.as_ref().is_none_or(|wanted| wanted == site);
        let mut queries: foldhash::HashMap<String, DayCounts> = foldhash::HashMap::default();
        let mut opened: BTreeMap<[String; 3], u64> = BTreeMap::new();
        for (kind, measure, day) in counters::kinds(store)?.filter(|it| it.2 >= first) {
            for (name, count) in store.top(&kind, u32::MAX)? {
                let [query, site, url] = fields(&name);
                if has_site(site) {
                    let counts = queries.entry(query.to_owned()).or_default();
                    counts.add(measure, count);
                    // No opened hit was counted before days were, so these can't count as unopened.
                    counts.opened +=
                        if day.is_none() && measure == Measure::Searched { count } else { 0 };
                }
                if has_site(site) && measure == Measure::Opened {
                    *opened.entry([query, site, url].map(str::to_owned)).or_default() += count;
                }
            }
        }
        let mut days: BTreeMap<(Reverse<String>, String), DayCounts> = BTreeMap::new();
        for (name, count) in store.top(TOTALS, u32::MAX)? {
            let [day, site, measure] = fields(&name);
            let is_wanted = has_site(site) && day.parse().ok() >= first;
            if let Some(measure) = Measure::named(measure).filter(|_| is_wanted) {
                let key = (Reverse(day.to_owned()), site.to_owned());
                days.entry(key).or_default().add(measure, count);
            }
        }

        let list = |count: fn(&DayCounts) -> u64| {
            let counted = queries.iter().filter(|(_, counts)| count(counts) > 0);
            let mut list: Vec<_> = counted
                .map(|(query, it)| SearchCount { query: query.clone(), count: count(it) })
                .collect();
            list.sort_unstable_by(|a, b| b.count.cmp(&a.count).then_with(|| a.query.cmp(&b.query)));
            list
        };
        let hit =
            |([query, site, url], count): ([String; 3], _)| OpenedHit { query, count, site, url };
        let mut opened: Vec<OpenedHit> = opened.into_iter().map(hit).collect();
        opened.sort_by_key(|hit| Reverse(hit.count));
        Ok(Self {
            days: days
                .into_iter()
                .map(|((Reverse(day), site), it)| DayCounts { day, site, ..it })
                .collect(),
            commonest: list(|it| it.searches),
            fruitless: list(|it| it.fruitless),
            weak: list(|it| it.weak),
            corrected: list(|it| it.corrected),
            unopened: list(|it| it.searches.saturating_sub(it.fruitless + it.opened)),
            judgments: judgments(&opened),
            opened,
        })
    }

    /// Up to `limit` rows of each list, after its first `offset`.
    #[must_use]
    pub fn page(self, offset: usize, limit: usize) -> Self {
        fn page<T>(rows: Vec<T>, offset: usize, limit: usize) -> Vec<T> {
            rows.into_iter().skip(offset).take(limit).collect()
        }
        Self {
            days: page(self.days, offset, limit),
            commonest: page(self.commonest, offset, limit),
            fruitless: page(self.fruitless, offset, limit),
            weak: page(self.weak, offset, limit),
            corrected: page(self.corrected, offset, limit),
            unopened: page(self.unopened, offset, limit),
            opened: page(self.opened, offset, limit),
            judgments: page(self.judgments, offset, limit),
        }
    }
}

impl DayCounts {
    fn add(&mut self, measure: Measure, count: u64) {
        *match measure {
            Measure::Searched => &mut self.searches,
            Measure::Fruitless => &mut self.fruitless,
            Measure::Weak => &mut self.weak,
            Measure::Corrected => &mut self.corrected,
            Measure::Opened => &mut self.opened,
        } += count;
    }
}

/// The parts of a counter's name; empty where it has none.
fn fields(name: &str) -> [&str; 3] {
    let mut parts = name.splitn(3, '\t');
    std::array::from_fn(|_| parts.next().unwrap_or_default())
}

/// `opened` has the most opened first.
fn judgments(opened: &[OpenedHit]) -> Vec<QueryJudgment> {
    let (mut judgments, mut firsts) = (Vec::new(), foldhash::HashMap::default());
    for OpenedHit { query, count, url, .. } in opened {
        let &mut (at, most) = firsts.entry(query).or_insert((judgments.len(), *count));
        if at == judgments.len() {
            judgments.push(QueryJudgment { query: query.clone(), relevant: Vec::new() });
        }
        if count * JUDGED_RATIO > most {
            judgments[at].relevant.push(url.clone());
        }
    }
    judgments
}
