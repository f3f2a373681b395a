//! Runs one shell command in the worktree.

use std::io;
use std::path::{Path, PathBuf};
use std::process::Stdio;
use std::time::Duration;

use matins_child::Tree;
use matins_domain::{Explain, Result};
use tokio::io::{AsyncRead, AsyncReadExt};
use tokio::process::Command;
use tokio::time::{sleep, timeout};

use crate::sandbox::Surroundings;
use crate::{Origin, Sandbox, Worktree};

/// Of a long output, the start and the end are kept.
const KEPT: [usize; 2] = [3000, 9000];
const GLANCE: Duration = Duration::from_millis(20);
/// For what is still in the pipe when the command has ended.
const LAST_WORDS: Duration = Duration::from_millis(500);

pub struct Job<'a> {
    pub command: &'a str,
    /// `None` for a command that the owner has approved.
    pub sandbox: Option<Sandbox>,
    /// What it may read besides the worktree, the system's programs and the usual toolchains.
    pub readable: &'a [PathBuf],
    /// It is never read, whatever else is.
    pub matins_home: &'a Path,
    /// The owner's repositories, notes and mail, which may lie among the system's programs.
    pub connected: &'a [PathBuf],
    pub patience: Duration,
    pub is_wanted: &'a (dyn Fn() -> bool + Sync),
}

pub struct Ran {
    /// Such as "exit status 1".
    pub ending: String,
    pub output: String,
}

impl Worktree {
    /// Whatever the command has started ends with it.
    pub async fn run(&self, origin: &Origin, job: &Job<'_>) -> Result<Ran> {
        let around = Surroundings::of(self, origin, job).or_fix("cannot prepare for the command")?;
        let shell = if Path::new("/bin/bash").exists() { "/bin/bash" } else { "/bin/sh" };
        let mut command =
            job.sandbox.map_or_else(|| Command::new(shell), |it| it.command(&around.reach, shell));
        command.arg("-c").arg(format!("exec 2>&1\n{}", job.command)).current_dir(self.root());
        command.env_clear().envs(around.environment);
        command.stdin(Stdio::null()).stdout(Stdio::piped()).stderr(Stdio::piped());

        let mut tree = Tree::start(&mut command).or_fix("cannot start the command")?;
        let (stdout, stderr) = (tree.stdout.take(), tree.stderr.take());
        let (mut output, mut complaint) = (Ends::default(), Ends::default());
        let ending = {
            let mut reading =
                std::pin::pin!(async { tokio::join!(output.read(stdout), complaint.read(stderr)) });
            let mut ending = std::pin::pin!(ending_of(tree, job));
            tokio::select! {
                _ = &mut reading => ending.await,
                ending = &mut ending => {
                    let _ = timeout(LAST_WORDS, reading).await;
                    ending
                }
            }
        };
        Ok(Ran { ending: ending.or_fix("the command was lost")?, output: complaint.text() + &output.text() })
    }
}

async fn ending_of(mut tree: Tree, job: &Job<'_>) -> io::Result<String> {
    let unwanted = async {
        while (job.is_wanted)() {
            sleep(GLANCE).await;
        }
    };
    Ok(tokio::select! {
        status = tree.wait() => status?.to_string().replace(':', ""),
        () = sleep(job.patience) => format!("stopped after {} seconds", job.patience.as_secs()),
        () = unwanted => "stopped by the owner".to_owned(),
    })
}

#[derive(Default)]
struct Ends {
    bytes: Vec<u8>,
    left_out: usize,
}

impl Ends {
    async fn read(&mut self, pipe: Option<impl AsyncRead + Unpin>) -> Option<()> {
        let (mut pipe, mut piece, [start, end]) = (pipe?, vec![0; 1 << 16], KEPT);
        loop {
            let length = pipe.read(&mut piece).await.ok().filter(|length| *length > 0)?;
            self.bytes.extend(&piece[..length]);
            if self.bytes.len() > start + end {
                self.left_out += self.bytes.drain(start..self.bytes.len() - end).len();
            }
        }
    }

    fn text(&self) -> String {
        if self.left_out == 0 {
            return String::from_utf8_lossy(&self.bytes).into_owned();
        }
        let [start, end] = <[_; 2]>::from(self.bytes.split_at(KEPT[0])).map(String::from_utf8_lossy);
        format!("{start}\n[{} bytes are left out.]\n{end}", self.left_out)
    }
}
