//! A transformer's arithmetic, and the file that holds its weights. Like the engines that use it, it is built
//! optimised in every profile.

mod matrix;
mod weights;

use std::io;
use std::path::Path;

pub use matrix::Matrix;
use serde::de::DeserializeOwned;
pub use weights::Weights;

/// More gain little on so small a model, and each reserves address space.
const MOST_THREADS: usize = 4;

/// How many to work with. Finding out opens files.
pub fn threads() -> usize {
    std::thread::available_parallelism().map_or(1, usize::from).min(MOST_THREADS)
}

pub fn read_json<T: DeserializeOwned>(folder: &Path, name: &str) -> io::Result<T> {
    let read = || Ok(serde_json::from_slice(&std::fs::read(folder.join(name))?)?);
    read().map_err(|error| in_file(name, error))
}

pub fn in_file(name: &str, error: io::Error) -> io::Error {
    io::Error::other(format!("{name}: {error}"))
}
