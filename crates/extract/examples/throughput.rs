//! Measures extraction on one core: `throughput FOLDER...` prints MB/s for the HTML in each folder.

use std::error::Error;
use std::hint::black_box;
use std::time::{Duration, Instant};

use trawline_extract::{Extractor, Format};
use walkdir::WalkDir;

const ROUNDS: usize = 3;

fn main() -> Result<(), Box<dyn Error>> {
    let extractor = Extractor::default();
    for folder in std::env::args().skip(1) {
        let (mut pages, mut bytes, mut time) = (0, 0, Duration::ZERO);
        for entry in WalkDir::new(&folder) {
            let path = entry?.into_path();
            if Format::from_path(&path.to_string_lossy()) != Some(Format::Html) || !path.is_file() {
                continue;
            }
            let html = std::fs::read(path)?;
            // The best of a few rounds leaves out the time that other processes took.
            let mut best = Duration::MAX;
            for _ in 0..ROUNDS {
                let start = Instant::now();
                black_box(extractor.extract(&html, Format::Html, None)?);
                best = best.min(start.elapsed());
            }
            (pages, bytes, time) = (pages + 1, bytes + html.len(), time + best);
        }
        let megabytes = f64::from(u32::try_from(bytes / 1000)?) / 1000.0;
        let rate = megabytes / time.as_secs_f64();
        println!("{rate:4.0} MB/s  {pages:6} pages  {megabytes:6.1} MB  {folder}");
    }
    Ok(())
}
