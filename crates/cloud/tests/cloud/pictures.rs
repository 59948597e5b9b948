use trawline_cloud::{Cloud, Colour, Error, Mask, Options, Palette, Word};

use crate::{canvas, pixels, words};

fn on(background: &str, palette: &str) -> Cloud {
    let (background, palette) = (background.parse().unwrap(), palette.parse().unwrap());
    Cloud::new(&words(8), &Options { background, palette, ..canvas("120x70") }).unwrap()
}

#[test]
fn named_palettes_stand_out_from_any_background() {
    for palette in Palette::names() {
        for background in ["white", "black", "#777", "red", "hsl(180 80% 30%)", "transparent"] {
            let grounds = match background {
                "transparent" => vec![Colour::WHITE, Colour::BLACK],
                _ => vec![background.parse().unwrap()],
            };
            for word in on(background, palette).words() {
                assert!(
                    grounds.iter().all(|&ground| word.colour.contrast(ground) >= 3.0),
                    "{palette} on {background}"
                );
            }
        }
    }
}

#[test]
fn the_png_has_the_chosen_colours() {
    let solid = pixels(&on("navy", "rgb(255, 0, 0), gold"));
    assert_eq!(solid[0], [0, 0, 128, 255]);
    assert!(solid.contains(&[255, 0, 0, 255]) && solid.contains(&[255, 215, 0, 255]));
    let clear = pixels(&on("transparent", "red"));
    assert_eq!(clear[0][3], 0);
    assert!(
        clear.iter().all(|pixel| pixel[3] == 0 || pixel[..3] == [255, 0, 0]),
        "edges have no fringe"
    );
}

#[test]
fn unknown_colours_and_palettes_are_refused() {
    assert_eq!("blurple".parse::<Colour>(), Err(Error::Colour("blurple".into())));
    for palette in ["", "oceans", "red, blurple", &["red"; 9].join(",")] {
        assert!(palette.parse::<Palette>().unwrap_err().to_string().contains("harbour, ocean"));
    }
}

#[test]
fn text_and_links_stay_text_in_the_svg() {
    let (text, link) = (r#"</title><b a="&">"#, r#"/?q=a&b="><b>"#);
    let given = [Word { link: Some(link.into()), ..Word::new(text, 2.0) }, Word::new("plain", 1.0)];
    let svg = Cloud::new(&given, &canvas("300x200")).unwrap().to_svg();
    let document = roxmltree::Document::parse(&svg).unwrap();
    let all = |tag: &str| {
        document.descendants().filter(|node| node.has_tag_name(tag)).collect::<Vec<_>>()
    };
    assert_eq!(
        all("title").iter().map(|title| title.text().unwrap()).collect::<Vec<_>>(),
        [text, "plain"]
    );
    assert_eq!(
        (all("a")[0].attribute("href"), all("a")[0].attribute("aria-label")),
        (Some(link), Some(text))
    );
    assert_eq!((all("a").len(), all("path").len(), all("b").len()), (1, 2, 0));
}

#[test]
fn links_that_could_run_code_are_refused() {
    let cloud = |link: &str| {
        Cloud::new(&[Word { link: Some(link.into()), ..Word::new("a", 1.0) }], &canvas("40x40"))
    };
    for link in ["javascript:x()", " Java\tScript:x()//", "data:text/html,x"] {
        assert_eq!(cloud(link).unwrap_err(), Error::Link("a".into()));
    }
    for link in ["HTTPS://example.org/", "?q=std::vec", "/a:b"] {
        assert!(cloud(link).is_ok(), "{link}");
    }
}

/// A PNG, 100 pixels square, of grey and alpha: a frame of `shape` around a hole of `ground`.
fn frame(shape: [u8; 2], ground: [u8; 2]) -> Vec<u8> {
    let in_hole = |at: usize| (30..70).contains(&(at % 100)) && (30..70).contains(&(at / 100));
    let samples: Vec<u8> =
        (0..10_000).flat_map(|at| if in_hole(at) { ground } else { shape }).collect();
    let mut file = Vec::new();
    let mut encoder = png::Encoder::new(&mut file, 100, 100);
    encoder.set_color(png::ColorType::GrayscaleAlpha);
    encoder.write_header().unwrap().write_image_data(&samples).unwrap();
    file
}

#[test]
fn words_stay_inside_a_mask() {
    for (shape, ground) in [([0, 255], [255, 255]), ([90, 255], [0, 0]), ([255, 255], [0, 0])] {
        let mask = Some(Mask::from_png(&frame(shape, ground)).unwrap());
        let cloud = Cloud::new(&words(30), &Options { mask, ..canvas("400x300") }).unwrap();
        assert_eq!(cloud.words().len(), 30);
        for (at, _) in pixels(&cloud).iter().enumerate().filter(|(_, pixel)| **pixel != [255; 4]) {
            let (x, y) = (at % 400, at / 400);
            assert!(
                (50..350).contains(&x) && !((143..257).contains(&x) && (93..207).contains(&y)),
                "{x}, {y}"
            );
        }
    }
}

#[test]
fn a_blank_or_broken_mask_is_refused() {
    for file in
        [frame([255; 2], [255; 2]), b"GIF89a".to_vec(), frame([0, 255], [0, 0])[..60].to_vec()]
    {
        assert!(matches!(Mask::from_png(&file), Err(Error::Mask(_))));
    }
}
