//! `My Clippings.txt`: its entries, a page for each book, and what they say about the reader's taste.

mod clipping;
mod entries;
mod metadata;
mod page;
mod taste;

pub use clipping::{Book, Clipping, Kind, Span};
pub use entries::{Clippings, Counts};
pub use taste::taste;
