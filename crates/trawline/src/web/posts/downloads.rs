//! A sheet's answers and gaps as workbooks.

use std::io;
use std::sync::{Arc, Weak};
use std::time::Duration;

use axum::body::Body;
use axum::extract::{Path, State};
use trawline_engine::{Engine, Error, OnMiss, Sheet, SheetsError};
use trawline_sheets::Format;

use super::request;
use crate::http::App;
use crate::http::params::Params;
use crate::web::Screen;
use crate::web::download::{XLSX, download};

/// After this long the reply begins without its workbook, so that no time limit ends it.
const HEAD_START: Duration = Duration::from_secs(5);

pub(super) async fn answers(
    State(app): State<Arc<App>>,
    Path(id): Path<String>,
    params: Params,
) -> Screen {
    workbook(app, id, "answers", move |engine, sheet, out, client| {
        let is_wanted = || client.strong_count() > 0;
        engine.sheets().write_answers(sheet, &request(&params), Format::Xlsx, out, &is_wanted)
    })
    .await
}

pub(super) async fn gaps(
    State(app): State<Arc<App>>,
    Path(id): Path<String>,
    params: Params,
) -> Screen {
    workbook(app, id, "gaps", move |engine, sheet, out, _| {
        let report = engine.sheets().gaps(sheet, &request(&params), OnMiss::Compute)?;
        Ok(report
            .map_or(Ok(()), |report| report.write(Format::Xlsx, out))
            .map_err(SheetsError::from)?)
    })
    .await
}

/// Replies with what `write` writes. Its last argument lasts for as long as the client waits.
async fn workbook(
    app: Arc<App>,
    id: String,
    what: &str,
    write: impl FnOnce(&Engine, &Sheet, &mut Vec<u8>, Weak<()>) -> Result<(), Error> + Send + 'static,
) -> Screen {
    let sheet = Arc::clone(&app).blocking(move |engine| Ok(engine.sheets().get(&id)?)).await?;
    let stem = std::path::Path::new(&sheet.name).file_stem().unwrap_or_default();
    let name = format!("{}-{what}.xlsx", stem.display());
    let mut work = Box::pin(async move {
        let client = Arc::new(());
        let (waits, mut bytes) = (Arc::downgrade(&client), Vec::new());
        app.costly(move |engine| Ok(write(engine, &sheet, &mut bytes, waits).map(|()| bytes)?))
            .await
    });
    let body = match tokio::time::timeout(HEAD_START, &mut work).await {
        Ok(bytes) => Body::from(bytes?),
        Err(_) => Body::from_stream(futures_util::stream::once(async {
            work.await.map_err(|problem| io::Error::other(problem.detail))
        })),
    };
    Ok(download(&name, XLSX, body))
}
