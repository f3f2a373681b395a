//! The conversation: each message of the owner's is a command, or a turn for the model.

mod album;
mod attachments;
mod commands;
mod exec;
mod floor;
mod forwards;
mod interview;
mod lines;
mod listen;
mod mail;
mod one_to_ones;
mod papers;
mod reference;
mod replies;
mod response;
mod signs;
mod skills;
mod sources;
mod stale;
mod switch;
mod tasks;
mod time_off;
mod travel;
mod upkeep;
mod voice;
mod walk;
mod wiki;

use std::sync::{LazyLock, OnceLock};

use jiff::Timestamp;
use matins_actions::skills::invoked;
use matins_actions::{LiveTurn, Occasion, Step};
use matins_agent::{Agent, Answer, Ending, Event, Listener, Words};
use matins_domain::text::one_line;
use matins_domain::{About, Failure, Id, Incoming, Result, Spheres, days, kind};
use matins_store::Entry;
use tokio::sync::watch;

use self::attachments::Opened;
use self::commands::Command;
pub use self::commands::{commands, is_command};
pub use self::exec::{Exec, Line, Manner};
use self::floor::Floors;
pub(crate) use self::listen::Listeners;
use self::response::Response;
pub(crate) use self::signs::with_sign;
use crate::Dispatcher;

const LONGEST_MESSAGE: usize = 20_000;
/// A message that has been in work at so many crashes may be their cause.
const MOST_INTERRUPTIONS: u32 = 3;

#[derive(Default)]
pub(crate) struct Conversation {
    floors: Floors,
    summarising: tokio::sync::Mutex<()>,
    /// Set once the daemon listens.
    door: OnceLock<listen::Door>,
}

/// A message of the owner's, and whoever waits for its answer.
pub struct Exchange<'a> {
    pub incoming: &'a Incoming,
    /// Where the answer is to be sent. Without one, it is only reported as events.
    pub channel: Option<&'a str>,
    /// How often the daemon has ended while this was unanswered.
    pub interruptions: u32,
    pub on_event: &'a (dyn Fn(Event) + Send + Sync),
    pub manner: &'a Manner,
}

impl<'a> Exchange<'a> {
    pub fn new(
        incoming: &'a Incoming,
        channel: Option<&'a str>,
        on_event: &'a (dyn Fn(Event) + Send + Sync),
    ) -> Self {
        static USUAL: LazyLock<Manner> = LazyLock::new(Manner::default);
        Self { incoming, channel, interruptions: 0, on_event, manner: &USUAL }
    }
}

impl Dispatcher {
    /// Tools block, so this needs a thread of its own. The turn stops when `hung_up` returns.
    pub async fn converse(&self, exchange: Exchange<'_>, hung_up: impl Future<Output = ()>) -> Result<()> {
        let Exchange { incoming, interruptions, manner, .. } = exchange;
        let (command, floor) = (Command::parse(&incoming.text), self.conversation.floors.of(manner.side));
        let turn = match command.as_ref().is_none_or(Command::waits_its_turn) {
            true => Some(floor.take(manner.steers && command.is_none()).await),
            false => None,
        };
        let mut occasion = Occasion {
            audience: self.carried_by(exchange.channel).into(),
            is_read_only: manner.is_read_only,
            is_from_hook: manner.is_from_hook,
            ..Occasion::new(incoming.key.clone(), written_at(incoming, self.app.clock.now()))
        };
        occasion.audience.side = manner.side;
        // One that cannot be looked into fails again below, where that is answered.
        let meant =
            command.is_none().then(|| self.command_meant(&exchange, &occasion).ok()).flatten().flatten();
        let command = command.or_else(|| Command::parse(meant.as_deref()?));
        let earlier =
            if interruptions > 0 { self.app.records.changes_for(&occasion.key)? } else { Vec::new() };
        let response = if !earlier.is_empty() || interruptions >= MOST_INTERRUPTIONS {
            // Another try could do the same things twice.
            let phrases = self.app.scene()?.phrases;
            let is_spoken = incoming.text.is_empty() && incoming.attachments.iter().any(voice::is_recording);
            let words = if is_spoken { phrases.get("voice_message") } else { &incoming.text };
            let text = phrases.say("interrupted", &[("text", &one_line(words, 80))]);
            let mut waiting = self.app.records.pending_approvals(self.app.clock.now())?;
            waiting.retain(|approval| approval.at >= occasion.at);
            Ok(Response::after_crash(text, earlier, waiting))
        } else if incoming.text.len() > LONGEST_MESSAGE {
            Err(Failure::rephrase(format_args!("a message has at most {LONGEST_MESSAGE} bytes")))
        } else if let Some(command) = &command {
            self.take_command(command, &exchange, &occasion, hung_up).await
        } else if let Some(skill) = invoked(&incoming.text) {
            self.start_skill(skill, &exchange, &occasion, hung_up).await
        } else {
            self.with_voice(&exchange, async |exchange| self.reply(exchange, &occasion, hung_up).await).await
        };
        let as_command = command.as_ref().map(|command| self.label_of(command));
        let handed_over = response
            .or_else(|failure| self.failing(failure, &occasion.key))
            .and_then(|response| response.hand_over(&self.app, &exchange, &occasion, as_command));
        self.app.pulse.update_turn(|live| drop(live.take_if(|_| turn.is_some() && manner.side.is_none())));
        handed_over
    }

    /// The terminal and the dashboard see everything.
    fn carried_by(&self, channel: Option<&str>) -> Spheres {
        let config = self.app.config.current();
        channel.and_then(|name| config.connection(name).ok()).map(|known| known.carries).unwrap_or_default()
    }

    fn failing(&self, failure: Failure, occasion: &str) -> Result<Response> {
        let tried = self.app.records.calls_for(occasion)?;
        Ok(Response::failing(failure, tried.iter().map(|call| &call.label).collect()))
    }

    /// Adds what the message passes on, and then the owner's `words`, to the conversation.
    fn enter(
        &self,
        exchange: &Exchange<'_>,
        quotes: Vec<(String, About)>,
        words: &str,
        occasion: &Occasion,
    ) -> Result<()> {
        let quote = |(text, about): (String, About)| Entry::new(occasion.at, kind::QUOTED, &text, about);
        let (records, mut entries) = (&self.app.records, quotes.into_iter().map(quote).collect::<Vec<_>>());
        entries.extend(
            (!words.is_empty()).then(|| Entry::new(occasion.at, kind::OWNER, words, About::default())),
        );
        let audience = &occasion.audience;
        entries
            .iter_mut()
            .for_each(|entry| (entry.about.audience, entry.side) = (Some(audience.spheres), audience.side));
        if exchange.interruptions > 0 {
            let known = records.conversation(audience.side)?;
            let is_same = |one: &Entry, other: &Entry| one.text == other.text && one.at == other.at;
            entries.retain(|entry| !known.iter().any(|known| is_same(known, entry)));
        }
        records.add_entries(&entries)
    }

    /// For when an answer has gone out: makes it searchable, and folds a conversation that has grown long.
    pub async fn tidy_conversation(&self, side: Option<Id>) {
        // The index's writer may be busy with a sync.
        let app = self.app.clone();
        if let Ok(Err(failure)) = tokio::task::spawn_blocking(move || app.notice_conversation()).await {
            tracing::warn!("cannot index the conversation: {failure}");
        }
        if let (Ok(_alone), Some(agent)) = (self.conversation.summarising.try_lock(), &self.agent)
            && let Err(failure) = agent.summarise(side).await
        {
            tracing::info!("the conversation stays unsummarised: {failure}");
        }
    }

    async fn reply(
        &self,
        exchange: &Exchange<'_>,
        occasion: &Occasion,
        hung_up: impl Future<Output = ()>,
    ) -> Result<Response> {
        let (words, phrases) = (exchange.incoming.text.trim(), self.app.scene()?.phrases);
        if forwards::opens_loop(phrases, exchange.incoming) {
            return self.keep_forwards(exchange, occasion);
        }
        if let Some(response) = self.take_text_of_reply(exchange, occasion)? {
            return Ok(response);
        }
        let Opened { quotes: files, notes, .. } = self.open_attachments(exchange, phrases).await;
        let quotes = self.quotes(exchange.channel, exchange.incoming)?;
        let passes_on = quotes.len() + files.len() > 0;
        // Words that came with a file are about that file.
        let has_lost_all = files.is_empty() && !exchange.incoming.attachments.is_empty();
        if has_lost_all || (words.is_empty() && !passes_on) {
            return match notes.is_empty() {
                true => Err(Failure::rephrase("the message is empty")),
                false => Ok(Response::default().noting(notes)),
            };
        }
        let is_plain = exchange.manner.is_plain();
        if is_plain
            && !passes_on
            && let Some(response) = self.take_interview_answer(words, occasion)?
        {
            return Ok(response);
        }
        if is_plain
            && files.is_empty()
            && let Some(response) = self.take_one_to_one(exchange, words, &quotes, occasion)?
        {
            return Ok(response);
        }
        self.enter(exchange, [quotes, files].concat(), words, occasion)?;

        let mut response = match self.take_turn(words, occasion, exchange, hung_up).await {
            Ok(mut answer) => {
                sources::add_earlier(&self.app.scene_for(occasion)?, &mut answer)?;
                Response::of_answer(phrases, answer)
            }
            Err(failure) if exchange.manner.schema.is_some() => return Err(failure),
            Err(failure) => self
                .remind_unaided(words, occasion)
                .or_else(|| time_off::unaided(self.app.as_owner().answering(occasion), words))
                .or_else(|| travel::unaided(self.app.as_owner().answering(occasion), words))
                .or_else(|| upkeep::manual_unaided(self.app.as_owner().answering(occasion), words))
                .unwrap_or_else(|| Err(with_hint(failure)))?,
        };
        if exchange.channel.is_some() {
            response.buttons.extend(self.offer_interview()?);
        }
        Ok(response.noting(notes))
    }

    /// Gives the agent, and what `/stop` sets.
    fn begin_turn(&self, side: Option<Id>) -> Result<(&Agent, watch::Sender<bool>)> {
        let agent = self.agent.as_ref().ok_or_else(|| Failure::fix("no model is connected"))?;
        if side.is_none() {
            self.app.pulse.update_turn(|turn| *turn = Some(LiveTurn::default()));
        }
        Ok((agent, self.conversation.floors.of(side).stoppable()))
    }

    async fn take_turn(
        &self,
        words: &str,
        occasion: &Occasion,
        exchange: &Exchange<'_>,
        hung_up: impl Future<Output = ()>,
    ) -> Result<Answer> {
        let Manner { side, route, schema, steers, .. } = exchange.manner;
        let ((agent, stopper), floor) = (self.begin_turn(*side)?, self.conversation.floors.of(*side));
        let stop = stopper.subscribe();
        let on_event = |event: Event| {
            self.app.pulse.update_turn(|turn| match (turn.as_mut().filter(|_| side.is_none()), &event) {
                (Some(turn), Event::Text { text }) => turn.text.push_str(text),
                (Some(turn), Event::Tool { name, arguments }) => {
                    turn.steps.push(Step { tool: name.clone(), arguments: arguments.clone() })
                }
                _ => {}
            });
            (exchange.on_event)(event);
        };
        let stop_on_hang_up = async {
            hung_up.await;
            stopper.send_replace(true);
            std::future::pending().await
        };
        let earlier = floor.progress().take_if(|_| *steers);
        let words = Words { text: words, route: route.as_deref(), schema: schema.as_ref(), earlier };
        // What a channel or a script has asked is not the terminal's to steer.
        let listener = Listener { on_event: &on_event, stop, is_steered: &|| *steers && floor.is_steered() };
        let mut answer = tokio::select! {
            answer = agent.chat(words, occasion, listener) => answer?,
            never = stop_on_hang_up => never,
        };
        if let Ending::Steered(progress) = &mut answer.ending {
            *floor.progress() = Some(std::mem::take(progress));
        }
        Ok(answer)
    }
}

/// A message that waited while the machine slept counts from when it was written. A date that lies
/// further back than a long holiday is a wrong clock.
fn written_at(incoming: &Incoming, now: Timestamp) -> Timestamp {
    incoming.sent_at.filter(|sent| *sent <= now && now.duration_since(*sent) < days(30)).unwrap_or(now)
}

fn with_hint(failure: Failure) -> Failure {
    let fix = failure.fix.as_deref().map(|fix| format!("{fix} ")).unwrap_or_default();
    failure.with_fix(format_args!("{fix}Commands work without a model: /help lists them."))
}
