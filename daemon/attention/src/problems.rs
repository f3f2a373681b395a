//! Whatever could make silence mean something other than "all is well".

use std::collections::BTreeMap;

use jiff::{SignedDuration, Timestamp};
use matins_domain::{Id, Label, Remedy, Result, SIGN_IN_PATH, Sphere, Spheres, days};
use matins_store::{Fate, Trouble};
use schemars::JsonSchema;
use serde::Serialize;

use crate::standing::minor;
use crate::{Perspective, Scene};

/// A source that has not synced for this long is stale, even if nothing failed.
const STALE_AFTER: SignedDuration = SignedDuration::from_hours(3);
/// A failure that may pass by itself is announced once it has lasted this long.
const PATIENCE: SignedDuration = SignedDuration::from_hours(1);
/// For each source, when the latest failure that was announced began.
const ANNOUNCED: &str = "announced failures";

#[derive(Debug, Clone, PartialEq, Serialize, JsonSchema)]
pub struct Problem {
    /// The same for as long as the problem lasts.
    pub id: Id,
    pub text: String,
    pub fix: Option<String>,
    /// The page on which the owner signs in again.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub link: Option<String>,
    /// Worth a message of its own.
    #[serde(skip)]
    pub is_lasting: bool,
    /// For one that is read off the settings: the same each time that it returns.
    #[serde(skip)]
    pub standing: Option<Id>,
    /// It may quote a server, or a source's file names.
    #[serde(skip)]
    pub label: Label,
}

impl Scene<'_> {
    pub fn problems(&self) -> Result<Vec<Problem>> {
        if matches!(self.perspective, Perspective::Replay(_)) {
            return Ok(Vec::new());
        }
        let mut troubles = self.records.troubles()?;
        troubles.retain(|trouble| self.is_concerned_with(&trouble.subject));
        let mut problems = self.problems_in(&troubles)?;
        for source in
            self.sources.iter().filter(|source| troubles.iter().all(|trouble| trouble.subject != source.name))
        {
            let name = &source.name;
            if !self.is_concerned_with(name) {
                continue;
            }
            if self.config.connection(name).is_err() && self.config.broken_connection(name).is_none() {
                if self.records.kept_sources()?.contains(name) {
                    continue;
                }
                let fix =
                    format!("Put its section back, or delete its data with `matins disconnect {name}`.");
                problems.push(self.standing(
                    format!("\"{name}\" is no longer in config.toml, so it is not synced"),
                    Some(fix),
                )?);
            } else if self.moment.now.duration_since(source.synced_at.unwrap_or(source.started_at))
                > STALE_AFTER
                && source.progress.is_none()
            {
                let fix =
                    "Say /sync, run `matins sync`, or keep Matins running with `matins start`.".to_owned();
                problems.push(minor(self.staleness(name), Some(fix)));
            } else if let Some(held_back) = &source.held_back {
                problems.push(Problem {
                    label: Label::of(&[name]),
                    ..minor(format!("\"{name}\": {held_back}"), None)
                });
            }
        }
        problems.extend(self.uncarried()?);
        problems.extend(self.caps_reached()?);
        if let Some(until) = self.records.paused_until(self.moment.now)? {
            let fix = "Say /resume, or run `matins resume`.".to_owned();
            problems.push(minor(self.pause_in_words(until), Some(fix)));
        }
        if let Some(until) = self.off_until() {
            let fix = "Say /back to end that.".to_owned();
            problems.push(minor(self.time_off_in_words(until), Some(fix)));
        }
        let flaws = self.config.flaws.iter().filter(|flaw| flaw.breaks).map(|flaw| &flaw.failure);
        for failure in flaws.chain(&self.unusable) {
            problems.push(self.standing(failure.cause.clone(), failure.fix.clone())?);
        }
        if self.owner.addresses.is_empty() && self.index.has_mail()? {
            let text =
                "Matins does not know your mail address, so it cannot tell who is waiting for you".to_owned();
            let fix = "Run `matins config set owner.addresses you@example.com`.".to_owned();
            problems.push(minor(text, Some(fix)));
        }
        Ok(problems)
    }

    pub fn note_announced(&self, problem: Id) -> Result<()> {
        let is_source = |name: &str| self.sources.iter().any(|source| source.name == name);
        let mut troubles = self.records.troubles()?.into_iter();
        let Some(trouble) = troubles.find(|it| it.problem() == problem && is_source(&it.subject)) else {
            return Ok(());
        };
        let mut announced: BTreeMap<String, Timestamp> = self.records.routine_state(ANNOUNCED)?;
        announced.retain(|name, _| is_source(name));
        announced.insert(trouble.subject, trouble.since);
        self.records.keep_routine_state(ANNOUNCED, &announced)
    }

    /// A source that fails on and off is no news at each dip.
    fn is_brief_relapse(&self, trouble: &Trouble) -> Result<bool> {
        let announced: BTreeMap<String, Timestamp> = self.records.routine_state(ANNOUNCED)?;
        let is_recent = |&earlier| earlier < trouble.since && trouble.since.duration_since(earlier) < days(1);
        Ok(announced.get(&trouble.subject).is_some_and(is_recent)
            && self.moment.now.duration_since(trouble.since) < PATIENCE)
    }

    /// A source's problems belong to its sphere, and all others to both. What is switched off has none.
    fn is_concerned_with(&self, subject: &str) -> bool {
        let is_source = |sphere: &Sphere| {
            self.sources_in(*sphere).any(|name| name == connection_in(subject))
                || self.server_sphere(subject) == Some(*sphere)
        };
        !self.config.is_switched_off(connection_in(subject))
            && Sphere::ALL.into_iter().filter(is_source).all(|sphere| self.spheres().has(sphere))
    }

    /// An MCP server brings text as a source does, though none is stored.
    fn server_sphere(&self, name: &str) -> Option<Sphere> {
        self.config.connection(name).ok().filter(|it| it.connection.serves_tools()).map(|it| it.sphere)
    }

    /// The spheres that have something to tell, and no channel to tell it on.
    fn uncarried(&self) -> Result<Vec<Problem>> {
        let mut problems = Vec::new();
        for sphere in Sphere::ALL {
            if self.carriers.is_empty() || self.carriers.iter().any(|carrier| carrier.carries.has(sphere)) {
                continue;
            }
            let waiting = self.records.outbox(Fate::Waiting)?;
            if self.sources_in(sphere).next().is_some()
                || waiting.iter().any(|outgoing| self.needed_for_message(outgoing) == sphere.into())
            {
                let name = sphere.name();
                let fix =
                    format!("Connect one with `--carries {name}`, or run `matins sphere CHANNEL both`.");
                problems.push(
                    self.standing(self.phrases.get(&format!("uncarried_{name}")).to_owned(), Some(fix))?,
                );
            }
        }
        Ok(problems)
    }

    /// Whether there are other channels, and none of them can stand in for this one in everything.
    fn is_irreplaceable(&self, channel: &str) -> bool {
        let (own, others): (Vec<_>, Vec<_>) =
            self.carriers.iter().partition(|carrier| carrier.name == channel);
        let is_replaced =
            |carries| others.iter().any(|other| !other.is_public && other.carries.covers(carries));
        !others.is_empty() && own.iter().any(|own| !is_replaced(own.carries))
    }

    fn problems_in(&self, troubles: &[Trouble]) -> Result<Vec<Problem>> {
        let (setbacks, mut problems) = (self.records.setbacks()?, Vec::<Problem>::new());
        for trouble in troubles {
            let Some(mut problem) = self.problem(trouble, troubles) else { continue };
            problem.is_lasting &=
                trouble.failure.remedy == Remedy::SignIn || !self.is_brief_relapse(trouble)?;
            problem.is_lasting |= setbacks.get(&trouble.subject).is_some_and(|setback| {
                setback.has_given_way || (setback.is_dead && self.is_irreplaceable(&trouble.subject))
            });
            match problems.iter_mut().find(|known| known.id == problem.id) {
                Some(known) if !known.is_lasting => *known = problem,
                Some(_) => {}
                None => problems.push(problem),
            }
        }
        Ok(problems)
    }

    /// All that is signed out of one account is one problem, for which the first stands.
    fn problem(&self, trouble: &Trouble, all: &[Trouble]) -> Option<Problem> {
        let connections = self.config.of_same_account(&trouble.subject);
        let is_signed_out =
            |it: &&Trouble| it.failure.remedy == Remedy::SignIn && connections.contains(&&*it.subject);
        if !is_signed_out(&trouble) {
            return Some(self.trouble(trouble));
        }
        all.iter().find(is_signed_out).filter(|first| first.subject == trouble.subject)?;
        let names: Vec<&str> = all.iter().filter(is_signed_out).map(|it| it.subject.as_str()).collect();
        let account = self.config.connection(&trouble.subject).ok()?.connection.account()?;
        let waiting = self.phrases.say("signed_out", &[("names", &names.join(", "))]);
        Some(Problem {
            id: Id::of(&["signed out", &account, &trouble.since.to_string()]),
            text: format!("{waiting}: {}", trouble.failure.cause),
            link: self.config.settings.dashboard_link(SIGN_IN_PATH),
            ..self.trouble(trouble)
        })
    }

    fn trouble(&self, trouble: &Trouble) -> Problem {
        let Trouble { subject, failure, since, times } = trouble;
        let has_lasted = *times >= 3 && self.moment.now.duration_since(*since) >= PATIENCE;
        let is_source = self.sources.iter().any(|source| source.name == connection_in(subject))
            || self.server_sphere(subject).is_some();
        // A model, a channel or memory may quote, in its complaint, what it was given for the other sphere.
        let is_muffled = self.is_divided() && self.spheres() != Spheres::Both && !is_source;
        let cause = if is_muffled { "`matins doctor` says why" } else { &failure.cause };
        Problem {
            id: trouble.problem(),
            text: format!("{}: {cause}", self.staleness(subject)),
            fix: failure.fix.clone(),
            link: None,
            label: match is_source {
                true => Label::of(&[connection_in(subject)]),
                false => Label::OUTSIDE,
            },
            is_lasting: failure.remedy != Remedy::Wait || has_lasted,
            standing: None,
        }
    }

    fn staleness(&self, name: &str) -> String {
        let (phrase, when) =
            match self.sources.iter().find(|source| source.name == name).map(|source| source.synced_at) {
                Some(Some(time)) => ("stale", self.phrases.day_and_time(&self.moment, time)),
                Some(None) => ("never_synced", String::new()),
                None if name == Trouble::DISK => ("low_disk", String::new()),
                None => ("failing", String::new()),
            };
        self.phrases.say(phrase, &[("name", name), ("when", &when)])
    }
}

/// A subject may be a part of a connection's work, such as "mail (attachments)".
fn connection_in(subject: &str) -> &str {
    subject.split(" (").next().unwrap_or(subject)
}
