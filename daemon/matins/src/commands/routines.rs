//! `matins run` and `matins replay`.

use std::io::{Read, read_to_string};
use std::path::Path;
use std::sync::Arc;

use matins_actions::read::minute;
use matins_dispatch::{Replay, Replayed, ReplayedMessage, Step};
use matins_domain::{Explain, Result};
use serde::Deserialize;

use super::Shell;
use crate::executor::Executor;
use crate::output;
use crate::server::orders::Run;

const LARGEST_SCRIPT: u64 = 2 << 20;

pub async fn run(shell: &Shell, routine: String) -> Result<()> {
    let ran = Executor::find(&shell.home).await?.order(Run { routine }).await?;
    shell.output.show(&ran, |ran| match &ran.messages[..] {
        [] => "Nothing to report.".to_owned(),
        messages => messages.iter().map(|message| message.text.as_str()).collect::<Vec<_>>().join("\n\n"),
    });
    if !ran.delivered && !ran.messages.is_empty() {
        output::remark(
            "warning: this went nowhere else, since no channel is connected\n  Run `matins connect telegram`.",
        );
    }
    Ok(())
}

pub fn read_script(file: &Path) -> Result<Vec<Step>> {
    #[derive(Deserialize)]
    #[serde(deny_unknown_fields)]
    struct Script {
        steps: Vec<Step>,
    }
    let doing = format!("cannot read {}", file.display());
    let text = std::fs::File::open(file).and_then(|file| read_to_string(file.take(LARGEST_SCRIPT + 1)));
    let text = text.or_fix(&doing)?;
    if text.len() as u64 > LARGEST_SCRIPT {
        return Err(format!("it is larger than {} MiB", LARGEST_SCRIPT >> 20)).or_fix(&doing);
    }
    toml_edit::de::from_str(&text).map(|Script { steps }| steps).or_fix(&doing)
}

pub async fn replay(shell: &Shell, replay: Replay) -> Result<()> {
    // Only the executor can charge the ledger.
    let replayed = if replay.with_model {
        Executor::find(&shell.home).await?.order(replay).await?
    } else {
        replay.run(Arc::new(shell.reading().await?)).await?
    };
    shell.output.show(&replayed, |Replayed { messages, sessions }| {
        let each = messages.iter().map(|ReplayedMessage { time, kind, text, connection, buttons }| {
            let buttons = buttons.iter().map(|label| format!("[{label}]")).collect::<Vec<_>>().join(" ");
            let body = format!("{text}\n{buttons}");
            format!("── {} · {connection} · {kind}\n{}\n\n", minute(time), body.trim_end())
        });
        format!("{}{} messages, {} model sessions", each.collect::<String>(), messages.len(), sessions.len())
    });
    Ok(())
}
