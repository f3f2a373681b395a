#![cfg(target_os = "linux")]

use std::io::ErrorKind;
use std::process::Stdio;
use std::time::Duration;

use matins_child::Tree;
use tokio::io::{AsyncBufReadExt, AsyncReadExt, BufReader};
use tokio::process::{ChildStdout, Command};
use tokio::time::timeout;

const PATIENCE: Duration = Duration::from_secs(60);
/// A child, an orphan and a child in a session of its own, all deaf to `TERM` and holding the output open.
const FAMILY: &str = "trap '' TERM; sleep 600 & (sleep 600 &); setsid sh -c 'echo born; sleep 600' & wait";

fn shell(script: &str) -> Command {
    let mut command = Command::new("sh");
    command.args(["-c", script]);
    command
}

async fn once_born(output: Option<ChildStdout>) -> BufReader<ChildStdout> {
    let mut lines = BufReader::new(output.expect("a pipe")).lines();
    while !lines.next_line().await.expect("a line").expect("a birth").ends_with("born") {}
    lines.into_inner()
}

async fn all_have_ended(mut output: BufReader<ChildStdout>) -> bool {
    timeout(PATIENCE, output.read_to_end(&mut Vec::new())).await.is_ok()
}

#[tokio::test]
async fn dropping_it_ends_every_descendant() {
    let mut tree = Tree::start(shell(FAMILY).stdout(Stdio::piped())).unwrap();
    let output = once_born(tree.stdout.take()).await;
    assert!(!tree.has_ended());
    drop(tree);
    assert!(all_have_ended(output).await);
}

#[tokio::test]
async fn so_does_the_death_of_its_owner() {
    if std::env::var_os("IS_THE_OWNER").is_some() {
        Tree::start(&mut shell(FAMILY)).unwrap().wait().await.unwrap();
        return;
    }
    let mut again = Command::new(std::env::current_exe().unwrap());
    again.arg("so_does_the_death_of_its_owner").env("IS_THE_OWNER", "1");
    let mut owner = again.stdout(Stdio::piped()).spawn().unwrap();
    let output = once_born(owner.stdout.take()).await;
    owner.kill().await.unwrap();
    assert!(all_have_ended(output).await);
}

#[tokio::test]
async fn output_is_bounded_in_time_and_size() {
    let output = Tree::output(&mut shell("printf out; printf err >&2; exit 3"), PATIENCE, 3).await.unwrap();
    assert_eq!((output.status.code(), &*output.stdout, &*output.stderr), (Some(3), &b"out"[..], &b"err"[..]));
    let slow = Tree::output(&mut shell("sleep 600"), Duration::from_millis(50), 3).await;
    assert_eq!(slow.unwrap_err().kind(), ErrorKind::TimedOut);
    let endless = Tree::output(&mut shell("yes"), PATIENCE, 3).await;
    assert_eq!(endless.unwrap_err().kind(), ErrorKind::FileTooLarge);
}
