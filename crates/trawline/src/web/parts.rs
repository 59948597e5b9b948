//! Screens that appear at once, and whose slow parts fill in.
//!
//! Such a screen is first drawn with what is known. If a part is pending, the browser asks for the
//! same address with `wait`: `parts.js` then swaps the parts in, and without it the page refreshes.

use std::sync::Arc;

use trawline_engine::{Engine, OnMiss};

use super::Screen;
use super::screen_url::ScreenUrl;
use crate::http::App;
use crate::http::params::Params;

/// Draws a screen from cached results or, with `wait`, computes the missing parts under the concurrency limit.
pub(super) async fn draw(
    app: Arc<App>,
    path: String,
    params: Params,
    screen: impl FnOnce(&Engine, ScreenUrl, OnMiss) -> Screen + Send + 'static,
) -> Screen {
    let screen_url = ScreenUrl::new(path, params.with("wait", None));
    if params.flag("wait")? {
        app.costly(move |engine| screen(engine, screen_url, OnMiss::Compute)).await
    } else {
        app.blocking(move |engine| screen(engine, screen_url, OnMiss::Skip)).await
    }
}
