//! The commands that make one change, and those of `matins memory`.

use matins_actions::change::{
    Deny, Done, Forget, Grant, Pause, PauseRoutine, Rate, RemoveRoutine, Restore, Resume, ResumeRoutine,
    Revoke, SendFile, Sender, SetRoutine, Skip, Snooze, Undo,
};
use matins_actions::read::{Diff, History, Revision, minute};
use matins_domain::Result;

use super::Shell;
use crate::cli::{ChangeCommand, MemoryCommand, RoutineCommand};

pub async fn run(shell: &Shell, command: ChangeCommand) -> Result<()> {
    let rule = |sender, rule: &str| shell.change(Sender { sender, rule: rule.to_owned() });
    match command {
        ChangeCommand::Done { id } => shell.change(Done { id }).await,
        ChangeCommand::Snooze { id, when } => shell.change(Snooze { id, when: when.join(" ") }).await,
        ChangeCommand::File { id, name } => shell.change(SendFile { id, name }).await,
        ChangeCommand::Rate { thumb, id } => shell.change(Rate { id, thumb }).await,
        ChangeCommand::Approve { id } => super::wiki::approve(shell, id).await,
        ChangeCommand::Deny { id } => shell.change(Deny { id }).await,
        ChangeCommand::Undo { id } => shell.change(Undo { id }).await,
        ChangeCommand::Grant { tool, destination, until } => {
            shell.change(Grant { tool, destination, until }).await
        }
        ChangeCommand::Revoke { id } => shell.change(Revoke { id }).await,
        ChangeCommand::Mute { sender } => rule(sender, "mute").await,
        ChangeCommand::Vip { sender } => rule(sender, "vip").await,
        ChangeCommand::Unmute { sender } => rule(sender, "normal").await,
        ChangeCommand::Pause { until } => shell.change(Pause { until: Some(until.join(" ")) }).await,
        ChangeCommand::Resume => shell.change(Resume {}).await,
        ChangeCommand::Routine(RoutineCommand::Add { name, when, prompt, allow, repository, channel }) => {
            shell.change(SetRoutine { name, when, prompt, tools: allow, repository, channel }).await
        }
        ChangeCommand::Routine(RoutineCommand::Remove { name }) => shell.change(RemoveRoutine { name }).await,
        ChangeCommand::Routine(RoutineCommand::Skip { name, day }) => {
            shell.change(Skip { routine: name, day: day.join(" ") }).await
        }
        ChangeCommand::Routine(RoutineCommand::Pause { name, until }) => {
            shell.change(PauseRoutine { routine: name, until: Some(until.join(" ")) }).await
        }
        ChangeCommand::Routine(RoutineCommand::Resume { name }) => {
            shell.change(ResumeRoutine { routine: name }).await
        }
    }
}

pub async fn memory(shell: &Shell, command: MemoryCommand) -> Result<()> {
    match command {
        MemoryCommand::Restore { version } => return shell.change(Restore { version }).await,
        MemoryCommand::Adopt { files, all } => return super::import::adopt(shell, files, all).await,
        MemoryCommand::Forget { words, history } => {
            return shell.change(Forget { text: words, history }).await;
        }
        MemoryCommand::History { file } => {
            let versions = shell.reading_memory().await?.as_owner().perform(History { file })?;
            shell.output.list(&versions, "There is no version yet.", summary);
        }
        MemoryCommand::Diff { version } => {
            let revision = shell.reading().await?.as_owner().perform(Diff { version })?;
            shell
                .output
                .show(&revision, |revision| format!("{}\n{}", summary(revision), revision.diff.trim_end()));
        }
    }
    Ok(())
}

fn summary(Revision { version, file, time, author, .. }: &Revision) -> String {
    format!("{version:>5}  {}  {author:<6}  {file}", minute(time))
}
