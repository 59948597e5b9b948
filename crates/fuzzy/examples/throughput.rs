//! Measures evaluations a second: `throughput RULES.fcl INPUTS.fld [PASSES]`.
//!
//! The inputs are rows of numbers between spaces, under an optional header. `fuzzylite benchmark`
//! reads the same file.

use std::error::Error;
use std::hint::black_box;
use std::time::Instant;
use std::{env, fs};

use trawline_fuzzy::{Controller, Scratch};

fn main() -> Result<(), Box<dyn Error>> {
    let arguments: Vec<String> = env::args().skip(1).collect();
    let [rules, inputs, rest @ ..] = &arguments[..] else {
        return Err("usage: throughput RULES.fcl INPUTS.fld [PASSES]".into());
    };
    let passes: u32 = rest.first().map_or(Ok(10), |passes| passes.parse())?;
    let controller = Controller::parse(&fs::read_to_string(rules)?)?;
    let rows: Vec<Vec<f64>> = fs::read_to_string(inputs)?
        .lines()
        .filter_map(|line| line.split_whitespace().map(|cell| cell.parse().ok()).collect())
        .collect();

    let mut scratch = Scratch::default();
    let start = Instant::now();
    for _ in 0..passes {
        for row in &rows {
            black_box(controller.evaluate(black_box(row), &mut scratch)?);
        }
    }
    let evaluations = f64::from(passes) * f64::from(u32::try_from(rows.len())?);
    println!("{:.0} evaluations a second", evaluations / start.elapsed().as_secs_f64());
    Ok(())
}
