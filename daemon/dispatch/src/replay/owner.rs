//! Plays the owner's part of a replay, and lets the dispatcher run while the laptop is open.

use std::collections::VecDeque;
use std::sync::Arc;

use jiff::Timestamp;
use matins_domain::{Clock, Failure, Forwarded, Incoming, Message, Result, VirtualClock, kind};

use super::script::{Deed, Input, Lid};
use super::transcript::Transcript;
use crate::Dispatcher;

pub(super) struct Owner {
    deeds: VecDeque<(Timestamp, Deed)>,
    transcript: Transcript,
    lid: Lid,
    has_slept: bool,
    /// What the chat apps hold, each with its channel.
    unheard: Vec<(String, Incoming)>,
}

impl Owner {
    pub fn new(deeds: Vec<(Timestamp, Deed)>, transcript: Transcript) -> Self {
        Self { deeds: deeds.into(), transcript, lid: Lid::Open, has_slept: false, unheard: Vec::new() }
    }

    pub fn next_deed(&self) -> Option<Timestamp> {
        self.deeds.front().map(|(time, _)| *time)
    }

    /// Does all that belongs to the clock's instant. Gives the time of the next job, if Matins is awake.
    pub async fn live(
        &mut self,
        dispatcher: &Arc<Dispatcher>,
        clock: &VirtualClock,
    ) -> Result<Option<Timestamp>> {
        loop {
            let deed = self.deeds.pop_front_if(|(time, _)| *time <= clock.now());
            let is_last = deed.is_none();
            match deed {
                Some((_, Deed::Lid(lid))) => (self.lid, self.has_slept) = (lid, true),
                Some((_, Deed::Zone(zone))) => clock.set_zone(zone),
                Some((time, Deed::Chat { channel, input })) => self.write(time, channel, input)?,
                None => {}
            }
            let next_job = if self.lid == Lid::Open { Some(self.let_run(dispatcher).await?) } else { None };
            if is_last {
                return Ok(next_job);
            }
        }
    }

    async fn let_run(&mut self, dispatcher: &Arc<Dispatcher>) -> Result<Timestamp> {
        if std::mem::take(&mut self.has_slept) {
            dispatcher.pass(true).await?;
        }
        for (channel, incoming) in std::mem::take(&mut self.unheard) {
            dispatcher.answer_now(&channel, incoming).await?;
        }
        dispatcher.pass(false).await
    }

    fn write(&mut self, time: Timestamp, channel: String, input: Input) -> Result<()> {
        let lacks = |what: &str, words: &str| {
            Failure::rephrase(format_args!("at {time}, {channel} has no {what} \"{words}\""))
        };
        let key = format!("replay {}", self.deeds.len());
        let mut incoming = Incoming { key, sent_at: Some(time), ..Incoming::default() };
        let mut shown = Vec::new();
        match input {
            Input::Press(label) => {
                let button = self.transcript.button(&channel, time, &label);
                incoming.text = button.ok_or_else(|| lacks("button", &label))?.command;
                shown.push(format!("[{label}]"));
            }
            Input::Message { text, forwarded, reply_to } => {
                if let Some(words) = reply_to {
                    let key = self.transcript.key_of(&channel, time, &words);
                    incoming.about_part = Some(key.ok_or_else(|| lacks("message with", &words))?);
                    shown.push(format!("↩ {words}"));
                }
                shown.extend(forwarded.iter().map(|text| format!("↪ {text}")));
                shown.extend(Some(text.clone()).filter(|text| !text.is_empty()));
                incoming.forwarded.extend(forwarded.iter().map(|text| Forwarded::new(None, text)));
                (incoming.text, incoming.quoted) = (text, forwarded);
            }
        }
        let said = Message { kind: kind::OWNER.to_owned(), text: shown.join("\n"), ..Message::default() };
        self.transcript.add(time, &channel, said);
        self.unheard.push((channel, incoming));
        Ok(())
    }
}
