//! `matins exec`: one turn of the conversation, as the owner.

use std::io::{IsTerminal, stdout};
use std::path::{Path, PathBuf};
use std::sync::{Mutex, PoisonError};
use std::time::Duration;

use matins_actions::sides::BeginConversation;
use matins_dispatch::{Event, Exec};
use matins_domain::{Explain, Failure, Result};
use serde_json::Value;
use tokio::io::{AsyncBufReadExt, AsyncReadExt, BufReader};

use crate::cli::talking::Manner;
use crate::commands::Shell;
use crate::executor::Executor;
use crate::output;

const WAIT_FOR_SOCKET: Duration = Duration::from_millis(250);
const WAIT_IN_SILENCE: Duration = Duration::from_secs(3);

pub async fn run(shell: &Shell, text: String, schema: Option<PathBuf>, manner: Manner) -> Result<()> {
    let text = if text == "-" { String::new() } else { text };
    let (output_schema, input) = (schema.as_deref().map(read_schema).transpose()?, piped(&text).await?);
    if text.is_empty() && input.is_none() {
        return Err(
            Failure::rephrase("there is nothing to say").with_fix("Give a prompt, or pipe a text in.")
        );
    }
    converse(shell, Exec { text, input, output_schema, ..manner.applied() }, manner.new).await
}

/// For the commands that are a message in other words.
pub async fn say(shell: &Shell, text: String) -> Result<()> {
    converse(shell, Exec { text, ..Exec::default() }, false).await
}

async fn converse(shell: &Shell, mut exec: Exec, is_new: bool) -> Result<()> {
    let has_schema = exec.output_schema.is_some();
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
            Event::Result(finished) if has_schema => {
                finished.output.iter().for_each(|value| output::print(&value.to_string()));
                let aside = finished.text.trim_start_matches(&finished.said).trim();
                (!aside.is_empty()).then(|| output::remark(aside));
            }
            Event::Result(finished) => {
                let rest = unseen(&finished.text, &streamed);
                (!rest.is_empty()).then(|| output::print_piece(&format!("{rest}\n")));
            }
            _ => {}
        }
        if let Event::Result(finished) = event {
            *outcome.lock().unwrap_or_else(PoisonError::into_inner) = Some(finished.failure);
        }
    };
    let executor = Executor::find(&shell.home).await?;
    if is_new {
        let begun = executor.perform(BeginConversation { from: None }).await?;
        output::remark(&begun.text);
        exec.session = Some(begun.name);
    }
    executor.exec(exec, &on_event, async { drop(tokio::signal::ctrl_c().await) }).await?;
    let outcome = outcome.into_inner().unwrap_or_else(PoisonError::into_inner);
    outcome.ok_or_else(|| Failure::wait("the turn ended before it had an answer"))?.map_or(Ok(()), Err)
}

fn decoded(bytes: &[u8]) -> String {
    encoding_rs::UTF_8.decode(bytes).0.replace("\r\n", "\n")
}

fn read_schema(file: &Path) -> Result<Value> {
    let text = decoded(&std::fs::read(file).or_fix(format_args!("cannot read {}", file.display()))?);
    serde_json::from_str(&text)
        .map_err(|error| Failure::rephrase(format_args!("{} is not JSON: {error}", file.display())))
}

/// A chat command takes none, so a loop over a file's lines can give one for each.
async fn piped(prompt: &str) -> Result<Option<String>> {
    if output::is_attended() || matins_dispatch::is_command(prompt) {
        return Ok(None);
    }
    let (mut input, mut bytes) = (BufReader::new(tokio::io::stdin()), Vec::new());
    if !prompt.is_empty()
        && is_socket()
        && tokio::time::timeout(WAIT_FOR_SOCKET, input.fill_buf()).await.is_err()
    {
        return Ok(None);
    }
    if tokio::time::timeout(WAIT_IN_SILENCE, input.fill_buf()).await.is_err() {
        output::remark("Waiting for piped input. If there is none, add </dev/null.");
    }
    // UTF-16 takes up to twice the bytes.
    let most = 2 * Exec::LONGEST_INPUT as u64 + 4;
    input.take(most).read_to_end(&mut bytes).await.or_fix("cannot read the input")?;
    match decoded(&bytes) {
        text if text.len() > Exec::LONGEST_INPUT || bytes.len() as u64 == most => Err(Exec::too_long()),
        text if text.contains('\0') => Err(Failure::rephrase("the input is not text")),
        text => Ok(Some(text).filter(|text| !text.trim().is_empty())),
    }
}

/// Node gives each program that it starts one as its input, and never closes it.
fn is_socket() -> bool {
    #[cfg(unix)]
    return std::fs::metadata("/dev/stdin")
        .is_ok_and(|it| std::os::unix::fs::FileTypeExt::is_socket(&it.file_type()));
    #[cfg(not(unix))]
    false
}

/// The whole answer, from its first line that was not shown while it was being written.
fn unseen(whole: &str, streamed: &str) -> String {
    let was_shown = |line: &&str| !streamed.is_empty() && streamed.contains(line.trim());
    whole.lines().skip_while(was_shown).collect::<Vec<_>>().join("\n")
}
