use trawline_extract::{Extractor, Format};
use trawline_mock::documents::{Pdf, file, line, lines};
use trawline_model::Page;

use crate::{blocks, metadata, render};

fn read(pdf: &Pdf) -> Page {
    Extractor::default().extract(&pdf.bytes(), Format::Document, None).unwrap().page
}

/// The blocks of a PDF of one page.
fn text(instructions: impl Into<String>) -> String {
    blocks(&read(&Pdf::default().page(instructions))).strip_prefix("p. 1|").unwrap().to_owned()
}

#[test]
fn bookmarks_split_a_page_where_they_point_and_each_section_has_its_own_anchor() {
    let first = line(72, 700, 16, "1 Nets")
        + &line(72, 680, 10, "Of twine.")
        + &line(72, 600, 12, "1.1 Mending")
        + &line(72, 580, 10, "By hand.");
    let second = line(72, 600, 10, "And by eye.") + &line(72, 400, 10, "Of oak.");
    let pdf = Pdf::default().page(line(72, 500, 10, "Cover"));
    let pdf = pdf.page(first).bookmark("Nets", 720).bookmark(" Mending", 615);
    let page = read(&pdf.page(second).bookmark("Boats", 420));
    assert_eq!(
        metadata(&page),
        [
            "p. 1#page=1: Cover",
            "1 Nets#page=2: Of twine.",
            "1 Nets > 1.1 Mending#page=2&section=2: By hand.|And by eye.",
            "Boats#page=3: Of oak.",
        ]
    );
}

#[test]
fn without_bookmarks_each_page_with_text_is_a_section() {
    let pdf =
        Pdf::default().page(line(72, 500, 10, "Cod")).page("").page(line(72, 500, 10, "Ling"));
    assert_eq!(metadata(&read(&pdf)), ["p. 1#page=1: Cod", "p. 3#page=3: Ling"]);
}

#[test]
fn the_title_is_the_declared_one_unless_that_is_junk() {
    let large = line(72, 700, 24, "Inshore") + &line(72, 670, 24, "Fishing");
    let pdf = Pdf::default().page(large + &line(72, 600, 10, "A manual for all who go to sea"));
    let title = |declared| read(&pdf.clone().title(declared)).metadata.title;
    assert_eq!(title(r"\376\377\000N\000\351\000t"), "Nét");
    assert_eq!(title(r"Nets \204 a guide"), "Nets — a guide");
    assert_eq!(title("Microsoft Word - draft3.doc"), "Inshore Fishing");
    assert_eq!(read(&Pdf::default().page(line(72, 500, 10, "Plain"))).metadata.title, "");
}

#[test]
fn gaps_part_words_but_kerning_ligatures_and_accents_do_not() {
    let shown = r"[(T) 80 (a) -20 (ke) -250 (\256sh) -250 (caf\302) 440 (e)] TJ";
    assert_eq!(text(format!("BT /F 10 Tf 72 500 Td {shown} ET")), "Take fish café");
    assert_eq!(text("BT /F 10 Tf 2 Tc 72 500 Td (SPACED OUT) Tj ET"), "SPACED OUT");
    assert_eq!(text(line(72, 500, 10, "Bold face").repeat(2)), "Bold face");
    assert_eq!(text("BT /F 10 Tf 72 500 Td /S<</ActualText(six)>>BDC (VI) Tj EMC ET"), "six");
}

#[test]
fn a_hyphen_at_the_end_of_a_line_stays_only_if_it_belongs_to_the_word() {
    let broken = [
        "A deep-sea boat and its naviga-",
        "tion lights are fit for the deep-",
        "sea trade of all of the Anglo-",
        "Saxon ports.",
    ];
    assert_eq!(
        text(lines(72, 500, &broken)),
        "A deep-sea boat and its navigation lights are fit for the deep-sea trade of all of the Anglo-Saxon ports."
    );
    let pdf = Pdf::default().page(line(72, 300, 10, "Its naviga-")).page(line(
        72,
        500,
        10,
        "tion lights",
    ));
    assert_eq!(blocks(&read(&pdf)), "p. 1|Its navigation|p. 2|lights");
}

#[test]
fn columns_are_read_down_in_whatever_order_they_were_drawn() {
    let left = [
        "The boats go out before dawn and",
        "come back when the tide has turned",
        "with their holds full of herring and",
    ];
    let right = [
        "mackerel for the market in the town",
        "where the buyers have been waiting",
        "since the bell rang in the morning.",
    ];
    let by_rows: String = (0..3)
        .map(|n| {
            line(72, 500 - 12 * n, 10, left[n as usize])
                + &line(320, 500 - 12 * n, 10, right[n as usize])
        })
        .collect();
    let (first, second) = (lines(72, 500, &left), lines(320, 500, &right));
    for drawn in [format!("{first}{second}"), format!("{second}{first}"), by_rows] {
        let whole = format!("News|{} {}", left.join(" "), right.join(" "));
        assert_eq!(text(drawn + &line(250, 560, 18, "News")), whole);
    }
}

#[test]
fn running_headers_footers_and_page_numbers_are_left_out() {
    let pdf =
        ["Cod", "Ling", "Hake", "Sole"].iter().zip(7..).fold(Pdf::default(), |pdf, (fish, n)| {
            pdf.page(
                line(72, 760, 9, "Harbour manual")
                    + &line(72, 700, 10, fish)
                    + &line(300, 40, 9, &format!("Page {n} of 10")),
            )
        });
    assert_eq!(blocks(&read(&pdf)), "p. 1|Cod|p. 2|Ling|p. 3|Hake|p. 4|Sole");
}

#[test]
fn a_header_in_small_type_needs_no_gap() {
    let pages = ["The cod are landed at the quay", "The ling are sold in the market hall"];
    let pdf = pages.map(|text| line(72, 770, 7, "12:08 PM") + &line(72, 756, 10, text));
    let page = read(&pdf.into_iter().fold(Pdf::default(), Pdf::page));
    assert_eq!(blocks(&page), format!("p. 1|{}|p. 2|{}", pages[0], pages[1]));
}

#[test]
fn a_page_that_is_damaged_or_lost_fails_the_document() {
    let read = |second: &str, data: &[u8]| {
        let first = line(72, 500, 10, "Cod");
        let objects = [
            "<</Type/Catalog/Pages 2 0 R>>".to_owned(),
            format!("<</Type/Pages/Count 2/Kids[<</Type/Page/Contents 3 0 R>>{second}]>>"),
            format!("<</Length {}>>stream\n{first}\nendstream", first.len()),
            format!(
                "<</Filter/FlateDecode/Length {0}>>stream\n{1}\nendstream",
                data.len(),
                "~".repeat(data.len())
            ),
        ];
        let mut bytes = file(&objects, "");
        let at = bytes.iter().position(|&byte| byte == b'~').unwrap();
        bytes[at..at + data.len()].copy_from_slice(data);
        let page = Extractor::default().extract(&bytes, Format::Document, None);
        page.map_or_else(|error| error.to_string(), |it| blocks(&it.page))
    };
    // A zlib stream of one stored block, and its checksum.
    let sound = b"\x78\x01\x01\x20\x00\xdf\xffBT /F 9 Tf 9 400 Td (Ling) Tj ET\x79\xb5\x07\xd6";
    let page = "<</Type/Page/Contents 4 0 R>>";
    assert_eq!(read(page, sound), "p. 1|Cod|p. 2|Ling");
    assert_eq!(read(page, &sound[..sound.len() - 4]), "p. 1|Cod|p. 2|Ling");
    let mut flipped = *sound;
    flipped[28] = b'K';
    for (second, data, cause) in [
        (page, &flipped, "page 2 can't be read"),
        ("<</Type/Page/Contents 9 0 R>>", sound, "page 2 can't be read"),
        ("<</Type/Page/Contents[4 0 R 9 0 R]>>", sound, "page 2 can't be read"),
        (" 9 0 R", sound, "only 1 of its 2 pages"),
    ] {
        let message = read(second, data);
        assert!(message.contains(cause), "{message}");
    }
}

#[test]
fn text_near_the_edge_is_not_taken_for_a_header() {
    for texts in [["1 Cod", "2 Ling", "3 Hake"], ["Lot 1 is cod", "Lot 2 is cod", "Lot 3 is cod"]] {
        let pages = texts.map(|text| line(72, 750, 10, text) + &line(72, 400, 10, "Sold"));
        let page = read(&pages.into_iter().fold(Pdf::default(), Pdf::page));
        assert!(texts.iter().all(|text| page.body.text.contains(text)), "{}", page.body.text);
    }
}

#[test]
fn code_lists_and_links_keep_their_form() {
    let page = line(72, 600, 10, "See the charts")
        + "BT /F 10 Tf 72 570 Td (Run ) Tj /C 10 Tf (haul <n>) Tj /F 10 Tf (:) Tj ET"
        + " BT /C 10 Tf 72 540 Td (if full:) Tj 12 -12 Td (stop) Tj ET "
        + &lines(72, 490, &[r"\267 Oars", r"\267 Rope"]);
    let link = "/Annots[<</Subtype/Link/Rect[108 597 140 610]/A<</S/URI/URI(charts.pdf)>>>>]";
    assert_eq!(
        render(&read(&Pdf::default().page_with(page, link))),
        "###### p. 1\n\nSee the [charts](charts.pdf)\n\nRun `haul <n>`:\n\n```\nif full:\n  stop\n```\n\n- Oars\n- Rope\n"
    );
}

#[test]
fn turned_pages_and_forms_are_read_and_a_form_that_draws_itself_is_read_once() {
    let turned =
        "0 1 -1 0 612 0 cm ".to_owned() + &lines(72, 500, &["Wide tables are", "set sideways"]);
    let pdf = Pdf::default().page_with(turned, "/Rotate 90").page("/X0 Do");
    let pdf = pdf.form(line(72, 500, 10, "Stamp") + "1 0 0 1 0 -50 cm /X0 Do");
    assert_eq!(blocks(&read(&pdf)), "p. 1|Wide tables are set sideways|p. 2|Stamp");
}

#[test]
fn pages_keep_their_order_across_threads() {
    let pdf =
        (0..100).fold(Pdf::default(), |pdf, n| pdf.page(line(72, 400, 10, &format!("word{n}"))));
    let expected: Vec<_> = (0..100).map(|n| format!("p. {0}#page={0}: word{n}", n + 1)).collect();
    assert_eq!(metadata(&read(&pdf)), expected);
}

#[test]
fn cells_keep_their_columns_and_the_last_row_stays_out_of_the_next_heading() {
    let row = |y, cells: [&str; 3]| {
        let cells = [72, 200, 400].into_iter().zip(cells).filter(|(_, text)| !text.is_empty());
        cells.map(|(x, text)| line(x, y, 10, text)).collect::<String>()
    };
    let instructions = [
        row(700, ["Plan", "Storage", "Price"]),
        row(685, ["Free", "", "0"]),
        line(72, 664, 10, "Team") + &lines(200, 670, &["As much as all", "members need"]),
        line(400, 664, 10, "25"),
        row(640, ["Enterprise", "500", "900"]),
        line(72, 620, 14, "Options") + &line(72, 600, 10, "None."),
    ];
    let page = read(&Pdf::default().page(instructions.concat()).bookmark("Options", 635));
    assert_eq!(
        render(&page),
        "| Plan | Storage | Price |\n| --- | --- | --- |\n| Free |  | 0 |\n\
         | Team | As much as all members need | 25 |\n| Enterprise | 500 | 900 |\n\n\
         # Options\n\nNone.\n"
    );
}

#[test]
fn numbered_lines_and_definitions_that_line_up_are_no_table() {
    for rows in [
        [["1", "let a"], ["2", "let b"], ["3", "let c"]],
        [["init", "[Function]"], ["update", "[Function]"], ["SIZE", "[Constant]"]],
    ] {
        let lines = rows.iter().zip([700, 685, 670]);
        let lines =
            lines.map(|([left, right], y)| line(72, y, 10, left) + &line(300, y, 10, right));
        assert!(!render(&read(&Pdf::default().page(lines.collect::<String>()))).contains("---"));
    }
}
