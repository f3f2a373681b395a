//! Chat comes in short lines. Those that one person writes in a row are read as one text.

use matins_domain::text::words_of;
use matins_domain::{ChatMessage, Person, Result, Room};
use matins_prose::Reading;
use matins_store::Stored;

use crate::Scene;

/// Before a mention, these only keep someone informed.
const IN_COPY: [&str; 3] = ["cc", "fyi", "zk"];

#[derive(Clone, Copy)]
pub(super) struct Line<'a> {
    pub item: &'a Stored,
    pub message: &'a ChatMessage,
    pub from: &'a Person,
}

impl<'a> Line<'a> {
    pub fn of(item: &'a Stored) -> Option<Self> {
        Some(Self { item, message: item.details.message()?, from: item.from.as_ref()? })
    }

    /// Without blocks of code, whose question marks ask nothing.
    fn text(&self, scene: &Scene) -> Result<String> {
        Ok(scene.index.text(self.item)?.split("```").step_by(2).collect())
    }

    pub fn reading(&self, scene: &Scene) -> Result<Reading> {
        Ok(matins_prose::read("", &self.text(scene)?))
    }
}

/// Never empty.
pub(super) struct Burst<'a> {
    pub lines: Vec<Line<'a>>,
    /// In a thread, it comes straight after the owner's words.
    follows_owner: bool,
}

/// A burst that asks for something.
pub(super) struct Request<'a> {
    /// The one with the asking sentence.
    pub line: Line<'a>,
    pub ask: String,
    pub reading: Reading,
    text: String,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Asked {
    Owner,
    /// Any of whom could answer.
    Several,
}

impl<'a> Burst<'a> {
    /// Of one chat, by their first lines.
    pub fn all_in(chat: &[Line<'a>]) -> Vec<Self> {
        let mut bursts: Vec<Self> = Vec::new();
        for line in chat {
            let thread = &line.message.place.thread;
            let before = bursts.iter_mut().rfind(|burst| burst.first().message.place.thread == *thread);
            match before {
                Some(burst) if burst.goes_on_with(line) => burst.lines.push(*line),
                before => {
                    let follows_owner =
                        thread.is_some() && before.is_some_and(|it| it.first().message.is_own);
                    bursts.push(Self { lines: vec![*line], follows_owner });
                }
            }
        }
        bursts
    }

    pub fn first(&self) -> Line<'a> {
        self.lines[0]
    }

    fn last(&self) -> Line<'a> {
        self.lines[self.lines.len() - 1]
    }

    /// In a crowd, a line that turns to other people starts afresh.
    fn goes_on_with(&self, line: &Line) -> bool {
        let (last, next) = (self.last(), line.message);
        let names_anyone = |message: &ChatMessage| message.calls_owner || !message.mentioned.is_empty();
        let turns = !matches!(next.room, Room::Direct(_))
            && names_anyone(next)
            && self.lines.iter().any(|earlier| names_anyone(earlier.message))
            && next.calls_owner != self.calls_owner();
        last.from == line.from
            && line.item.time.duration_since(last.item.time) <= ChatMessage::BURST
            && !turns
    }

    fn calls_owner(&self) -> bool {
        self.lines.iter().any(|line| line.message.calls_owner)
    }

    pub fn mentioned(&self) -> impl Iterator<Item = &'a Person> {
        self.lines.iter().flat_map(|line| &line.message.mentioned)
    }

    /// Told without reading it.
    pub fn may_be_for_owner(&self) -> bool {
        match self.first().message.room {
            Room::Direct(_) => true,
            _ if self.calls_owner() => true,
            Room::Group(_) => self.mentioned().next().is_none(),
            Room::Channel(_) => self.follows_owner && self.mentioned().next().is_none(),
        }
    }

    /// Whether a line comes later, and in a place where it would be taken as a response.
    pub fn is_followed_by(&self, later: &Line) -> bool {
        let (last, next) = (self.last(), later.message);
        let is_outside_threads = next.place.thread.is_none();
        let is_in_sight = match last.message.room {
            _ if !is_outside_threads => self.lines.iter().any(|line| line.message.root() == next.root()),
            Room::Direct(_) => true,
            Room::Group(_) => last.message.place.thread.is_none(),
            Room::Channel(_) => {
                last.message.place.thread.is_none()
                    && later.item.time.duration_since(last.item.time) <= ChatMessage::AFTERMATH
                    && (next.mentioned.is_empty() || next.mentioned.contains(last.from))
            }
        };
        let start = if next.place.thread == last.message.place.thread { last } else { self.first() };
        is_in_sight && next.key > start.message.key
    }

    /// What it still asks for at its end, which may have taken back its beginning.
    pub fn request(&self, scene: &Scene) -> Result<Option<Request<'a>>> {
        let mut said = Vec::new();
        for line in &self.lines {
            let text = line.text(scene)?;
            if !said.is_empty() && matins_prose::read("", &text).withdraws {
                said.clear();
            }
            said.push((*line, text));
        }
        let mut text = String::new();
        for (_, line) in &said {
            // A bare "@Sam" belongs to the next line.
            let is_call = text.starts_with('@') && !text.contains('\n') && words_of(&text).count() <= 3;
            text += if text.is_empty() {
                ""
            } else if is_call {
                " "
            } else {
                "\n\n"
            };
            text += line;
        }
        let mut reading = matins_prose::read("", &text);
        let Some(ask) = reading.ask.take() else { return Ok(None) };
        let shared =
            |text: &str| words_of(&ask).filter(|word| words_of(text).any(|other| other == *word)).count();
        let line =
            said.iter().rev().max_by_key(|(_, text)| shared(text)).map_or(self.last(), |(line, _)| *line);
        // A reaction goes on the question, or on the last word.
        let is_acknowledged = line.message.is_acknowledged || self.last().message.is_acknowledged;
        Ok((!is_acknowledged).then_some(Request { line, ask, reading, text }))
    }

    /// `None` if it is put to someone else.
    pub fn asked(&self, request: &Request) -> Option<Asked> {
        let ChatMessage { room, own_name, .. } = self.first().message;
        let Reading { asked_of, greeted, .. } = &request.reading;
        let called = if asked_of.is_empty() { greeted } else { asked_of };
        let is_called = |name: &str| words_of(name).any(|word| called.contains(&word.to_lowercase()));
        let calls_another = self.mentioned().any(|person| is_called(&person.name));
        match room {
            Room::Direct(_) => Some(Asked::Owner),
            _ if is_called(own_name) => Some(if calls_another { Asked::Several } else { Asked::Owner }),
            _ if calls_another || is_in_copy(&request.text, own_name) => None,
            _ if self.calls_owner() && self.mentioned().next().is_some() => Some(Asked::Several),
            Room::Group(handles) if !self.calls_owner() => (!is_called(handles)).then_some(Asked::Several),
            _ => Some(Asked::Owner),
        }
    }
}

/// Every mention of the name follows a "cc" on its line, and asks nothing after it.
fn is_in_copy(text: &str, name: &str) -> bool {
    let mention = format!("@{name}");
    let mut around = text.lines().filter_map(|line| line.split_once(&mention)).peekable();
    let is_copy = |(before, after): (&str, &str)| {
        words_of(before).any(|word| IN_COPY.contains(&word.to_lowercase().as_str())) && !after.contains('?')
    };
    around.peek().is_some() && around.all(is_copy)
}
