//! How a wiki's workspace is laid out. Its writer and the source that indexes it both go by this.

/// The kind of connection that a workspace is.
pub const KIND: &str = "wiki";
/// A workspace's connection has this before its name, so that `@work` can stand beside the mail account `work`.
pub const PREFIX: &str = "wiki-";

pub const RAW: &str = "10_raw";
pub const ARTICLES: &str = "20_wiki";
pub const OUTPUTS: &str = "30_outputs";
pub const LAYERS: [&str; 3] = [RAW, ARTICLES, OUTPUTS];
/// Marks a workspace, and holds its snapshots and what has been compiled.
pub const OWN_FOLDER: &str = ".matins-wiki";
