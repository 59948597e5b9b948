//! The cloud crate, through its public interface.

mod layout;
mod pictures;
mod scripts;

use std::io::Cursor;

use proptest::test_runner::{Config, RngSeed};
use trawline_cloud::{Cloud, Options, Word};

/// Distinct words whose weights fall as those of natural text do.
fn words(count: u32) -> Vec<Word> {
    let stems = ["log", "standby", "query", "Index", "vacuum", "row", "checkpoint"].iter().cycle();
    (1..=count)
        .zip(stems)
        .map(|(n, stem)| Word::new(format!("{stem}{n}"), 1.0 / f64::from(n + 1)))
        .collect()
}

/// Options for a canvas of `size` that do not depend on what fonts are installed.
fn canvas(size: &str) -> Options {
    Options { size: size.parse().unwrap(), system_fonts: false, ..Options::default() }
}

/// The cloud's PNG, decoded to RGBA.
fn pixels(cloud: &Cloud) -> Vec<[u8; 4]> {
    let mut decoder = png::Decoder::new(Cursor::new(cloud.to_png()));
    decoder.set_transformations(png::Transformations::ALPHA);
    let mut reader = decoder.read_info().unwrap();
    let mut samples = vec![0; reader.output_buffer_size().unwrap()];
    reader.next_frame(&mut samples).unwrap();
    samples.as_chunks().0.to_vec()
}

fn seeded(cases: u32) -> Config {
    Config { cases, rng_seed: RngSeed::Fixed(7), failure_persistence: None, ..Config::default() }
}
