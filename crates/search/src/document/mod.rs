//! A page as it is indexed: which of its text goes in which field.

mod keywords;
mod kind;
mod menus;
pub(crate) mod names;
mod pagination;

use std::borrow::Cow;
use std::ops::Range;

use foldhash::HashMap;
use trawline_model::index::{Field, IndexedSection, StoredSection};
use trawline_model::{BlockKind, Body, Page, Section, SectionKind, narrow};
use trawline_text::{Language, name_key};

pub use self::kind::default_boost;
use self::pagination::Pagination;

/// A longer section is indexed as several passages. That bounds the cost of a snippet, and lets
/// one row of a long table compete with a short section.
const PASSAGE_BYTES: usize = 3000;

/// The length of [`Field::Opening`]: about fifty words.
const OPENING_BYTES: usize = 330;

/// The texts of a page's or a section's fields.
pub type Texts<'a> = Vec<(Field, Cow<'a, str>)>;

/// The anchor text of links to a page, or to a place in it.
#[derive(
    Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, serde::Serialize, serde::Deserialize,
)]
pub struct AnchorText<'a> {
    /// The fragment that the links name; empty for the page as a whole.
    pub fragment: &'a str,
    /// Their text.
    pub text: &'a str,
    /// Their number, as a [`popularity`].
    pub popularity: u8,
}

/// Lays out a page: the texts of its own fields, and its sections. It is pinned for the queries `pins`.
#[must_use]
pub fn lay_out<'a>(
    page: &'a Page,
    inbound: &[AnchorText<'a>],
    pins: &[&str],
) -> (Texts<'a>, Vec<IndexedSection<'a>>) {
    let Page { metadata, body } = page;
    let language = Language::from_code(&metadata.language);
    let mut texts: Texts<'a> = vec![(Field::Title, metadata.title.as_str().into())];
    add_names(&mut texts, Field::PageName, names::of_title(&metadata.title), language);

    // The index of each passage's first block.
    let (mut firsts, mut sections) = (Vec::new(), Vec::new());
    let pagination = Pagination::of(body);
    // Where in the text each anchor leads. Without one, a page opens at its top.
    let mut targets = HashMap::from_iter([(None, 0)]);
    for section in body.sections() {
        let start = body.blocks.get(section.head.start).map_or(0, |block| block.text.start);
        let target = *targets.entry(section.anchor).or_insert(start);
        for (number, (blocks, bytes)) in passages(body, &section, &pagination).enumerate() {
            firsts.push(if number == 0 { section.head.start } else { blocks.start });
            let page = pagination.anchor(&bytes).filter(|_| number > 0 || section.anchor.is_none());
            let offset = narrow(bytes.start).saturating_sub(target);
            let mut passage = passage(body, &section, (blocks, bytes), number == 0, language);
            passage.stored.offset = offset;
            passage.stored.anchor = page.map(Cow::from).or(passage.stored.anchor);
            sections.push(passage);
        }
    }
    if sections.is_empty() {
        sections.push(IndexedSection {
            stored: StoredSection::default(),
            texts: Vec::new(),
            popularity: 0,
        });
    }
    sections[0].texts.push((Field::Breadcrumb, metadata.description.as_str().into()));
    if sections[0].stored.text.is_empty() {
        // A hit on the title alone shows the first section, which may be a bare heading.
        let following =
            sections.iter().map(|section| &section.stored.text).find(|text| !text.is_empty());
        sections[0].stored.text =
            following.cloned().unwrap_or(metadata.description.as_str().into());
    }

    texts.extend(opening(&sections));
    let pins = pins.iter().filter_map(|query| pin_key(query, language));
    texts.extend(pins.map(|key| (Field::PageName, key.into())));
    add_inbound(inbound, body, language, &firsts, &mut texts, &mut sections);
    (texts, sections)
}

/// The term in [`Field::PageName`] of a page that is pinned for `query`. Like a name, it is the
/// same for every inflection and order of the words.
#[must_use]
pub fn pin_key(query: &str, language: Language) -> Option<String> {
    name_key(query, language).map(|key| key + "!")
}

/// The start of the running text, in whole words.
fn opening<'a>(sections: &[IndexedSection<'a>]) -> Texts<'a> {
    let running = sections.iter().flat_map(|it| &it.texts).filter(|it| it.0 == Field::Body);
    let (mut texts, mut room) = (Texts::new(), OPENING_BYTES);
    for (_, text) in running {
        let start = &text[..text.floor_char_boundary(room)];
        let is_cut = start.len() < text.len();
        let end = if is_cut { start.rfind([' ', '\n', '。', '、', '，']) } else { None };
        texts.push((
            Field::Opening,
            start[..end.unwrap_or(if is_cut { 0 } else { start.len() })].to_owned().into(),
        ));
        if is_cut {
            break;
        }
        room -= text.len();
    }
    texts
}

/// Gives the anchor text of each link to the passage that it leads to, or else to the page's own `texts`.
/// `firsts` has the first block of each passage.
fn add_inbound<'a>(
    inbound: &[AnchorText<'a>],
    body: &Body,
    language: Language,
    firsts: &[usize],
    texts: &mut Texts<'a>,
    sections: &mut [IndexedSection<'a>],
) {
    let anchors = anchors(body, inbound);
    let passage_of = |&block: &usize| {
        let at = firsts.partition_point(|&first| first < block);
        if firsts.get(at) == Some(&block) { at } else { at.saturating_sub(1) }
    };
    let mut links = vec![0u64; sections.len()];
    for link in inbound {
        let (texts, words, name) = match anchors.get(link.fragment).map(passage_of) {
            Some(at) => {
                links[at] += 1 << link.popularity.saturating_sub(1).min(32);
                (&mut sections[at].texts, Field::AnchorText, Field::Name)
            }
            None => (&mut *texts, Field::PageAnchorText, Field::PageName),
        };
        texts.extend((0..link.popularity.div_ceil(2)).map(|_| (words, link.text.into())));
        add_names(texts, name, [names::unnumbered(link.text)], language);
    }
    for (section, links) in sections.iter_mut().zip(links) {
        section.popularity = popularity(links);
    }
}

/// A number of links on a coarse scale: its binary logarithm, rounded down, plus one.
#[must_use]
pub fn popularity(links: u64) -> u8 {
    u8::try_from(u64::BITS - links.leading_zeros()).unwrap_or(u8::MAX)
}

/// The block that each anchor leads to, if any link names one.
fn anchors<'a>(body: &'a Body, inbound: &[AnchorText<'_>]) -> HashMap<&'a str, usize> {
    if inbound.iter().all(|link| link.fragment.is_empty()) {
        return HashMap::default();
    }
    // Of two equal ids, a browser takes the first.
    let anchors = body.anchors.iter().rev();
    anchors.map(|anchor| (anchor.name.of(&body.names), anchor.block as usize)).collect()
}

/// Cuts a section's content into at least one passage: its blocks, and its bytes of the text.
fn passages<'a>(
    body: &'a Body,
    section: &Section<'_>,
    pagination: &'a Pagination<'_>,
) -> impl Iterator<Item = (Range<usize>, Range<usize>)> + 'a {
    let content = section.content.clone();
    let blocks = &body.blocks[content.clone()];
    let end = blocks.last().map_or(0, |last| last.text.end());
    let mut next = Some(blocks.first().map_or(0, |first| first.text.start as usize));
    std::iter::from_fn(move || {
        let start = next?;
        let last = pagination.break_in(start..end).unwrap_or(end);
        let cut = if last - start <= PASSAGE_BYTES * 3 / 2 { last } else { cut(&body.text, start) };
        next = (cut < end).then_some(cut);
        let first = blocks.partition_point(|block| block.text.end() <= start);
        let last = blocks.partition_point(|block| (block.text.start as usize) < cut).max(first);
        Some((content.start + first..content.start + last, start..cut))
    })
}

/// The end of a passage from `start`: after a line if it can be, else a sentence, else a word.
fn cut(text: &str, start: usize) -> usize {
    let from = text.floor_char_boundary(start + PASSAGE_BYTES / 2);
    let stretch = &text[from..text.floor_char_boundary(start + PASSAGE_BYTES)];
    let after = |end: &str| stretch.rfind(end).map(|at| at + end.len());
    from + ["\n", ". ", "。", " "].into_iter().find_map(after).unwrap_or(stretch.len())
}

fn passage<'a>(
    body: &'a Body,
    section: &Section<'a>,
    (blocks, bytes): (Range<usize>, Range<usize>),
    is_first: bool,
    language: Language,
) -> IndexedSection<'a> {
    let mut texts: Texts<'a> = Vec::with_capacity(section.trail.len() + 8);
    texts.extend(section.trail.iter().map(|&it| (Field::Breadcrumb, names::declared(it).into())));
    let is_demoted = |block: &trawline_model::Block| block.search.weight() < 1.0;
    if body.blocks[section.head.clone()].iter().any(is_demoted) {
        texts.push((Field::Menu, section.heading.into()));
    } else if !is_first || section.kind == SectionKind::Resumed {
        texts.push((Field::Breadcrumb, section.heading.into()));
    } else if section.kind == SectionKind::Heading {
        texts.push((Field::Heading, section.heading.into()));
        add_names(&mut texts, Field::Name, names::of_heading(section.heading), language);
    } else {
        for block in &body.blocks[section.head.clone()] {
            let term = block.text.of(&body.text);
            let declared = names::declared(term);
            texts.extend([
                (Field::DefinedTerm, declared.into()),
                (Field::Body, term[declared.len()..].into()),
            ]);
            add_names(&mut texts, Field::Name, names::of_term(term), language);
        }
    }

    let mut shown = Cow::Borrowed("");
    let kind = |block: &trawline_model::Block| {
        let field = match block.kind {
            BlockKind::Code { .. } => Field::Code,
            _ if menus::is_item(body, block) => Field::Menu,
            _ => Field::Body,
        };
        (field, block.search)
    };
    let blocks = &body.blocks[blocks];
    for keyword in keywords::of(body, blocks) {
        texts.push((Field::Emphasis, keyword.text.into()));
        if keyword.is_entry {
            add_names(&mut texts, Field::Name, [keyword.text], language);
        }
    }
    let is_all_shown = blocks.iter().all(|block| !block.search.no_snippet());
    for run in blocks.chunk_by(|a, b| kind(a) == kind(b)) {
        let start = bytes.start.max(run[0].text.start as usize);
        let text = &body.text[start..bytes.end.min(run[run.len() - 1].text.end()).max(start)];
        let (field, hints) = kind(&run[0]);
        texts.extend(weighted(field, text, hints.weight()));
        if !is_all_shown && !hints.no_snippet() {
            shown.to_mut().extend([text, "\n"]);
        }
    }
    let stored = StoredSection {
        heading: section.heading.into(),
        trail: section.trail.iter().map(|&above| above.into()).collect(),
        anchor: section.anchor.map(Cow::from),
        offset: 0,
        text: if is_all_shown { body.text[bytes].into() } else { shown },
    };
    IndexedSection { stored, texts, popularity: 0 }
}

/// A text with a weight above 1 counts as if it were said that many times, and one with a weight
/// below 1 for as little as a table of contents.
#[expect(clippy::cast_possible_truncation, clippy::cast_sign_loss, reason = "weights are 0 to 10")]
fn weighted(field: Field, text: &str, weight: f32) -> impl Iterator<Item = (Field, Cow<'_, str>)> {
    let field = if weight < 1.0 { Field::Menu } else { field };
    std::iter::repeat_n((field, text.into()), (weight.ceil() as usize).max(1))
}

fn add_names<'n>(
    texts: &mut Texts<'_>,
    field: Field,
    names: impl IntoIterator<Item = &'n str>,
    language: Language,
) {
    // A name often comes twice in a row, as a whole heading and as what that declares.
    let mut last = None;
    let names = names.into_iter().filter(|&name| last.replace(name) != Some(name));
    let mut keys: Vec<_> = names.filter_map(|name| name_key(name, language)).collect();
    keys.sort_unstable();
    keys.dedup();
    texts.extend(keys.into_iter().map(|key| (field, key.into())));
}
