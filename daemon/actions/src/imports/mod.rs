//! Taking over what other programs have kept. All of it is outside text until the owner adopts it.

mod adopt;
mod aitne;
mod haul;
mod kindle;
mod shelf;

pub use adopt::{Adopt, Unadopted, UnadoptedPage};
pub use aitne::{ImportAitne, MovedIn, Taken};
pub(crate) use haul::Haul;
pub use kindle::{ImportKindle, KindleImport};
pub use matins_imports::Left;
pub use shelf::Bookshelf;
