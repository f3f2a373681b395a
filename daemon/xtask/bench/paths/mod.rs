//! Every way of asking Matins for something: what there is, a sample of each, and how to time it.

mod inventory;
pub mod links;
mod model;
mod samples;
mod specimens;
mod visitor;

use std::fmt;

pub use self::inventory::Inventory;
pub use self::model::Caller;
pub use self::samples::Sample;
pub use self::visitor::Visitor;

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Door {
    Command,
    Chat,
    Post,
    Get,
    Tool,
    Page,
}

impl Door {
    pub const ALL: [Self; 6] = [Self::Command, Self::Chat, Self::Post, Self::Get, Self::Tool, Self::Page];
}

impl fmt::Display for Door {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.write_str(match self {
            Self::Command => "Command",
            Self::Chat => "Chat command",
            Self::Post => "POST",
            Self::Get => "GET",
            Self::Tool => "Tool",
            Self::Page => "Page",
        })
    }
}
