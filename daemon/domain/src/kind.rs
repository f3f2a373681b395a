//! The kinds of message, and of entry in the conversation.

pub const BRIEF: &str = "brief";
pub const ALERT: &str = "alert";
pub const REMINDER: &str = "reminder";
pub const NOTICE: &str = "notice";
/// A notice of mail from a sender whom the owner always wants to hear about. The daily cap spares it.
pub const VIP: &str = "vip";
pub const DIGEST: &str = "digest";
pub const PROBLEM: &str = "problem";
pub const REVIEW: &str = "review";
/// What one of the owner's own routines, or a follow-up, has to say.
pub const ROUTINE: &str = "routine";
/// Asks what came of a meeting. It counts as a notice does, but is never merged or kept for the digest.
pub const QUESTION: &str = "question";
pub const APPROVAL: &str = "approval";
/// The answer to a message of the owner's.
pub const REPLY: &str = "reply";

/// The owner's own words.
pub const OWNER: &str = "owner";
/// A chat command, as the owner typed it.
pub const COMMAND: &str = "command";
/// Someone else's text that the owner passed on.
pub const QUOTED: &str = "quoted";
/// A model's part of a reply.
pub const MODEL: &str = "model";
/// It stands in for earlier entries. With no text, it is a fresh start.
pub const SUMMARY: &str = "summary";
