use matins_actions::change::SetSphere;
use matins_domain::Result;

use super::Shell;
use crate::cli::SphereCommand;

pub async fn run(shell: &Shell, command: SphereCommand) -> Result<()> {
    match command {
        SphereCommand::Sphere { name, sphere } => shell.change(SetSphere { name, sphere }).await,
    }
}
