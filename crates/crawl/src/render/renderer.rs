//! Runs the scripts of pages that are empty without them, in the user's Chromium or Chrome.

use std::cell::RefCell;
use std::path::{Path, PathBuf};
use std::rc::Rc;
use std::time::Duration;

use tokio::sync::Semaphore;
use trawline_model::{CrawlOptions, FetchStatus, Status};

use super::browser::Browser;
use super::loader::ResourceLoader;
use super::locate;
use super::page_load::load_page;
use super::rendering::{Rendering, shown};
use super::tab::RenderError;
use crate::error::CrawlError;
use crate::fetch::fetcher::timeout_of;
use crate::limits;

/// Renders pages, a few at a time, in a browser that starts with the first and ends with this.
pub(crate) struct Renderer {
    program: PathBuf,
    browser: RefCell<Option<Rc<Browser>>>,
    tabs: Semaphore,
    timeout: Duration,
}

impl Renderer {
    /// The renderer of a crawl that has `--render`.
    pub fn of(options: &CrawlOptions, browser: Option<&Path>) -> Result<Option<Self>, CrawlError> {
        if !options.render {
            return Ok(None);
        }
        Ok(Some(Self {
            program: locate::program(browser)?,
            browser: RefCell::default(),
            tabs: Semaphore::new(limits::TABS.into()),
            timeout: timeout_of(options)?,
        }))
    }

    /// The page at `url`, once its scripts have run.
    pub async fn render(
        &self,
        url: &str,
        loader: &impl ResourceLoader,
    ) -> Result<Rendering, FetchStatus> {
        let rendering = match self.attempt(1, url, loader).await {
            // Any open page may have crashed the browser. Each is retried alone, so that only that
            // page fails again.
            Err(RenderError::Browser(cause)) => {
                let mut again = self.attempt(limits::TABS, url, loader).await;
                if let Ok(rendering) = &mut again {
                    let page = shown(url);
                    rendering.warning = Some(format!("{page} needed a new browser: {cause}"));
                }
                again
            }
            other => other,
        };
        rendering.map_err(|error| match error {
            RenderError::Page(fetch_status) => fetch_status,
            RenderError::Browser(cause) => FetchStatus::new(Status::Unrendered, cause),
        })
    }

    async fn attempt(
        &self,
        tabs: u8,
        url: &str,
        loader: &impl ResourceLoader,
    ) -> Result<Rendering, RenderError> {
        let _tabs = self.tabs.acquire_many(tabs.into()).await;
        load_page(&*self.running()?, url, loader, self.timeout).await
    }

    fn running(&self) -> Result<Rc<Browser>, RenderError> {
        let mut slot = self.browser.borrow_mut();
        if let Some(browser) = slot.take().filter(|browser| browser.is_alive()) {
            return Ok(Rc::clone(slot.insert(browser)));
        }
        let browser = Browser::start(&self.program).map_err(|cause| {
            RenderError::Browser(format!("can't start {}: {cause}", self.program.display()))
        })?;
        Ok(Rc::clone(slot.insert(Rc::new(browser))))
    }
}
