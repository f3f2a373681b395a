//! The chat in a terminal. What it shows is the stored conversation, with the running turn below it.

mod chat;
mod commands;
mod composer;
mod markdown;
mod screen;
mod transcript;
mod wrap;

use std::io::stdout;
use std::sync::{Arc, mpsc};
use std::time::Duration;

use matins_dispatch::{Exec, Line};
use matins_domain::{Explain, Failure, Result};
use ratatui::DefaultTerminal;
use ratatui::crossterm::event::{self, DisableBracketedPaste, EnableBracketedPaste};
use ratatui::crossterm::execute;

use crate::chat::{Chat, Input};

/// How often it looks for what has come by another way, such as a reminder.
const GLANCE: Duration = Duration::from_millis(500);

/// Each message is sent in the `manner` of this one. Gives the conversation that was open at the end.
pub fn run(line: Arc<dyn Line>, manner: Exec) -> Result<String> {
    let (inputs, waiting) = mpsc::channel();
    let mut chat = Chat::open(line, manner, inputs.clone())?;
    let mut terminal = ratatui::try_init().or_fix("cannot use the terminal")?;
    let _ = execute!(stdout(), EnableBracketedPaste);
    std::thread::spawn(
        move || while inputs.send(event::read().map_or(Input::Closed, Input::Terminal)).is_ok() {},
    );
    let outcome = converse(&mut chat, &mut terminal, &waiting);
    let _ = execute!(stdout(), DisableBracketedPaste);
    let _ = ratatui::try_restore();
    outcome.map(|()| chat.session().to_owned())
}

fn converse(
    chat: &mut Chat,
    terminal: &mut DefaultTerminal,
    inputs: &mpsc::Receiver<Input>,
) -> Result<(), Failure> {
    while !chat.is_over {
        terminal.draw(|frame| screen::draw(frame, chat)).or_fix("cannot write to the terminal")?;
        let first = inputs.recv_timeout(GLANCE).unwrap_or(Input::Idle);
        [first].into_iter().chain(inputs.try_iter().take(1000)).for_each(|input| chat.take(input));
    }
    Ok(())
}
