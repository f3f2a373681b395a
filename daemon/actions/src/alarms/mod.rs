//! Reminders as alarms in a calendar of their own, so that a phone rings while this machine sleeps.

mod mirror;
mod wanted;

use jiff::Timestamp;
use matins_attention::Scene;
use matins_domain::{Alarm, Id, Label, Result};
use matins_store::Grant;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::gate::Cleared;
use crate::{Action, App, Effect};

/// The tool that its grant names. No model has it.
pub const ALARMS: &str = "alarms";
/// The subject of the problem that a failing mirror is.
pub const SUBJECT: &str = "the calendar of alarms";
const OFFERED: &str = "alarms offered";

#[derive(Debug, Serialize, JsonSchema)]
pub struct Ringing {
    /// `None` while reminders are not mirrored.
    pub grant: Option<Id>,
    /// The connections that could take them.
    pub calendars: Vec<String>,
    /// How it stands, or how to turn it on.
    pub text: String,
    /// Why the calendar is not up to date.
    pub problem: Option<matins_domain::Failure>,
}

/// Whether reminders are mirrored as alarms.
#[derive(Serialize, Deserialize, JsonSchema)]
pub struct Alarms {}

impl Action for Alarms {
    const NAME: &str = "alarms_state";
    const EFFECT: Effect = Effect::Read;
    type Output = Ringing;

    fn run(self, cleared: &Cleared) -> Result<Ringing> {
        let (scene, calendars) = (cleared.app.scene()?, cleared.app.writable_calendars());
        let grant = grant(&scene)?;
        let text = match (&grant, calendars.first()) {
            (Some(grant), _) => alarms_in_words(&scene, &grant.destination, grant.expires),
            (None, Some(name)) => scene.phrases.say("alarms_offer", &[("name", name)]),
            (None, None) => scene.phrases.get("alarms_impossible").to_owned(),
        };
        let subjects = [Some(SUBJECT), grant.as_ref().map(|grant| grant.destination.as_str())];
        let trouble = scene.records.troubles()?.into_iter().find(|it| subjects.contains(&Some(&it.subject)));
        // The cause may quote the calendar's server.
        let trouble = trouble.filter(|_| cleared.shows(&scene, &Label::of(subjects[1].as_slice())));
        let calendar = grant.as_ref().and_then(|grant| scene.config.connection(&grant.destination).ok());
        let is_off = calendar.and_then(|known| known.connection.check_on().err());
        Ok(Ringing {
            grant: grant.map(|grant| grant.id),
            problem: is_off.or(trouble.map(|it| it.failure)),
            calendars,
            text,
        })
    }
}

impl std::fmt::Display for Ringing {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        write!(f, "{}", self.text)?;
        self.problem
            .iter()
            .try_for_each(|it| write!(f, "\n⚠ {it}. {}", it.fix.as_deref().unwrap_or_default()))
    }
}

fn grant(scene: &Scene) -> Result<Option<Grant>> {
    Ok(scene.records.grants(scene.moment.now)?.into_iter().find(|grant| grant.tool == ALARMS))
}

pub(crate) fn alarms_in_words(scene: &Scene, connection: &str, until: Timestamp) -> String {
    let until = scene.moment.local(until).date();
    let until = format!("{} {}", scene.phrases.date(until), until.year());
    scene
        .phrases
        .say("alarms_granted", &[("calendar", Alarm::CALENDAR), ("name", connection), ("when", &until)])
}

impl App {
    /// The connection's name as the settings spell it.
    pub(crate) fn calendar_for_alarms(&self, scene: &Scene, typed: &str) -> Result<String> {
        let mut names = scene.config.connections.iter().map(|known| known.connection.name.as_str());
        let name = names.find(|name| name.eq_ignore_ascii_case(typed)).unwrap_or(typed);
        self.check_writable_named(scene, name).map(|()| name.to_owned())
    }

    /// How to have the phone ring. It is given once, and only to an owner who could and has not.
    pub fn offer_alarms(&self, scene: &Scene) -> Result<Option<String>> {
        let calendar = self.writable_calendars().into_iter().next();
        let is_settled = scene.records.routine_state(OFFERED)? || grant(scene)?.is_some();
        let Some(name) = calendar.filter(|_| !is_settled) else { return Ok(None) };
        scene.records.keep_routine_state(OFFERED, &true)?;
        Ok(Some(scene.phrases.say("alarms_offer", &[("name", &name)])))
    }
}
