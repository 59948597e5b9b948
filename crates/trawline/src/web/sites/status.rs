//! Each site's status, from what is stored of it and from its jobs.

use std::cmp::Reverse;

use trawline_engine::{
    Audience, Error, Job, JobKind, JobState, Loss, SiteRow, UnfinishedCrawl, UnfinishedState,
    is_web_address,
};

use crate::http::App;
use crate::web::filters::to_segment;

/// A site that is stored, or whose first crawl has been asked for.
#[derive(Default)]
pub(super) struct SiteStatus {
    pub stored: Option<SiteRow>,
    /// Its job that is next to end or, with none, the last that ended.
    pub job: Option<Job>,
    /// Its latest crawl by any process, if that was not published.
    pub unfinished: Option<UnfinishedCrawl>,
    /// Whether visitors can search it.
    pub is_public: bool,
    /// If its job is queued, the site or source of the job that runs.
    pub waits_for: Option<String>,
}

/// What a site is doing.
#[derive(Clone, Copy)]
pub(super) enum Phase<'a> {
    Ready,
    Crawling(&'a Job),
    Removing,
    Stopped,
    /// Its crawl has no recorded end: it was killed, or runs in another process.
    Interrupted,
    Refused(&'a Loss),
    Failed(&'a str),
}

/// The sites that are yet to be stored, newest first, and then the stored ones. `jobs` are newest first.
pub(super) fn site_statuses(
    stored: Vec<SiteRow>,
    unfinished: Vec<UnfinishedCrawl>,
    jobs: Vec<Job>,
) -> Vec<SiteStatus> {
    let mut all: Vec<_> = stored
        .into_iter()
        .map(|site| SiteStatus { stored: Some(site), ..SiteStatus::default() })
        .collect();
    for crawl in unfinished {
        match all.iter_mut().find(|site| site.name() == Some(&crawl.site)) {
            Some(site) => site.unfinished = Some(crawl),
            None => all.push(SiteStatus { unfinished: Some(crawl), ..SiteStatus::default() }),
        }
    }
    for job in jobs {
        match all.iter_mut().find(|site| site.owns(&job)) {
            Some(site) if site.job.is_none() || job.state.is_active() => {
                site.job = Some(job);
            }
            Some(_) => {}
            None => all.push(SiteStatus { job: Some(job), ..SiteStatus::default() }),
        }
    }
    all.retain(|site| site.stored.is_some() || site.unfinished.is_some() || site.is_coming());
    all.sort_by_key(|it| it.stored.is_none().then(|| Reverse(it.recency())).ok_or(()));
    all
}

impl SiteStatus {
    /// Every site. This reads the store, so it belongs in `App::blocking`.
    pub fn all(app: &App) -> Result<Vec<Self>, Error> {
        // In this order, the store has whatever a job that is done has published.
        let jobs = app.jobs.list()?;
        let running =
            jobs.iter().find(|job| job.state.is_active() && job.state != JobState::Queued);
        let running = running.map(|job| job.site.clone().unwrap_or_else(|| job.source.clone()));
        let public = app.engine.visible_sites(Audience::Public)?;
        let mut all = site_statuses(app.engine.sites()?, app.engine.unfinished_crawls()?, jobs);
        for site in &mut all {
            site.is_public = public.iter().any(|name| site.name() == Some(name));
            site.waits_for =
                running.clone().filter(|other| site.is_queued() && site.name() != Some(other));
        }
        Ok(all)
    }

    /// One site of [`SiteStatus::all`].
    pub fn of(app: &App, site: &str) -> Result<Self, Error> {
        let found = Self::all(app)?.into_iter().find(|it| it.name() == Some(site));
        found.ok_or_else(|| Error::UnknownSite(site.to_owned()))
    }

    /// A new site has no name until its crawl starts.
    pub fn name(&self) -> Option<&str> {
        let stored = self.stored.as_ref().map(|site| &*site.name);
        let unfinished = self.unfinished.as_ref().map(|crawl| &*crawl.site);
        stored.or(unfinished).or_else(|| self.job.as_ref()?.site.as_deref())
    }

    pub fn source(&self) -> &str {
        let stored = self.stored.as_ref().map(|site| &*site.source);
        let job = self.job.as_ref().filter(|job| job.kind == JobKind::Crawl);
        let unfinished = self.unfinished.as_ref().map(|crawl| &*crawl.spec.source);
        stored.or(job.map(|job| &*job.source)).or(unfinished).unwrap_or_default()
    }

    /// The address of its own screen, below which its actions are.
    pub fn address(&self) -> String {
        address(self.name().unwrap_or_default())
    }

    pub fn is_web(&self) -> bool {
        is_web_address(self.source())
    }

    /// Standard input can't be read again.
    pub fn can_recrawl(&self) -> bool {
        self.source() != "-"
    }

    /// Whether it has a stopped crawl that can carry on.
    pub fn can_resume(&self) -> bool {
        !self.is_busy() && self.unfinished.as_ref().is_some_and(|crawl| crawl.resumable)
    }

    pub fn is_busy(&self) -> bool {
        matches!(self.phase(), Phase::Crawling(_) | Phase::Removing)
    }

    pub fn is_stopped(&self) -> bool {
        matches!(self.phase(), Phase::Stopped | Phase::Interrupted)
    }

    pub fn is_queued(&self) -> bool {
        self.job.as_ref().is_some_and(|job| job.state == JobState::Queued)
    }

    pub fn phase(&self) -> Phase<'_> {
        // Another process may have crawled the site since.
        let is_outdated = |job: &Job| {
            self.stored.as_ref().zip(job.ended_at).is_some_and(|(site, end)| end < site.crawled_at)
        };
        let job = self.job.as_ref().filter(|job| !is_outdated(job));
        // The store's record outlasts a restart. A later job has none if it failed before staging.
        let is_newest = |crawl: &&UnfinishedCrawl| match job.map(|job| job.ended_at) {
            Some(None) => false,
            Some(Some(end)) => crawl.ended_at.is_none_or(|it| end.duration_since(it).as_secs() < 2),
            None => true,
        };
        if let Some(crawl) = self.unfinished.as_ref().filter(is_newest) {
            return match (crawl.state, &crawl.loss) {
                (_, Some(loss)) => Phase::Refused(loss),
                (UnfinishedState::Stopped, _) => Phase::Stopped,
                (UnfinishedState::Interrupted, _) => Phase::Interrupted,
                _ => Phase::Failed(crawl.error.as_deref().unwrap_or_default()),
            };
        }
        let Some(job) = job else { return Phase::Ready };
        match (job.state, &job.loss) {
            (JobState::Failed, Some(loss)) => Phase::Refused(loss),
            (JobState::Failed, None) => Phase::Failed(job.error.as_deref().unwrap_or_default()),
            (JobState::Stopped, _) => Phase::Stopped,
            (JobState::Done, _) => Phase::Ready,
            _ if job.kind == JobKind::Remove => Phase::Removing,
            _ => Phase::Crawling(job),
        }
    }

    /// The tone and the text of its badge.
    pub fn badge(&self) -> (&'static str, &'static str) {
        match self.phase() {
            Phase::Ready if self.stored.as_ref().is_some_and(|site| site.partial) => {
                ("warn", "Part read")
            }
            Phase::Ready => ("good", "Ready"),
            Phase::Crawling(job) => match job.state {
                JobState::Queued => ("", "Waiting"),
                JobState::Running => ("info", "Crawling"),
                _ => ("info", "Indexing"),
            },
            Phase::Removing => ("", "Removing"),
            Phase::Stopped | Phase::Interrupted => ("", "Stopped"),
            Phase::Refused(_) => ("warn", "Held back"),
            Phase::Failed(_) => ("bad", "Failed"),
        }
    }

    /// Orders the sites that are not stored by when they were last tried.
    fn recency(&self) -> (Option<u64>, Option<i64>) {
        let ended_at = self.unfinished.as_ref().and_then(|crawl| Some(crawl.ended_at?.as_second()));
        (self.job.as_ref().map(|job| job.id), ended_at)
    }

    fn owns(&self, job: &Job) -> bool {
        match (self.name(), &job.site) {
            (Some(name), Some(site)) => name == site,
            _ => self.source() == job.source,
        }
    }

    /// Whether a site that is not stored is to be shown: its last job is a crawl that began, or
    /// still may, and has not ended well.
    fn is_coming(&self) -> bool {
        self.job.as_ref().is_some_and(|job| match job.state {
            _ if job.kind == JobKind::Remove => false,
            JobState::Done => false,
            JobState::Stopped => job.site.is_some(),
            _ => true,
        })
    }
}

pub(super) fn address(site: &str) -> String {
    format!("/sites/{}", to_segment(site))
}
