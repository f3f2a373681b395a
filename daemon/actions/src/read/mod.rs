//! Actions that change nothing. Their outputs are the JSON that the CLI and the API print.

mod audit;
mod conversation;
mod day;
mod history;
mod items;
mod permissions;
mod reminders;
mod routines;
mod sight;
mod skill;
mod state;
mod why;
mod words;

pub use audit::*;
pub use conversation::*;
pub use day::*;
pub use history::*;
pub use items::*;
pub use matins_attention::{Loop, Remark};
pub use permissions::*;
pub use reminders::*;
pub use routines::*;
pub(crate) use sight::{item_or_source, label_of_page};
pub use skill::*;
pub use state::*;
pub use why::*;
pub use words::minute;
