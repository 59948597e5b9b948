//! Plain text: paragraphs between blank lines.

use trawline_model::{BlockKind, Page};

use crate::clean;
use crate::writer::{self, Writer};

pub(crate) fn read(text: &str) -> Page {
    let mut writer = Writer::with_capacity(text.len() + 1, 0);
    let line_end = if text.contains('\n') { '\n' } else { '\r' };
    for line in text.split_inclusive(line_end).map(str::as_bytes) {
        if clean::skip_blank(line).0.is_empty() {
            writer.end_block();
            continue;
        }
        if !writer.is_open() {
            writer.start_block(writer::block(BlockKind::Paragraph));
        }
        writer.words(line);
    }
    Page { body: writer.finish(), ..Page::default() }
}
