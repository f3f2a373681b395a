//! Standard output is for the answer; everything else goes to standard error.

use std::io::{IsTerminal, Write, stderr, stdin, stdout};

use matins_domain::Failure;
use matins_domain::text::printable;
use serde::Serialize;

#[derive(Clone, Copy)]
pub struct Output {
    pub json: bool,
}

impl Output {
    pub fn show<T: Serialize>(self, value: &T, in_words: impl FnOnce(&T) -> String) {
        if self.json {
            print(&serde_json::to_string(value).unwrap_or_default());
        } else {
            print(&printable(&in_words(value)));
        }
    }

    /// A line for each entry, or `if_none`.
    pub fn list<T: Serialize>(self, entries: &Vec<T>, if_none: &str, line: impl Fn(&T) -> String) {
        self.show(entries, |entries| match &entries[..] {
            [] => if_none.to_owned(),
            entries => entries.iter().map(line).collect::<Vec<_>>().join("\n"),
        });
    }
}

/// A closed pipe, as after `| head`, is no error.
pub fn print(text: &str) {
    let _ = writeln!(stdout(), "{text}");
}

/// With no line end, and at once.
pub fn print_piece(text: &str) {
    let _ = write!(stdout(), "{}", printable(text)).and_then(|()| stdout().flush());
}

pub fn remark(text: &str) {
    let _ = writeln!(stderr(), "{}", printable(text));
}

pub fn complain(level: &str, failure: &Failure) {
    remark(&format!("{level}: {}", with_fix(&failure.cause, failure.fix.as_deref())));
}

pub fn with_fix(cause: &str, fix: Option<&str>) -> String {
    fix.map_or_else(|| cause.to_owned(), |fix| format!("{cause}\n  {fix}"))
}

pub fn is_attended() -> bool {
    stdin().is_terminal()
}

/// Whether the owner says yes. `None` if nobody is there to ask.
pub fn asks(question: &str) -> Option<bool> {
    is_attended().then(|| {
        remark(&format!("{question} Type yes or no."));
        stdin()
            .lines()
            .next()
            .is_some_and(|line| line.is_ok_and(|line| line.trim().eq_ignore_ascii_case("yes")))
    })
}
