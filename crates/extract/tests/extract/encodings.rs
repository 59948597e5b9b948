use std::path::PathBuf;

use encoding_rs::{Encoding, WINDOWS_1251, WINDOWS_1252};
use trawline_extract::{Extractor, Format, decode};

fn text(bytes: &[u8], header: Option<&str>) -> String {
    let page = Extractor::default().extract(bytes, Format::Html, header).unwrap().page;
    page.body.text.trim_end().to_owned()
}

#[test]
fn a_declaration_in_the_page_is_obeyed() {
    let padding = format!("<script>{}</script>", " ".repeat(2000));
    for head in [
        "<meta charset=shift_jis>",
        "<META HTTP-EQUIV=content-type CONTENT='text/html; Charset=\"Shift_JIS\"'>",
        "<!-- <meta charset=koi8-r> --><meta charset=bogus><meta charset=sjis>",
        "<?xml version='1.0' encoding='Shift_JIS'?>",
        &format!("{padding}<meta charset=shift_jis>"),
    ] {
        assert_eq!(text(&[head.as_bytes(), b"\x93\xFA\x96\x7B"].concat(), None), "日本", "{head}");
    }
}

#[test]
fn the_byte_order_mark_beats_the_header_which_beats_the_page() {
    assert_eq!(text(b"<meta charset=utf-8>caf\xE9", Some("\"ISO-8859-1\"")), "café");
    assert_eq!(text(b"\xEF\xBB\xBFcaf\xC3\xA9", Some("latin1")), "café");
    assert_eq!(text(b"\xFF\xFEh\0i\0", Some("utf-8")), "hi");
    assert_eq!(text(b"<meta charset=latin1>caf\xE9", Some("bogus")), "café");
}

#[test]
fn a_page_that_claims_utf_16_in_ascii_is_utf_8() {
    assert_eq!(text("<meta charset=utf-16>café".as_bytes(), None), "café");
}

#[test]
fn the_query_of_a_link_is_in_the_encoding_of_its_page() {
    let target = |bytes: &[u8], header| {
        let read = Extractor::default().extract(bytes, Format::Html, Some(header)).unwrap();
        read.page.metadata.links.targets.concat()
    };
    let link = "<a href='/я?q=да&amp;sign=&#9731;'>Yes</a>";
    assert_eq!(target(&WINDOWS_1251.encode(link).0, "cp1251"), "/я?q=%E4%E0&sign=%26%239731%3B");
    assert_eq!(target(link.as_bytes(), "utf-8"), "/я?q=да&sign=☃");
}

#[test]
fn an_undeclared_encoding_is_detected() {
    let sentence = "Рыбаки выходят в море каждое утро, даже в плохую погоду.";
    assert_eq!(text(&WINDOWS_1251.encode(sentence).0, None), sentence);
    assert_eq!(decode(sentence.as_bytes(), None), sentence);
}

/// Cases that expect windows-1252 mostly declare nothing, where detection may differ from it.
#[test]
#[ignore = "needs TRAWLINE_TEST_DATA"]
fn the_declarations_of_the_html5lib_tests_are_obeyed() {
    let folder =
        PathBuf::from(std::env::var_os("TRAWLINE_TEST_DATA").unwrap()).join("crawl/encodings");
    let probe = b"\xA4\xA2\xB1\xE6";
    let mut checked = 0;
    for file in std::fs::read_dir(folder).unwrap() {
        // Each byte as the character of its number, so that the file can be split as text.
        let cases: String =
            std::fs::read(file.unwrap().path()).unwrap().into_iter().map(char::from).collect();
        for case in cases.split("#data\n").skip(1) {
            let (data, label) = case.split_once("\n#encoding\n").unwrap();
            let encoding = Encoding::for_label(label.trim().as_bytes()).unwrap();

            if encoding == WINDOWS_1252 {
                continue;
            }
            let bytes: Vec<u8> = data.chars().map(|c| u8::try_from(c).unwrap()).collect();
            let (mark, rest) = bytes.split_at(Encoding::for_bom(&bytes).map_or(0, |(_, len)| len));
            let bytes = [mark, b"<base href='", probe, b"'>", rest].concat();
            let read = Extractor::default().extract(&bytes, Format::Html, None).unwrap();
            assert_eq!(read.directives.base.unwrap(), encoding.decode(probe).0, "{data:.300}");
            checked += 1;
        }
    }
    assert!(checked > 30);
}
