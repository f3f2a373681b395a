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
    if !wiring::wiring(&shell.home).has(&shell.config, Purpose::Channel) {
        output::remark(
            "warning: nothing will deliver it until a channel is connected\n  Run `matins connect telegram`.",
        );
    }
    if matches!(executor, Executor::Here { .. }) {
        output::remark("warning: nothing will deliver it while Matins is not running\n  Run `matins start`.");
    }
    Ok(())
}
