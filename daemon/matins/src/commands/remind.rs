//! `matins remind`.

use matins_actions::change::Remind;
use matins_actions::read::PreviewReminder;
use matins_domain::{Purpose, Result};

use super::Shell;
use crate::executor::Executor;
use crate::{output, wiring};

pub async fn run(shell: &Shell, remind: Remind, dry_run: bool) -> Result<()> {
    if dry_run {
        let preview = shell.reading().await?.as_owner().perform(PreviewReminder(remind))?;
        shell.output.show(&preview, |preview| format!("It would be due {}.", preview.when));
        return Ok(());
    }
    let executor = Executor::find(&shell.home).await?;
    shell.output.show(&executor.perform(remind).await?, |set| format!("Reminder set for {}.", set.when));
    warn_if_undelivered(shell, "it", matches!(executor, Executor::Daemon(_)));
    Ok(())
}

pub fn warn_if_undelivered(shell: &Shell, what: &str, is_running: bool) {
    let warn = |why: &str, command: &str| {
        output::remark(&format!("warning: nothing will deliver {what} {why}\n  Run `matins {command}`."));
    };
    if !wiring::wiring(&shell.home).has(&shell.config, Purpose::Channel) {
        warn("until a channel is connected", "connect telegram");
    }
    if !is_running {
        warn("while Matins is not running", "start");
    }
}
