//! What holds for every page. The fuzz targets check it too.

use trawline_model::{BlockKind, Page, Style};

pub fn assert_sound(page: &Page) {
    let (body, links) = (&page.body, &page.metadata.links);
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
        .chain(
            page.metadata.marks.iter().map(|mark| mark.block).filter(|&block| block != u32::MAX),
        );
    assert!(named.all(|block| (block as usize) < body.blocks.len()));
    let covered =
        body.sections().into_iter().flat_map(|section| section.head.chain(section.content));
    assert!(covered.eq(0..body.blocks.len()));
}
