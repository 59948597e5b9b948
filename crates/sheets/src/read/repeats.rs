//! The size of an ods sheet once its repeated rows, cells and spaces are written out.

use std::io::BufRead;

use quick_xml::events::{BytesStart, Event};

use crate::Cell;

/// About how many bytes the values in `content.xml` take in memory, as far as it can be read.
pub(super) fn expanded_bytes(content: impl BufRead) -> u64 {
    let mut reader = quick_xml::Reader::from_reader(content);
    let (mut buffer, mut bytes) = (Vec::new(), 0_u64);
    let (mut rows, mut columns) = (1, 1);
    loop {
        let once = match reader.read_event_into(&mut buffer) {
            Ok(Event::Start(tag) | Event::Empty(tag)) => match tag.local_name().into_inner() {
                "table-row" => {
                    rows = count(&tag, "table:number-rows-repeated");
                    0
                }
                "table-cell" | "covered-table-cell" => {
                    columns = count(&tag, "table:number-columns-repeated");
                    // Empty cells fill a sheet to its edges, and are not kept.
                    if tag.contains("value") { (size_of::<Cell>() + tag.len()) as u64 } else { 0 }
                }
                "s" => count(&tag, "text:c"),
                _ => 0,
            },
            Ok(Event::End(tag)) if tag.local_name().into_inner() == "table-row" => {
                (rows, columns) = (1, 1);
                0
            }
            Ok(Event::Text(text)) => text.trim().len() as u64,
            Ok(Event::Eof) | Err(_) => return bytes,
            Ok(_) => 0,
        };
        bytes = bytes.saturating_add(once.saturating_mul(rows).saturating_mul(columns));
        buffer.clear();
    }
}

fn count(tag: &BytesStart<'_>, attribute: &str) -> u64 {
    let value = tag.try_get_attribute(attribute).ok().flatten();
    value.and_then(|it| it.value.parse().ok()).unwrap_or(1)
}
