use std::path::Path;
use std::{env, fs};

use proptest::prelude::*;
use trawline_cloud::{
    Cloud, Colour, Error, MAX_WORD_CHARS, MAX_WORDS, MIN_FONT_SIZE, Options, Size, Word,
};

use crate::{canvas, pixels, seeded, words};

#[test]
fn every_word_is_placed_at_one_common_scale() {
    for count in [1, 3, 15] {
        let cloud =
            Cloud::new(&words(count), &Options { emphasis: 1.0, ..canvas("400x240") }).unwrap();
        assert_eq!(cloud.words().len(), count as usize);
        let scales: Vec<f64> =
            cloud.words().iter().map(|w| f64::from(w.font_size) / w.word.weight).collect();
        assert!(scales.iter().all(|scale| (scale / scales[0] - 1.0).abs() < 1e-5), "{scales:?}");
    }
}

#[test]
fn weights_far_apart_keep_their_order_and_stay_legible() {
    let words = [Word::new("c", 1e-300), Word::new("a", f64::MAX), Word::new("b", f64::MAX / 1e3)];
    let cloud = Cloud::new(&words, &canvas("300x200")).unwrap();
    let [a, b, c] = cloud.words() else { panic!("not all were placed") };
    assert!(
        a.font_size > b.font_size && b.font_size > c.font_size && c.font_size > a.font_size / 11.0
    );
}

#[test]
fn a_small_canvas_loses_the_lightest_words_and_says_so() {
    let cloud = Cloud::new(&words(300), &canvas("160x90")).unwrap();
    assert_eq!(cloud.requested(), 300);
    assert!((20..300).contains(&cloud.words().len()));
    assert!(cloud.words().iter().zip(words(300)).all(|(placed, word)| placed.word == word));
}

#[test]
fn repeats_are_added_and_words_without_weight_or_ink_are_left_out() {
    let given = [
        ("disk", 2.0),
        ("cache", 3.0),
        (" disk\n", 2.0),
        ("idle", 0.0),
        ("\u{200b}", 9.0),
        ("", 9.0),
    ];
    let cloud =
        Cloud::new(&given.map(|(text, weight)| Word::new(text, weight)), &canvas("200x100"))
            .unwrap();
    let placed: Vec<_> = cloud.words().iter().map(|placed| placed.word.clone()).collect();
    assert_eq!(placed, [Word::new("disk", 4.0), Word::new("cache", 3.0)]);
}

#[test]
fn a_long_phrase_is_broken_into_lines() {
    let phrase = Word::new("point-in-time recovery from a base backup and the archived log", 1.0);
    let cloud = Cloud::new(&[phrase], &canvas("400x240")).unwrap();
    let [_, top, _, bottom] = cloud.words()[0].bounds();
    assert!(bottom - top > 2.0 * cloud.words()[0].font_size);
}

#[test]
fn the_seed_decides_the_picture() {
    let draw =
        |seed| Cloud::new(&words(20), &Options { seed, ..canvas("300x200") }).unwrap().to_png();
    assert_eq!(draw(1), draw(1));
    assert_ne!(draw(1), draw(2));
}

#[test]
fn the_share_of_rotated_words_is_followed() {
    for (rotated, expected) in [(0.0, 0..=0), (0.5, 28..=52), (1.0, 80..=80)] {
        let cloud = Cloud::new(&words(80), &Options { rotated, ..canvas("400x400") }).unwrap();
        let count = cloud.words().iter().filter(|word| word.rotated).count();
        assert!(expected.contains(&count), "{rotated}: {count}");
    }
}

#[test]
fn bad_input_is_refused_by_name() {
    let refusal = |words: &[Word]| Cloud::new(words, &canvas("64x32")).unwrap_err();
    assert_eq!(refusal(&[]), Error::NoWords);
    for weight in [-1.0, f64::NAN, f64::INFINITY] {
        assert_eq!(refusal(&[Word::new("a", weight)]), Error::Weight("a".into()));
    }
    assert_eq!(
        refusal(&vec![Word::new("a", 1.0); MAX_WORDS + 1]),
        Error::TooManyWords(MAX_WORDS + 1)
    );
    assert!(matches!(
        refusal(&[Word::new("m".repeat(MAX_WORD_CHARS + 1), 1.0)]),
        Error::WordTooLong(_)
    ));
    assert!(matches!(refusal(&[Word::new("m".repeat(MAX_WORD_CHARS), 1.0)]), Error::NoRoom(_)));
    assert_eq!(refusal(&vec![Word::new("m".repeat(21), 1.0); MAX_WORDS]), Error::TooMuchText);
    let refusal = |options| Cloud::new(&words(1), &options).unwrap_err();
    assert_eq!(refusal(Options { rotated: 2.0, ..Options::default() }), Error::Rotation(2.0));
    assert_eq!(refusal(Options { emphasis: 0.0, ..Options::default() }), Error::Emphasis(0.0));
}

#[test]
fn absurd_sizes_are_refused() {
    assert_eq!("1600 X 900".parse(), Ok(Size::default()));
    for size in
        ["0x0", "1x900", "100000x100000", "16000x16000", "99999999999x1", "-4x80", "big", ""]
    {
        assert!(matches!(size.parse::<Size>(), Err(Error::Size(_))), "{size}");
    }
}

#[test]
#[ignore = "needs TRAWLINE_TEST_DATA"]
fn two_hundred_words_ink_35_percent_of_the_default_canvas() {
    let folder = env::var("TRAWLINE_TEST_DATA").expect("TRAWLINE_TEST_DATA names the data folder");
    let table = fs::read_to_string(Path::new(&folder).join("cloud/words200.tsv")).unwrap();
    let options = Options { background: Colour::TRANSPARENT, ..Options::default() };
    let rows = table.lines().filter_map(|line| line.split_once('\t'));
    let words: Vec<_> =
        rows.map(|(word, weight)| Word::new(word, weight.parse().unwrap())).collect();
    let cloud = Cloud::new(&words, &options).unwrap();
    assert_eq!(cloud.words().len(), 200);
    let ink: u32 = pixels(&cloud).iter().map(|pixel| u32::from(pixel[3])).sum();
    assert!(f64::from(ink) / 255.0 >= 0.35 * 1600.0 * 900.0, "{ink}");
}

proptest! {
    #![proptest_config(seeded(40))]

    #[test]
    fn any_words_stay_on_the_canvas_in_order_of_size(
        given in prop::collection::vec(("[!-~ À-ÿ\u{301}\u{202e}\t]{1,30}", 0.01..100.0), 1..12),
        (width, height) in (32..260_u16, 32..160_u16),
        rotated in 0.0..1.0_f32,
    ) {
        let given: Vec<_> = given.into_iter().map(|(text, weight)| Word::new(text, weight)).collect();
        match Cloud::new(&given, &Options { rotated, ..canvas(&format!("{width}x{height}")) }) {
            Ok(cloud) => {
                prop_assert!(cloud.words().is_sorted_by(|a, b| a.font_size >= b.font_size));
                for word in cloud.words() {
                    let [left, top, right, bottom] = word.bounds();
                    prop_assert!(left > 0.0 && top > 0.0 && right < width.into() && bottom < height.into());
                    prop_assert!(word.font_size > MIN_FONT_SIZE - 0.01);
                }
                prop_assert_eq!(pixels(&cloud).len(), usize::from(width) * usize::from(height));
            }
            Err(error) => prop_assert!(matches!(error, Error::NoRoom(_) | Error::NoWords), "{error}"),
        }
    }
}
