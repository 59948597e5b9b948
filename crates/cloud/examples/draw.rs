//! Draws a weight table: `draw WORDS.tsv OUT.png|OUT.svg [OPTION=VALUE...]`.
//!
//! The options are `size`, `background`, `palette`, `rotated`, `emphasis`, `seed`, `mask` and `font`.

use std::error::Error;
use std::path::Path;
use std::time::Instant;
use std::{env, fs};

use trawline_cloud::{Cloud, Font, Mask, Options, parse_table};

fn main() -> Result<(), Box<dyn Error>> {
    let arguments: Vec<String> = env::args().skip(1).collect();
    let [table, output, settings @ ..] = &arguments[..] else {
        return Err("usage: draw WORDS.tsv OUT.png|OUT.svg [OPTION=VALUE...]".into());
    };
    let mut options = Options::default();
    for setting in settings {
        match setting.split_once('=') {
            Some(("size", value)) => options.size = value.parse()?,
            Some(("background", value)) => options.background = value.parse()?,
            Some(("palette", value)) => options.palette = value.parse()?,
            Some(("rotated", value)) => options.rotated = value.parse()?,
            Some(("emphasis", value)) => options.emphasis = value.parse()?,
            Some(("seed", value)) => options.seed = value.parse()?,
            Some(("mask", path)) => options.mask = Some(Mask::from_png(&fs::read(path)?)?),
            Some(("font", path)) => options.font = Some(Font::from_bytes(fs::read(path)?)?),
            _ => return Err(format!("unknown option {setting}").into()),
        }
    }
    let start = Instant::now();
    let cloud = Cloud::new(&parse_table(&fs::read_to_string(table)?)?, &options)?;
    let layout = start.elapsed();
    let is_svg = Path::new(output).extension().is_some_and(|ending| ending == "svg");
    fs::write(output, if is_svg { cloud.to_svg().into_bytes() } else { cloud.to_png() })?;
    let (placed, requested) = (cloud.words().len(), cloud.requested());
    println!(
        "{placed} of {requested} placed; layout {layout:.1?}, with drawing {:.1?}",
        start.elapsed()
    );
    Ok(())
}
