//! `matins catchup`. On a terminal it is the chat's walk through the replies, with a prompt.

use std::io::{IsTerminal, stdin, stdout};
use std::time::Instant;

use matins_actions::App;
use matins_actions::catchup::{Catchup, CaughtUp, Walk};
use matins_domain::Result;
use tokio::sync::mpsc;

use super::Shell;
use super::talking::exec;
use crate::executor::Executor;
use crate::output;

pub async fn run(shell: &Shell) -> Result<()> {
    let app = shell.reading().await?;
    if !shell.output.json && shell.now.is_none() && stdin().is_terminal() && stdout().is_terminal() {
        return walk(shell, &app).await;
    }
    let (changed, phrases) = (app.as_owner().perform(Catchup {})?, app.scene()?.phrases);
    if shell.now.is_none() {
        Executor::find(&shell.home).await?.perform(CaughtUp::default()).await?;
    }
    shell.output.show(&changed, |changed| {
        let heading =
            phrases.get(if changed.replies.is_empty() { "catchup_none_owed" } else { "catchup_owed" });
        let owed = changed.replies.iter().map(|open| format!("\n{}  {}", open.id, open.line));
        format!("{}\n\n{heading}{}", changed.text, owed.collect::<String>())
    });
    Ok(())
}

/// Ctrl-D and Ctrl-C leave the draft waiting.
async fn walk(shell: &Shell, app: &App) -> Result<()> {
    let mut keyboard = keyboard();
    exec::say(shell, "/catchup".to_owned()).await?;
    while let Some(card) = Walk::load(&app.scene()?)?.card {
        let shown_at = Instant::now();
        output::print_piece("> ");
        let next = tokio::select! {
            next = keyboard.recv() => next,
            _ = tokio::signal::ctrl_c() => None,
        };
        let Some((typed_at, typed)) = next else { break };
        if card.draft.is_some() && typed_at < shown_at {
            output::remark("That was typed before this draft was shown, and is passed over.");
        } else if !typed.is_empty()
            && let Err(failure) = exec::say(shell, typed).await
        {
            output::complain("error", &failure);
        }
    }
    Ok(())
}

/// What is typed, and when. A line that ends in a backslash goes on.
fn keyboard() -> mpsc::UnboundedReceiver<(Instant, String)> {
    let (sender, typed) = mpsc::unbounded_channel();
    // Not on the runtime's threads, which would wait for a line before the process can end.
    std::thread::spawn(move || {
        let mut text = String::new();
        for line in stdin().lines().map_while(std::result::Result::ok) {
            match line.trim_end().strip_suffix('\\') {
                Some(start) => text += &format!("{start}\n"),
                None => {
                    drop(sender.send((Instant::now(), (std::mem::take(&mut text) + &line).trim().to_owned())))
                }
            }
        }
    });
    typed
}
