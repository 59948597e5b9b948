//! Reading tensors from a safetensors file: a length, a JSON table of contents, then raw numbers.
//!
//! Tensors are read one at a time, so that loading never holds a model in memory twice.
//! The `safetensors` crate reads only from a buffer that holds the whole file.

use std::collections::HashMap;
use std::error::Error;
use std::fs::File;
use std::io::{self, Read, Seek, SeekFrom};
use std::path::PathBuf;

use rten_simd::f16;
use serde::Deserialize;
use xxhash_rust::xxh3::Xxh3;

use crate::EmbedError;
use crate::files::{self, Files};

/// The table of contents of a model with a thousand layers is smaller than this.
const MAX_HEADER_BYTES: u64 = 16 << 20;
const CHUNK_BYTES: usize = 64 << 10;

/// The tensor that every family has. What precedes its name precedes that of every other.
pub(crate) const WORDS: &str = "embeddings.word_embeddings.weight";

#[derive(Default, Deserialize)]
#[serde(default)]
struct Tensor {
    dtype: String,
    shape: Vec<usize>,
    data_offsets: (u64, u64),
}

pub(crate) struct Weights<'a> {
    path: PathBuf,
    file: File,
    data_start: u64,
    tensors: HashMap<String, Tensor>,
    prefix: String,
    hasher: &'a mut Xxh3,
}

impl<'a> Weights<'a> {
    pub fn open(files: &'a mut Files<'_>) -> Result<Self, EmbedError> {
        let path = files.path(files::WEIGHTS);
        let mut file = File::open(&path).map_err(|cause| EmbedError::unreadable(&path, cause))?;
        let (data_start, tensors) =
            read_header(&mut file).map_err(|cause| EmbedError::unreadable(&path, cause))?;
        let prefix = tensors.keys().find_map(|name| name.strip_suffix(WORDS));
        let prefix = prefix.unwrap_or_default().to_owned();
        Ok(Self { path, file, data_start, tensors, prefix, hasher: &mut files.hasher })
    }

    /// A table of rows of this width, of which there are at least `least_rows`.
    pub fn table(
        &mut self,
        name: &str,
        least_rows: usize,
        width: usize,
    ) -> Result<Vec<f32>, EmbedError> {
        let tensor = self.tensors.get(&format!("{}{name}", self.prefix));
        let rows = tensor.and_then(|tensor| tensor.shape.first().copied()).unwrap_or_default();
        self.tensor(name, &[rows.max(least_rows), width])
    }

    /// A tensor of this shape, in row-major order.
    pub fn tensor(&mut self, name: &str, shape: &[usize]) -> Result<Vec<f32>, EmbedError> {
        let problem =
            |problem: &str| EmbedError::unreadable(&self.path, format!("{name} {problem}"));
        let tensor = self.tensors.get(&format!("{}{name}", self.prefix));
        let tensor = tensor.ok_or_else(|| problem("is missing"))?;
        if tensor.shape != shape {
            return Err(problem(&format!("has the shape {:?}, not {shape:?}", tensor.shape)));
        }
        let (start, end) = tensor.data_offsets;
        let mut data = self
            .file
            .seek(SeekFrom::Start(self.data_start + start))
            .map(|_| (&self.file).take(end - start))
            .map_err(|cause| EmbedError::unreadable(&self.path, cause))?;
        let values = match tensor.dtype.as_str() {
            "F32" => decode(&mut data, self.hasher, f32::from_le_bytes),
            "F16" => decode(&mut data, self.hasher, |bytes| {
                f16::from_bits(u16::from_le_bytes(bytes)).to_f32()
            }),
            "BF16" => {
                decode(&mut data, self.hasher, |[low, high]| f32::from_le_bytes([0, 0, low, high]))
            }
            other => return Err(EmbedError::Unsupported(format!("weights of type {other:?}"))),
        };
        let values = values.map_err(|cause| EmbedError::unreadable(&self.path, cause))?;
        let count = shape.iter().try_fold(1, |count: usize, &size| count.checked_mul(size));
        if count == Some(values.len()) { Ok(values) } else { Err(problem("has the wrong size")) }
    }
}

/// Where the data starts, and the tensors, each of which lies within the file.
fn read_header(file: &mut File) -> Result<(u64, HashMap<String, Tensor>), Box<dyn Error>> {
    let mut length = [0; 8];
    file.read_exact(&mut length)?;
    let length = u64::from_le_bytes(length);
    if length > MAX_HEADER_BYTES {
        return Err("it is not a safetensors file (after a git clone, run `git lfs pull`)".into());
    }
    let mut header = Vec::new();
    file.take(length).read_to_end(&mut header)?;
    let tensors: HashMap<String, Tensor> = serde_json::from_slice(&header)?;
    let data_start = 8 + length;
    let data_length = file.metadata()?.len().saturating_sub(data_start);
    let fits =
        |&Tensor { data_offsets: (start, end), .. }: &Tensor| start <= end && end <= data_length;
    if tensors.values().all(fits) {
        Ok((data_start, tensors))
    } else {
        Err("it is cut short".into())
    }
}

fn decode<const N: usize>(
    data: &mut io::Take<&File>,
    hasher: &mut Xxh3,
    number: impl Fn([u8; N]) -> f32,
) -> io::Result<Vec<f32>> {
    let mut left = usize::try_from(data.limit()).map_err(io::Error::other)?;
    let mut values = Vec::with_capacity(left / N);
    let mut buffer = vec![0; left.min(CHUNK_BYTES)];
    while left > 0 {
        let chunk = &mut buffer[..left.min(CHUNK_BYTES)];
        data.read_exact(chunk)?;
        hasher.update(chunk);
        values.extend(chunk.as_chunks().0.iter().map(|&bytes| number(bytes)));
        left -= chunk.len();
    }
    Ok(values)
}
