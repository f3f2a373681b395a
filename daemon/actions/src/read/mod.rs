//! Actions that change nothing. Their outputs are the JSON that the CLI and the API print.

mod activity;
mod audit;
mod conversation;
mod day;
mod history;
mod items;
mod permissions;
mod reminders;
mod routines;
mod settings;
mod sight;
mod skill;
mod state;
mod timetable;
mod why;
mod words;

pub use activity::*;
pub use audit::*;
pub use conversation::*;
pub use day::*;
pub use history::*;
pub use items::*;
pub use matins_attention::{Loop, Remark};
pub use matins_config::{Control, Description};
pub use matins_store::{Ending, Fate, Spent};
pub use permissions::*;
pub use reminders::*;
pub use routines::*;
pub use settings::*;
pub(crate) use sight::{item_or_source, label_of_page};
pub use skill::*;
pub use state::*;
pub use timetable::*;
pub use why::*;
pub use words::minute;
