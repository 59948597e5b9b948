use proptest::collection::vec;
use proptest::prelude::*;
use proptest::sample::select;
use proptest::test_runner::RngSeed;
use trawline_extract::{Extractor, Format, boilerplate};
use trawline_model::Page;

use crate::soundness::assert_sound;
use crate::{page, read, render};

const TAGS: &str = "a a p p div div span b i code pre h1 h2 h3 ul ol li li dl dt dd table tr td td th caption \
    nav main article section aside header blockquote br img svg math template button select noscript x-y body \
    sup del details summary input";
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
    " class=fragment",
    " shadowrootmode=open",
    " type=checkbox disabled",
    "/",
];
const WORDS: &[&str] = &[
    "word", "é", " ", " ", "\n", ":", "\u{200b}", "\u{a0}", "\u{1b}", "\u{9b}", "&amp;", "&lt;",
    "*", "_", "`", "[", "]", "(", ")", "#", "|", "\\", "1.", "-", "!", ">", "~", "amp;", "+", "=",
    "?", "/path",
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
