//! An embedding model as a connection: it downloads one, and has texts read by it in a child process.

mod integration;
mod supervisor;

pub use integration::EmbeddingsIntegration;
pub use supervisor::{ARGUMENT, CPU_SECONDS};
