//! Reads pages and searches the web.

mod fetch;
mod html;
mod search;

pub use fetch::{Resolver, WebFetcher, fetch_with};
pub use search::{BraveIntegration, SearxngIntegration};
