use matins_actions::change::{Off, SetSphere};
use matins_actions::read::{Messages, Posted, minute};
use matins_domain::Result;

use super::Shell;
use crate::cli::SphereCommand;

pub async fn run(shell: &Shell, command: SphereCommand) -> Result<()> {
    match command {
        SphereCommand::Sphere { name, sphere } => shell.change(SetSphere { name, sphere }).await,
        SphereCommand::Off { until } => shell.change(Off { until: Some(until.join(" ")) }).await,

        SphereCommand::Messages { limit } => {
            let messages = shell
                .reading()
                .await?
                .as_owner()
                .perform(Messages { limit: Some(limit), ..Messages::default() })?;
            shell.output.list(
                &messages,
                "There are no messages yet.",
                |Posted { id, time, kind, text, state, .. }| {
                    format!(
                        "{id}  {}  {kind}, {}\n{text}\n",
                        minute(time),
                        format!("{state:?}").to_lowercase()
                    )
                },
            );
            Ok(())
        }
    }
}
