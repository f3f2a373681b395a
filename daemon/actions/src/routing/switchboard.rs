//! The channels as they stand at one instant, and the one function that chooses among them.

use std::collections::BTreeMap;

use matins_attention::Scene;
use matins_config::Hours;
use matins_domain::{Connection, Failure, Id, Message, Purpose, Rank, Result, Spheres, kind};
use matins_store::{Choice, Detour, Outgoing, Passage, Setback, Veil};

use super::{DEFAULT, group_of};
use crate::App;

pub struct Switchboard {
    /// In the order in which they stand in for one another.
    pub lines: Vec<Line>,
    pub(super) default: Option<String>,
    pub(super) routes: BTreeMap<String, String>,
}

/// A channel.
pub struct Line {
    pub name: String,
    kind: String,
    pub(super) rank: Rank,
    pub(super) carries: Spheres,
    pub(super) is_public: bool,
    pub silence: Option<Hours>,
    pub is_silent: bool,
    pub setback: Option<Setback>,
    /// The id of the message that says that it is failing.
    complaint: Option<String>,
}

/// The channels that a message may take.
pub struct Itinerary<'a> {
    pub meant: &'a Line,
    choice: Choice,
    /// Best first.
    pub lines: Vec<&'a Line>,
    needed: Spheres,
    /// What those of them get that may not have it.
    veil: Veil,
    is_signalled: bool,
}

impl Line {
    fn may_have(&self, needed: Spheres) -> bool {
        !self.is_public && self.carries.covers(needed)
    }
}

/// The message that tells of a problem.
pub fn announcement(problem: Id, text: String) -> Message {
    Message::new(kind::PROBLEM, &problem.to_string(), text)
}

impl Switchboard {
    pub fn of(app: &App, scene: &Scene) -> Result<Self> {
        let (silences, mut setbacks) = (scene.records.silences()?, scene.records.setbacks()?);
        let troubles = if setbacks.is_empty() { Vec::new() } else { scene.records.troubles()? };
        let line = |Connection { name, kind, .. }: &Connection| {
            let silence = silences.get(name).map(|&(start, end)| Hours { start, end });
            let trouble = troubles.iter().find(|trouble| trouble.subject == *name);
            let carrier = scene.carriers.iter().find(|carrier| carrier.name == *name);
            Ok(Line {
                name: name.clone(),
                carries: carrier.map_or(Spheres::Neither, |carrier| carrier.carries),
                is_public: carrier.is_none_or(|carrier| carrier.is_public),
                kind: kind.clone(),
                rank: app.wiring.integration(kind)?.rank(),
                is_silent: silence
                    .is_some_and(|hours| hours.contains(scene.moment.local(scene.moment.now).time())),
                silence,
                setback: setbacks.remove(name),
                complaint: trouble.map(|trouble| announcement(trouble.problem(), String::new()).id),
            })
        };
        let mut lines =
            app.wiring.serving(&scene.config, Purpose::Channel).map(line).collect::<Result<Vec<_>>>()?;
        let chosen = lines.iter().find(|line| line.name == scene.config.settings.channel);
        let default = chosen.or_else(|| lines.iter().min_by_key(|line| line.rank == Rank::Aside));
        let default = default.map(|line| line.name.clone());
        lines.sort_by_key(|line| line.rank != Rank::Chat);
        Ok(Self { lines, default, routes: scene.records.routes()? })
    }

    /// Where a message is meant to go, and everywhere that it may. `None` if no channel carries its sphere.
    pub fn channels_for(&self, scene: &Scene, outgoing: &Outgoing) -> Option<Itinerary<'_>> {
        let (Message { id, kind, .. }, needed) = (&outgoing.message, scene.needed_for_message(outgoing));
        let has_a_home = self.lines.iter().any(|line| line.may_have(needed));
        // What is of both spheres would wait for ever where each has a channel of its own.
        let is_open = |line: &&Line| match has_a_home {
            true => line.carries.covers(needed) && !(line.is_public && outgoing.is_signalled),
            false => line.carries.covers(needed) || needed == Spheres::Both,
        };
        let wishes = [
            (Choice::Answer, outgoing.channel.as_ref()),
            (Choice::Routine, outgoing.wished.as_ref()),
            (Choice::Route, group_of(kind).and_then(|group| self.routes.get(group))),
            (Choice::Default, self.default.as_ref()),
        ];
        let wished =
            wishes.into_iter().find_map(|(choice, name)| Some((choice, self.line(name?).filter(is_open)?)));
        let first_open = || self.lines.iter().filter(is_open).min_by_key(|line| line.rank == Rank::Aside);
        let (choice, meant) = wished.or_else(|| Some((Choice::Sphere, first_open()?)))?;
        let others = self.lines.iter().filter(is_open).filter(|line| line.name != meant.name);
        let (mut lines, silent): (Vec<_>, Vec<_>) = std::iter::once(meant)
            .chain(others)
            .partition(|line| !line.is_silent || outgoing.channel.as_ref() == Some(&line.name));
        // What passes the quiet hours also passes silent ones, though only as a last resort.
        if outgoing.passes_quiet_hours() {
            lines.extend(silent);
        }
        // If the channel took the news of its own failure, that would be untrue.
        lines.retain(|line| line.complaint.as_ref() != Some(id));
        let veil = if has_a_home { Veil::Ahead } else { Veil::Instead };
        Some(Itinerary { meant, choice, lines, needed, veil, is_signalled: outgoing.is_signalled })
    }

    /// The failing channel that this message tells of.
    pub fn subject_of(&self, message: &Message) -> Option<&Line> {
        self.lines.iter().find(|line| line.complaint.as_ref() == Some(&message.id))
    }

    pub(super) fn line(&self, name: &str) -> Option<&Line> {
        self.lines.iter().find(|line| line.name == name)
    }

    /// By its name, or by its kind if there is just one such.
    pub(super) fn find(&self, typed: &str) -> Result<&Line> {
        let wanted = typed.trim().to_lowercase();
        let alike: Vec<&Line> =
            self.lines.iter().filter(|line| line.kind == wanted.replace('-', "")).collect();
        let named =
            self.line(typed).or_else(|| self.lines.iter().find(|line| line.name.to_lowercase() == wanted));
        named.or(alike.first().copied().filter(|_| alike.len() == 1)).ok_or_else(|| {
            let names: Vec<&str> = self.lines.iter().map(|line| line.name.as_str()).collect();
            let known = if names.is_empty() { "none".to_owned() } else { names.join(", ") };
            Failure::rephrase(format_args!("no channel is named \"{typed}\""))
                .with_fix(format_args!("Connected are: {known}. `matins connect` adds one."))
        })
    }

    /// The name of a channel, or `None` for [`DEFAULT`].
    pub(crate) fn find_or_default(&self, typed: &str) -> Result<Option<String>> {
        match self.find(typed) {
            Err(_) if typed.trim().eq_ignore_ascii_case(DEFAULT) => Ok(None),
            found => found.map(|line| Some(line.name.clone())),
        }
    }
}

impl Itinerary<'_> {
    pub fn passage_through(&self, line: &Line) -> Passage {
        let is_passed_over = self.lines.first().is_none_or(|first| first.name != self.meant.name);
        let detour = match &self.meant.setback {
            _ if line.name == self.meant.name => None,
            _ if is_passed_over && self.meant.is_silent => Some(Detour::Silent),
            Some(setback) if setback.is_demanded => Some(Detour::Limited),
            _ => Some(Detour::Failing),
        };
        Passage {
            channel: line.name.clone(),
            meant: self.meant.name.clone(),
            choice: self.choice,
            detour,
            veil: (!line.may_have(self.needed)).then_some(self.veil),
            is_signalled: self.is_signalled,
        }
    }
}
