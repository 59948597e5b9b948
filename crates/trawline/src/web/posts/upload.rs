//! Adding posts: a sheet, the choice of its columns, or one post.

use std::sync::Arc;

use askama::Template;
use axum::body::Bytes;
use axum::extract::multipart::{MultipartError, MultipartRejection};
use axum::extract::rejection::BytesRejection;
use axum::extract::{Multipart, Path, State};
use axum::http::{HeaderMap, StatusCode, header};
use axum::response::{IntoResponse, Redirect};
use trawline_engine::{Error, Post, PostColumns, Question, Sheet, SheetsError};

use super::{address, listing};
use crate::http::App;
use crate::http::params::Params;
use crate::http::problem::Problem;
use crate::web::{Screen, render};

/// The largest file, and room for the form around it.
pub(super) const MAX_BODY_BYTES: usize = Sheet::MAX_BYTES + (64 << 10);

#[derive(Template)]
#[template(path = "posts/question.html")]
struct QuestionPage<'a> {
    sheet: &'a Sheet,
    question: &'a Question,
}

impl QuestionPage<'_> {
    /// Each part of a post: its name, its label, and the column that is chosen for it.
    fn parts(&self) -> [(&'static str, &'static str, &str); 5] {
        let PostColumns { id, title, text, code, kind, .. } = &self.sheet.columns;
        let parts = [
            ("text", "Text", text),
            ("title", "Title", title),
            ("code", "Code", code),
            ("type", "Type", kind),
            ("id", "Id", id),
        ];
        parts.map(|(name, label, chosen)| (name, label, chosen.as_deref().unwrap_or_default()))
    }
}

pub(super) async fn sheet(
    State(app): State<Arc<App>>,
    headers: HeaderMap,
    form: Result<Multipart, MultipartRejection>,
) -> Screen {
    let added = match file(&headers, form).await {
        Ok((name, bytes)) => {
            Arc::clone(&app)
                .costly(move |engine| Ok(engine.sheets().add(&name, bytes.into())?))
                .await
        }
        Err(refusal) => Err(refusal),
    };
    shown(app, added).await
}

pub(super) async fn one(
    State(app): State<Arc<App>>,
    form: Result<Bytes, BytesRejection>,
) -> Screen {
    let added = Arc::clone(&app).blocking(move |engine| {
        let form = Params::from_form(&form?);
        let part = |name| form.get(name).unwrap_or_default().replace("\r\n", "\n");
        let post = Post { title: part("title"), text: part("text"), code: part("code") };
        if post.is_empty() {
            return Err(Problem::bad_request("the post is empty; paste its text"));
        }
        Ok(engine.sheets().add_post(&post)?)
    });
    shown(app, added.await).await
}

pub(super) async fn ask_columns(State(app): State<Arc<App>>, Path(id): Path<String>) -> Screen {
    app.costly(move |engine| {
        let sheet = engine.sheets().get(&id)?;
        Ok(render(&QuestionPage {
            sheet: &sheet,
            question: &engine.sheets().columns_question(&sheet)?,
        }))
    })
    .await
}

pub(super) async fn columns(
    State(app): State<Arc<App>>,
    Path(id): Path<String>,
    form: Result<Bytes, BytesRejection>,
) -> Screen {
    let added = Arc::clone(&app).costly(move |engine| {
        let form = Params::from_form(&form?);
        let [sheet, id_column, title, text, code, kind] =
            ["sheet", "id", "title", "text", "code", "type"]
                .map(|it| form.get(it).map(str::to_owned));
        let columns = PostColumns { sheet, id: id_column, title, text, code, kind };
        Ok(engine.sheets().choose_columns(&engine.sheets().get(&id)?, columns)?)
    });
    shown(app, added.await).await
}

/// Leads to the sheet that was added, or back to the forms with the reason why it was not.
async fn shown(app: Arc<App>, added: Result<Sheet, Problem>) -> Screen {
    match added {
        Ok(sheet) => Ok(Redirect::to(&address(&sheet.id)).into_response()),
        Err(refusal) if refusal.status.is_client_error() => listing(app, Some(refusal)).await,
        Err(problem) => Err(problem),
    }
}

/// The name and bytes of the form's file.
async fn file(
    headers: &HeaderMap,
    form: Result<Multipart, MultipartRejection>,
) -> Result<(String, Bytes), Problem> {
    let too_large = || Problem::from(Error::from(SheetsError::TooLarge));
    let no_file = || Problem::bad_request("no file came; choose a sheet, and send the form again");
    let broken = |error: MultipartError| match error.status() {
        StatusCode::PAYLOAD_TOO_LARGE => too_large(),
        _ => Problem::bad_request("the file did not arrive whole; send it again"),
    };
    let length = headers.get(header::CONTENT_LENGTH).and_then(|it| it.to_str().ok()?.parse().ok());
    if length > Some(MAX_BODY_BYTES) {
        return Err(too_large());
    }
    let mut form = form.map_err(|_| no_file())?;
    while let Some(field) = form.next_field().await.map_err(broken)? {
        if let Some(name) = field.file_name().filter(|name| !name.is_empty()).map(str::to_owned) {
            return Ok((name, field.bytes().await.map_err(broken)?));
        }
    }
    Err(no_file())
}
