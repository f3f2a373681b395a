//! `matins chat`, `exec`, `conversations` and `acp`.

pub mod exec;

use std::io::{IsTerminal, stdin, stdout};

use matins_actions::sides::{BeginConversation, Conversations, ExportConversation, LAST, MAIN};
use matins_dispatch::{Exec, Line};
use matins_domain::{Failure, HookEvent, Result};

use super::Shell;
use crate::cli::talking::{ConversationCommand, Manner, TalkCommand};
use crate::line::OpenLine;
use crate::output;

pub async fn run(shell: &Shell, command: TalkCommand) -> Result<()> {
    match command {
        TalkCommand::Exec { text, output_schema, manner } => {
            exec::run(shell, text.join(" "), output_schema, manner).await
        }
        TalkCommand::Chat(manner) => chat(shell, manner).await,
        TalkCommand::Acp(manner) => {
            if stdin().is_terminal() {
                output::remark(
                    "This is for an editor to start, and speaks ACP on stdin and stdout. Ctrl-D ends it.",
                );
            }
            let line = OpenLine::new(shell.reading().await?);
            let served = matins_acp::serve(line.clone(), manner.applied(), manner.new).await;
            line.close().await;
            served
        }
        TalkCommand::Conversations { command } => conversations(shell, command).await,
    }
}

impl Manner {
    /// A new conversation is for the caller to begin.
    fn applied(&self) -> Exec {
        Exec {
            session: self.session.clone().or(self.goes_on.then(|| LAST.to_owned())),
            tier: self.tier,
            model: self.model.clone(),
            read_only: self.read_only,
            from_hook: std::env::var_os(HookEvent::VARIABLE).is_some(),
            ..Exec::default()
        }
    }
}

async fn chat(shell: &Shell, manner: Manner) -> Result<()> {
    if !stdin().is_terminal() || !stdout().is_terminal() || shell.output.json {
        return Err(
            Failure::rephrase("the chat needs a terminal").with_fix("In a script, use `matins exec`.")
        );
    }
    let (line, mut exec) = (OpenLine::new(shell.reading().await?), manner.applied());
    if manner.new {
        exec.session = Some(line.begin_conversation(None)?);
    }
    let session = matins_terminal::run(line.clone(), exec)?;
    line.close().await;
    if session != MAIN {
        output::remark(&format!("matins chat --session {session} goes on from here."));
    }
    Ok(())
}

async fn conversations(shell: &Shell, command: Option<ConversationCommand>) -> Result<()> {
    match command.unwrap_or(ConversationCommand::List) {
        ConversationCommand::Fork { id } => {
            return shell.change(BeginConversation { from: id.or(Some(MAIN.into())) }).await;
        }
        ConversationCommand::Export { id } => {
            let markdown = shell.reading().await?.as_owner().perform(ExportConversation { session: id })?;
            shell.output.show(&markdown, |markdown| markdown.trim_end().to_owned());
        }
        ConversationCommand::List => {
            let sides = shell.reading().await?.as_owner().perform(Conversations {})?;
            shell.output.list(
                &sides,
                "There is no side conversation. `matins chat --new` begins one.",
                ToString::to_string,
            );
        }
    }
    Ok(())
}
