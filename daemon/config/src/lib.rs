//! The home folder and `config.toml`.

mod dashboard;
mod descriptions;
mod edit;
mod home;
mod hours;
mod live;
mod models;
mod modes;
mod read;
mod settings;

pub use dashboard::port;
pub use descriptions::{Control, DESCRIPTIONS, Description};
pub use edit::Editor;
pub use home::Home;
pub use hours::Hours;
pub use live::LiveConfig;
pub use models::{ModelRoutes, Wanted, Work};
pub use modes::{DELEGATE, MODE, NATIVE_VIA};
pub use read::{CARRIES, Config, Connected, Flaw, LOCAL_ONLY, SPHERE, connection_key};
pub use settings::{KEYS, Key, Reach, Settings};

#[cfg(test)]
mod tests;
