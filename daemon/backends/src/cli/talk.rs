//! A running CLI, as lines in and lines out.

use std::collections::VecDeque;
use std::io::ErrorKind;
use std::time::Duration;

use matins_child::Tree;
use matins_domain::Result;
use serde_json::Value;
use tokio::io::{AsyncBufReadExt, AsyncRead, AsyncReadExt, AsyncWriteExt, BufReader, Split, Take};
use tokio::process::{ChildStderr, ChildStdout, Command};
use tokio::time::timeout;

use super::program::{Cli, LONGEST_OUTPUT, PATIENCE};

/// For saving its transcript or a refreshed token, after its last word.
pub const LEAVING: Duration = Duration::from_secs(5);
const MOST_COMPLAINTS: usize = 100;

type Lines<Pipe> = Option<Split<BufReader<Take<Pipe>>>>;

/// Dropping it ends the CLI and all that it has started.
pub struct Talk {
    tree: Tree,
    output: Lines<ChildStdout>,
    errors: Lines<ChildStderr>,
    complaints: VecDeque<String>,
}

pub enum Line {
    Event(Value),
    Complaint(String),
}

impl Talk {
    pub fn start(cli: &Cli, command: &mut Command) -> Result<Self> {
        let mut tree = cli.start(command)?;
        let (output, errors) = (lines(tree.stdout.take()), lines(tree.stderr.take()));
        Ok(Self { tree, output, errors, complaints: VecDeque::new() })
    }

    /// Hands over all of its input, while its output is being read.
    pub fn feed(&mut self, input: String) {
        if let Some(mut pipe) = self.tree.stdin.take() {
            tokio::spawn(async move { pipe.write_all(input.as_bytes()).await });
        }
    }

    /// `None` once both of its outputs have ended. Nothing is lost if this is cancelled.
    pub async fn next(&mut self) -> Option<Line> {
        loop {
            tokio::select! {
                biased;
                Some(line) = next_of(&mut self.output) => {
                    if let Ok(event) = serde_json::from_slice(&line) {
                        return Some(Line::Event(event));
                    }
                }
                Some(line) = next_of(&mut self.errors) => {
                    let line = String::from_utf8_lossy(&line).into_owned();
                    self.complaints.push_back(line.clone());
                    self.complaints.drain(..self.complaints.len().saturating_sub(MOST_COMPLAINTS));
                    return Some(Line::Complaint(line));
                }
                else => return None,
            }
        }
    }

    /// The end of what it has written to its standard error.
    pub fn complaints(&self) -> String {
        self.complaints.iter().flat_map(|line| [line, "\n"]).collect()
    }

    /// Closes its input and lets it end by itself. Gives its complaints.
    pub async fn leave(mut self) -> String {
        self.tree.stdin = None;
        let _ = timeout(LEAVING, async { while self.next().await.is_some() {} }).await;
        self.complaints()
    }

    pub async fn send(&mut self, message: &Value) {
        if let Some(pipe) = &mut self.tree.stdin {
            // If it has ended, reading will tell why.
            let _ = pipe.write_all(format!("{message}\n").as_bytes()).await;
        }
    }

    /// Sends a request, and waits for the event that answers it.
    pub async fn ask(
        &mut self,
        cli: &Cli,
        request: &Value,
        answers: impl Fn(&Value) -> bool,
    ) -> Result<Value> {
        let exchange = async {
            self.send(request).await;
            loop {
                match self.next().await {
                    Some(Line::Event(event)) if answers(&event) => return Ok(event),
                    Some(_) => {}
                    None => return Err(cli.ended_early(&self.complaints())),
                }
            }
        };
        timeout(PATIENCE, exchange).await.map_err(|_| cli.cannot_run(&ErrorKind::TimedOut.into()))?
    }
}

fn lines<Pipe: AsyncRead + Unpin>(pipe: Option<Pipe>) -> Lines<Pipe> {
    pipe.map(|pipe| BufReader::new(pipe.take(LONGEST_OUTPUT as u64)).split(b'\n'))
}

/// A pipe is closed at its end or its limit, so that a CLI that would write on is not left waiting.
async fn next_of<Pipe: AsyncRead + Unpin>(lines: &mut Lines<Pipe>) -> Option<Vec<u8>> {
    let line = lines.as_mut()?.next_segment().await.ok().flatten();
    lines.take_if(|_| line.is_none());
    line
}
