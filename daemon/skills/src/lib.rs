//! Folders in the Agent Skills format (agentskills.io), and recipes for tasks. They are only ever read.

mod built_in;
mod catalogue;
mod files;
mod front_matter;
mod recipe;
mod search;
mod shelf;
mod skill;

pub use built_in::{built_in, is_built_in};
pub use catalogue::{Catalogue, Unusable, invoked};
pub use recipe::Recipe;
pub use shelf::{MOST_SKILLS, Shelf};
pub use skill::{Origin, Skill};
