use std::str::FromStr;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::{Failure, Papers, Person};

/// What a mail's headers and structure say, beyond the fields that every item has.
#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default)]
pub struct Mail {
    pub to: Vec<Person>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub cc: Vec<Person>,
    /// Without angle brackets.
    pub message_id: Option<String>,
    /// Message-IDs from References and In-Reply-To, the direct parent last.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub ancestors: Vec<String>,
    /// File names.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub attachments: Vec<String>,
    /// It, or a mail attached to it, has a file that may hold text.
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub has_documents: bool,
    pub origin: Origin,
    /// Empty when answers go to the sender.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub reply_to: Vec<Person>,
    /// Whom servers say that they delivered it to, the first such address first. A sender can forge these.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub delivered_to: Vec<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub hint: Option<Hint>,
    /// Worked out when the mail is indexed.
    pub class: Class,
    /// The server that received it says that it is not from whom it claims to be.
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub is_forged: bool,
    /// Only on its way to the index, which keeps them apart from the rest.
    #[serde(skip)]
    pub papers: Papers,
}

impl Mail {
    /// The cursor of a source that cannot always see the owner's replies: the Unix time before which
    /// a mail may have been answered unseen.
    pub const BLIND_UNTIL: &str = "(blind until)";
}

/// What a mail's headers or schema.org markup say about its class.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Hint {
    /// A flight, train, bus, boat, car or bed is reserved.
    Journey,
    /// An order or an invoice.
    Purchase,
    /// A program reports an event.
    Report,
    /// It can be unsubscribed from.
    Subscription,
}

/// The numbers are stored.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Hash, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum Class {
    #[default]
    Personal = 0,
    Travel = 1,
    Receipt = 2,
    Notification = 3,
    /// Also advertising, and posts to mailing lists.
    Newsletter = 4,
}

impl Class {
    /// What is likeliest to matter comes first.
    pub const ALL: [Self; 5] =
        [Self::Personal, Self::Travel, Self::Receipt, Self::Notification, Self::Newsletter];

    pub fn name(self) -> &'static str {
        match self {
            Self::Personal => "personal",
            Self::Travel => "travel",
            Self::Receipt => "receipt",
            Self::Notification => "notification",
            Self::Newsletter => "newsletter",
        }
    }
}

impl FromStr for Class {
    type Err = Failure;

    /// In the plural too.
    fn from_str(typed: &str) -> Result<Self, Failure> {
        let name = typed.trim().trim_end_matches(['s', 'S']);
        Self::ALL.into_iter().find(|class| class.name().eq_ignore_ascii_case(name)).ok_or_else(|| {
            Failure::rephrase(format_args!("\"{typed}\" is not a class of mail"))
                .with_fix(format_args!("Use one of {}.", Self::ALL.map(Self::name).join(", ")))
        })
    }
}

/// What the headers say about how a mail came to be sent.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Origin {
    /// Nothing marks it as anything but a letter.
    #[default]
    Direct,
    /// A post to a discussion list.
    List,
    /// A newsletter, campaign or machine-made notification.
    Bulk,
    /// An out-of-office reply, a bounce or a read receipt.
    AutoReply,
    /// A calendar invitation, or an answer to one.
    Scheduling,
}

/// The use of the folder that holds a mail.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum FolderRole {
    Inbox,
    Sent,
    Drafts,
    Junk,
    Trash,
    /// Archives, the owner's own folders, loose files, and everything that is not mail.
    #[default]
    Other,
}

#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Flags {
    pub seen: bool,
    pub answered: bool,
    pub flagged: bool,
    pub draft: bool,
    pub deleted: bool,
}
