//! Rules from items to loops, and the facts of the brief. No model is involved.

mod agenda;
mod alert;
mod alerting;
mod brief;
mod due;
mod evidence;
mod free;
mod happenings;
mod journey;
mod loops;
mod mail_rules;
mod news;
mod obligations;
mod one_to_ones;
mod owner;
mod phrases;
mod plans;
mod problems;
mod remarks;
mod reply;
pub mod review;
mod scene;
mod spheres;
mod style;
mod thumbs;
mod time_off;
mod timetable;
mod tomorrow;
mod upcoming;
mod vet;
mod zone;

pub use agenda::Meeting;
pub use brief::{Brief, Remark, Remembered, Worded};
pub use evidence::{CONFIRMED, Evidence};
pub use free::{Opening, Stretch};
pub use happenings::Happenings;
pub use journey::{Journey, Trip};
pub use loops::{Adjustment, Faded, Loop, LoopKind};
pub use mail_rules::{Catch, PREVIEW_DAYS};
pub use news::{News, Weight};
pub use obligations::Binding;
pub use one_to_ones::{
    Contact, Excerpt, Part, Preparation, due_in, is_same_person, latest_entry, plain_words,
};
pub use phrases::Phrases;
pub use plans::Expected;
pub use problems::{BUDGET, Problem};
pub use remarks::LastBrief;
pub use scene::{Perspective, Scene};
pub use spheres::{Audience, Carrier};
pub use style::Style;
pub use timetable::{BuiltIn, Slot};
pub use tomorrow::Preview;
pub use upcoming::{DatedPage, Upcoming};
pub use vet::vet;
pub use zone::KnownZone;
