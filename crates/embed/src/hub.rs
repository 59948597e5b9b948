//! Downloading models from Hugging Face into the user's cache.

use std::env;
use std::error::Error;
use std::fs::{self, File};
use std::io::{self, Write};
use std::ops::ControlFlow;
use std::path::{Path, PathBuf};
use std::time::Duration;

use reqwest::{Client, StatusCode, Url};

use crate::config::Config;
use crate::files::{self, Files};
use crate::tokenizer::Tokenizer;
use crate::weights::Weights;
use crate::{EmbedError, ModelName};

const CONNECT_TIMEOUT: Duration = Duration::from_secs(15);
/// A mirror may have to fetch a whole file before it sends the first byte.
const READ_TIMEOUT: Duration = Duration::from_mins(2);

/// A model hub, and the folder that its models are kept in.
#[derive(Clone)]
pub struct Hub {
    /// The hub's address.
    pub endpoint: String,
    /// The folder of downloaded models; `None` if the user has no home.
    pub cache: Option<PathBuf>,
    /// An access token, for private models.
    pub token: Option<String>,
    /// Whether downloads are ruled out.
    pub offline: bool,
}

/// How far the download of a model's weights has come.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Download {
    /// The bytes received.
    pub bytes: u64,
    /// The size of the file, if the hub tells it.
    pub total: Option<u64>,
}

impl Hub {
    /// The hub that `HF_ENDPOINT`, `HF_HOME`, `HF_TOKEN` and `HF_HUB_OFFLINE` describe.
    #[must_use]
    pub fn from_environment() -> Self {
        let text = |name| env::var(name).ok().filter(|value| !value.is_empty());
        let path = |name| env::var_os(name).filter(|value| !value.is_empty()).map(PathBuf::from);
        let caches = || path("XDG_CACHE_HOME").or_else(|| Some(env::home_dir()?.join(".cache")));
        let home = path("HF_HOME").or_else(|| Some(caches()?.join("huggingface")));
        Self {
            endpoint: text("HF_ENDPOINT").unwrap_or_else(|| "https://huggingface.co".to_owned()),
            cache: home.map(|home| home.join("trawline")),
            token: text("HF_TOKEN"),
            offline: text("HF_HUB_OFFLINE").is_some_and(|value| {
                ["1", "on", "yes", "true"].contains(&value.to_lowercase().as_str())
            }),
        }
    }

    /// The model's folder, if it needs no download.
    #[must_use]
    pub fn find(&self, model: &ModelName) -> Option<PathBuf> {
        match model {
            ModelName::Folder(folder) => Some(folder.clone()),
            ModelName::Hub(name) => {
                Some(self.cache.as_ref()?.join(name.replace('/', "--"))).filter(|at| at.is_dir())
            }
        }
    }

    /// The model's folder, downloaded if need be. It appears whole or not at all.
    ///
    /// This blocks, so it must not be called from asynchronous code.
    ///
    /// # Errors
    /// If the hub can't be reached or lacks the model, the model is of a kind that can't be run,
    /// the cache can't be written, or `progress` breaks.
    pub fn fetch(
        &self,
        model: &ModelName,
        progress: &dyn Fn(Download) -> ControlFlow<()>,
    ) -> Result<PathBuf, EmbedError> {
        if let Some(folder) = self.find(model) {
            return Ok(folder);
        }
        let name = model.to_string();
        if self.offline {
            return Err(EmbedError::Offline(name));
        }
        let cache = self.cache.as_ref().ok_or(EmbedError::NoCache)?;
        let folder = cache.join(name.replace('/', "--"));
        let unwritable = |cause| EmbedError::Cache { path: cache.clone(), cause };

        // With the lock, a partial folder can only be what a killed process left.
        let _lock = lock(&folder.with_added_extension("lock")).map_err(unwritable)?;
        if folder.is_dir() {
            return Ok(folder);
        }
        let partial = folder.with_added_extension("partial");
        let discard = || fs::remove_dir_all(&partial).ok();
        discard();
        let runtime = tokio::runtime::Builder::new_current_thread().enable_all().build();
        let transfer = Transfer { hub: self, model: &name, folder: &partial };
        runtime.map_err(unwritable)?.block_on(transfer.run(progress)).inspect_err(|_| {
            discard();
        })?;
        fs::rename(&partial, &folder).map_err(unwritable)?;
        Ok(folder)
    }
}

fn lock(path: &Path) -> io::Result<File> {
    let file = create(path)?;
    file.lock()?;
    Ok(file)
}

fn create(path: &Path) -> io::Result<File> {
    path.parent().map_or(Ok(()), fs::create_dir_all)?;
    File::create(path)
}

/// The download of one model into a folder.
struct Transfer<'a> {
    hub: &'a Hub,
    model: &'a str,
    folder: &'a Path,
}

impl Transfer<'_> {
    async fn run(&self, progress: &dyn Fn(Download) -> ControlFlow<()>) -> Result<(), EmbedError> {
        // This fails only if the process has chosen a provider already, which serves as well.
        #[expect(deprecated, reason = "the crawler's choice, for which see there")]
        let _ = rustls::crypto::ring::default_provider().install_default();
        let client = Client::builder()
            .user_agent(concat!("trawline/", env!("CARGO_PKG_VERSION")))
            .connect_timeout(CONNECT_TIMEOUT)
            .read_timeout(READ_TIMEOUT)
            .build()
            .map_err(|error| self.unreachable(&error))?;
        for file in [files::NETWORK, files::TOKENIZER].into_iter().chain(files::OPTIONAL) {
            self.save(&client, file, &|_| ControlFlow::Continue(())).await?;
        }
        // The small files tell whether the large one is worth fetching.
        let mut files = Files::new(self.folder);
        Config::read(&mut files)?;
        Tokenizer::read(&mut files)?;
        self.save(&client, files::WEIGHTS, progress).await?;
        Weights::open(&mut files).map(drop)
    }

    async fn save(
        &self,
        client: &Client,
        file: &'static str,
        progress: &dyn Fn(Download) -> ControlFlow<()>,
    ) -> Result<(), EmbedError> {
        let endpoint = self.hub.endpoint.trim_end_matches('/');
        let request = client.get(format!("{endpoint}/{}/resolve/main/{file}", self.model));
        // The client drops this header when a redirect leads to another host.
        let request = self.hub.token.iter().fold(request, reqwest::RequestBuilder::bearer_auth);
        let mut response = request.send().await.map_err(|error| self.unreachable(&error))?;
        match response.status() {
            StatusCode::OK => {}
            StatusCode::NOT_FOUND if files::OPTIONAL.contains(&file) => return Ok(()),
            status @ (StatusCode::NOT_FOUND | StatusCode::UNAUTHORIZED | StatusCode::FORBIDDEN) => {
                let (model, host) = (self.model.to_owned(), self.host());
                return Err(EmbedError::NotOnHub { model, host, file, status: status.as_u16() });
            }
            status => return Err(self.unreachable(&io::Error::other(format!("status {status}")))),
        }
        let path = self.folder.join(file);
        let unwritable = |cause| EmbedError::Cache { path: path.clone(), cause };
        let mut output = create(&path).map_err(unwritable)?;
        let mut download = Download { bytes: 0, total: response.content_length() };
        while let Some(chunk) = response.chunk().await.map_err(|error| self.unreachable(&error))? {
            output.write_all(&chunk).map_err(unwritable)?;
            download.bytes += chunk.len() as u64;
            if progress(download).is_break() {
                return Err(EmbedError::Stopped);
            }
        }
        output.sync_all().map_err(unwritable)
    }

    /// The endpoint without any password that it holds.
    fn host(&self) -> String {
        let url = Url::parse(&self.hub.endpoint).ok();
        url.as_ref().and_then(Url::host_str).unwrap_or("HF_ENDPOINT").to_owned()
    }

    fn unreachable(&self, error: &(dyn Error + 'static)) -> EmbedError {
        let root = std::iter::successors(Some(error), |&error| error.source()).last();
        let cause = root.unwrap_or(error).to_string();
        EmbedError::Unreachable { model: self.model.to_owned(), host: self.host(), cause }
    }
}
