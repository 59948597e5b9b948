use trawline_extract::{ExtractError, Extractor, Format};
use trawline_mock::documents::archive;
use trawline_model::Page;

use crate::{blocks, metadata, render};

fn read(parts: &[(&str, &str)]) -> Result<Page, ExtractError> {
    Ok(Extractor::default().extract(&archive(parts), Format::Document, None)?.page)
}

fn docx(body: &str) -> Page {
    let styles = r#"<styles>
        <style styleId="berschrift1"><name val="heading 1"/></style>
        <style styleId="Own"><name val="Kapitel"/><basedOn val="berschrift1"/></style>
        <style styleId="Sub"><name val="Abschnitt"/><pPr><outlineLvl val="1"/></pPr></style>
        <style styleId="Titel"><name val="Title"/></style>
        <style styleId="Ring"><basedOn val="Ring"/></style></styles>"#;
    let numbering = r#"<numbering><num numId="1"><abstractNumId val="0"/></num><abstractNum abstractNumId="0">
        <lvl ilvl="0"><numFmt val="decimal"/></lvl><lvl ilvl="1"><numFmt val="bullet"/></lvl></abstractNum></numbering>"#;
    read(&[
        ("word/document.xml", &format!("<document><body>{body}</body></document>")),
        ("word/styles.xml", styles),
        ("word/numbering.xml", numbering),
        (
            "word/footnotes.xml",
            r#"<footnotes><footnote id="2"><p><r><t>A note.</t></r></p></footnote></footnotes>"#,
        ),
        ("word/_rels/document.xml.rels", r#"<R><Relationship Id="r1" Target="b.docx"/></R>"#),
        ("docProps/core.xml", "<core><title>Word Document</title></core>"),
    ])
    .unwrap()
}

fn paragraph(properties: &str, text: &str) -> String {
    format!("<p><pPr>{properties}</pPr><r><t>{text}</t></r></p>")
}

#[test]
fn word_headings_are_known_by_built_in_names_outline_levels_and_inheritance() {
    let styled = [("Titel", "Nets"), ("Own", "Use"), ("Ring", "a"), ("Sub", "Use"), ("None", "b")];
    let page = docx(
        &styled
            .map(|(style, text)| paragraph(&format!(r#"<pStyle val="{style}"/>"#), text))
            .concat(),
    );
    assert_eq!(page.metadata.title, "Nets");
    assert_eq!(metadata(&page)[1..], ["Use#use: a", "Use > Use#use-1: b"]);
}

#[test]
fn word_text_is_read_with_changes_accepted_and_without_hidden_text_or_field_codes() {
    let page = docx(
        r"<p><r><t>Her</t></r><ins><r><t>ring &lt;b></t></r></ins><del><r><delText>cod</delText></r></del>
        <moveFrom><r><t>ling</t></r></moveFrom><r><rPr><vanish/></rPr><t>hake</t></r><r><instrText>PAGE</instrText></r></p>",
    );
    assert_eq!(blocks(&page), "Herring <b>");
}

#[test]
fn a_merged_cell_moves_no_column_and_generated_contents_are_left_out() {
    let cell = |span, text| {
        format!(r#"<tc><tcPr><gridSpan val="{span}"/></tcPr>{}</tc>"#, paragraph("", text))
    };
    let page = docx(&format!(
        r#"<sdt><sdtPr><docPartObj><docPartGallery val="Table of Contents"/></docPartObj></sdtPr>
        <sdtContent>{}</sdtContent></sdt><tbl><tr>{}</tr><tr>{}</tr></tbl>"#,
        paragraph("", "Contents"),
        cell(2, "a") + &cell(1, "b"),
        cell(1, "c") + &cell(1, "d") + &cell(1, "e"),
    ));
    assert_eq!(render(&page), "| a |  | b |\n| --- | --- | --- |\n| c | d | e |\n");
}

#[test]
fn word_lists_tables_links_and_footnotes_keep_their_form() {
    let item = |level, text| {
        paragraph(&format!(r#"<numPr><ilvl val="{level}"/><numId val="1"/></numPr>"#), text)
    };
    let row = |a, b| format!("<tr><tc>{}</tc><tc>{}</tc></tr>", paragraph("", a), paragraph("", b));
    let body = [
        r#"<p><hyperlink id="r1"><r><t>Boats</t></r></hyperlink><r><footnoteReference id="2"/></r></p>"#.into(),
        item(0, "a"),
        item(1, "b"),
        item(0, "c"),
        format!("<tbl>{}{}</tbl>", row("d", "e"), row("f", "g")),
    ];
    assert_eq!(
        render(&docx(&body.concat())),
        "[Boats](b.docx) [1]\n\n1. a\n   - b\n2. c\n\n| d | e |\n| --- | --- |\n| f | g |\n\n1. A note.\n"
    );
}

#[test]
fn open_document_text_is_read_by_its_headings() {
    let content = r#"<c><automatic-styles><style name="P1" parent-style-name="Heading_20_2"/>
        <style name="Heading_20_2"/><list-style name="L"><list-level-style-number level="1"/></list-style>
        </automatic-styles><body><text><tracked-changes><deletion><p>cod</p></deletion></tracked-changes>
        <h outline-level="1">Nets</h><p>Of<s/><a href="../b.odt">twine</a><annotation><p>hm</p></annotation><note>
        <note-citation>i</note-citation><note-body><p>A note.</p></note-body></note></p><p style-name="P1">Mending</p>
        <list style-name="L"><list-item><p>a</p></list-item><list-item><p>b</p></list-item></list></text></body></c>"#;
    let page = read(&[("content.xml", content)]).unwrap();
    assert_eq!(page.metadata.title, "Nets");
    assert_eq!(
        render(&page),
        "# Nets\n\nOf [twine](b.odt) [1]\n\n1. A note.\n\n## Mending\n\n1. a\n2. b\n"
    );
}

#[test]
fn archives_that_cannot_be_read_say_why() {
    let cause = |parts: &[(&str, &str)]| read(parts).unwrap_err().to_string();
    let deep = "<a>".repeat(300) + &"</a>".repeat(300);
    assert!(cause(&[("xl/workbook.xml", "<a/>")]).starts_with("not a PDF, Word"));
    assert!(cause(&[("META-INF/manifest.xml", "<encryption-data/>")]).starts_with("encrypted"));
    assert!(cause(&[("word/document.xml", "<a><b></a>")]).starts_with("damaged"));
    assert!(
        cause(&[("word/document.xml", "<!DOCTYPE a [<!ENTITY b 'c'>]><a>&b;</a>")])
            .starts_with("damaged")
    );
    assert!(cause(&[("word/document.xml", &deep)]).contains("nested too deep"));
}
