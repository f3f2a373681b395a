//! A foreign program, with everything that it starts.

use std::io;
use std::process::{ExitStatus, Output, Stdio};
use std::time::Duration;

use tokio::io::{AsyncRead, AsyncReadExt};
use tokio::process::{Child, ChildStderr, ChildStdin, ChildStdout, Command};

/// Waits for the end of its input, which the kernel closes even if Matins is killed. Then it ends
/// its process group, and the descendants that have made groups of their own.
#[cfg(unix)]
const GUARD: &str = r#"trap '' HUP INT TERM
read -r _
kill -KILL $(ps -A -o pid= -o ppid= -o pgid= | awk -v group=$$ '
    { if ($3 == group) member[$1]; else parent[$1] = $2 }
    END { for (id in parent) { for (up = id; up > 1 && up in parent;) up = parent[up]; if (up in member) print id } }
') 0"#;

/// The program and its descendants end when this is dropped or Matins dies, so a timeout around
/// whatever owns it is a watchdog. Only a daemon that has left both its parent and its process
/// group, as `gpg-agent` does, lives on.
pub struct Tree {
    /// Each is there if the command asked for a pipe.
    pub stdin: Option<ChildStdin>,
    pub stdout: Option<ChildStdout>,
    pub stderr: Option<ChildStderr>,
    program: Child,
    /// It leads the group, whose id can therefore not pass to a stranger.
    #[cfg(unix)]
    guard: Child,
}

impl Tree {
    /// The group is not the terminal's, so Ctrl-C does not reach the program, nor can it prompt there.
    pub fn start(command: &mut Command) -> io::Result<Self> {
        #[cfg(unix)]
        let guard = {
            let mut shell = Command::new("/bin/sh");
            shell.args(["-c", GUARD]).env_clear().env("PATH", "/usr/bin:/bin:/run/current-system/sw/bin");
            shell.current_dir("/").process_group(0);
            let guard = shell.stdin(Stdio::piped()).stdout(Stdio::null()).stderr(Stdio::null()).spawn()?;
            command.process_group(id_of(&guard).ok_or(io::ErrorKind::BrokenPipe)?.as_raw_pid());
            guard
        };
        // Where there is a guard, it needs the program alive to find the descendants.
        let mut program = command.kill_on_drop(cfg!(not(unix))).spawn()?;
        Ok(Self {
            stdin: program.stdin.take(),
            stdout: program.stdout.take(),
            stderr: program.stderr.take(),
            program,
            #[cfg(unix)]
            guard,
        })
    }

    /// Runs a program that needs no input to its end. It fails with `TimedOut` after `patience`, and
    /// with `FileTooLarge` once either output passes `longest` bytes.
    pub async fn output(command: &mut Command, patience: Duration, longest: usize) -> io::Result<Output> {
        let mut tree =
            Self::start(command.stdin(Stdio::null()).stdout(Stdio::piped()).stderr(Stdio::piped()))?;
        let (stdout, stderr) = (all_of(tree.stdout.take(), longest), all_of(tree.stderr.take(), longest));
        let whole = async { tokio::try_join!(tree.wait(), stdout, stderr) };
        let (status, stdout, stderr) = tokio::time::timeout(patience, whole).await??;
        Ok(Output { status, stdout, stderr })
    }

    /// Until the program itself has ended.
    pub async fn wait(&mut self) -> io::Result<ExitStatus> {
        self.program.wait().await
    }

    pub fn has_ended(&mut self) -> bool {
        !matches!(self.program.try_wait(), Ok(None))
    }
}

#[cfg(unix)]
impl Drop for Tree {
    /// The guard takes a moment, in which the group must neither act nor multiply.
    fn drop(&mut self) {
        use rustix::process::{Signal, kill_process, kill_process_group};

        if let Some(guard) = id_of(&self.guard) {
            let _ = kill_process_group(guard, Signal::STOP);
            let _ = kill_process(guard, Signal::CONT);
        }
    }
}

#[cfg(unix)]
fn id_of(child: &Child) -> Option<rustix::process::Pid> {
    rustix::process::Pid::from_raw(child.id()?.try_into().ok()?)
}

async fn all_of(pipe: Option<impl AsyncRead + Unpin>, longest: usize) -> io::Result<Vec<u8>> {
    let mut bytes = Vec::new();
    pipe.ok_or(io::ErrorKind::BrokenPipe)?.take(longest as u64 + 1).read_to_end(&mut bytes).await?;
    if bytes.len() > longest { Err(io::ErrorKind::FileTooLarge.into()) } else { Ok(bytes) }
}
