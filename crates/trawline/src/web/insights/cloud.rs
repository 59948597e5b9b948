//! The cloud, on the screen and as a download.

use std::sync::Arc;

use axum::extract::State;
use trawline_engine::cloud::{Options, Size};
use trawline_engine::{Error, Insights, OnMiss, Picture, WordCloud, WordsError};

use crate::http::params::Params;
use crate::http::problem::Problem;
use crate::http::{Access, App};
use crate::web::Screen;
use crate::web::download::download;
use crate::web::screen_url::{Chip, ScreenUrl};

const WORDS: usize = 100;
const CHOICES: [usize; 4] = [50, WORDS, 200, Insights::CLOUD_WORDS];

/// `insights.css` knows each word by these colours, and gives it another in the dark.
const PALETTE: &str = "#12355b,#c8431c,#0b7a7c,#2a6fb0,#9c6700";

/// The cloud's part of the screen.
pub(super) enum CloudPart {
    /// An SVG in which all text is escaped.
    Drawn(String),
    /// Why there is none.
    Blank(String),
}

impl CloudPart {
    pub fn new(insights: &Insights<'_>, screen_url: &ScreenUrl) -> Result<Option<Self>, Problem> {
        let link = Some(format!("{}&q=", screen_url.search("")));
        match insights
            .cloud(topic(&screen_url.params), &Picture { link, ..picture(&screen_url.params)? })
        {
            Ok(cloud) => Ok(cloud.map(|cloud| Self::Drawn(cloud.layout.to_svg()))),
            Err(Error::Words(WordsError::OffTopic(topic))) => {
                Ok(Some(Self::Blank(format!("no page is about “{topic}”; try other words"))))
            }
            Err(Error::Words(WordsError::OnlyStopWords | WordsError::NoText)) => {
                Ok(Some(Self::Blank("there is too little text to draw".to_owned())))
            }
            Err(error) if matches!(error, Error::Words(_)) || error.is_bad_request() => {
                Ok(Some(Self::Blank(error.to_string())))
            }
            Err(error) => Err(error.into()),
        }
    }
}

/// The links that choose the number of words.
pub(super) fn counts(screen_url: &ScreenUrl) -> Vec<Chip> {
    let chosen = screen_url.params.number("words", WORDS).ok();
    let chip = |count: usize| Chip {
        is_current: chosen == Some(count),
        ..screen_url.chip(&count.to_string(), ("words", &count.to_string()), &[])
    };
    CHOICES.map(chip).into()
}

/// The address of the cloud as a file.
pub(super) fn file(screen_url: &ScreenUrl, ending: &str) -> String {
    screen_url
        .at(format!("/insights/cloud.{ending}"), &["site", "page", "topic", "words"])
        .with(&[])
}

pub(super) async fn png(State(app): State<Arc<App>>, access: Access, params: Params) -> Screen {
    saved(app, access, params, |name, cloud| {
        let png = cloud.layout.to_png();
        Ok(download(&format!("{name}.png"), "image/png", png))
    })
    .await
}

pub(super) async fn svg(State(app): State<Arc<App>>, access: Access, params: Params) -> Screen {
    saved(app, access, params, |name, cloud| {
        Ok(download(&format!("{name}.svg"), "image/svg+xml", cloud.layout.to_svg()))
    })
    .await
}

async fn saved(
    app: Arc<App>,
    access: Access,
    params: Params,
    save: fn(&str, &WordCloud) -> Screen,
) -> Screen {
    app.costly(move |engine| {
        let site = params.required("site")?;
        access.check_site(site)?;
        let insights = engine.insights(site, params.get("page"), OnMiss::Compute)?;
        let cloud = insights.cloud(topic(&params), &picture(&params)?)?;
        save(&format!("{site}-cloud"), &*cloud.ok_or_else(Problem::nothing_published)?)
    })
    .await
}

fn topic(params: &Params) -> Option<&str> {
    params.get("topic").map(str::trim).filter(|topic| !topic.is_empty())
}

fn picture(params: &Params) -> Result<Picture, Problem> {
    let (words, most) = (params.number("words", WORDS)?, Insights::CLOUD_WORDS);
    if !(1..=most).contains(&words) {
        return Err(Problem::bad_request(format!("words must be from 1 to {most}")));
    }
    let (width, height) =
        if params.get("shape") == Some("tall") { (720, 960) } else { (1600, 680) };
    let look = Options {
        size: Size::new(width, height).map_err(Problem::internal)?,
        palette: PALETTE.parse().map_err(Problem::internal)?,
        rotated: 0.0,
        ..Options::default()
    };
    Ok(Picture { top: Some(words), look, ..Picture::default() })
}
