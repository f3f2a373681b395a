//! The parts that pages are built from. Their styles are in `assets/styles/kit.css`.
//!
//! Components give an `AnyView`, which keeps their types, and with them the binary, small.

mod controls;
pub mod draft;
mod icons;
mod layout;
mod markdown;
mod text;
pub mod time;
pub mod words;

pub use controls::*;
pub use icons::*;
pub use layout::*;
pub use markdown::*;
pub use text::*;
