//! A picture that says where words may stand.

use std::io::Cursor;
use std::ops::Range;

use png::{Decoder, Transformations};

use crate::{Error, MAX_PIXELS};

/// Pixels at least this bright are background. Below pure white, to allow for scans and JPEG noise.
const PAPER: u8 = 240;

/// A shape to fill with words. It is scaled to fit the canvas, keeping its proportions.
#[derive(Debug, Clone)]
pub struct Mask {
    inside: Vec<bool>,
    stride: usize,
    /// The shape's bounding box; the margins of the picture are ignored.
    columns: Range<usize>,
    rows: Range<usize>,
}

impl Mask {
    /// Reads a PNG. The shape is what is neither transparent nor white; in a picture that has only
    /// white on transparency, it is the white.
    ///
    /// # Errors
    /// If this is not a PNG, has more than [`MAX_PIXELS`], or shows no shape.
    pub fn from_png(bytes: &[u8]) -> Result<Self, Error> {
        let unreadable = |error: png::DecodingError| Error::Mask(error.to_string());
        let mut decoder = Decoder::new(Cursor::new(bytes));
        decoder
            .set_transformations(Transformations::normalize_to_color8() | Transformations::ALPHA);
        let mut reader = decoder.read_info().map_err(unreadable)?;
        let (width, height) = reader.info().size();
        let size = (reader.output_buffer_size())
            .filter(|_| u64::from(width) * u64::from(height) <= u64::from(MAX_PIXELS))
            .ok_or_else(|| Error::Mask(format!("it has more than {MAX_PIXELS} pixels")))?;
        let mut samples = vec![0; size];
        let frame = reader.next_frame(&mut samples).map_err(unreadable)?;

        let pixels = samples[..frame.buffer_size()].chunks_exact(frame.color_type.samples());
        let is_opaque = |pixel: &[u8]| pixel[pixel.len() - 1] >= 128;
        let is_inked =
            |pixel: &[u8]| is_opaque(pixel) && pixel[..pixel.len() - 1].iter().any(|&s| s < PAPER);
        let white_on_clear = !pixels.clone().any(is_inked) && !pixels.clone().all(is_opaque);
        let inside =
            pixels.map(|pixel| if white_on_clear { is_opaque(pixel) } else { is_inked(pixel) });
        Self::cropped(inside.collect(), frame.width as usize)
            .ok_or_else(|| Error::Mask("it is blank".to_owned()))
    }

    fn cropped(inside: Vec<bool>, stride: usize) -> Option<Self> {
        let extent = |line: &[bool]| {
            Some(line.iter().position(|&on| on)?..line.iter().rposition(|&on| on)? + 1)
        };
        let all = extent(&inside)?;
        let rows = all.start / stride..all.end.div_ceil(stride);
        let columns = inside
            .chunks(stride)
            .filter_map(extent)
            .reduce(|a, b| a.start.min(b.start)..a.end.max(b.end))?;
        Some(Self { inside, stride, columns, rows })
    }

    /// Whether a cell of a `width` by `height` grid lies in the shape, centred on that grid.
    pub(crate) fn covers(&self, (x, y): (usize, usize), (width, height): (usize, usize)) -> bool {
        let step =
            (self.columns.len() as f32 / width as f32).max(self.rows.len() as f32 / height as f32);
        let source = |cell: usize, cells: usize, span: &Range<usize>| {
            let offset = (cell as f32 + 0.5 - cells as f32 / 2.0) * step + span.len() as f32 / 2.0;
            (offset >= 0.0 && (offset as usize) < span.len()).then(|| span.start + offset as usize)
        };
        let pixel = source(x, width, &self.columns).zip(source(y, height, &self.rows));
        pixel.is_some_and(|(column, row)| self.inside[row * self.stride + column])
    }
}
