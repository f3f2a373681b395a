//! The state of the chat, and what keys and events do to it.

use std::sync::{Arc, mpsc};
use std::time::{Duration, Instant};

use matins_actions::Step;
use matins_actions::read::{Approvals, Conversation, Waiting};
use matins_actions::sides::MAIN;
use matins_dispatch::{Event, Exec, Finished, Line, warning};
use matins_domain::Result;
use ratatui::crossterm::event::{self, KeyCode, KeyEvent, KeyEventKind, KeyModifiers};
use tokio::sync::oneshot;

use crate::composer::Composer;
use crate::transcript::{Live, Transcript};

const ENTRIES_SHOWN: u32 = 200;
/// Of the main conversation, for the reminders and reports that a side conversation shows too.
const GLANCED_AT: u32 = 5;
/// A key that is held down must not answer an approval that nobody has read.
const BETWEEN_APPROVALS: Duration = Duration::from_millis(700);

pub enum Input {
    Terminal(event::Event),
    /// Of the message with this number.
    Turn(u64, Event),
    Idle,
    Closed,
}

/// What this chat has taken so far.
#[derive(Default)]
pub struct Spent {
    pub model: Option<String>,
    pub tokens: u64,
    pub usd: Option<f64>,
}

pub struct Chat {
    pub(crate) line: Arc<dyn Line>,
    inputs: mpsc::Sender<Input>,
    pub manner: Exec,
    pub transcript: Transcript,
    pub composer: Composer,
    /// Oldest first. The first is shown.
    pub approvals: Vec<Waiting>,
    pub spent: Spent,
    /// In lines from the end.
    pub scrolled: usize,
    pub page: usize,
    pub is_over: bool,
    sent: u64,
    seen_of_main: Option<i64>,
    stoppers: Vec<(u64, oneshot::Sender<()>)>,
    last_verdict: Option<Instant>,
}

impl Chat {
    pub fn open(line: Arc<dyn Line>, manner: Exec, inputs: mpsc::Sender<Input>) -> Result<Self> {
        let mut chat = Self {
            transcript: Transcript::default(),
            composer: Composer::new(),
            approvals: Vec::new(),
            spent: Spent::default(),
            scrolled: 0,
            page: 1,
            is_over: false,
            sent: 0,
            seen_of_main: None,
            stoppers: Vec::new(),
            last_verdict: None,
            line,
            inputs,
            manner,
        };
        chat.spent.model = chat.manner.model_meant(chat.line.app())?;
        let wanted = chat.manner.session.take();
        // The main one first, for its history.
        chat.switch_to(None)?;
        wanted.map_or(Ok(()), |side| chat.switch_to(Some(side))).map(|()| chat)
    }

    pub fn session(&self) -> &str {
        self.manner.session.as_deref().unwrap_or(MAIN)
    }

    pub fn is_busy(&self) -> bool {
        !self.transcript.live.is_empty()
    }

    pub(crate) fn switch_to(&mut self, session: Option<String>) -> Result<()> {
        let dialogue =
            self.line.app().as_owner().perform(Conversation { limit: Some(ENTRIES_SHOWN), session })?;
        self.composer.remember(dialogue.entries.iter().filter(|it| it.is_typed()).map(|it| it.text.clone()));
        (self.manner.session, self.scrolled) = (Some(dialogue.session), 0);
        self.transcript = Transcript::of(dialogue.entries);
        self.refresh()
    }

    fn refresh(&mut self) -> Result<()> {
        let owner = self.line.app().as_owner();
        self.approvals = owner.perform(Approvals {})?;
        let latest =
            |limit| owner.perform(Conversation { limit: Some(limit), session: self.manner.session.clone() });
        if latest(1)?.entries.first().is_some_and(|last| last.number != self.transcript.last_number()) {
            self.transcript.update(latest(ENTRIES_SHOWN)?.entries);
        }
        let main = owner.perform(Conversation { limit: Some(GLANCED_AT), session: None })?.entries;
        let seen = self.seen_of_main.replace(main.last().map_or(0, |last| last.number));
        let is_apart = self.session() != MAIN;
        let news = main
            .into_iter()
            .filter(|it| is_apart && it.came_unasked && seen.is_some_and(|seen| it.number > seen));
        news.for_each(|entry| self.transcript.note(entry.text));
        Ok(())
    }

    pub fn take(&mut self, input: Input) {
        let outcome = match input {
            Input::Terminal(event::Event::Key(key)) if key.kind != KeyEventKind::Release => self.press(key),
            Input::Terminal(event::Event::Paste(text)) => {
                self.composer.paste(&text);
                Ok(())
            }
            Input::Turn(number, event) => self.hear(number, event),
            Input::Idle if !self.is_busy() => self.refresh(),
            Input::Closed => {
                self.is_over = true;
                Ok(())
            }
            Input::Terminal(_) | Input::Idle => Ok(()),
        };
        if let Err(failure) = outcome {
            self.transcript.note(warning(&failure));
        }
    }

    fn press(&mut self, key: KeyEvent) -> Result<()> {
        let letter = key.code.as_char().filter(|_| key.modifiers.contains(KeyModifiers::CONTROL));
        match (key.code, letter) {
            _ if self.composer.search.is_some() => self.composer.press_in_search(key),
            (KeyCode::Esc, _) => self.stoppers.clear(),
            (_, Some('c')) if !self.stoppers.is_empty() => self.stoppers.clear(),
            (_, Some('c')) if !self.composer.is_empty() => self.composer.set(""),
            (_, Some('c' | 'd')) if self.composer.is_empty() => self.is_over = true,
            (_, Some('o')) => self.transcript.toggle_steps(),
            // The approval is below what is on the screen.
            (_, Some('y' | 'n')) if !self.approvals.is_empty() && self.scrolled > 0 => self.scrolled = 0,
            (_, Some(answer @ ('y' | 'n'))) if !self.approvals.is_empty() => {
                self.answer_approval(answer == 'y')
            }
            (KeyCode::PageUp, _) => self.scrolled += self.page,
            (KeyCode::PageDown, _) => self.scrolled = self.scrolled.saturating_sub(self.page),
            _ => return self.composer.press(key).map_or(Ok(()), |text| self.submit(text)),
        }
        Ok(())
    }

    fn answer_approval(&mut self, is_allowed: bool) {
        if self.last_verdict.replace(Instant::now()).is_none_or(|last| last.elapsed() > BETWEEN_APPROVALS) {
            let id = self.approvals.remove(0).id;
            self.send(format!("/{} {id}", if is_allowed { "approve" } else { "deny" }));
        }
    }

    fn submit(&mut self, text: String) -> Result<()> {
        self.scrolled = 0;
        self.obey(&text).unwrap_or_else(|| {
            self.send(text);
            Ok(())
        })
    }

    fn send(&mut self, text: String) {
        self.sent += 1;
        let (number, inputs) = (self.sent, self.inputs.clone());
        self.transcript.live.push(Live::new(number, text.clone(), self.transcript.last_number()));
        let on_event = move |event| drop(inputs.send(Input::Turn(number, event)));
        let exec = Exec { text, steer: true, ..self.manner.clone() };
        self.stoppers.push((number, self.line.clone().say(exec, Box::new(on_event))));
    }

    fn hear(&mut self, number: u64, event: Event) -> Result<()> {
        let live = self.transcript.live.iter_mut().find(|live| live.number == number);
        match (event, live) {
            (Event::Text { text }, Some(live)) => live.text += &text,
            (Event::Tool { name, arguments }, Some(live)) => live.steps.push(Step { tool: name, arguments }),
            (Event::Result(finished), _) => return self.finish(number, *finished),
            _ => {}
        }
        Ok(())
    }

    fn finish(&mut self, number: u64, Finished { usage, failure, session, .. }: Finished) -> Result<()> {
        self.transcript.live.retain(|live| live.number != number);
        self.stoppers.retain(|(known, _)| *known != number);
        self.spent.model = usage.model.or(self.spent.model.take());
        self.spent.tokens += usage.input_tokens + usage.output_tokens;
        self.spent.usd = self.spent.usd.into_iter().chain(usage.usd).reduce(|sum, usd| sum + usd);
        self.refresh()?;
        // A failure that has reached the conversation is shown from there.
        failure.filter(|_| session.is_empty()).map_or(Ok(()), Err)
    }
}
