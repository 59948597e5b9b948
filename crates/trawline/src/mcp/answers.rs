//! What each tool replies, as Markdown.

use trawline_engine::{
    Document, Engine, Error, Filter, Hit, Post, PostRow, RecommendRequest, SearchError,
    SearchRequest, SearchResults, SiteRow, is_web_address, with_fragment,
};

use super::Outcome;
use super::arguments::{self, MAX_HITS};
use super::budget::Reply;
use crate::http::Access;
use crate::http::problem::Problem;

/// A name that a message repeats is cut to this many characters.
const ECHO: usize = 200;
/// And a heading of an outline to this many, as it may be a function's whole signature.
const OUTLINE_HEADING: usize = 80;

pub fn search(engine: &Engine, access: &Access, arguments: arguments::Search) -> Outcome {
    let arguments::Search { query, site, version, language, limit, offset, max_chars } = arguments;
    if query.trim().is_empty() {
        return Err("query is empty; give a few words to search for".to_owned());
    }
    let (limit, filter) = (checked(limit)?, filter(access, site)?);
    let given = |value: Option<String>| value.into_iter().filter(|it| !it.is_empty()).collect();
    let filter = Filter { versions: given(version), languages: given(language), ..filter };
    let request = SearchRequest { limit, offset, filter, ..SearchRequest::new(query) };
    let request = access.confine_search(request).map_err(|problem| problem.detail)?;
    let results = engine.search(&request).map_err(explain)?;
    let mut reply = Reply::new(max_chars, &summary(&results))?;
    let next = offset + reply.list((offset + 1..).zip(&results.hits).map(describe));
    let has_more = next > offset && (next < results.total || results.at_least);
    Ok(reply.finish(has_more.then(|| format!("[For more, call search again with offset={next}.]"))))
}

fn summary(results: &SearchResults) -> String {
    let SearchResults { total, at_least, partial, corrected, .. } = results;
    if *total == 0 {
        return "No page matches. Try fewer or other words.".to_owned();
    }
    let bound = if *at_least { "at least " } else { "" };
    let partial = if *partial { " Some of these lack a word of the query." } else { "" };
    let corrected = corrected.as_ref().map(|query| format!(" Searched for: {query}"));
    format!("Pages that match: {bound}{total}.{partial}{}", corrected.unwrap_or_default())
}

pub fn recommend(engine: &Engine, access: &Access, arguments: arguments::Recommend) -> Outcome {
    let arguments::Recommend { text, title, site, limit, max_chars } = arguments;
    let post = Post { title: title.unwrap_or_default(), text, ..Post::default() };
    let request = RecommendRequest {
        limit: checked(limit)?,
        filter: filter(access, site)?,
        ..Default::default()
    };
    let request = access.confine_recommendation(request).map_err(|problem| problem.detail)?;
    let answer = engine.recommend(PostRow { post, ..PostRow::default() }, &request);
    let answer = answer.map_err(explain)?;
    let heading = match (answer.hits.is_empty(), answer.confident) {
        _ if answer.empty => return Err("text is empty; give the question".to_owned()),
        (true, _) => "The documentation has nothing on this.",
        (false, true) => "The first of these sections is likely to answer it.",
        (false, false) if answer.covered => {
            "The documentation treats this subject, but may not answer the question. These sections come nearest."
        }
        (false, false) => "The documentation may not answer this. These sections come nearest.",
    };
    let mut reply = Reply::new(max_chars, heading)?;
    let shown = reply.list((1..).zip(answer.hits.iter().map(|it| &it.hit)).map(describe));
    let left = answer.hits.len() - shown;
    Ok(reply.finish((left > 0).then(|| format!("[{left} more did not fit; raise max_chars.]"))))
}

fn describe((number, hit): (usize, &Hit)) -> String {
    let Hit { title, site, best, sections, .. } = hit;
    let heading = Some(&best.heading).filter(|heading| !heading.is_empty() && *heading != title);
    let heading = heading.map(|heading| format!(" › {heading}")).unwrap_or_default();
    let snippet = best.snippet.text.replace('\n', " ");
    let mut lines = vec![
        format!("{number}. {title}{heading}"),
        format!("url: {}", best.url),
        format!("site: {site}"),
        format!("> {snippet}"),
    ];
    lines.extend(sections.iter().map(|other| format!("also: {} ({})", other.heading, other.url)));
    lines.extend(hit.version.iter().map(|version| format!("version: {version}")));
    if !hit.variants.is_empty() {
        let labels: Vec<_> = hit.variants.iter().map(|variant| hit.label_of(variant)).collect();
        lines.push(format!("other versions and languages: {}", labels.join(", ")));
    }
    lines.join("\n   ") + "\n\n"
}

pub fn read(engine: &Engine, access: &Access, arguments: &arguments::Read) -> Outcome {
    let arguments::Read { url, site, offset, max_chars, .. } = arguments;
    let site = site.as_deref().filter(|site| !site.is_empty());
    let site = access.site_of(engine, url.trim(), site);
    let document = match site.and_then(|site| engine.show(url.trim(), site.as_deref())) {
        Err(Error::NothingStored(_)) if access.is_visitor() => {
            return Err(Problem::nothing_published().detail);
        }
        document => document.map_err(explain)?,
    };
    let Document { site, url, content, .. } = &document;
    let text = if arguments.outline { &outline(&document) } else { &content.markdown };
    if *offset > 0 && *offset >= text.len() {
        return Err(format!("offset {offset} is past the end; leave it out to start at the top"));
    }
    let heading = format!("url: {url}\nsite: {site}\ntitle: {}", content.title);
    let mut reply = Reply::new(*max_chars, &heading)?;
    let end = reply.prose(text, text.floor_char_boundary(*offset));
    Ok(reply.finish((end < text.len()).then(|| {
        let percent = end * 100 / text.len();
        format!("[Cut at {percent}%. For the rest, call read again with offset={end}.]")
    })))
}

/// A line for each section that has an anchor of its own.
fn outline(document: &Document) -> String {
    let mut seen = std::collections::HashSet::new();
    let lines = document.content.sections.iter().filter_map(|section| {
        let anchor = section.anchor.as_deref().filter(|&anchor| seen.insert(anchor))?;
        let (indent, anchor) = ("  ".repeat(section.trail.len()), with_fragment("", Some(anchor)));
        Some(format!("{indent}- {:.OUTLINE_HEADING$} ({anchor})\n", section.heading))
    });
    let lines: String = lines.collect();
    if lines.is_empty() {
        "No section has an anchor; read the page whole.".to_owned()
    } else {
        lines
    }
}

pub fn sites(engine: &Engine, access: &Access, arguments: &arguments::Sites) -> Outcome {
    let sites = access.sites(engine).map_err(explain)?;
    let heading = match sites.len() {
        0 if !access.sees_all() => "No site is open to this client.".to_owned(),
        0 => "No site is stored yet. The user can add one with `trawline crawl SOURCE`.".to_owned(),
        count => format!("Stored sites: {count}."),
    };
    // Nobody is told a folder's path. A visitor is not told a start URL, which may be an internal one.
    let line = |SiteRow { name, source, pages, crawled_at, .. }: &SiteRow| {
        let source = if is_web_address(source) { source } else { "files" };
        let from = if access.is_visitor() { String::new() } else { format!("from: {source}, ") };
        format!("- {name} (pages: {pages}, {from}crawled: {crawled_at})\n")
    };
    let mut reply = Reply::new(arguments.max_chars, &heading)?;
    let next = arguments.offset + reply.list(sites.iter().skip(arguments.offset).map(line));
    let ending = || format!("[For more, call list_sites again with offset={next}.]");
    Ok(reply.finish((next < sites.len()).then(ending)))
}

fn checked(limit: usize) -> Result<usize, String> {
    let refusal = || format!("limit must be from 1 to {MAX_HITS}");
    (1..=MAX_HITS).contains(&limit).then_some(limit).ok_or_else(refusal)
}

/// Assistants often send an empty string for what they mean to leave out.
fn filter(access: &Access, site: Option<String>) -> Result<Filter, String> {
    let site = site.filter(|site| !site.is_empty());
    site.iter().try_for_each(|site| access.check_site(site)).map_err(explain)?;
    Ok(Filter { sites: Vec::from_iter(site), ..Filter::default() })
}

/// The engine's remedies name commands and flags, and an assistant has only tools.
fn explain(error: Error) -> String {
    match error {
        Error::NothingStored(_) => "nothing is stored yet; ask the user to run `trawline crawl \
            SOURCE`, or to start this server with --data and the full path of the data folder"
            .to_owned(),
        Error::UnknownSite(site) | Error::Search(SearchError::UnknownSite { name: site, .. }) => {
            format!("no site is named \"{site:.ECHO$}\"; list_sites gives their names")
        }
        Error::UnknownPage(page) => {
            format!("no stored page is at \"{page:.ECHO$}\"; pass a url just as search gives it")
        }
        Error::AmbiguousPage { page, sites } => {
            format!("several sites have \"{page}\"; set site to one of {}", sites.join(", "))
        }
        Error::UnknownAnchor { page, anchor } => format!(
            "\"{page}\" has no section at #{anchor:.ECHO$}; read it without the anchor, and with \
             outline=true for those that it has"
        ),
        error => Problem::from(error).detail,
    }
}
