//! Reads Markdown by way of HTML, which it may hold anywhere.

use foldhash::HashMap;
use pulldown_cmark::{Event, Options, Parser, Tag, TagEnd};

use super::front_matter::FrontMatter;
use super::{mdx, tags};
use crate::html::{self, Scope};
use crate::selector::Selectors;
use crate::{ExtractError, Extracted, language};

const EXTENSIONS: Options = Options::ENABLE_TABLES
    .union(Options::ENABLE_FOOTNOTES)
    .union(Options::ENABLE_STRIKETHROUGH)
    .union(Options::ENABLE_TASKLISTS)
    .union(Options::ENABLE_GFM);

pub(crate) fn read(source: &str) -> Result<Extracted, ExtractError> {
    let (matter, source) = FrontMatter::split(source);
    let parser = Parser::new_ext(source, EXTENSIONS);
    let mut events = mdx::without_statements(source, parser.into_offset_iter());
    // GitHub leaves whatever looks like a tag out of its anchors.
    name_headings(&mut events);
    tags::keep_as_text(&mut events);
    let mut markup = String::with_capacity(source.len() * 3 / 2);
    pulldown_cmark::html::push_html(&mut markup, events.into_iter());

    let mut extracted = html::read(&markup, &Selectors::default(), Scope::Everything)?;
    let outline = &mut extracted.page.outline;
    outline.title = matter.get("title");
    outline.description = matter.get("description");
    outline.language = language::primary_subtag(&matter.get("lang"));
    Ok(extracted)
}

/// Gives each heading the id that it ends with, as in `# Title {#id}`, or else GitHub's.
fn name_headings(events: &mut [Event<'_>]) {
    let mut taken = HashMap::default();
    let mut start = 0;
    for at in 0..events.len() {
        match events[at] {
            Event::Start(Tag::Heading { .. }) => start = at,
            Event::End(TagEnd::Heading(_)) => {
                let name = take_own_id(&mut events[at - 1])
                    .unwrap_or_else(|| unique(slug(&events[start..at]), &mut taken));
                if let Event::Start(Tag::Heading { id, .. }) = &mut events[start] {
                    *id = Some(name.into());
                }
            }
            _ => {}
        }
    }
}

/// The parser's own option for this takes any braces, and would cut `GET /users/{id}` short.
fn take_own_id(last: &mut Event<'_>) -> Option<String> {
    let Event::Text(text) = last else { return None };
    let (before, id) = text.strip_suffix('}')?.rsplit_once("{#")?;
    let id = id.split(' ').next()?.to_owned();
    *text = before.to_owned().into();
    Some(id)
}

fn slug(heading: &[Event<'_>]) -> String {
    let mut text = String::new();
    let mut images = 0;
    for event in heading {
        match event {
            Event::Start(Tag::Image { .. }) => images += 1,
            Event::End(TagEnd::Image) => images -= 1,
            Event::Text(part) | Event::Code(part) if images == 0 => text.push_str(part),
            _ => {}
        }
    }
    let is_kept = |c: char| {
        c.is_alphanumeric()
            || matches!(c, ' ' | '-' | '_')
            || unicode_normalization::char::is_combining_mark(c)
    };
    text.to_lowercase().replace(|c| !is_kept(c), "").replace(' ', "-")
}

/// Numbers a slug that an earlier heading has taken: `usage`, `usage-1`, `usage-2`.
fn unique(slug: String, taken: &mut HashMap<String, u32>) -> String {
    let mut name = slug.clone();
    let mut repeats = taken.get(&slug).copied().unwrap_or_default();
    while taken.contains_key(&name) {
        repeats += 1;
        name = format!("{slug}-{repeats}");
    }
    taken.insert(name.clone(), 0);
    taken.insert(slug, repeats);
    name
}
