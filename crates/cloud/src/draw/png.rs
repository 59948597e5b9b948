//! A cloud as PNG.
//!
//! No pixel belongs to two words, so each is the background or a shade of one palette colour. That
//! fits a colour table: one byte a pixel to draw and to compress, instead of four.

use png::{ColorType, DeflateCompression, Encoder, EncodingError, Filter};
use zeno::{Mask, Scratch};

use crate::colour::MAX_COLOURS;
use crate::{Cloud, PlacedWord};

/// Steps of coverage for each colour. Index 0 of the table is the background.
const SHADES: usize = 255 / MAX_COLOURS;

impl Cloud {
    /// The bytes of a PNG file.
    #[must_use]
    #[expect(
        clippy::missing_panics_doc,
        reason = "a canvas of valid size always encodes to memory"
    )]
    pub fn to_png(&self) -> Vec<u8> {
        self.encode(&self.paint()).expect("the header matches the pixels")
    }

    /// An index into the colour table for each pixel.
    fn paint(&self) -> Vec<u8> {
        let width = self.size.width as usize;
        let mut pixels = vec![0; width * self.size.height as usize];
        let mut scratch = Scratch::new();
        for word in self.words() {
            let first =
                self.palette.iter().position(|&colour| colour == word.colour).unwrap_or(0) * SHADES;
            let indices: [u8; 256] =
                std::array::from_fn(|cover| match (cover * SHADES + 127) / 255 {
                    0 => 0,
                    shade => (first + shade) as u8,
                });
            let patch = Patch::new(word, &mut scratch);
            for (row, covers) in
                pixels.chunks_mut(width).skip(patch.top).zip(patch.cover.chunks(patch.width))
            {
                for (pixel, &cover) in row[patch.left..].iter_mut().zip(covers) {
                    *pixel |= indices[usize::from(cover)];
                }
            }
        }
        pixels
    }

    fn encode(&self, pixels: &[u8]) -> Result<Vec<u8>, EncodingError> {
        let shades = self.palette.iter().flat_map(|colour| {
            (1..=SHADES).map(|shade| colour.over(self.background, shade as f32 / SHADES as f32))
        });
        let table: Vec<[u8; 4]> =
            [self.background].into_iter().chain(shades).map(|colour| colour.0).collect();

        let mut file = Vec::new();
        let mut encoder = Encoder::new(&mut file, self.size.width, self.size.height);
        encoder.set_color(ColorType::Indexed);
        encoder.set_palette(table.iter().flat_map(|rgba| &rgba[..3]).copied().collect::<Vec<_>>());
        if self.background.opacity() < 1.0 {
            encoder.set_trns(table.iter().map(|rgba| rgba[3]).collect::<Vec<_>>());
        }
        encoder.set_deflate_compression(DeflateCompression::Level(1));
        encoder.set_filter(Filter::NoFilter);
        let mut writer = encoder.write_header()?;
        writer.write_image_data(pixels)?;
        writer.finish()?;
        Ok(file)
    }
}

/// How much a word covers of each pixel in its bounding box.
struct Patch {
    left: usize,
    top: usize,
    width: usize,
    cover: Vec<u8>,
}

impl Patch {
    fn new(word: &PlacedWord, scratch: &mut Scratch) -> Self {
        let [left, top, right, bottom] = word.bounds().map(|edge| edge as usize);
        let (width, height) = (right - left + 1, bottom - top + 1);
        let mut cover = vec![0; width * height];
        Mask::with_scratch(&word.shaped.outline.0[..], scratch)
            .transform(Some(word.transform().then_translate(-(left as f32), -(top as f32))))
            .size(width as u32, height as u32)
            .render_into(&mut cover, None);
        Self { left, top, width, cover }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::{Options, Word};

    #[test]
    fn no_pixel_is_touched_by_two_words() {
        let texts = [
            "jiffy",
            "Ågård",
            "I",
            "T.",
            "quay & pier",
            "_",
            "ПРИЧАЛ",
            "a phrase so long that it takes two lines",
        ];
        for (seed, size, count) in
            [(1, "800x450", 150), (2, "120x300", 60), (3, "2400x900", 9), (4, "640x640", 500)]
        {
            let words: Vec<_> = (0..count)
                .map(|n| Word::new(format!("{}{}", texts[n % 8], n / 8), 1.0 / (n + 1) as f64))
                .collect();
            let options =
                Options { seed, size: size.parse().unwrap(), rotated: 0.4, ..Options::default() };
            let cloud = Cloud::new(&words, &options).unwrap();
            let width = cloud.size.width as usize;
            let mut touched = vec![false; width * cloud.size.height as usize];
            for word in cloud.words() {
                let patch = Patch::new(word, &mut Scratch::new());
                assert!(patch.cover.iter().any(|&cover| cover > 0));
                for at in (0..patch.cover.len()).filter(|&at| patch.cover[at] > 0) {
                    let pixel =
                        (patch.top + at / patch.width) * width + patch.left + at % patch.width;
                    assert!(
                        !std::mem::replace(&mut touched[pixel], true),
                        "{size}: {}",
                        word.word.text
                    );
                }
            }
        }
    }
}
