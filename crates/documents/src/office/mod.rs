//! Word and OpenDocument text: archives of XML, whose styles say what is a heading.

mod docx;
mod flow;
mod numbering;
mod odt;
mod package;
mod styles;
mod xml;

use std::io::Cursor;

use memchr::memmem;
use zip::ZipArchive;

use self::package::Package;
use self::xml::Element;
use crate::{Converted, DocumentError, title};

/// Whether the start of a zip file shows it to be a text document.
pub(crate) fn is_text(head: &[u8]) -> bool {
    let head = &head[..head.len().min(4096)];
    let signs: [&[u8]; 3] = [b"opendocument.text", b"word/_rels/", b"word/document"];
    signs.iter().any(|sign| memmem::find(head, sign).is_some())
}

pub(crate) fn convert(bytes: &[u8]) -> Result<Converted, DocumentError> {
    const END_OF_ARCHIVE: &[u8] = b"PK\x05\x06";
    let mut package = Package(ZipArchive::new(Cursor::new(bytes)).map_err(|error| {
        let is_whole = memmem::rfind(bytes, END_OF_ARCHIVE).is_some();
        if is_whole { DocumentError::damaged(error) } else { DocumentError::Truncated }
    })?);
    let is_open_document = package
        .0
        .index_for_name("META-INF/manifest.xml")
        .or(package.0.index_for_name("content.xml"))
        .is_some();
    let (mut converted, metadata) = if is_open_document {
        (odt::convert(&mut package)?, package.part("meta.xml")?)
    } else {
        (docx::convert(&mut package)?, package.part("docProps/core.xml")?)
    };
    // Both formats keep these in Dublin Core's terms.
    let metadata = xml::parse(&metadata)?;
    let field =
        |name| metadata.descendants().find(|node| node.is(name)).and_then(|node| node.text());
    if let Some(title) = field("title").and_then(title::declared) {
        converted.title = title;
    }
    field("subject")
        .or(field("description"))
        .unwrap_or_default()
        .clone_into(&mut converted.description);
    Ok(converted)
}
