//! What sources find: mails, chat messages, events, commits, branches, tickets and notes; and the pages of memory.

use jiff::Timestamp;
use jiff::civil::Date;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::series::Series;
use crate::{ChatMessage, Id, Mail, Ticket};

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Item {
    pub id: Id,
    pub title: String,
    /// The sender, organiser or author.
    pub from: Option<Person>,
    /// When the item says that it happened: a Date header, a first start, a commit or edit time.
    pub time: Timestamp,
    /// When the owner could first have known of it. For mail, when the server got it.
    pub known_at: Timestamp,
    /// Plain text with `\n` line ends. In mail, quoted lines start with `>`.
    pub text: String,
    pub details: Details,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Details {
    Mail(Mail),
    Message(Box<ChatMessage>),
    Event(Box<Series>),
    Commit(Commit),
    Branch(Branch),
    Ticket(Box<Ticket>),
    Note(Note),
    Page(Box<crate::WorkspacePage>),
    Record(crate::Record),
    /// A page of the memory folder. Its title is its path there, without `.md`.
    Memory,
    /// A message of the owner's to Matins, and a model's answer.
    Conversation(Box<PastExchange>),
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct PastExchange {
    /// The number of its first entry in the conversation.
    pub entry: i64,
    pub label: crate::Label,
}

impl Details {
    pub const KINDS: [&str; 12] = [
        "mail",
        "message",
        "event",
        "commit",
        "branch",
        "pull",
        "issue",
        "note",
        "page",
        "record",
        "memory",
        "conversation",
    ];

    pub fn mail(&self) -> Option<&Mail> {
        if let Self::Mail(mail) = self { Some(mail) } else { None }
    }

    pub fn message(&self) -> Option<&ChatMessage> {
        if let Self::Message(message) = self { Some(message) } else { None }
    }

    pub fn kind(&self) -> &'static str {
        match self {
            Self::Mail(_) => "mail",
            Self::Message(_) => "message",
            Self::Event(_) => "event",
            Self::Commit(_) => "commit",
            Self::Branch(_) => "branch",
            Self::Ticket(ticket) if ticket.is_pull => "pull",
            Self::Ticket(_) => "issue",
            Self::Note(_) => "note",
            Self::Page(_) => "page",
            Self::Record(_) => "record",
            Self::Memory => "memory",
            Self::Conversation(_) => "conversation",
        }
    }
}

#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
pub struct Person {
    /// Empty when only the address is known.
    #[serde(default, skip_serializing_if = "String::is_empty")]
    pub name: String,
    /// Bare and in lower case.
    pub address: String,
}

impl Person {
    pub fn new(name: &str, address: &str) -> Self {
        Self { name: name.trim().to_owned(), address: address.trim().to_lowercase() }
    }

    pub fn label(&self) -> &str {
        if self.name.is_empty() { &self.address } else { &self.name }
    }
}

#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Commit {
    pub hash: String,
    /// Paths from the repository's root.
    pub files: Vec<String>,
    /// The author is the clone's own `user.email`.
    pub own: bool,
}

#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Branch {
    /// The name of the clone's folder.
    pub repository: String,
    /// Checked-out branch only: files changed in the work tree or by commits not yet merged.
    pub editing: Vec<String>,
    /// Checked-out branch only: commits on its upstream or the default branch that it lacks.
    pub incoming: Vec<Id>,
}

#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Note {
    /// The boxes that are still unticked.
    pub tasks: Vec<Task>,
}

#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub struct Task {
    /// Without the box and the date markers.
    pub text: String,
    pub due: Option<Date>,
}
