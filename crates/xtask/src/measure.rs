//! Time, memory and size, and the statistics that sum up several runs.

use std::fmt;
use std::fs;
use std::path::Path;
use std::process::Command;
use std::time::Instant;

use anyhow::{Context, Result};
use tempfile::NamedTempFile;
use walkdir::WalkDir;

use crate::process::{Tool, output};

const TIME: Tool = Tool { name: "time", source: "Debian's time" };

/// What one run of a program took.
#[derive(Clone, Copy)]
pub struct Cost {
    /// Wall-clock time.
    pub seconds: f64,
    /// Peak resident memory, in millions of bytes.
    pub peak_mb: f64,
}

impl Cost {
    /// Runs a command to its end, and returns its cost and standard output.
    ///
    /// GNU time stands in between because Linux counts the memory of the parent into a child's
    /// peak, and this process can be large.
    pub fn of(command: &Command) -> Result<(Self, String)> {
        let report = NamedTempFile::new()?;
        let mut time = TIME.command()?;
        time.args(["--format", "%M", "--output"]).arg(report.path());
        time.arg(command.get_program()).args(command.get_args());
        let (seconds, stdout) = timed(|| output(&mut time));
        let stdout = stdout?;
        let kib: f64 =
            fs::read_to_string(&report)?.trim().parse().context("`time` is not GNU's")?;
        Ok((Self { seconds, peak_mb: kib * 1024.0 / 1e6 }, stdout))
    }

    /// The median time and the median peak of some runs.
    pub fn median(costs: &[Self]) -> Self {
        Self {
            seconds: median(costs.iter().map(|cost| cost.seconds)),
            peak_mb: median(costs.iter().map(|cost| cost.peak_mb)),
        }
    }
}

impl fmt::Display for Cost {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{:.2} s ({:.0} MB)", self.seconds, self.peak_mb)
    }
}

/// The seconds that `work` takes, and its result.
pub fn timed<T>(work: impl FnOnce() -> T) -> (f64, T) {
    let start = Instant::now();
    let result = work();
    (start.elapsed().as_secs_f64(), result)
}

/// Plays `runs` rounds, each of which measures every contestant once, and returns the samples by
/// contestant. Taking turns spreads a busy spell of the machine over all of them.
pub fn interleave<T, const N: usize>(
    runs: u32,
    mut round: impl FnMut() -> Result<[T; N]>,
) -> Result<[Vec<T>; N]> {
    let mut samples = [const { Vec::new() }; N];
    for _ in 0..runs {
        for (column, sample) in samples.iter_mut().zip(round()?) {
            column.push(sample);
        }
    }
    Ok(samples)
}

/// The median of one or more values.
pub fn median(values: impl IntoIterator<Item = f64>) -> f64 {
    let mut values = Vec::from_iter(values);
    values.sort_by(f64::total_cmp);
    values[(values.len() - 1) / 2].midpoint(values[values.len() / 2])
}

/// The mean that suits ratios.
pub fn geometric_mean(values: &[f64]) -> f64 {
    values.iter().product::<f64>().powf(1.0 / values.len() as f64)
}

/// The length of all files below `folder`, in millions of bytes.
pub fn folder_mb(folder: &Path) -> Result<f64> {
    let mut bytes = 0;
    for entry in WalkDir::new(folder) {
        let metadata = entry?.metadata()?;
        bytes += if metadata.is_file() { metadata.len() } else { 0 };
    }
    Ok(bytes as f64 / 1e6)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn statistics_match_worked_examples() {
        let results =
            [median([9.0, 1.0, 2.0]), median([9.0, 1.0, 4.0, 2.0]), geometric_mean(&[2.0, 8.0])];
        assert_eq!(format!("{results:.6?}"), "[2.000000, 3.000000, 4.000000]");
    }

    #[test]
    fn contestants_take_turns() {
        let mut clock = 0..;
        let samples = interleave(3, || Ok([clock.next().unwrap(), clock.next().unwrap()]));
        assert_eq!(samples.unwrap(), [[0, 2, 4], [1, 3, 5]]);
    }
}
