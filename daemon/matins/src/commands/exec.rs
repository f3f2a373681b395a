//! `matins exec`: one turn of the conversation, as the owner.

use std::io::{IsTerminal, stdout};
use std::sync::{Mutex, PoisonError};

use matins_dispatch::Event;
use matins_domain::{Failure, Result};

use super::Shell;
use crate::executor::Executor;
use crate::output;
use crate::server::exec::Exec;

pub async fn run(shell: &Shell, text: String) -> Result<()> {
    let (json, is_watched) = (shell.output.json, stdout().is_terminal());
    let (streamed, outcome) = (Mutex::new(String::new()), Mutex::new(None));
    let on_event = |event: Event| {
        let mut streamed = streamed.lock().unwrap_or_else(PoisonError::into_inner);
        match &event {
            _ if json => output::print(&serde_json::json!(event).to_string()),
            Event::Text { text } if is_watched => {
                output::print_piece(text);
                streamed.push_str(text);
            }
            Event::Tool { name, .. } if is_watched => output::remark(&format!("· {name}")),
            Event::Result { text, .. } => {
                let rest = unseen(text, &streamed);
                if !rest.is_empty() {
                    output::print_piece(&format!("{rest}\n"));
                }
            }
            _ => {}
        }
        if let Event::Result { failure, .. } = event {
            *outcome.lock().unwrap_or_else(PoisonError::into_inner) = Some(failure);
        }
    };
    Executor::find(&shell.home).await?.exec(Exec { text }, &on_event).await?;
    let outcome = outcome.into_inner().unwrap_or_else(PoisonError::into_inner);
    outcome.ok_or_else(|| Failure::wait("the daemon ended before it had answered"))?.map_or(Ok(()), Err)
}

/// The whole answer, from its first line that was not shown while it was being written.
fn unseen(whole: &str, streamed: &str) -> String {
    let was_shown = |line: &&str| !streamed.is_empty() && streamed.contains(line.trim());
    whole.lines().skip_while(was_shown).collect::<Vec<_>>().join("\n")
}
