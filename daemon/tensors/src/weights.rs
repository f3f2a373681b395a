//! Reads a safetensors file a tensor at a time, so that no second copy of the model is ever in memory.
//! The file is the length of a JSON header in eight bytes, that header, and the numbers.

use std::collections::HashMap;
use std::fs::File;
use std::io::{self, Read, Seek, SeekFrom};
use std::ops::Range;
use std::path::Path;

use serde::Deserialize;

const FILE: &str = "model.safetensors";
const LONGEST_HEADER: u64 = 16 << 20;
const CHUNK: usize = 64 << 10;

pub struct Weights {
    file: File,
    start: u64,
    prefix: &'static str,
    tensors: HashMap<String, Tensor>,
}

/// The defaults are for the header's entry `__metadata__`.
#[derive(Default, Deserialize)]
#[serde(default)]
struct Tensor {
    dtype: String,
    shape: Vec<usize>,
    data_offsets: [u64; 2],
}

impl Weights {
    /// Every tensor's name begins with `prefix`.
    pub fn open(folder: &Path, prefix: &'static str) -> io::Result<Self> {
        Self::open_file(&folder.join(FILE), prefix).map_err(|error| crate::in_file(FILE, error))
    }

    fn open_file(path: &Path, prefix: &'static str) -> io::Result<Self> {
        let (mut file, mut length) = (File::open(path)?, [0; 8]);
        file.read_exact(&mut length)?;
        let length = u64::from_le_bytes(length);
        if length > LONGEST_HEADER {
            return Err(io::Error::other("it is in another format"));
        }
        let mut header = vec![0; length as usize];
        file.read_exact(&mut header)?;
        let (start, tensors) = (8 + length, serde_json::from_slice::<HashMap<String, Tensor>>(&header)?);
        let room = file.metadata()?.len() - start;
        match tensors.values().all(|tensor| tensor.data_offsets[1] <= room) {
            true => Ok(Self { file, start, prefix, tensors }),
            false => Err(io::Error::other("it is cut short")),
        }
    }

    pub fn bytes_in_memory(&self) -> u64 {
        let numbers = self.tensors.values().map(|tensor| tensor.shape.iter().product::<usize>() as u64);
        numbers.sum::<u64>() * size_of::<f32>() as u64
    }

    pub fn read(&self, name: &str, shape: &[usize]) -> io::Result<Vec<f32>> {
        self.read_rows(name, shape, 0..shape[0])
    }

    pub fn read_rows(&self, name: &str, shape: &[usize], rows: Range<usize>) -> io::Result<Vec<f32>> {
        let flaw = |what: &str| io::Error::other(format!("{FILE}: {name} {what}"));
        let tensor = self.tensors.get(&[self.prefix, name].concat()).ok_or_else(|| flaw("is missing"))?;
        if tensor.shape != shape || rows.end > shape[0] {
            return Err(flaw("does not have the shape that config.json gives"));
        }
        let width: usize = shape[1..].iter().product();
        let wanted = rows.start * width..rows.end * width;
        match tensor.dtype.as_str() {
            "F32" => self.numbers(tensor, wanted, f32::from_le_bytes),
            "F16" => self.numbers(tensor, wanted, |bytes| {
                rten_simd::f16::from_bits(u16::from_le_bytes(bytes)).to_f32()
            }),
            _ => Err(flaw("is neither F32 nor F16")),
        }
    }

    fn numbers<const N: usize>(
        &self,
        tensor: &Tensor,
        wanted: Range<usize>,
        number: impl Fn([u8; N]) -> f32,
    ) -> io::Result<Vec<f32>> {
        (&self.file)
            .seek(SeekFrom::Start(self.start + tensor.data_offsets[0] + (wanted.start * N) as u64))?;
        let count = wanted.len();
        let (mut numbers, mut chunk) = (Vec::with_capacity(count), vec![0; CHUNK.min(count * N)]);
        while numbers.len() < count {
            chunk.truncate((count - numbers.len()) * N);
            (&self.file).read_exact(&mut chunk)?;
            numbers.extend(chunk.as_chunks().0.iter().copied().map(&number));
        }
        Ok(numbers)
    }
}
