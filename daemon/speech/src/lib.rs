//! Whisper as a connection: it downloads a model, and has each recording transcribed in a child process.

mod integration;
mod supervisor;

pub use integration::WhisperIntegration;
pub use supervisor::{ARGUMENT, CPU_SECONDS, Request};
