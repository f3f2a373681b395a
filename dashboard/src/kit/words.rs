//! The names of actions, processes and settings, in plain words.

use matins_actions::read::Description;
use matins_domain::Class;

#[rustfmt::skip]
const DEEDS: &[(&str, &str)] = &[
    ("search", "Search"), ("read", "Read an item"), ("agenda", "Look at the calendar"),
    ("free", "Find free time"), ("leave", "Say when to leave"),
    ("loops", "Look at what is open"), ("reminders", "List reminders"), ("routines", "List routines"),
    ("why", "Explain a decision"), ("skill", "Take up a skill"), ("escalate", "Pass news on for a closer look"),
    ("notify", "Tell you about an item"), ("tell", "Report a routine's result"), ("promise", "Note a promise"),
    ("remember", "Add to memory"), ("rewrite", "Change memory"), ("forget", "Remove from memory"),
    ("restore", "Restore a page of memory"), ("erase", "Erase for good"), ("file_away", "File a note"),
    ("note_create", "Write a note"), ("note_daily", "Add to the daily note"), ("notion_query", "List rows in Notion"),
    ("notion_create", "Create in Notion"), ("notion_update", "Update in Notion"), ("notion_archive", "Archive in Notion"),
    ("remind", "Set a reminder"), ("done", "Close a loop or reminder"), ("snooze", "Snooze"),
    ("stale_close", "Close stale loops"),
    ("configure", "Change a setting"), ("sender", "Mute a sender or make a VIP"),
    ("routine_set", "Set a routine"), ("routine_remove", "Remove a routine"), ("skip", "Skip a routine"),
    ("travel", "Use another time zone for a while"), ("alarms", "Mirror reminders as alarms"), ("back", "Say that you are back"),
    ("route", "Choose where messages go"), ("sphere", "Mark as work or personal"),
    ("off", "Take time off work"), 
    ("routine_pause", "Pause one routine"), ("routine_resume", "Resume one routine"),
    ("follow_up", "Set a follow-up"), ("pause", "Pause everything"), ("resume", "Resume everything"),
    ("undo", "Undo a change"), ("mail_send", "Send mail"), ("mail_draft", "Draft a mail"),
    ("slack_reply", "Reply on Slack"),
    ("file_send", "Send you a file"), ("rate", "Give a thumb"),
    ("mail_tidy", "Archive, move, label or mark mail"),
    ("event_create", "Add an event"), ("event_move", "Move an event"), ("event_cancel", "Cancel an event"),
    ("invite_answer", "Answer an invitation"),
    ("person", "Look up a person"),
    ("prep", "Prepare for a one-to-one"), ("raise", "Save a point to raise"), ("points", "List points to raise"),
    ("noted", "Record a one-to-one"),
    ("unread", "Look at unread mail"), ("rules", "List mail rules"), ("rule_preview", "Preview a mail rule"),
    ("rule_add", "Add a mail rule"), ("rule_remove", "Remove a mail rule"), ("rule_run", "Run a mail rule"),
    ("rule_apply", "Run a mail rule on earlier mail"),
    ("mcp_tools", "List an MCP server's tools"), ("mcp_call", "Call an MCP server's tool"),
    ("tools_refresh", "Ask an MCP server for its tools"), ("tools_mark", "Mark a tool as read-only or outward"),
    ("web_fetch", "Fetch a web page"), ("search_web", "Search the web"),
    ("issues", "List pull requests and issues"), ("build_log", "Read a build's log"), ("hook", "Set a webhook"),
    ("git_log", "List commits"), ("git_diff", "Compare commits"), ("git_show", "Read a commit"),
    ("issue_open", "Open an issue"), ("issue_comment", "Comment on GitHub"), ("issue_close", "Close an issue"),
    ("approve", "Approve a request"), ("deny", "Deny a request"), ("grant", "Give a grant"),
    ("revoke", "Revoke a grant"), ("connect", "Add a connection"), ("disconnect", "Remove a connection"),
    ("check_secret", "Look up a secret"),
    ("check_connection", "Test a connection"), ("pass_step", "Go through a step of the setup"),
    ("mode", "Change a connection's mode"),
    ("introduce", "Give your name"),
    ("catchup", "Look at what has changed"), ("caught_up", "Catch up"), ("reply_send", "Send a reply"),
    ("trips", "List bookings"), ("receipts", "List receipts"),
    ("skill_file", "Read a skill's file"), ("manual", "Look in the manual"),
    ("wiki_ingest", "Save to the wiki"), ("wiki_ingest_file", "Save a file to the wiki"), ("wiki_new", "Make a wiki"),
    ("wiki_compile", "Compile a note of the wiki"), ("wiki_answer", "Save an answer in the wiki"),
    ("wiki_rebuild", "Ask to rebuild a wiki"), ("wiki_begin_rebuild", "Rebuild a wiki"),
    ("forward", "Keep a forwarded message"), ("conversation_begin", "Begin a side conversation"),
    ("task_start", "Start a task"), ("task_list", "List tasks"), ("task_steer", "Steer a task"),
    ("task_cancel", "Cancel a task"), ("task_rewind", "Rewind a task"), ("read_file", "Read a task's file"),
    ("list_files", "List a task's files"), ("search_files", "Search a task's files"), ("edit_file", "Edit a task's file"),
    ("write_file", "Write a task's file"), ("run_command", "Run a task's command"), ("ask_helper", "Ask a task's helper"),
];

#[rustfmt::skip]
const PROCESSES: &[(&str, &str)] = &[
    ("brief", "Morning brief"), ("morning", "Morning brief"), ("check", "Hourly check"),
    ("evening", "Evening review"), ("weekly", "Weekly review"), ("monthly", "Monthly review"),
    ("routine", "Your routines"), ("instruction", "Your instructions"), ("summary", "Chat summary"),
    ("reply", "Reply drafts"), ("rule", "Mail rules"), ("wiki", "Wiki articles"), ("research", "Wiki answers"),
    ("bookings", "Bookings and receipts"), ("task", "Tasks"), ("helper", "Tasks' helpers"),
];

pub fn capital(text: &str) -> String {
    let mut letters = text.chars();
    letters.next().into_iter().flat_map(char::to_uppercase).chain(letters).collect()
}

/// A name that is not listed speaks for itself.
fn worded(known: &[(&str, &str)], name: &str) -> String {
    let words = known.iter().find(|(known, _)| *known == name);
    words.map_or_else(|| capital(&name.replace('_', " ")), |(_, words)| (*words).to_owned())
}

pub fn deed(action: &str) -> String {
    worded(DEEDS, action)
}

/// As a heading.
pub fn class(class: Class) -> &'static str {
    match class {
        Class::Personal => "People",
        Class::Travel => "Travel",
        Class::Receipt => "Receipts",
        Class::Notification => "Notifications",
        Class::Newsletter => "Newsletters",
    }
}

/// Also of a built-in routine.
pub fn process(name: &str) -> String {
    worded(PROCESSES, name)
}

/// A text of the daemon's, with labels in place of the keys and tools that it names.
pub fn plain(text: &str) -> String {
    let mut words = text.split_inclusive([' ', '\n']).peekable();
    let mut plain = String::new();
    while let Some(word) = words.next() {
        let name = word.trim_matches(|c: char| !c.is_alphanumeric());
        let label = Description::named(name).map(|setting| setting.label);
        // A bare word, such as "language", is a key only where it is given a value or opens a failure.
        plain += &match label {
            Some(label) if words.next_if(|next| next.trim_end() == "=").is_some() => {
                let is_empty = words.peek().is_none_or(|value| value.trim().is_empty());
                format!("{label}: {}", if is_empty { "not set" } else { "" })
            }
            Some(label) if plain.is_empty() && word.ends_with(": ") => format!("{label}: "),
            Some(label) if name.contains('.') => word.replace(name, &format!("“{label}”")),
            None if name.contains('_') && DEEDS.iter().any(|(known, _)| *known == name) => {
                word.replace(name, &format!("“{}”", deed(name)))
            }
            _ => word.to_owned(),
        };
    }
    plain
}

pub fn counted(count: u64, noun: &str) -> String {
    format!("{} {noun}{}", grouped(count), if count == 1 { "" } else { "s" })
}

/// 12,345.
pub fn grouped(number: u64) -> String {
    if number < 1000 {
        number.to_string()
    } else {
        format!("{},{:03}", grouped(number / 1000), number % 1000)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn keys_and_tools_become_labels_and_ordinary_words_stay() {
        for (text, expected) in [
            ("Undone: timezone = UTC", "Undone: Time zone: UTC"),
            ("character = ", "Character: not set"),
            ("timezone: \"x\" is not a zone", "Time zone: \"x\" is not a zone"),
            ("due at brief.time.", "due at “Morning brief”."),
            ("mail_send may reach a_b", "“Send mail” may reach a_b"),
            ("the channel: search = slow", "the channel: search = slow"),
        ] {
            assert_eq!(plain(text), expected);
        }
    }
}
