//! Actions that change something. Each confirms in words taken from what was committed.

mod approvals;
mod back;
mod brief_lines;
mod configure;
mod connections;
mod done;
mod filing;
mod forget;
mod forward;
mod grants;
mod hook;
mod memory;
mod mode;
mod pause;
mod rate;
mod remind;
mod routine_pause;
mod routines;
mod save_page;
mod secret;
mod send_file;
mod senders;
mod setup;
mod snooze;
mod sphere;
mod stale;
mod tidy_mail;
mod time_off;
mod told;
mod travel;
mod undo;

pub use approvals::{Approve, Deny};
pub use back::Back;
pub(crate) use brief_lines::BriefLine;
pub use configure::{Configure, is_for_owner_only};
pub(crate) use connections::tidy;
pub use connections::{CheckConnection, Connect, Disconnect};
pub use done::Done;
pub use filing::Filing;
pub use forget::{Erase, Forget};
pub use forward::{Forward, due_in};
pub(crate) use grants::DESTINATION;
pub use grants::{Grant, Revoke};
pub use hook::SetHook;
use matins_domain::Id;
pub(crate) use memory::is_standing;
pub use memory::{Remember, Restore, Rewrite};
pub use mode::SetMode;
pub use pause::{Pause, Resume, Skip};
pub use rate::Rate;
pub use remind::Remind;
pub(crate) use remind::check_length;
pub use routine_pause::{PauseRoutine, ResumeRoutine};
pub use routines::{ALLOWANCES, FollowUp, RemoveRoutine, SetRoutine, find_routine};
pub use save_page::{Keep, SavePage};
use schemars::JsonSchema;
pub use secret::CheckSecret;
pub use send_file::SendFile;
pub use senders::Sender;
use serde::{Deserialize, Serialize};
pub use setup::{Introduce, PassStep};
pub use snooze::Snooze;
pub use sphere::SetSphere;
pub use stale::{CloseStale, Stale};
pub use tidy_mail::TidyMail;
pub(crate) use tidy_mail::listed;
pub use time_off::Off;
pub use travel::Travel;
pub(crate) use undo::Inverse;
pub use undo::Undo;

#[derive(Debug, Serialize, Deserialize, JsonSchema)]
pub struct Confirmation {
    /// The id, key or name of what changed.
    pub name: String,
    pub text: String,
    /// What `undo` takes.
    pub undo: Option<Id>,
}
