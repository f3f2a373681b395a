//! The nouns of Matins and the ports to the outside. No I/O.

mod about;
mod backend;
mod channel;
mod clock;
mod description;
mod failure;
mod id;
mod integration;
mod item;
pub mod kind;
mod label;
mod mail;
mod moment;
mod operation;
mod secret;
pub mod series;
mod source;
pub mod text;
mod web;

pub use about::*;
pub use backend::*;
pub use channel::*;
pub use clock::*;
pub use description::*;
pub use failure::*;
pub use id::*;
pub use integration::*;
pub use item::*;
pub use label::*;
pub use mail::*;
pub use moment::*;
pub use operation::*;
pub use secret::*;
pub use source::*;
pub use web::*;
