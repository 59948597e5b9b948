//! `trawline cloud`.

use std::io::{self, Write};
use std::path::PathBuf;

use clap::builder::RangedU64ValueParser;
use trawline_engine::cloud::{Colour, Font, MAX_WORDS, Mask, Options, Palette, Size};
use trawline_engine::{
    CloudRequest, Engine, Error, Picture, WordCloud, WordWeights, WordsError, draw_table,
    read_bytes,
};

use super::options::{SelectionArgs, WordsArgs};
use super::output::Report;
use super::{Failure, Output};
use crate::terminal::{Lines, Plain, STRONG, counted, warn};

#[derive(clap::Args)]
pub struct Args {
    /// How many words to draw [default: 150, or all of --words]
    #[arg(long, short = 'n', alias = "limit", value_name = "N", value_parser = RangedU64ValueParser::<usize>::new().range(1..=MAX_WORDS as u64))]
    top: Option<usize>,
    /// Show the counts and rules behind each word's weight
    #[arg(long)]
    explain: bool,
    /// Draw this table of word, tab, weight instead of pages
    #[arg(long, value_name = "FILE", conflicts_with_all = ["sources", "page", "query"])]
    words: Option<PathBuf>,
    #[command(flatten)]
    choice: WordsArgs,
    #[command(flatten)]
    look: LookArgs,
    #[command(flatten)]
    pages: SelectionArgs,
}

#[derive(clap::Args)]
struct LookArgs {
    /// The size of the picture in pixels
    #[arg(long, value_name = "WxH", default_value_t, help_heading = "Look")]
    size: Size,
    /// A CSS colour, or transparent
    #[arg(long, value_name = "COLOUR", default_value = "white", help_heading = "Look")]
    background: Colour,
    /// harbour, ocean, sunset, forest, ember, vivid, ink, or CSS colours between commas
    #[arg(long, value_name = "PALETTE", default_value = "harbour", help_heading = "Look")]
    palette: Palette,
    /// The share of words that read upward, from 0 to 1
    #[arg(long, value_name = "SHARE", default_value_t = Options::default().rotated, help_heading = "Look")]
    rotate: f32,
    /// Font size follows weight to this power, from 0.1 to 4 [default: to suit the words]
    #[arg(long, value_name = "POWER", help_heading = "Look")]
    emphasis: Option<f32>,
    /// Chooses the arrangement
    #[arg(long, value_name = "N", default_value_t = 0, help_heading = "Look")]
    seed: u64,
    /// Fill the dark shape of this picture
    #[arg(long, value_name = "FILE.png", help_heading = "Look")]
    mask: Option<PathBuf>,
    /// A TrueType or OpenType font to use before the built-in one
    #[arg(long, value_name = "FILE", help_heading = "Look")]
    font: Option<PathBuf>,
    /// In an SVG, link each word to this address with the word appended
    #[arg(long, value_name = "URL", help_heading = "Look")]
    link: Option<String>,
}

impl Args {
    /// The picture goes to `output`, and what is said about it to standard output.
    pub fn run(self, engine: &Engine, output: &mut Output, json: bool) -> Result<(), Failure> {
        let ending =
            output.path().map(|path| path.extension().unwrap_or_default().to_ascii_lowercase());
        let is_svg = match ending {
            Some(ending) if ending == "svg" || ending == "png" => Some(ending == "svg"),
            None if json || self.explain => None,
            _ => {
                return Err(Failure::Usage(
                    "name the picture with -o FILE.png or -o FILE.svg".into(),
                ));
            }
        };
        self.look.mask.iter().try_for_each(|mask| output.spare(mask))?;
        let cloud = self.draw(engine)?;
        warn_of_omissions(&cloud);
        if let Some(is_svg) = is_svg {
            let layout = &cloud.layout;
            output.write_all(&if is_svg {
                layout.to_svg().into_bytes()
            } else {
                layout.to_png()
            })?;
            output.finish()?;
        }
        let mut summary = Output::new(json, None)?;
        summary.emit(&cloud)?;
        summary.finish()
    }

    fn draw(self, engine: &Engine) -> Result<WordCloud, Failure> {
        let Self { top, explain, words, choice, look, pages } = self;
        let picture = look.picture(top, pages.ignored()?)?;
        if let Some(table) = words {
            let cloud = WordWeights::open(&table).and_then(|table| draw_table(table, &picture));
            return Ok(cloud.map_err(trawline_engine::Error::from)?);
        }
        let mut selection = pages.selection(engine)?;
        let (mut bar, focus) = (choice.prepare_crawls(&mut selection)?, choice.focus()?);
        let request = CloudRequest { selection, focus, limits: choice.limits(), explain, picture };
        Ok(engine.cloud(&request, &mut |event| bar.show(event))?)
    }
}

impl LookArgs {
    fn picture(self, top: Option<usize>, ignore: String) -> Result<Picture, Failure> {
        let Self { size, background, palette, rotate, emphasis, seed, mask, font, link } = self;
        let mask = mask.as_deref().map(read_bytes).transpose()?.map(|png| Mask::from_png(&png));
        let font = font.as_deref().map(read_bytes).transpose()?.map(Font::from_bytes);
        let unusable = |error| Error::Words(WordsError::Cloud(error));
        let look = Options {
            size,
            background,
            palette,
            rotated: rotate,
            seed,
            emphasis: emphasis.unwrap_or(Options::default().emphasis),
            mask: mask.transpose().map_err(unusable)?,
            font: font.transpose().map_err(unusable)?,
            ..Options::default()
        };
        look.check().map_err(|error| Failure::Usage(error.to_string()))?;
        Ok(Picture { top, ignore, link, emphasis, look })
    }
}

fn warn_of_omissions(cloud: &WordCloud) {
    let undrawable = cloud.layout.undrawable();
    if let Some(first) = undrawable.first() {
        let words = counted(undrawable.len(), "word");
        warn(format_args!("{words} left out: {first}"));
    }
    let crowded_out = cloud.requested - cloud.placed - undrawable.len();
    if crowded_out > 0 {
        let words = counted(crowded_out, "word");
        warn(format_args!("no room for the lightest {words}; raise --size or lower --top"));
    }
}

impl Report for WordCloud {
    fn describe(&self, out: &mut dyn Write) -> io::Result<()> {
        for word in &self.words {
            if let Some(explanation) = &word.explanation {
                writeln!(out, "{STRONG}{}{STRONG:#}\n{}", Plain(&word.text), Lines(explanation))?;
            }
        }
        writeln!(out, "Placed {} of {}.", self.placed, counted(self.requested, "word"))
    }
}
