//! What a source can be asked to do.

use serde::{Deserialize, Serialize};

use crate::{EventChange, Failure, Person, Task, TicketChange};

/// The JSON form of an inverse is stored: only ever add to it.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Operation {
    /// Sends it once, and leaves a copy in Sent.
    SendMail(Draft),
    SaveDraft(Draft),
    /// Removes a draft that was saved with this Message-ID, if it is still as it was saved.
    DiscardDraft(String),
    Page(Box<crate::PageChange>),
    Event(Box<EventChange>),
    RestoreEvent(crate::EarlierEvent),
    /// Makes the calendar of alarms, if need be, and has it hold just these. It looks at what is there
    /// first, so it may fail half-way and is safe to repeat.
    SetAlarms(Vec<crate::Alarm>),
    /// Removes all alarms, and makes no calendar.
    ClearAlarms,
    /// `repository` is its web address, since a connection can be pointed at another.
    Ticket {
        repository: String,
        change: TicketChange,
    },
    /// Ticks the first open box with this task, in the note with this key.
    Tick {
        key: String,
        task: Task,
    },
    /// Puts `mark` back into a box that was ticked, the one with so many of the same task before it.
    Untick {
        key: String,
        task: Task,
        twins_before: usize,
        mark: char,
    },
    /// Plain text, in the owner's name.
    Post {
        place: crate::ChatPlace,
        text: String,
    },
}

#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
pub struct Draft {
    pub from: Person,
    /// Bare addresses.
    pub to: Vec<String>,
    pub cc: Vec<String>,
    pub subject: String,
    /// Plain text.
    pub body: String,
    /// Without angle brackets.
    pub message_id: String,
    /// For a reply, the Message-IDs of its thread, the direct parent last. Strangers chose them.
    pub ancestors: Vec<String>,
    /// An answer to an invitation, in iCalendar format, that goes along with the text (RFC 6047).
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub calendar_reply: Option<String>,
}

/// An operation that fails outright has certainly not happened.
#[derive(Debug, Clone, PartialEq)]
pub enum Receipt {
    Done {
        /// A sentence on a lesser part that failed, such as the copy in Sent.
        remark: Option<String>,
        inverse: Option<Operation>,
    },
    /// It was handed over, and no answer came. It must not be repeated unasked.
    Unknown(Failure),
}
