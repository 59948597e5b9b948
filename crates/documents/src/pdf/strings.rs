//! The text strings of a PDF: titles, bookmarks and the like.

/// Where `PDFDocEncoding` differs from Latin-1, from 0x80 on (ISO 32000-1, annex D).
const UPPER_HALF: &str = "•†‡…—–ƒ⁄‹›−‰„“”‘’‚™ﬁﬂŁŒŠŸŽıłœšž\u{fffd}€";

pub(super) fn decode(bytes: &[u8]) -> String {
    let utf16 = |bytes: &[u8], unit: fn([u8; 2]) -> u16| {
        let units: Vec<u16> = bytes.as_chunks().0.iter().copied().map(unit).collect();
        String::from_utf16_lossy(&units)
    };
    match bytes {
        [0xFE, 0xFF, rest @ ..] => utf16(rest, u16::from_be_bytes),
        [0xFF, 0xFE, rest @ ..] => utf16(rest, u16::from_le_bytes),
        [0xEF, 0xBB, 0xBF, rest @ ..] => String::from_utf8_lossy(rest).into_owned(),
        _ => bytes.iter().copied().map(character).collect(),
    }
}

fn character(byte: u8) -> char {
    let own = byte.checked_sub(0x80).and_then(|at| UPPER_HALF.chars().nth(at.into()));
    own.unwrap_or(byte.into())
}
