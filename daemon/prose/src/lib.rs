//! Reads what a text asks for, and masks its secrets.
//!
//! Pure functions, with no model. The wording that they know is data, in `phrases/`; the code here
//! only weighs it. A mail goes from `layout` (whose lines are these?) through `sentence` and
//! `lexicon` (which phrases occur?) to `ask`, `names`, `course`, `voice` and `reading`
//! (what does that amount to?).

mod address;
mod ask;
mod class;
mod course;
mod cue;
mod dates;
mod dating;
mod habits;
mod layout;
mod lexicon;
mod mask;
mod minutes;
mod names;
mod obligation;
mod passage;
mod question;
mod quoting;
mod reading;
mod sentence;
mod subject;
mod table;
mod voice;
mod word;

pub use address::{is_crowd_address, is_robot_address, is_unlike_name};
pub use class::{classify, is_firm};
pub use dates::{WrittenDate, dates, day_of_month, month_named, names_anniversary, year_named};
pub use dating::{Dating, Term, may_have_term, names_a_day, terms};
pub use habits::Manner;
pub use layout::own_text;
pub use mask::{mask, mask_code, mask_within, shorten};
pub use minutes::{
    Minute, Sense, folded_words, may_be_an_order, minutes, name_in_title, names_a_deed, says_nothing,
    with_english_days,
};
pub use obligation::{commitments, deadlines, sentence_with, words_around};
pub use quoting::unquoted;
pub use reading::{Contribution, Reading, read};
pub use subject::{Subject, bare_subject, split_subject};
pub use word::fold;
