//! Delivery while the owner waits for its outcome.

use std::time::Duration;

use matins_actions::App;
use matins_actions::routing::Switchboard;
use matins_domain::{Failure, Message, Result};
use matins_store::Fate;

use super::health::QUICK_TRIES;
use super::lanes::Next;
use super::{Outbox, admission};

const BETWEEN_TRIES: Duration = Duration::from_millis(500);
const WHILE_BUSY: Duration = Duration::from_millis(20);

/// What keeps a message that may go from having gone.
enum Obstacle {
    /// Another call has the message, or its channel.
    Busy,
    Failing {
        failure: Failure,
        may_give_way: bool,
    },
}

impl Outbox {
    /// Gives what went out, apart from answers. It waits for no retry, but keeps to a pause that an
    /// app has asked for. The daemon's own delivery may have been quicker with what came after `mark`.
    pub async fn deliver_now(&self, app: &App, mark: i64) -> Result<Vec<Message>> {
        let waiting = app.records.waiting_or_asked_since(mark)?;
        let (mut tries, mut at_once) = (1, true);
        loop {
            self.deliver(app, at_once).await?;
            at_once = match self.obstacle(app)? {
                None => break,
                Some(Obstacle::Busy) => false,
                Some(Obstacle::Failing { may_give_way: true, .. }) if tries < QUICK_TRIES => true,
                Some(Obstacle::Failing { failure, .. }) => {
                    let cause = format!("the message is kept for another try: {}", failure.cause);
                    return Err(Failure { cause, ..failure });
                }
            };
            tries += u32::from(at_once);
            tokio::time::sleep(if at_once { BETWEEN_TRIES } else { WHILE_BUSY }).await;
        }
        let mut sent = Vec::new();
        for outgoing in waiting.iter().filter(|outgoing| outgoing.channel.is_none()) {
            sent.extend(as_sent(app, &outgoing.message.id)?.filter(|message| !sent.contains(message)));
        }
        Ok(sent)
    }

    fn obstacle(&self, app: &App) -> Result<Option<Obstacle>> {
        let (taken, scene) = (self.sending.lock(), app.scene()?);
        let waiting = scene.records.outbox(Fate::Waiting)?;
        if waiting.iter().any(|outgoing| outgoing.asked && taken.has_message(&outgoing.message.id)) {
            return Ok(Some(Obstacle::Busy));
        }
        let (board, troubles) = (Switchboard::of(app, &scene)?, scene.records.troubles()?);
        let obstacle = |outgoing: &matins_store::Outgoing| {
            let itinerary = board.channels_for(&scene, outgoing)?;
            let line = match taken.next_for(outgoing, &itinerary, scene.moment.now, None)? {
                Next::Go(line) | Next::Held(line) if line.setback.is_some() => line,
                _ => return outgoing.asked.then_some(Obstacle::Busy),
            };
            let mut failure = troubles.iter().find(|trouble| trouble.subject == line.name)?.failure.clone();
            let setback = line.setback.as_ref()?;
            if setback.is_demanded {
                let until = scene.moment.local(setback.next_try).strftime("%H:%M:%S");
                failure.cause = format!("\"{}\" has asked for a pause until {until}", line.name);
            }
            let may_give_way = itinerary.lines.len() > 1 && !setback.is_demanded && !setback.is_dead;
            Some(Obstacle::Failing { failure, may_give_way })
        };
        Ok(admission::admit(&scene, &taken, false)?.iter().find_map(obstacle))
    }
}

/// The message, or the one that it became a part of, if that has gone out.
fn as_sent(app: &App, id: &str) -> Result<Option<Message>> {
    Ok(app.records.track_whole(id)?.filter(|it| it.fate == Fate::Sent).map(|it| it.outgoing.message))
}
