//! Runs the scripts of pages that are empty without them, in the user's Chromium or Chrome.
//!
//! The `browser` (a `process`, found by `locate`) has no network. A `tab` hands its `traffic`
//! to a [`Supply`], which is the `web` under a crawl's rules or a `folder`, and waits
//! for the page to settle. Its `rendering` is then read like any page, with its `routes`.

mod browser;
mod cache;
mod folder;
mod locate;
mod process;
mod rendering;
mod routes;
mod supply;
mod tab;
mod traffic;
mod web;

use std::cell::RefCell;
use std::path::PathBuf;
use std::rc::Rc;
use std::time::Duration;

use tokio::sync::Semaphore;
use trawline_model::{FetchStatus, Status};

use self::browser::Browser;
pub(crate) use self::cache::Cache;
pub(crate) use self::folder::FolderSupply;
pub(crate) use self::rendering::Rendering;
use self::rendering::shown;
pub use self::routes::route_url;
pub(crate) use self::routes::{document_of, link_routes, with_route};
pub(crate) use self::supply::{Resource, Supply};
use self::tab::Setback;
pub(crate) use self::web::WebSupply;
use crate::{Crawl, CrawlError, fetch, limits};

/// Renders pages, a few at a time, in a browser that starts with the first and ends with this.
pub(crate) struct Renderer {
    program: PathBuf,
    browser: RefCell<Option<Rc<Browser>>>,
    tabs: Semaphore,
    timeout: Duration,
}

impl Renderer {
    /// The renderer of a crawl that has `--render`.
    pub fn of(crawl: &Crawl) -> Result<Option<Self>, CrawlError> {
        if !crawl.spec.options.render {
            return Ok(None);
        }
        Ok(Some(Self {
            program: locate::program(crawl.tools.browser.as_deref())?,
            browser: RefCell::default(),
            tabs: Semaphore::new(limits::TABS.into()),
            timeout: fetch::timeout_of(&crawl.spec.options)?,
        }))
    }

    /// The page at `url`, once its scripts have run.
    pub async fn render(&self, url: &str, supply: &impl Supply) -> Result<Rendering, FetchStatus> {
        let rendering = match self.attempt(1, url, supply).await {
            // Any open page may have been the cause. Alone, only that one fails again.
            Err(Setback::Browser(cause)) => {
                let mut again = self.attempt(limits::TABS, url, supply).await;
                if let Ok(rendering) = &mut again {
                    let page = shown(url);
                    rendering.warning = Some(format!("{page} needed a new browser: {cause}"));
                }
                again
            }
            other => other,
        };
        rendering.map_err(|setback| match setback {
            Setback::Page(fetch_status) => fetch_status,
            Setback::Browser(cause) => FetchStatus::new(Status::Unrendered, cause),
        })
    }

    async fn attempt(
        &self,
        tabs: u8,
        url: &str,
        supply: &impl Supply,
    ) -> Result<Rendering, Setback> {
        let _tabs = self.tabs.acquire_many(tabs.into()).await;
        tab::render(&*self.running()?, url, supply, self.timeout).await
    }

    fn running(&self) -> Result<Rc<Browser>, Setback> {
        let mut slot = self.browser.borrow_mut();
        if let Some(browser) = slot.take().filter(|browser| browser.is_alive()) {
            return Ok(Rc::clone(slot.insert(browser)));
        }
        let browser = Browser::start(&self.program).map_err(|cause| {
            Setback::Browser(format!("can't start {}: {cause}", self.program.display()))
        })?;
        Ok(Rc::clone(slot.insert(Rc::new(browser))))
    }
}
