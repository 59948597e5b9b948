use proptest::collection::vec;
use proptest::prelude::*;
use proptest::sample::select;
use proptest::test_runner::RngSeed;
use trawline_extract::{Extractor, Format, boilerplate};
use trawline_model::{BlockKind, Page, Style};

use crate::{page, read, render};

const TAGS: &str = "a a p p div div span b i code pre h1 h2 h3 ul ol li li dl dt dd table tr td td th caption \
    nav main article section aside header blockquote br img svg math template button select noscript x-y body";
const ATTRIBUTES: &[&str] = &[
    "",
    "",
    "",
    "",
    " id=a",
    " href=#a",
    " href=b",
    " hidden",
    " class=note",
    " class=sidebar",
    " class=x",
    " class=toc",
    " class=sr-only",
    " alt='an image'",
    " colspan=3 rowspan=2",
    " class=line",
    "/",
];
const WORDS: &[&str] = &[
    "word", "é", " ", " ", "\n", ":", "\u{200b}", "\u{a0}", "\u{1b}", "\u{9b}", "&amp;", "&lt;",
    "*", "_", "`", "[", "]", "(", ")", "#", "|", "\\", "1.", "-", "!", ">", "~", "amp;", "+", "=",
];

fn markup() -> impl Strategy<Value = String> {
    let tag = || select(TAGS.split_whitespace().collect::<Vec<_>>());
    let piece = prop_oneof![
        6 => (tag(), select(ATTRIBUTES)).prop_map(|(tag, attribute)| format!("<{tag}{attribute}>")),
        3 => tag().prop_map(|tag| format!("</{tag}>")),
        10 => select(WORDS).prop_map(str::to_owned),
        1 => Just("prose ".repeat(50)),
    ];
    vec(piece, 0..70).prop_map(|pieces| pieces.concat())
}

fn assert_sound(page: &Page) {
    let (body, links) = (&page.body, &page.outline.links);
    let mut rebuilt = String::new();
    for block in &body.blocks {
        let text = block.text.of(&body.text);
        assert_eq!(block.text.start as usize, rebuilt.len());
        assert!(!text.is_empty() || matches!(block.kind, BlockKind::Cell { .. }));
        match block.kind {
            BlockKind::Code { .. } => {
                assert!(!text.contains(|c: char| c.is_control() && !"\t\n".contains(c)));
            }
            _ => assert!(
                !text.contains(char::is_control)
                    && !text.contains("  ")
                    && text.trim_matches(' ') == text
            ),
        }
        rebuilt.extend([text, "\n"]);
    }
    assert_eq!(rebuilt, body.text);

    assert!(body.spans.is_sorted_by_key(|span| span.text.start));
    for (at, span) in body.spans.iter().enumerate() {
        let text = span.text.of(&body.text);
        assert!(!text.is_empty() && !text.contains('\n'));
        let mut inner =
            body.spans[at..].iter().take_while(|next| (next.text.start as usize) < span.text.end());
        assert!(inner.all(|inner| inner.text.end() <= span.text.end()));
        assert!(!matches!(span.style, Style::Link(link) if link as usize >= links.items.len()));
    }
    assert!(body.anchors.is_sorted_by_key(|anchor| anchor.block));
    let mut named = (body.anchors.iter().map(|anchor| anchor.block))
        .chain(links.items.iter().filter_map(|link| link.block))
        .chain(page.outline.marks.iter().map(|mark| mark.block).filter(|&block| block != u32::MAX));
    assert!(named.all(|block| (block as usize) < body.blocks.len()));
    let covered =
        body.sections().into_iter().flat_map(|section| section.head.chain(section.content));
    assert!(covered.eq(0..body.blocks.len()));
}

proptest! {
    #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..ProptestConfig::default() })]

    #[test]
    fn any_markup_gives_a_sound_page(html in markup(), format in select(vec![Format::Html, Format::Html, Format::Markdown])) {
        assert_sound(&read(&html, format).page);
        let selective = Extractor::new(Some("div, .x"), &["b".to_owned()]).unwrap();
        assert_sound(&selective.extract(html.as_bytes(), format, None).unwrap().page);
    }

    #[test]
    fn any_bytes_give_a_sound_page(bytes in vec(any::<u8>(), 0..200), format in select(vec![Format::Html, Format::Markdown, Format::Text])) {
        assert_sound(&Extractor::default().extract(&bytes, format, None).unwrap().page);
    }

    #[test]
    fn stripping_any_blocks_leaves_a_sound_page(html in markup(), dropped in vec(0..12_u32, 0..6)) {
        let mut page = page(&html);
        boilerplate::strip(&mut page, &dropped);
        assert_sound(&page);
    }

    #[test]
    fn rendered_markdown_reads_back_as_the_same_text(html in markup()) {
        let page = page(&html);
        let markdown = render(&page);
        let letters = |page: &Page| page.body.text.split_whitespace().collect::<String>();
        prop_assert_eq!(letters(&read(&markdown, Format::Markdown).page), letters(&page), "{}", markdown);
    }
}
