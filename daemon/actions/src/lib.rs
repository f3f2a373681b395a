//! Everything that can be asked for, written once, and the gate that it passes.
//!
//! The CLI, the API, the dashboard and chat commands are thin doors to [`Context::perform`], and a
//! model's tools to [`Mandate::call`].

pub mod alarms;
mod app;
pub mod catchup;
pub mod change;
pub mod code;
pub mod foreign;
mod gate;
mod hooks;
pub mod imports;
mod lineup;
pub mod mail_rules;
mod meanings;
mod modes;
mod notebook;
pub mod notes;
pub mod one_to_ones;
pub mod outward;
pub mod papers;
mod pulse;
pub mod read;
mod registry;
pub mod report;
pub mod routing;
mod scratch;
pub mod sides;
pub mod skills;
pub mod tasks;
pub mod wiki;
mod wiring;

pub use app::App;
pub use gate::{
    Action, Bounds, Change, ClientAnswer, ClientCall, ClientScope, Context, Effect, Mandate, Occasion, Tally,
    Terms, Trace,
};
pub use lineup::{Candidate, Served};
pub use notebook::{Learned, Lines, is_kept_by_reviews};
pub use pulse::{LiveTurn, Pulse, Step};
pub use registry::{ACTIONS, Registered, Shapes};
pub use wiring::{Wiring, block_on, runtime};
