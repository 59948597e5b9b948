use trawline_cloud::{Cloud, Error, Font, Options, Word};

use crate::canvas;

/// Options with a font that has Arabic and Hebrew, which the built-in one lacks.
fn with_dejavu() -> Options {
    Options {
        font: Some(Font::from_bytes(dejavu::sans::bold().to_vec()).unwrap()),
        ..canvas("300x60")
    }
}

/// The path of `text` in an SVG, which does not depend on its size or place.
fn outline(text: &str) -> String {
    let svg = Cloud::new(&[Word::new(text, 1.0)], &with_dejavu()).unwrap().to_svg();
    svg.split_once("<path").unwrap().1.to_owned()
}

/// The path of `text` with its characters forced to run from left to right.
fn as_written(text: &str) -> String {
    outline(&format!("\u{202d}{text}"))
}

#[test]
fn right_to_left_text_is_reordered_around_numbers_and_brackets() {
    assert_eq!(outline("אבג"), as_written("גבא"));
    assert_eq!(outline("אב (ג) 12"), as_written("12 (ג) בא"));
    assert_eq!(outline("ok אב"), as_written("ok בא"));
    assert_ne!(outline("אבג"), as_written("אבג"));
}

#[test]
fn arabic_letters_take_their_joined_forms() {
    assert_eq!(outline("مرحبا"), as_written("\u{fe8e}\u{fe92}\u{fea3}\u{feae}\u{fee3}"));
}

#[test]
fn a_combining_accent_looks_like_the_composed_letter() {
    assert_eq!(outline("pa\u{302}te\u{301}"), outline("pâté"));
}

#[test]
fn the_built_in_font_has_latin_greek_and_cyrillic() {
    assert!(Cloud::new(&[Word::new("Việt λόγος ключ", 1.0)], &canvas("300x60")).is_ok());
}

#[test]
fn a_missing_font_is_named() {
    let message =
        Cloud::new(&[Word::new("مرحبا שלום 東京", 1.0)], &with_dejavu()).unwrap_err().to_string();
    assert!(
        message.contains("'東'") && message.contains("Han script, such as Noto Sans CJK"),
        "{message}"
    );
}

#[test]
fn installed_fonts_fill_the_gaps_or_the_gap_is_named() {
    match Cloud::new(
        &[Word::new("مرحبا שלום 東京", 1.0)],
        &Options { system_fonts: true, ..canvas("300x60") },
    ) {
        Ok(cloud) => {
            let [left, _, right, _] = cloud.words()[0].bounds();
            assert!(right - left > 5.0 * cloud.words()[0].font_size);
        }
        Err(error) => assert!(matches!(error, Error::MissingFont { .. }), "{error}"),
    }
}

#[test]
fn a_file_that_is_no_font_is_refused() {
    for bytes in [&b"<html>"[..], &[], &dejavu::sans::bold()[..400]] {
        assert_eq!(Font::from_bytes(bytes.to_vec()).unwrap_err(), Error::Font);
    }
}

#[test]
fn a_stray_glyph_can_be_left_out_but_not_most_of_the_words() {
    let options = Options { skip_undrawable: true, system_fonts: false, ..canvas("300x200") };
    let words = ["東京", "🦀", "disk", "cache"].map(|text| Word::new(text, 1.0));
    let cloud = Cloud::new(&words, &options).unwrap();
    assert_eq!((cloud.requested(), cloud.words().len(), cloud.undrawable().len()), (4, 2, 2));
    assert!(matches!(Cloud::new(&words[..3], &options), Err(Error::MissingFont { .. })));
}
