//! The answer to one message: the model's words, then the daemon's own, then what waits for approval.

use jiff::Timestamp;
use matins_actions::read::Waiting;
use matins_actions::{App, Change, Occasion, Trace};
use matins_agent::{Answer, Ending, Event, Finished, Unseen};
use matins_attention::{Phrases, Scene};
use matins_domain::{About, Button, Failure, Label, Message, Result, kind};
use matins_store::{Approval, Audited, Entry, Outgoing};

use super::{Exchange, sources};
use crate::wording::{confirmations, paragraphs, undo_button, warning};

#[derive(Default)]
pub(super) struct Response {
    /// The transcripts of the message's recordings, which the conversation has already.
    heard: String,
    /// With what the session had seen.
    said: Option<(String, About)>,
    output: Option<serde_json::Value>,
    changes: Vec<Change>,
    lines: Vec<String>,
    /// Of the changes and the lines.
    about: About,
    pub buttons: Vec<Button>,
    approvals: Vec<Approval>,
    failure: Option<Failure>,
}

impl From<Trace> for Response {
    fn from(trace: Trace) -> Self {
        Self { changes: trace.change.into_iter().collect(), about: trace.about, ..Self::default() }
    }
}

impl Response {
    pub fn saying(text: impl Into<String>, about: About) -> Self {
        Self { lines: vec![text.into()], about, ..Self::default() }
    }

    /// `label` is that of whatever was tried. The cause may also quote a server.
    pub fn failing(failure: Failure, label: Label) -> Self {
        Self { failure: Some(failure), about: Label { outside: true, ..label }.into(), ..Self::default() }
    }

    pub fn with_buttons(self, buttons: impl IntoIterator<Item = Button>) -> Self {
        Self { buttons: buttons.into_iter().collect(), ..self }
    }

    /// With notes on files, whose names a stranger may have chosen.
    pub fn noting(mut self, notes: Vec<String>) -> Self {
        self.about.label.outside |= !notes.is_empty();
        self.lines.extend(notes);
        self
    }

    /// Both, with the other's words as a paragraph of their own.
    pub fn and(mut self, other: Self) -> Self {
        self.lines = vec![paragraphs(&[self.lines.join("\n"), other.lines.join("\n")])];
        self.lines.retain(|line| !line.is_empty());
        self.changes.extend(other.changes);
        self.about.absorb(&other.about);
        self.buttons.extend(other.buttons);
        Self { failure: self.failure.or(other.failure), ..self }
    }

    pub fn having_heard(mut self, heard: String, is_outside: bool) -> Self {
        self.about.label.outside |= is_outside;
        Self { heard, ..self }
    }

    pub fn asking_for(approvals: Vec<Approval>) -> Self {
        Self { approvals, ..Self::default() }
    }

    pub fn of_answer(
        phrases: &Phrases,
        Answer { text, output, tally, ending, photos, unseen }: Answer,
    ) -> Self {
        let is_blank = text.is_empty() && tally.is_blank() && unseen.is_none();
        let has_failed = matches!(ending, Ending::Failed(_));
        let (line, failure) = match ending {
            Ending::Finished => (is_blank.then(|| phrases.get("no_answer")), None),
            Ending::Stopped => (Some(phrases.get("stopped")), None),
            Ending::Steered(_) => (None, None),
            Ending::Cut(failure) | Ending::Failed(failure) => (None, Some(failure)),
        };
        let mut about = About { session: tally.seen.session, photos, ..tally.touched };
        let cited = sources::cited(&text, &tally.seen.mentions);
        cited.iter().for_each(|mention| about.mention((*mention).clone()));
        let sources = sources::in_words(phrases, &cited);
        let unseen = unseen.map(|unseen| match unseen {
            Unseen::Blind(model) => phrases.say("photo_blind", &[("name", &model)]),
            Unseen::Refused(why) => phrases.say("photo_refused", &[("why", why.trim_end_matches('.'))]),
        });
        if has_failed || unseen.is_some() {
            // A server's complaint may quote the request.
            about.label.absorb(&Label { outside: true, ..tally.seen.label.clone() });
        }
        Self {
            heard: String::new(),
            output,
            said: (!text.is_empty()).then_some((text, tally.seen)),
            changes: tally.changes,
            lines: sources.into_iter().chain(line.map(str::to_owned)).chain(unseen).collect(),
            buttons: Vec::new(),
            approvals: tally.approvals,
            about,
            failure,
        }
    }

    /// `changes` are newest first.
    pub fn after_crash(text: String, changes: Vec<Audited>, approvals: Vec<Approval>) -> Self {
        let label = changes.iter().map(|change| &change.label).collect::<Label>();
        Self {
            changes: changes.into_iter().rev().map(Change::from).collect(),
            approvals,
            ..Self::saying(text, label.into())
        }
    }

    /// The gate has kept the other sphere from each action. This holds for whatever came by another way.
    fn keep_within(&mut self, scene: &Scene, occasion: &Occasion) {
        self.said.take_if(|(_, seen)| !scene.lets_through(&seen.label));
        self.approvals.retain(|approval| scene.lets_through(&approval.label));
        if !scene.covers(&self.about.label) {
            let done = (!self.changes.is_empty()).then(|| scene.phrases.get("done_unshown").to_owned());
            let lines = done.into_iter().chain([scene.held_back().to_owned()]).collect();
            // A failure whose cause was withheld already says just that.
            let failure = self.failure.take().filter(|failure| failure.cause.ends_with(scene.held_back()));
            let lines = if failure.is_some() { Vec::new() } else { lines };
            (self.changes, self.buttons, self.about) = Default::default();
            (self.lines, self.failure) = (lines, failure);
        } else if occasion.audience.has_missed_something() && !self.is_about_one_thing() {
            self.lines.push(format!("({})", scene.held_back()));
        }
        self.about.audience = Some(scene.spheres());
    }

    /// A confirmation, or a step with buttons, is no list from which anything could be missing.
    fn is_about_one_thing(&self) -> bool {
        self.said.is_none() && self.failure.is_none() && (self.changes.len() + self.buttons.len() > 0)
    }

    /// Enters it in the conversation, queues it for the channel, and reports it. `as_command` is the label of
    /// the message, if that was a command.
    pub fn hand_over(
        mut self,
        app: &App,
        exchange: &Exchange,
        occasion: &Occasion,
        as_command: Option<Label>,
    ) -> Result<()> {
        let (scene, incoming) = (app.scene()?.asked_by(&occasion.audience), exchange.incoming);
        self.keep_within(&scene, occasion);
        let now = scene.moment.now;
        let own_words = paragraphs(&[confirmations(&self.changes), self.lines.join("\n")]);
        let warning = self.failure.as_ref().map(warning).unwrap_or_default();
        let (said, seen) = self.said.unwrap_or_default();
        let requests: Vec<Outgoing> =
            self.approvals.iter().map(|approval| app.ask_for(&scene, approval)).collect();

        let mut entries = vec![
            Entry::new(
                now,
                kind::COMMAND,
                if as_command.is_some() { &incoming.text } else { "" },
                as_command.unwrap_or_default().into(),
            ),
            Entry::new(now, kind::MODEL, &said, seen.clone()),
            Entry::new(
                now,
                kind::REPLY,
                &paragraphs(&[own_words.clone(), warning.clone()]),
                self.about.clone(),
            ),
        ];
        entries.retain(|entry| !entry.text.is_empty());
        entries
            .iter_mut()
            .filter(|entry| entry.kind != kind::COMMAND)
            .for_each(|entry| entry.about.occasion = Some(incoming.key.clone()));
        entries.extend(
            requests
                .iter()
                .map(|request| Entry::new(now, kind::APPROVAL, &request.message.text, request.about.clone())),
        );

        entries
            .iter_mut()
            .for_each(|entry| (entry.about.audience, entry.side) = (self.about.audience, scene.side()));
        let asked_for = self.approvals.iter().map(|Approval { id, shown, .. }| {
            format!("{}\n{shown}\n\nmatins approve {id} · matins deny {id}", scene.phrases.get("approval"))
        });
        let whole =
            paragraphs(&[said.clone(), own_words.clone()].into_iter().chain(asked_for).collect::<Vec<_>>());
        self.about.absorb(&seen);
        self.buttons.extend(undo_button(scene.phrases, &self.changes));
        let above = if self.heard.is_empty() { 0 } else { self.heard.len() + "\n\n".len() };
        let reply = Message {
            buttons: self.buttons,
            markdown: above..above + said.len(),
            ..reply_to(&incoming.key, paragraphs(&[self.heard, said.clone(), own_words.clone(), warning]))
        };
        let messages = [Outgoing::new(reply, self.about, now, Timestamp::MAX)].into_iter().chain(requests);
        let addressed = |mut outgoing: Outgoing| {
            // An approval can be asked for again, in answer to another message.
            if outgoing.message.kind == kind::APPROVAL {
                outgoing.message.id =
                    reply_to(&format!("{} {}", incoming.key, outgoing.message.id), String::new()).id;
            }
            Some(Outgoing {
                asked: true,
                channel: Some(exchange.channel?.to_owned()),
                ..scene.addressed(outgoing)
            })
        };
        let messages: Vec<Outgoing> =
            messages.filter(|outgoing| !outgoing.message.text.is_empty()).filter_map(addressed).collect();
        scene.records.answer(&incoming.key, &entries, &messages, now)?;

        let waiting =
            self.approvals.iter().map(|approval| Event::Approval(Waiting::new(&scene.moment, approval)));
        let result = Event::from(Finished {
            text: whole,
            said,
            remarks: own_words,
            output: self.output,
            session: matins_actions::sides::name_of(scene.side()),
            usage: scene.records.consumed_by(&occasion.key)?,
            failure: self.failure,
        });
        self.changes
            .into_iter()
            .map(Event::Change)
            .chain(waiting)
            .chain([result])
            .for_each(exchange.on_event);
        Ok(())
    }
}

pub(super) fn reply_to(key: &str, text: String) -> Message {
    Message::new(kind::REPLY, key, text)
}
