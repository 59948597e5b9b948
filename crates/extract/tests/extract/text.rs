use trawline_model::{BlockKind, Style};

use crate::{page, text};

#[test]
fn terms_cells_and_line_breaks_part_words() {
    let html = "<dl><dt>Port</dt><dd>Number</dd></dl><table><tr><td>red<td>fox</table>one<br>two";
    assert_eq!(text(html), "Port|Number|red|fox|one|two");
}

#[test]
fn inline_elements_do_not_part_words() {
    assert_eq!(
        text("<p>un<b>believ</b>able read<wbr>Timeout x<!-- y -->z"),
        "unbelievable readTimeout xz"
    );
}

#[test]
fn links_that_touch_are_separate_words() {
    assert_eq!(text("<p>See <a href=a>one</a><a href=b>two</a>s"), "See one twos");
}

#[test]
fn white_space_collapses_across_tags() {
    assert_eq!(text("<p>\r\n a \t<i> b&nbsp; </i>\n c  d </p>"), "a b c d");
}

#[test]
fn invisible_and_control_characters_are_dropped() {
    let page = page(
        "<title>a\u{1b}[0m\u{9b}b</title><p>hy\u{ad}phen ze\u{200b}ro\0\u{7} \u{202e}x<pre>a\u{1b}\tb\r\nc</pre>",
    );
    assert_eq!(page.metadata.title, "a[0mb");
    assert_eq!(page.body.text, "hyphen zero x\na\tb\nc\n");
}

#[test]
fn joiners_and_other_symbols_stay() {
    assert_eq!(text("<p>می\u{200c}خواهم — «5 °C» ，"), "می\u{200c}خواهم — «5 °C» ，");
}

#[test]
fn scripts_styles_graphics_and_controls_are_not_text() {
    let html = "<style>p{}</style><script>'<p>no'</script><template><p>no</template>\
        <p>yes<svg><title>no</title><text>no</text></svg><select><option>no</select>\
        <button>Copy</button><textarea><p>no</textarea>";
    assert_eq!(text(html), "yes");
    assert_eq!(page(html).metadata.title, "");
}

#[test]
fn code_keeps_its_lines_and_first_indentation() {
    assert_eq!(text("<pre>\n\n  <b>if</b> x:\n    y<br>z\n\n</pre>"), "  if x:\n    y\nz");
    assert_eq!(text("<pre><div>a</div><div>b</div></pre>"), "a\nb");
    assert_eq!(text("<pre><span class=line>a</span><span class=line>b</span></pre>"), "a\nb");
}

#[test]
fn inline_code_and_links_become_spans() {
    let body = page("<p>Call <a href=x><code> open </code></a> <em>now</em>").body;
    let spans: Vec<_> =
        body.spans.iter().map(|span| (span.text.of(&body.text), span.style)).collect();
    assert_eq!(spans, [("open", Style::Link(0)), ("open", Style::Code), ("now", Style::Emphasis)]);
}

#[test]
fn a_block_with_any_nosnippet_text_stays_out_of_snippets() {
    let body =
        page("<p>a<p>b <span data-nosnippet>c</span><div data-nosnippet><p>d</div><p>e").body;
    let marked: Vec<bool> = body.blocks.iter().map(|block| block.search.no_snippet()).collect();
    assert_eq!(marked, [false, true, true, false]);
}

#[test]
fn an_icon_is_a_block_only_where_it_stands_alone() {
    let page =
        page("<p><img alt='A wiring plan'></p><p><img alt=icon> Save <img class=math alt=x^2>");
    assert_eq!(crate::blocks(&page), "A wiring plan|Save x^2");
    assert_eq!(page.body.blocks[0].kind, BlockKind::Image);
}

#[test]
fn a_picture_within_a_paragraph_is_described_after_it() {
    let page = page("<p><img alt='A red door'>Go <img alt='A map'> north</p><p>Then west");
    assert_eq!(crate::blocks(&page), "Go north|A red door|A map|Then west");
}

#[test]
fn xhtml_may_close_any_element_in_its_start_tag() {
    assert_eq!(
        text("<?xml version='1.0'?><html><head><script src='a'/><title/></head><p>yes</p>"),
        "yes"
    );
}

#[test]
fn the_title_falls_back_to_the_first_heading() {
    assert_eq!(page("<title>\n A &amp;\n B </title><h1>C</h1>").metadata.title, "A & B");
    assert_eq!(page("<title> </title><p>x<h2>C</h2>").metadata.title, "C");
}

#[test]
fn the_language_is_the_declared_one_else_a_reliable_guess() {
    let language = |html: &str| page(html).metadata.language;
    let german = "<p>Die Fischer fahren jeden Morgen hinaus, auch wenn das Wetter schlecht ist und der Wind stark weht.";
    assert_eq!(language(&format!("<html lang=PT-br>{german}")), "pt");
    assert_eq!(language(german), "de");
    assert_eq!(language("<p>The boats leave at dawn and come back with the tide."), "en");
    assert_eq!(
        language(
            "<p>Het is de bedoeling dat iedereen morgen op tijd bij de haven is, want de boot wacht niet op mensen die te laat zijn."
        ),
        "nl"
    );
    assert_eq!(language("<p>図書館の利用案内はこちらをご覧ください"), "ja");
    assert_eq!(language("<p>1 2 3"), "");
    assert_eq!(language("<p>Uses of Class javax.swing.JTable.DropLocation in javax.swing"), "");
}
