//! The parts that pages are built from. Their styles are in `assets/styles/kit.css`.
//!
//! Components end in `.rendered()`, never in `.into_any()`.

mod controls;
mod difference;
pub mod draft;
mod icons;
mod layout;
mod markdown;
mod rendered;
mod text;
pub mod time;
pub mod words;

pub use controls::*;
pub use difference::*;
pub use icons::*;
pub use layout::*;
pub use markdown::*;
pub use rendered::*;
pub use text::*;
