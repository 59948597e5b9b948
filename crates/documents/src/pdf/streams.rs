//! Finds and unpacks a page's instructions, and refuses those that are damaged.
//!
//! The library passes on whatever it can salvage, which would then replace a whole copy.

use std::borrow::Cow;
use std::io::{ErrorKind, Read};

use flate2::bufread::ZlibDecoder;
use hayro_syntax::Filter;
use hayro_syntax::object::{Array, Stream};
use hayro_syntax::page::Page;

use crate::limits::UNPACKED_BYTES;

/// The streams that draw a page; `None` if one that it names is not in the file.
pub(super) fn of<'a>(page: &Page<'a>) -> Option<Vec<Stream<'a>>> {
    let page = page.raw();
    match (page.get("Contents"), page.get::<Array<'_>>("Contents")) {
        (Some(stream), _) => Some(vec![stream]),
        (None, Some(parts)) => {
            let found: Vec<_> = parts.filter_iter().collect();
            let named = parts.raw_iter().filter(|part| part.as_obj_ref().is_some());
            (found.len() >= named.count()).then_some(found)
        }
        (None, None) => page.get_ref("Contents").is_none().then(Vec::new),
    }
}

/// A stream's data, which may be cut off once it is past the limit; `None` if it is damaged.
pub(super) fn data<'a>(stream: &Stream<'a>) -> Option<Cow<'a, [u8]>> {
    if *stream.filters() != [Filter::FlateDecode] || stream.dict().contains_key("DecodeParms") {
        return stream.decoded_data().ok();
    }
    let (packed, mut data) = (stream.raw_data(), Vec::new());
    match ZlibDecoder::new(&*packed).take(UNPACKED_BYTES as u64 + 1).read_to_end(&mut data) {
        // Some programs leave out the end of a stream, with its checksum.
        Err(error) if error.kind() != ErrorKind::UnexpectedEof => None,
        _ => Some(data.into()),
    }
}
