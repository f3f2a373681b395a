//! The kinds of session, and their bounds.

use matins_attention::NEARLY;

/// Its route is that of its name in `matins_config::Work`.
pub(crate) struct Process {
    pub name: &'static str,
    pub prompt: &'static str,
    pub tools: &'static [&'static str],
    pub most_calls: usize,
    pub output_tokens: u32,
    /// The part of each cap that it may use. The rest is held back for chat and the brief.
    pub budget_share: f64,
}

/// One call with no tools, in the background.
macro_rules! process {
    ($name:literal) => {
        Process {
            name: $name,
            prompt: include_str!(concat!("../../../agent-assets/prompts/", $name, ".md")),
            tools: &[],
            most_calls: 1,
            output_tokens: 1000,
            budget_share: NEARLY,
        }
    };
}

pub(crate) const BRIEF: Process = Process { budget_share: 1.0, ..process!("brief") };

pub(crate) const TRIAGE: Process = Process { tools: &["escalate"], ..process!("triage") };

pub(crate) const CHECK: Process =
    Process { tools: &["search", "read", "agenda", "loops", "notify"], most_calls: 4, ..process!("check") };

/// Its further tools come with skills.
pub(crate) const CHAT: Process = Process {
    tools: &[
        "search",
        "read",
        "agenda",
        "loops",
        "remember",
        "remind",
        "done",
        "snooze",
        "configure",
        "undo",
        "mail_send",
        "web_fetch",
        "skill",
    ],
    most_calls: 8,
    output_tokens: 2000,
    budget_share: 1.0,
    ..process!("chat")
};

/// Makes the standing changes for a chat that has seen outside text.
pub(crate) const INSTRUCTION: Process = Process {
    tools: &[
        "search",
        "remember",
        "rewrite",
        "forget",
        "remind",
        "done",
        "snooze",
        "configure",
        "sender",
        "stale_close",
        "mail_tidy",
        "rule_add",
        "rule_apply",
        "rule_remove",
        "routine_set",
        "routine_remove",
        "route",
        "skip",
        "pause",
        "resume",
        "travel",
        "off",
        "back",
        "undo",
    ],
    most_calls: 3,
    budget_share: 1.0,
    ..process!("instruction")
};

/// Words one reply. Its tool is not offered: the daemon calls it with what the model wrote.
pub(crate) const REPLY: Process = Process { tools: &["mail_draft"], budget_share: 1.0, ..process!("reply") };

/// Compiles the owner's words into a mail rule.
pub(crate) const RULE: Process =
    Process { tools: &["rule_add"], most_calls: 3, budget_share: 1.0, ..process!("rule") };

pub(crate) const BOOKINGS: Process = process!("bookings");

pub(crate) const SUMMARY: Process = Process { budget_share: 1.0, ..process!("summary") };

/// Its further tools are the routine's allowance.
pub(crate) const ROUTINE: Process = Process {
    tools: &["search", "read", "agenda", "loops", "unread", "tell"],
    most_calls: 8,
    output_tokens: 2000,
    ..process!("routine")
};

pub(crate) const EVENING: Process = Process {
    name: "evening",
    tools: &["remember", "rewrite", "follow_up"],
    most_calls: 3,
    ..process!("review")
};

pub(crate) const WEEKLY: Process = Process { name: "weekly", ..EVENING };

pub(crate) const MONTHLY: Process = Process { name: "monthly", ..EVENING };

pub(crate) const READING: Process = process!("reading");

/// The part of the evening review that reads the owner's own words, and nothing else.
pub(crate) const LEARNING: Process =
    Process { tools: &["remember", "configure"], most_calls: 2, ..process!("learning") };

pub(crate) const FILING: Process = process!("filing");

/// Compiles one part of a raw note into articles.
pub(crate) const WIKI: Process = Process { output_tokens: 4000, ..process!("wiki") };

/// Answers from a wiki's passages.
pub(crate) const RESEARCH: Process =
    Process { output_tokens: 2000, budget_share: 1.0, ..process!("research") };

/// Its tools are its recipe's, and its task's budget bounds its calls.
pub(crate) const TASK: Process = Process { output_tokens: 8000, ..process!("task") };

/// Reads a repository for a task.
pub(crate) const HELPER: Process = Process { most_calls: 12, output_tokens: 2000, ..process!("helper") };
