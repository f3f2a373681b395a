//! `matins reset` and `matins uninstall`. Both remove only what Matins has put into the home.

use std::io::{IsTerminal, stderr, stdin};

use matins_config::Home;
use matins_domain::{Explain, Result};
use matins_net::secrets::Secrets;
use serde_json::json;

use crate::backup::{self, Extent, files};
use crate::commands::{Shell, lifecycle};
use crate::edition::Edition;
use crate::service::Service;
use crate::{handover, output};

/// `None` if nobody is there to ask.
fn confirms(question: &str) -> Option<bool> {
    (stdin().is_terminal() && stderr().is_terminal()).then(|| {
        output::remark(&format!("{question} Type yes or no."));
        stdin()
            .lines()
            .next()
            .is_some_and(|line| line.is_ok_and(|line| line.trim().eq_ignore_ascii_case("yes")))
    })
}

fn remove(home: &Home, mut names: impl Iterator<Item = String>) -> Result<()> {
    names.try_for_each(|name| {
        files::remove(&home.root().join(&name)).or_fix(format_args!("cannot remove {name}"))
    })
}

fn vault_stays(shell: &Shell) -> String {
    let vault = shell.config.settings.memory_folder.as_ref().filter(|folder| folder.exists());
    vault.map(|folder| format!("\nThe memory in {} is left as it is.", folder.display())).unwrap_or_default()
}

/// A script is not asked, since the backup takes it all back.
pub async fn reset(shell: &Shell, is_confirmed: bool) -> Result<()> {
    let home = &shell.home;
    let question = format!(
        "Remove all settings, connections and memory from {}, after a backup?",
        home.root().display()
    );
    if !is_confirmed && confirms(&question) == Some(false) {
        shell.output.show(&json!({ "backup": null }), |_| "Nothing was changed.".to_owned());
        return Ok(());
    }
    super::backups::lay_out_if_new(shell).await?;
    let file = files::dated(&backup::folder(home), "before-reset", ".zip");
    handover::alone(home, |_| {
        backup::write(home, &file, Extent { index: true, secrets: false })?.check_whole()?;
        backup::set_unused_memory_aside(home)?;
        remove(home, backup::data())?;
        Home::create(home.root())
    })
    .await?;
    shell.output.show(&json!({ "backup": file }), |_| {
        let passwords = match Secrets::new(home.root()).has_stored() {
            true => "\nStored passwords are kept for that. `matins uninstall --delete-data` deletes them.",
            false => "",
        };
        format!(
            "Matins is as new. To take that back: matins restore {}{passwords}{}",
            file.display(),
            vault_stays(shell)
        )
    });
    Ok(())
}

pub async fn uninstall(shell: &Shell, deletes_data: Option<bool>) -> Result<()> {
    let (home, root) = (&shell.home, shell.home.root().display());
    let question = format!("Also delete the data in {root}, with its backups and passwords, for good?");
    let deletes_data = deletes_data.or_else(|| confirms(&question)).unwrap_or(false);
    let service = Service::of(home)?;
    let had_service = service.is_installed();
    if had_service {
        service.stop_now();
    }
    service.uninstall()?;
    let lock = lifecycle::vacate(home).await?;
    if deletes_data {
        // First, since only the home knows which entries of the keychain are its own.
        let replaced = backup::kept(home, "replaced").into_iter().map(|(_, folder)| folder);
        [home.root().to_owned()]
            .into_iter()
            .chain(replaced)
            .try_for_each(|folder| Secrets::new(&folder).clear_keychain())?;
        // A task's command may have left folders that cannot be emptied as they are.
        let tasks = home
            .tasks()
            .read_dir()
            .into_iter()
            .flatten()
            .flatten()
            .filter(|it| it.file_type().is_ok_and(|it| it.is_dir()));
        tasks
            .map(|task| matins_workshop::Worktree::at(task.path()))
            .try_for_each(|worktree| worktree.remove())?;
        remove(home, backup::everything())?;
        drop(lock);
        let _ = std::fs::remove_dir(home.root());
    }
    let program = Edition::ours().program;
    let report = json!({ "had_service": had_service, "data_deleted": deletes_data, "home": home.root(), "program": program });
    shell.output.show(&report, |_| {
        let data = match (deletes_data, home.root().exists()) {
            (false, _) => {
                format!("Your data is kept in {root}. `matins uninstall --delete-data` deletes it.")
            }
            (true, false) => format!("Its data is deleted.{}", vault_stays(shell)),
            (true, true) => {
                format!("Its data is deleted. Other files are left in {root}.{}", vault_stays(shell))
            }
        };
        format!(
            "Matins has stopped, and will not start at login.\n{data}\n\
             To remove the program, run `cargo uninstall matins`, or delete {}.",
            program.display()
        )
    });
    Ok(())
}
