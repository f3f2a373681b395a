//! Delivers queued messages. Each channel takes one at a time, and none waits for another.

mod admission;
mod batching;
mod health;
mod lanes;
mod on_demand;
mod wrapping;

use futures_util::StreamExt;
use futures_util::stream::FuturesUnordered;
use jiff::Timestamp;
use matins_actions::App;
use matins_actions::routing::Switchboard;
use matins_domain::{About, Failure, HookEvent, Label, Message, Port, Result, shifted};
use matins_store::{Fate, Outgoing, Passage, Veil};
use serde_json::json;

pub(crate) use self::health::check_live;
use self::lanes::{Claim, Lanes, Next, Taken};

#[derive(Default)]
pub(crate) struct Outbox {
    sending: Lanes,
    checking: Lanes,
}

/// A message on its way.
struct Parcel<'a> {
    outgoing: Outgoing,
    passage: Passage,
    _lane: Claim<'a>,
}

impl Outbox {
    /// Returns when nothing more can go. Calls may overlap: what waits for a busy channel is sent by
    /// the call that has it. With `at_once`, each failing channel gets one try ahead of its time.
    pub async fn deliver(&self, app: &App, at_once: bool) -> Result<()> {
        let (mut under_way, mut failed) = (FuturesUnordered::new(), Vec::new());
        loop {
            let parcels = self.take_up(app, at_once.then_some(&failed))?;
            under_way.extend(parcels.into_iter().map(|parcel| self.carry(app, parcel)));
            let Some(outcome) = under_way.next().await else { return Ok(()) };
            failed.extend(outcome?);
        }
    }

    /// No message is taken up meanwhile.
    pub fn while_still<T>(&self, work: impl FnOnce() -> T) -> T {
        let _taken = self.sending.lock();
        work()
    }

    /// The times at which something may have to be sent or checked.
    pub fn upcoming(&self, app: &App) -> Result<Vec<Timestamp>> {
        let scene = app.scene()?;
        let (waiting, moment) = (scene.records.outbox(Fate::Waiting)?, &scene.moment);
        let mut times: Vec<Timestamp> = waiting.iter().map(|outgoing| outgoing.next_try).collect();
        for line in Switchboard::of(app, &scene)?.lines {
            times.extend(line.setback.iter().flat_map(|setback| setback.next_check));
            if !waiting.is_empty() {
                times.extend(line.setback.map(|setback| setback.next_try));
                let edges = line.silence.into_iter().flat_map(|hours| [hours.start, hours.end]);
                times.extend(edges.map(|time| moment.at(moment.today(), time)));
            }
        }
        Ok(times)
    }

    /// The next message for each channel that is free. `hurried` is as for [`Taken::next_for`].
    fn take_up(&self, app: &App, hurried: Option<&Vec<String>>) -> Result<Vec<Parcel<'_>>> {
        let mut taken = self.sending.lock();
        let scene = app.scene()?;
        let mut admitted = admission::admit(&scene, &taken, hurried.is_some())?;
        if admitted.is_empty() {
            return Ok(Vec::new());
        }
        let board = Switchboard::of(app, &scene)?;
        admitted.retain(|outgoing| !health::awaits_check(&board, &outgoing.message, scene.moment.now));
        let route = |taken: &Taken, outgoing: Outgoing| {
            let itinerary = board.channels_for(&scene, &outgoing)?;
            match taken.next_for(&outgoing, &itinerary, scene.moment.now, hurried)? {
                Next::Go(line) => Some((itinerary.passage_through(line), outgoing)),
                Next::Busy | Next::Held(_) => None,
            }
        };
        let mut routed: Vec<_> =
            admitted.into_iter().filter_map(|outgoing| route(&taken, outgoing)).collect();
        let mut chosen = Vec::new();
        while let Some((passage, first)) = routed.first().cloned() {
            let here = routed.extract_if(.., |(other, _)| other.channel == passage.channel);
            // Work and home in one message could take neither's channel if this one failed.
            let needed = |outgoing: &Outgoing| scene.is_divided().then(|| scene.needed_for_message(outgoing));
            let alike = here
                .filter(|(way, other)| way.meant == passage.meant && needed(other) == needed(&first))
                .collect();
            let Some((passage, outgoing)) = batching::first_of(&scene, alike)? else { continue };
            let outgoing = crate::numbering::before_leaving(&scene, &passage.channel, outgoing)?;
            // Noted first: after a crash in mid-send it must go again as it is, under its own id.
            let next_try = shifted(scene.moment.now, health::backoff(outgoing.attempts));
            scene.records.note_attempt(&outgoing.message.id, &passage, next_try)?;
            chosen.push((passage, outgoing));
        }
        let claim = |(passage, outgoing): (Passage, Outgoing)| Parcel {
            _lane: self.sending.claim(&mut taken, &passage.channel, &outgoing.message.id),
            outgoing,
            passage,
        };
        Ok(chosen.into_iter().map(claim).collect())
    }

    /// Gives the channel's name if that has failed.
    async fn carry(&self, app: &App, parcel: Parcel<'_>) -> Result<Option<String>> {
        let Parcel { outgoing, passage, .. } = &parcel;
        let (message, audience) = {
            let scene = app.scene()?;
            (wrapping::wrap(&scene, outgoing, passage)?, Some(scene.needed_for_message(outgoing)))
        };
        let began = app.clock.now();
        let mut outcome = send(app, message.clone(), &passage.channel).await;
        if app.doubts_secret(&passage.channel, &outcome) {
            outcome = send(app, message, &passage.channel).await;
        }
        match &outcome {
            Ok(()) => {
                let about = About { audience, ..outgoing.about.clone() };
                match passage.veil {
                    Some(Veil::Ahead) => app.records.note_signal(&outgoing.message.id)?,
                    _ => {
                        let Message { id, kind, text, .. } = &outgoing.message;
                        let details =
                            json!({ "message": id, "kind": kind, "channel": passage.channel, "text": text });
                        let label = Label { spheres: audience.unwrap_or_default(), ..about.label.clone() };
                        app.records
                            .note_delivery(&Outgoing { about, ..outgoing.clone() }, app.clock.now())?;
                        app.tell_hooks(HookEvent::MessageSent, &label, details);
                    }
                }
                health::note_success(app, passage)?;
            }
            Err(failure) => {
                health::note_failure(app, &passage.channel, failure, began)?;
                app.records.note_refusal(&outgoing.message.id)?;
            }
        }
        app.stirred.notify_one();
        Ok(outcome.err().map(|_| passage.channel.clone()))
    }
}

async fn send(app: &App, mut message: Message, name: &str) -> Result<()> {
    let Port::Channel(channel) = app.wiring.open(&app.config.current().connection(name)?.connection)? else {
        return Err(Failure::fix("it is not a channel"));
    };
    if let Some(sign) = channel.two_way().map(|chat| chat.command_sign()).filter(|sign| *sign != '/') {
        message.text = crate::conversation::with_sign(&message, sign, app.scene()?.phrases);
    }
    let mut parts = app.records.parts(&message.id, name)?;
    let outcome = channel.send(&message, &mut parts).await;
    app.records.keep_parts(&message.id, name, &parts)?;
    outcome.inspect(|()| tracing::info!("sent {} {} through {name}", message.kind, message.id))
}
