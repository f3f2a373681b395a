//! Brings calendars in step with the reminders, and makes no request while they are.

use std::collections::BTreeMap;

use jiff::{SignedDuration, Timestamp};
use matins_attention::Scene;
use matins_domain::{About, Failure, Id, Message, Operation, Receipt, Remedy, Result, days, kind, shifted};
use matins_store::Outgoing;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::json;

use super::{ALARMS, SUBJECT, grant, wanted};
use crate::gate::Cleared;
use crate::{Action, App, Effect, outward};

const STATE: &str = "alarms";
/// In minutes, after so many failures in a row.
const PAUSES: [i64; 6] = [1, 1, 2, 5, 10, 15];

#[derive(Default, Serialize, Deserialize)]
struct Mirror {
    /// Each connection that may hold alarms.
    attempts: BTreeMap<String, Attempt>,
    granted_until: Option<Timestamp>,
}

/// The latest for a connection.
#[derive(Serialize, Deserialize)]
struct Attempt {
    wish: Id,
    failures: usize,
    /// `None` once it has succeeded.
    again_at: Option<Timestamp>,
}

struct Order {
    connection: String,
    operation: Operation,
    /// Of the operation, and of whatever else could make it fare differently.
    wish: Id,
    due: Timestamp,
}

impl App {
    /// When there is next something to write.
    pub fn alarms_due(&self) -> Result<Option<Timestamp>> {
        Ok(self.orders(&self.scene()?)?.iter().map(|order| order.due).min())
    }

    /// Writes what is due. It blocks, and a calendar's failure becomes a problem.
    pub fn mirror_alarms(&self) -> Result<()> {
        let scene = self.scene()?;
        let mut orders = self.orders(&scene)?;
        orders.retain(|order| order.due <= scene.moment.now);
        if orders.is_empty() {
            return Ok(());
        }
        let mut mirror: Mirror = self.records.routine_state(STATE)?;
        follow_grant(&scene, &mut mirror)?;
        orders.into_iter().try_for_each(|order| self.carry_out(order, &mut mirror))?;
        if mirror.attempts.values().all(|attempt| attempt.again_at.is_none()) {
            self.note_outcome(SUBJECT, &Ok(()));
        }
        Ok(())
    }

    /// For the calendar that has the grant, and for any that has lost it.
    fn orders(&self, scene: &Scene) -> Result<Vec<Order>> {
        let (mirror, grant): (Mirror, _) = (self.records.routine_state(STATE)?, grant(scene)?);
        let mut wishes: BTreeMap<_, _> =
            mirror.attempts.keys().map(|name| (name, Operation::ClearAlarms)).collect();
        if let Some(grant) = &grant {
            wishes.insert(
                &grant.destination,
                Operation::SetAlarms(wanted::alarms(self, scene, &grant.destination)?),
            );
        }
        wishes.retain(|name, _| !scene.config.connection(name).is_ok_and(|known| !known.connection.is_on()));
        let order = |(name, operation): (&String, Operation)| {
            let settings = scene.config.connection(name).ok().map(|known| &known.connection.settings);
            let until = grant.as_ref().map(|grant| grant.expires);
            let wish = Id::of(&[json!([operation, settings, until, self.reconnections(name)]).to_string()]);
            let same = mirror.attempts.get(name).filter(|attempt| attempt.wish == wish);
            let due = same.map_or(Some(scene.moment.now), |attempt| attempt.again_at)?;
            Some(Order { connection: name.clone(), operation, wish, due })
        };
        Ok(wishes.into_iter().filter_map(order).collect())
    }

    fn carry_out(
        &self,
        Order { connection, operation, wish, due }: Order,
        mirror: &mut Mirror,
    ) -> Result<()> {
        let failures = mirror.attempts.get(&connection).map_or(0, |attempt| attempt.failures);
        // Noted first: after a crash the calendar may hold anything.
        mirror.attempts.insert(connection.clone(), Attempt { wish, failures, again_at: Some(due) });
        self.records.keep_routine_state(STATE, mirror)?;

        let (is_last, config) = (operation == Operation::ClearAlarms, self.config.current());
        let is_gone =
            config.connection(&connection).is_err() && config.broken_connection(&connection).is_none();
        let outcome = match is_last && is_gone {
            true => Ok(()),
            false => self.as_matins().perform(Write { connection: connection.clone(), operation }),
        };
        match outcome {
            Ok(()) if is_last => drop(mirror.attempts.remove(&connection)),
            Ok(()) => drop(mirror.attempts.insert(connection, Attempt { wish, failures: 0, again_at: None })),
            Err(failure) => {
                let pause = SignedDuration::from_mins(PAUSES[failures.min(PAUSES.len() - 1)]);
                let asked = failure.retry_after.and_then(|wait| wait.try_into().ok()).unwrap_or_default();
                let again_at = Some(shifted(self.clock.now(), pause.max(asked)));
                self.note_failure(&connection, failure, is_gone)?;
                mirror.attempts.insert(connection, Attempt { wish, failures: failures + 1, again_at });
            }
        }
        self.records.keep_routine_state(STATE, mirror)
    }

    /// A connection that is down or signed out is one problem, under its own name.
    fn note_failure(&self, connection: &str, failure: Failure, is_gone: bool) -> Result<()> {
        if failure.remedy == Remedy::SignIn {
            self.note_outcome::<()>(connection, &Err(failure.clone()));
        }
        let is_known = self.records.troubles()?.iter().any(|trouble| trouble.subject == connection);
        let outcome = match () {
            () if is_gone => Err(failure.with_fix("Grant alarms for another calendar, or revoke the grant.")),
            () if is_known => Ok(()),
            () => Err(failure),
        };
        self.note_outcome(SUBJECT, &outcome);
        Ok(())
    }
}

/// The owner knows of a grant that they have revoked, but not of one that has run out.
fn follow_grant(scene: &Scene, mirror: &mut Mirror) -> Result<()> {
    let (now, until) = (scene.moment.now, grant(scene)?.map(|grant| grant.expires));
    let earlier = std::mem::replace(&mut mirror.granted_until, until);
    let ran_out = earlier.filter(|end| *end <= now && until.is_none());
    let Some((end, name)) = ran_out.zip(mirror.attempts.keys().next()) else { return Ok(()) };
    let text = scene.phrases.say("alarms_expired", &[("name", name)]);
    let message = Message::new(kind::NOTICE, &format!("{ALARMS} {end}"), text);
    scene.records.enqueue(&Outgoing::new(message, About::default(), now, shifted(now, days(7))))
}

/// Housekeeping, for which the grant is the owner's word.
#[derive(Serialize, Deserialize, JsonSchema)]
struct Write {
    connection: String,
    #[schemars(with = "serde_json::Value")]
    operation: Operation,
}

impl Action for Write {
    const NAME: &str = ALARMS;
    const EFFECT: Effect = Effect::Note;
    type Output = ();

    fn run(self, cleared: &Cleared) -> Result<()> {
        if self.operation != Operation::ClearAlarms {
            cleared.app.check_writable_named(&cleared.app.scene()?, &self.connection)?;
        }
        match outward::apply(cleared.app, &self.connection, &self.operation)? {
            Receipt::Done { .. } => Ok(()),
            // The next attempt looks at what is there first.
            Receipt::Unknown(failure) => Err(failure),
        }
    }

    fn audited(&self) -> serde_json::Value {
        let alarms = if let Operation::SetAlarms(alarms) = &self.operation { alarms.len() } else { 0 };
        json!({ "connection": self.connection, "alarms": alarms })
    }
}
