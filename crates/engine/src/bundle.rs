//! Writing search as static files, of stored sites or of sources that are crawled for that alone.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::time::Instant;

use serde::Serialize;
use trawline_bundle::{BundleError, Collector, OutputFolder, Scripts, inject, relative_url};

use crate::backends::Backends;
use crate::locate::chosen_sites;
use crate::{CrawlEvent, CrawlOptions, CrawlRequest, CrawlSummary, Engine, Error, Tuning};

/// A request for a static bundle.
#[derive(Clone, Default)]
pub struct BundleRequest {
    /// The folder to write it to.
    pub folder: PathBuf,
    /// What to crawl, and not keep. With none, the stored sites are taken.
    pub sources: Vec<CrawlRequest>,
    /// With no source, the one stored site to take.
    pub site: Option<String>,
    /// With no source, options that the stored sites must have been crawled with. So an exclusion
    /// that is meant for the bundle is never ignored.
    pub stored_options: Option<Tuning>,
    /// Take sites that are crawled with credentials too.
    pub public_with_credentials: bool,
    /// Add the dialog's tag to the pages of the source folder that holds `folder`.
    pub inject: bool,
    /// The most files to write.
    pub max_files: Option<usize>,
}

/// What a bundle holds.
#[derive(Clone, Debug, Serialize)]
pub struct BundleSummary {
    /// The names of its sites.
    pub sites: Vec<String>,
    /// The stored sites that were left out, as they are crawled with credentials.
    pub private_sites: Vec<String>,
    /// The number of its pages.
    pub pages: usize,
    /// The number of its files.
    pub files: usize,
    /// How many of them the folder did not hold already.
    pub changed_files: usize,
    /// Their bytes.
    pub bytes: usize,
    /// The pages that load its dialog, if the tag was to be added.
    pub injected: Option<usize>,
    /// How long it took.
    pub seconds: f64,
    /// The crawl of each source.
    pub crawls: Vec<CrawlSummary>,
}

impl Engine {
    /// Writes static search into a folder, in place of any earlier bundle there. If this fails,
    /// that one is left whole. `observe` is told which source each event is about.
    pub fn bundle(
        &self,
        request: &BundleRequest,
        observe: &mut dyn FnMut(usize, CrawlEvent<'_>),
    ) -> Result<BundleSummary, Error> {
        let (began, output) = (Instant::now(), OutputFolder::new(&request.folder)?);
        let (collector, folder) = (Collector::default(), canonical(&request.folder));
        let holder = |source: &str| {
            Path::new(source).canonicalize().ok().filter(|it| folder.starts_with(it))
        };
        let pages_to_tag = request.sources.iter().find_map(|it| Some((holder(&it.source)?, it)));
        if request.inject && pages_to_tag.is_none() {
            return Err(BundleError::NowhereToInject.into());
        }

        let (mut crawls, mut private_sites) = (Vec::new(), Vec::new());
        let sources: Vec<(String, String)> = if request.sources.is_empty() {
            let (sources, private) = self.collect_stored(request, &collector)?;
            private_sites = private;
            sources
        } else {
            crawls = collect_sources(request, &collector, observe)?;
            let names = crawls.iter().map(|it| it.site.clone());
            names.zip(request.sources.iter().map(|it| it.source.clone())).collect()
        };
        // Folders that are published side by side keep their places relative to the bundle.
        let is_published_in_place = sources.iter().any(|(_, source)| holder(source).is_some());
        let root = |(name, source): &(String, String)| {
            let source = Path::new(source).canonicalize().ok().filter(|it| it.is_dir())?;
            let is_beside =
                sources.len() > 1 && folder.parent().is_some_and(|it| source.starts_with(it));
            (is_published_in_place || is_beside)
                .then(|| (name.clone(), relative_url(&folder, &source)))
        };
        let roots: BTreeMap<_, _> = sources.iter().filter_map(root).collect();

        let index = collector.encode(&self.synonyms, request.max_files)?;
        if request.sources.iter().any(CrawlRequest::is_stopped) {
            return Err(Error::Stopped);
        }
        let (pages, written) = (index.pages, output.write(&Scripts::new(index, &roots))?);
        let injected = pages_to_tag.filter(|_| request.inject).map(|(root, source)| {
            let mut options = CrawlOptions::default();
            (source.tuning)(&mut options);
            inject(&root, &folder, options.base_url.as_deref())
        });
        Ok(BundleSummary {
            sites: sources.into_iter().map(|(name, _)| name).collect(),
            private_sites,
            pages,
            files: written.files,
            changed_files: written.changed,
            bytes: written.bytes,
            injected: injected.transpose()?,
            seconds: began.elapsed().as_secs_f64(),
            crawls,
        })
    }

    /// Collects the stored sites that may be public. Returns the name and source of each, and the
    /// names of the others.
    #[expect(clippy::type_complexity, reason = "it has one caller")]
    fn collect_stored(
        &self,
        request: &BundleRequest,
        collector: &Collector,
    ) -> Result<(Vec<(String, String)>, Vec<String>), Error> {
        let published = self.published()?;
        let specs =
            chosen_sites(&*published, request.site.as_deref())?.into_iter().map(|it| it.spec);
        let (public, private): (Vec<_>, Vec<_>) =
            specs.partition(|spec| request.public_with_credentials || !spec.needs_credentials);
        if let ([], [first, ..]) = (public.as_slice(), private.as_slice()) {
            return Err(BundleError::PrivateSite(first.name.clone()).into());
        }
        for spec in &public {
            let mut options = spec.options.clone();
            request.stored_options.iter().for_each(|tune| tune(&mut options));
            if options != spec.options {
                return Err(BundleError::OtherOptions(spec.name.clone()).into());
            }
        }
        let is_taken = |name: &str| public.iter().any(|spec| spec.name == name);
        trawline_ingest::fill_index(&*published, is_taken, Box::new(collector.clone()))?;
        let sources = public.into_iter().map(|spec| (spec.name, spec.source));
        Ok((sources.collect(), private.into_iter().map(|spec| spec.name).collect()))
    }
}

fn collect_sources(
    request: &BundleRequest,
    collector: &Collector,
    observe: &mut dyn FnMut(usize, CrawlEvent<'_>),
) -> Result<Vec<CrawlSummary>, Error> {
    if !request.public_with_credentials && request.sources.iter().any(CrawlRequest::has_credentials)
    {
        return Err(BundleError::PrivateSource.into());
    }
    let folder = tempfile::tempdir().map_err(Error::Scratch)?;
    let mut scratch = Engine::new(folder.path());
    scratch.backends = Backends::with_index(folder.path(), collector.clone());
    let outcomes = scratch.crawl_together(&request.sources, observe);
    let crawls = outcomes.into_iter().collect::<Result<Vec<_>, _>>()?;
    match crawls.iter().find_map(CrawlSummary::failure) {
        Some(why) => Err(BundleError::FailedCrawl(why).into()),
        None => Ok(crawls),
    }
}

/// The absolute path of a folder that may not exist yet, with links resolved as far as it does.
fn canonical(folder: &Path) -> PathBuf {
    let absolute = std::path::absolute(folder).unwrap_or_else(|_| folder.to_owned());
    let resolve =
        |above: &Path| Some(above.canonicalize().ok()?.join(absolute.strip_prefix(above).ok()?));
    absolute.ancestors().find_map(resolve).unwrap_or_else(|| absolute.clone())
}
