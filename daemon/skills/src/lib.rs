//! Folders in the Agent Skills format (agentskills.io). They are only ever read, and nothing in one is run.

mod built_in;
mod catalogue;
mod files;
mod front_matter;
mod search;
mod shelf;
mod skill;

pub use built_in::{built_in, is_built_in};
pub use catalogue::{Catalogue, Unusable, invoked};
pub use shelf::{MOST_SKILLS, Shelf};
pub use skill::{Origin, Skill};
