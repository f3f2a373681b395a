//! Runs the owner's command that prints a secret.

use std::io::{self, ErrorKind, IsTerminal};
use std::process::{ExitStatus, Stdio};
use std::time::Duration;

use matins_child::Tree;
use matins_domain::{Failure, Result};
use tokio::io::AsyncReadExt;
use tokio::process::Command;

use super::reference::LONGEST_TEXT;

/// Enough to answer a password manager's window.
const PATIENCE: Duration = Duration::from_secs(60);

type Printed = io::Result<(ExitStatus, Vec<u8>)>;

/// Blocks, and needs a thread without a runtime.
pub(super) fn run(words: &[String]) -> Result<Vec<u8>> {
    let [program, arguments @ ..] = words else { return Err(Failure::fix("the secret's command is empty")) };
    let mut command = Command::new(program);
    // The same folder for the daemon as for `connect`.
    command.args(arguments).current_dir(std::env::home_dir().filter(|it| it.is_dir()).unwrap_or("/".into()));
    let can_prompt = !super::is_daemon() && io::stdin().is_terminal();
    let work = async { if can_prompt { at_terminal(command).await } else { unattended(command).await } };
    let runtime = tokio::runtime::Builder::new_current_thread().enable_all().build();
    // What it says on stderr may hold the secret, so that is for the owner's own eyes.
    let by_hand = "Run it yourself to see why. A password manager may be locked, or lack the entry.";
    let (fault, fix) = match runtime.and_then(|runtime| runtime.block_on(work)) {
        Ok((status, printed)) if status.success() => return Ok(printed),
        Ok((status, _)) => (format!("failed ({status})"), by_hand),
        Err(error) => match error.kind() {
            ErrorKind::NotFound if super::is_daemon() => (
                "is not on the daemon's PATH".to_owned(),
                "Reconnect with its full path, or run `matins service install` and `matins restart` again.",
            ),
            ErrorKind::NotFound => ("was not found".to_owned(), "Install it, or give its full path."),
            ErrorKind::TimedOut => (
                format!("gave no answer within {} seconds", PATIENCE.as_secs()),
                "It may have waited at a prompt. Unlock the password manager.",
            ),
            ErrorKind::FileTooLarge => {
                (format!("printed more than {} kB", LONGEST_TEXT / 1024), "Have it print only the secret.")
            }
            _ => (format!("cannot be run: {error}"), by_hand),
        },
    };
    Err(Failure::fix(format_args!("the secret's command `{program}` {fault}")).with_fix(fix))
}

async fn unattended(mut command: Command) -> Printed {
    // With this, gpg-agent would prompt on the terminal that Matins was once started from.
    let output = Tree::output(command.env_remove("GPG_TTY"), PATIENCE, LONGEST_TEXT).await?;
    Ok((output.status, output.stdout))
}

/// In the terminal's own process group, which alone may prompt there.
async fn at_terminal(mut command: Command) -> Printed {
    let mut child = command.stdout(Stdio::piped()).kill_on_drop(true).spawn()?;
    let mut stdout = child.stdout.take().ok_or(ErrorKind::BrokenPipe)?.take(LONGEST_TEXT as u64 + 1);
    let whole = async {
        let mut printed = Vec::new();
        match stdout.read_to_end(&mut printed).await? > LONGEST_TEXT {
            true => Err(ErrorKind::FileTooLarge.into()),
            false => child.wait().await.map(|status| (status, printed)),
        }
    };
    tokio::time::timeout(PATIENCE, whole).await?
}
