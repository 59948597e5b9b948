//! The layout of a cloud: which words, how large, where, and in which colour.

use zeno::{Point, Transform};

use crate::error::excerpt;
use crate::pack::{Packer, Placement, Silhouette};
use crate::text::{EM, ShapedText, TextShaper};
use crate::{Colour, Error, Options, Size, Word, word};

/// The smallest font size, in pixels. Rather than go below it, a cloud leaves out its lightest words.
pub const MIN_FONT_SIZE: f32 = 6.0;

/// The least size of the lightest word beside the heaviest, however far apart their weights are.
/// The later values are tried when the words do not all fit legibly.
const LEAST_SHARES: [f64; 3] = [0.1, 0.2, 0.3];

/// A word in its place.
#[derive(Debug, Clone)]
pub struct PlacedWord {
    /// The word, with its white space tidied and the weights of its repeats added.
    pub word: Word,
    /// Its font size in pixels.
    pub font_size: f32,
    /// Whether it reads upward.
    pub rotated: bool,
    /// Its colour.
    pub colour: Colour,
    pub(crate) shaped: ShapedText,
    origin: Point,
}

impl PlacedWord {
    /// The left, top, right and bottom of its ink, in pixels.
    #[must_use]
    pub fn bounds(&self) -> [f32; 4] {
        let (a, b) = (self.origin, self.transform().transform_point(self.shaped.extent));
        [a.x, a.y.min(b.y), b.x, a.y.max(b.y)]
    }

    /// From the units of its outline to pixels.
    pub(crate) fn transform(&self) -> Transform {
        let (scale, Point { x, y }) = (self.font_size / EM, self.origin);
        if self.rotated {
            Transform::new(0.0, -scale, scale, 0.0, x, y)
        } else {
            Transform::new(scale, 0.0, 0.0, scale, x, y)
        }
    }
}

/// A finished layout, to be drawn by [`Cloud::to_png`] or [`Cloud::to_svg`].
#[derive(Debug, Clone)]
pub struct Cloud {
    pub(crate) size: Size,
    pub(crate) background: Colour,
    pub(crate) palette: Vec<Colour>,
    words: Vec<PlacedWord>,
    requested: usize,
    undrawable: Vec<Error>,
}

impl Cloud {
    /// Lays out `words`, given in any order, as large as they all fit.
    ///
    /// # Errors
    /// If there is nothing to draw, a word or option is past its limits, no font has one of the
    /// characters, or not even the heaviest word fits.
    pub fn new(words: &[Word], options: &Options) -> Result<Self, Error> {
        options.check()?;
        let mut text_shaper = TextShaper::new(options);
        let (mut set, mut undrawable) = (Vec::new(), Vec::new());
        for word in word::rank(words)? {
            match text_shaper.set(&word.text) {
                Ok(shaped) => set.extend(shaped.map(|shaped| (word, shaped))),
                Err(error @ Error::MissingFont { .. }) if options.skip_undrawable => {
                    undrawable.push(error);
                }
                Err(error) => return Err(error),
            }
        }
        if undrawable.len() > set.len() {
            return Err(undrawable.swap_remove(0));
        }
        let heaviest = &set.first().ok_or(Error::NoWords)?.0;
        let placements =
            arrange(&set, options).ok_or_else(|| Error::NoRoom(excerpt(&heaviest.text)))?;

        let (requested, palette) =
            (set.len() + undrawable.len(), options.palette.on(options.background));
        let mut words: Vec<_> = (set.into_iter().zip(placements))
            .map(|((word, shaped), placement)| {
                let Placement { origin, font_size, upright: rotated } = placement;
                PlacedWord { word, font_size, rotated, colour: palette[0], shaped, origin }
            })
            .collect();
        colour(&mut words, &palette);
        if options.mask.is_none() {
            centre(&mut words, options.size);
        }
        Ok(Self {
            size: options.size,
            background: options.background,
            palette,
            words,
            requested,
            undrawable,
        })
    }

    /// The words that were placed, heaviest first.
    #[must_use]
    pub fn words(&self) -> &[PlacedWord] {
        &self.words
    }

    /// How many distinct words there were to place. All are placed, unless the canvas is too small
    /// to hold them at [`MIN_FONT_SIZE`], or they are [`Cloud::undrawable`].
    #[must_use]
    pub fn requested(&self) -> usize {
        self.requested
    }

    /// Why each word was left out under [`Options::skip_undrawable`].
    #[must_use]
    pub fn undrawable(&self) -> &[Error] {
        &self.undrawable
    }
}

/// Placements for all the words, or else for as many of the heaviest as stay legible.
fn arrange(set: &[(Word, ShapedText)], options: &Options) -> Option<Vec<Placement>> {
    let silhouettes: Vec<_> = set.iter().map(|(_, shaped)| Silhouette::new(shaped)).collect();
    let weights: Vec<_> = set.iter().map(|(word, _)| word.weight).collect();
    let packer = Packer::new(&silhouettes, options);
    let [.., flattest] = LEAST_SHARES;
    let fewer = std::iter::successors(Some(set.len()), |count| Some(count * 7 / 8)).skip(1);
    let mut plans = (LEAST_SHARES.into_iter().map(|least| (set.len(), least)))
        .chain(fewer.take_while(|&count| count > 0).map(|count| (count, flattest)));
    plans.find_map(|(count, least)| {
        packer.pack(&relative_sizes(&weights[..count], options.emphasis, least), MIN_FONT_SIZE)
    })
}

/// Font sizes for falling `weights`, from 1 down to no less than `floor`.
fn relative_sizes(weights: &[f64], emphasis: f32, floor: f64) -> Vec<f32> {
    let size = |weight: f64| (weight / weights[0]).powf(f64::from(emphasis));
    let least = size(weights[weights.len() - 1]);
    // Raising all sizes towards 1 keeps their order, where a cut-off would make the light ones equal.
    let lift = if least < floor { (floor - least) / (1.0 - least) } else { 0.0 };
    weights.iter().map(|&weight| (lift + (1.0 - lift) * size(weight)) as f32).collect()
}

/// Takes the colours in turn, but passes over that of a close neighbour: two words side by side in
/// one colour read as a phrase.
fn colour(words: &mut [PlacedWord], palette: &[Colour]) {
    let mut coloured = vec![Vec::<[f32; 4]>::new(); palette.len()];
    for (rank, word) in words.iter_mut().enumerate() {
        let own = word.bounds();
        let gap = |other: &[f32; 4]| {
            (own[0] - other[2]).max(other[0] - own[2]).max(own[1] - other[3]).max(other[1] - own[3])
        };
        let clearance =
            |index: usize| coloured[index].iter().map(gap).fold(word.font_size, f32::min);
        let in_turn = (0..palette.len()).map(|step| (rank + step) % palette.len());
        let best = in_turn
            .map(|index| (index, clearance(index)))
            .reduce(|a, b| if b.1 > a.1 { b } else { a });
        let index = best.map_or(0, |best| best.0);
        coloured[index].push(own);
        word.colour = palette[index];
    }
}

/// Evens out the margins, which differ when a few words do not fill the canvas.
fn centre(words: &mut [PlacedWord], size: Size) {
    let hull =
        |a: [f32; 4], b: [f32; 4]| [a[0].min(b[0]), a[1].min(b[1]), a[2].max(b[2]), a[3].max(b[3])];
    let [left, top, right, bottom] =
        words.iter().map(PlacedWord::bounds).reduce(hull).unwrap_or_default();
    let shift =
        Point::new(size.width as f32 - left - right, size.height as f32 - top - bottom) * 0.5;
    for word in words {
        word.origin = word.origin + shift;
    }
}
