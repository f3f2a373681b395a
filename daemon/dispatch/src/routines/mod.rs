//! What each job does. Every routine can run again after a crash without repeating itself, since
//! a message's id follows from its occasion.

mod alarms;
mod announce;
mod check;
mod credentials;
mod debrief;
mod evening;
mod filing;
mod journey;
mod morning;
mod own;
mod papers;
mod reading;
mod remind;
mod review;
mod rewind;
mod vip;
mod zone;

use std::time::Duration;

pub(crate) use journey::LONGEST_JOURNEY;
pub(crate) use morning::MEMORY;
pub(crate) use reading::READING;
pub(crate) use review::JOURNAL;

/// How long a model is waited for while the owner waits too.
const PATIENCE: Duration = Duration::from_secs(40);
