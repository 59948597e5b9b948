//! Start pages from a search endpoint.

use serde_json::Value;
use trawline_model::{FetchStatus, SearchApi, Status};
use url::Url;

use crate::error::CrawlError;
use crate::fetch::fetcher::Fetcher;
use crate::fetch::request::Request;
use crate::limits;
use crate::uri::resolver::Resolver;

/// The normalised URLs of the best results for `query`, best first.
///
/// The operator named the endpoint, so robots.txt is not asked. It did not name the results,
/// which are fetched under the same rules as any link.
pub(crate) async fn search(
    fetcher: &Fetcher,
    api: SearchApi,
    endpoint: &Url,
    query: &str,
) -> Result<Vec<String>, CrawlError> {
    let failure = |problem| CrawlError::Endpoint { url: endpoint.to_string(), problem };
    let answer = ask(fetcher, request_url(api, endpoint, query)).await;
    let answer = answer.map_err(|fetch_status| failure(describe(api, &fetch_status)))?;
    let results = serde_json::from_slice(&answer).ok().and_then(|json| results(api, &json));
    let results = results
        .unwrap_or_else(|| Err(format!("its answer is not a list of results; {}", remedy(api))))
        .map_err(failure)?;
    let resolver = Resolver::new(endpoint.as_str(), None);
    let urls = results.iter().filter_map(|href| resolver.resolve(href));
    let urls: Vec<_> =
        urls.filter(|url| url.len() <= limits::URL_BYTES).take(limits::START_PAGES).collect();
    if urls.is_empty() {
        return Err(failure(format!("it found nothing for {query:?}; try another --topic")));
    }
    Ok(urls)
}

async fn ask(fetcher: &Fetcher, url: Url) -> Result<Vec<u8>, FetchStatus> {
    let (_, mut response) = fetcher.follow(Request::get(url)).await?;
    response.failure().map_or_else(|| response.take_body(), Err)
}

/// The endpoint's URL with the query. It keeps the operator's other parameters, such as a language.
fn request_url(api: SearchApi, endpoint: &Url, query: &str) -> Url {
    let limit = limits::START_PAGES.to_string();
    let ours: &[_] = match api {
        SearchApi::Searxng => &[("q", query), ("format", "json")],
        SearchApi::MediaWiki => &[
            ("action", "query"),
            ("generator", "search"),
            ("gsrsearch", query),
            // Otherwise MediaWiki's built-in search looks at titles alone.
            ("gsrwhat", "text"),
            ("gsrlimit", &limit),
            ("prop", "info"),
            ("inprop", "url"),
            ("format", "json"),
            ("formatversion", "2"),
        ],
    };
    let theirs = endpoint.query_pairs().filter(|(name, _)| ours.iter().all(|own| own.0 != name));
    let mut url = endpoint.clone();
    url.query_pairs_mut().clear().extend_pairs(theirs).extend_pairs(ours);
    url
}

/// The results in an answer, or the error that it reports. `None` if it is another API's.
fn results(api: SearchApi, json: &Value) -> Option<Result<Vec<String>, String>> {
    let urls = |items: Vec<&Value>, field: &str| {
        Ok(items.iter().filter_map(|item| item[field].as_str()).map(str::to_owned).collect())
    };
    match api {
        SearchApi::Searxng => Some(urls(json["results"].as_array()?.iter().collect(), "url")),
        SearchApi::MediaWiki => {
            if let Some(error) = json["error"]["info"].as_str() {
                return Some(Err(format!(
                    "it answered {error:?}; check the topic and credentials"
                )));
            }
            // An answer without results has no `query` at all.
            let pages = json["query"]["pages"].as_array();
            pages.map(drop).or(json.get("batchcomplete").map(drop))?;
            let mut pages: Vec<_> = pages.into_iter().flatten().collect();
            pages.sort_by_key(|page| page["index"].as_u64());
            Some(urls(pages, "fullurl"))
        }
    }
}

fn describe(api: SearchApi, FetchStatus { status, detail }: &FetchStatus) -> String {
    let remedy = match (api, status) {
        (SearchApi::Searxng, Status::Denied) => {
            "list json under search.formats in its settings.yml"
        }
        (_, Status::NotFound) => remedy(api),
        _ => status.remedy(),
    };
    format!("{} ({detail}); {remedy}", status.meaning())
}

fn remedy(api: SearchApi) -> &'static str {
    match api {
        SearchApi::Searxng => "name it like searxng:https://example.com/search",
        SearchApi::MediaWiki => "name it like mediawiki:https://example.com/w/api.php",
    }
}
