//! Model APIs and agent CLIs.

mod cli;
mod model;

pub use cli::{ConnectorIntegration, Models};
pub use model::ModelIntegration;
