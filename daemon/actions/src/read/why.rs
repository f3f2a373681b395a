//! Which rule or session decided what about a message, an item or a change, and at what cost.

use jiff::Timestamp;
use matins_attention::{Adjustment, Scene};
use matins_domain::{Details, Failure, Id, Result, Spheres, kind};
use matins_memory::Memory;
use matins_store::{Ending, Fate, Judged, Ruled, SessionStart, Stored, Tracked};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::gate::Cleared;
use crate::routing::{Switchboard, passage_in_words};
use crate::{Action, Effect};

#[derive(Debug, Serialize, JsonSchema)]
pub struct Explanation {
    pub id: Id,
    /// A sentence a line.
    pub text: String,
    pub sessions: Vec<Involved>,
}

#[derive(Debug, Serialize, JsonSchema)]
pub struct Involved {
    pub session: i64,
    pub process: String,
    pub connection: String,
    pub model: String,
    /// The model that was meant, and why it did not serve.
    pub stands_in_for: Option<String>,
    pub calls: u64,
    pub usd: Option<f64>,
}

/// Say why the owner was or was not told about an item.
#[derive(Serialize, Deserialize, JsonSchema)]
pub struct Why {
    /// Without it, the last message
    pub id: Option<String>,
}

impl Action for Why {
    const NAME: &str = "why";
    const EFFECT: Effect = Effect::Read;
    type Output = Explanation;

    fn run(self, cleared: &Cleared) -> Result<Explanation> {
        let scene = cleared.app.scene()?;
        let latest = || {
            scene
                .last_unprompted()?
                .map(|sent| sent.message.id)
                .ok_or_else(|| Failure::fix("nothing has been sent yet"))
        };
        let id: Id = self.id.filter(|id| !id.trim().is_empty()).map_or_else(latest, Ok)?.parse()?;
        let mut account = Account { cleared, scene: &scene, lines: Vec::new(), sessions: Vec::new() };
        if let Some(message) = scene.records.track_message(&id.to_string())? {
            account.message(&message)?;
        } else if id.is_of_a_loop() || scene.index.item(id)?.is_some() {
            account.item_or_loop(id)?;
        } else {
            account.verdict(id)?;
        }
        account.changes(id)?;
        account.close(id)
    }
}

struct Account<'a> {
    cleared: &'a Cleared<'a>,
    scene: &'a Scene<'a>,
    lines: Vec<String>,
    sessions: Vec<i64>,
}

impl Account<'_> {
    fn when(&self, time: Timestamp) -> String {
        self.scene.moment.local(time).strftime("%a %-d %b, %H:%M").to_string()
    }

    fn message(&mut self, tracked: &Tracked) -> Result<()> {
        let (message, about) = (&tracked.outgoing.message, &tracked.outgoing.about);
        self.cleared.require(self.scene, &self.scene.needed_for_message(&tracked.outgoing).into())?;
        let cause = match message.kind.as_str() {
            _ if tracked.outgoing.asked => "you asked for it",
            kind::BRIEF => "it is due each day at brief.time",
            kind::ALERT => "a meeting was about to begin (alerts.minutes_before)",
            kind::REMINDER => "a reminder or a snooze came due",
            kind::DIGEST => "notices.daily_cap, or the limit for one VIP, held these back",
            kind::PROBLEM => "something had stopped working",
            kind::NOTICE => "there was news",
            kind::QUESTION => "a meeting with one person had ended",
            kind::VIP => "a sender whom you have made a VIP wrote",
            kind::REVIEW => "it was the time of the evening's message, or of a review",
            kind::APPROVAL => "a session or an MCP client asked for something that needs your word",
            _ => "a routine had something to say",
        };
        self.lines.push(format!("This {} was made because {cause}.", message.kind));
        self.fate(tracked)?;
        self.sessions.extend(about.session);
        for mention in
            about.mentions.iter().filter(|mention| self.cleared.admits(self.scene, (*mention).clone()))
        {
            let judged = self.scene.records.verdict(mention.id)?.filter(|_| message.kind != kind::BRIEF);
            let reason =
                judged.as_ref().map(|judged| format!(" ({})", self.reason(judged))).unwrap_or_default();
            self.lines.push(format!("• {} {}{reason}", mention.id, mention.line));
            self.sessions.extend(judged.and_then(|judged| judged.verdict.session));
        }
        Ok(())
    }

    fn fate(&mut self, tracked: &Tracked) -> Result<()> {
        let whole =
            tracked.merged_into.as_deref().map(|id| self.scene.records.track_message(id)).transpose()?;
        if let Some(whole) = whole.flatten() {
            return self.fate(&whole);
        }
        let (id, when) =
            (&tracked.outgoing.message.id, tracked.settled_at.map(|at| self.when(at)).unwrap_or_default());
        self.lines.push(match tracked.fate {
            Fate::Sent | Fate::Merged => format!("The message {id} went out on {when}."),
            Fate::Waiting => {
                let board = Switchboard::of(self.cleared.app, self.scene)?;
                format!("The message {id} waits {}.", board.delay_in_words(self.scene, &tracked.outgoing))
            }
            Fate::Overflow => {
                let is_vip = tracked.outgoing.message.kind == kind::VIP;
                let limit = if is_vip {
                    "the day's limit for one VIP"
                } else {
                    "notices.daily_cap, or the share of it for what is not urgent"
                };
                format!("The message {id} was over {limit}, and waits for the evening's digest.")
            }
            Fate::Expired => format!("The message {id} was out of date before it could go, on {when}."),
        });
        let passage = tracked.passage.as_ref().filter(|_| tracked.fate == Fate::Sent);
        self.lines.extend(passage.map(passage_in_words));
        Ok(())
    }

    /// What follows a colon is a model's wording, which may quote other mail.
    fn reason<'j>(&self, judged: &'j Judged) -> &'j str {
        let reason = judged.verdict.reason.as_str();
        let sees_all = self.cleared.mandate().is_none() && self.scene.spheres().only().is_none();
        reason.split(':').next().filter(|_| !sees_all).unwrap_or(reason)
    }

    fn verdict(&mut self, id: Id) -> Result<bool> {
        let Some(judged) = self.scene.records.verdict(id)? else { return Ok(false) };
        let ruling = if judged.verdict.told { "You were to be told" } else { "You were not told" };
        self.lines.push(format!("{ruling}, because {} ({}).", self.reason(&judged), self.when(judged.at)));
        self.sessions.extend(judged.verdict.session);
        let message = judged.message.map(|id| self.scene.records.track_message(&id)).transpose()?.flatten();
        message.map_or(Ok(()), |message| self.fate(&message)).map(|()| true)
    }

    fn item_or_loop(&mut self, id: Id) -> Result<()> {
        let scene = self.scene;
        let snoozes = scene.snoozes()?;
        let all = scene.undecided_loops(&snoozes)?;
        let loops: Vec<_> =
            all.iter().filter(|open| open.id == id || open.sources.contains(&id)).cloned().collect();
        let faded = scene.faded(id)?;
        let mut known = loops.iter().chain(faded.iter().map(|faded| &faded.was));
        let source = known.find(|open| open.id == id).and_then(|open| open.sources.first()).unwrap_or(&id);
        let Some(item) = scene.index.item(*source)? else { return self.verdict(id).map(drop) };
        if !self.cleared.admits_item(scene, &item)? {
            return Ok(());
        }
        let from = item.from.as_ref().map(|from| format!(" from {}", from.address)).unwrap_or_default();
        let (kind, title) = (item.details.kind(), scene.phrases.title(&item.title));
        self.lines
            .push(format!("The {kind} \"{title}\"{from} became known on {}.", self.when(item.known_at)));
        self.rules(item.id)?;
        let mut has_verdict = self.verdict(item.id)?;
        let still_open = scene.open_among(all, &snoozes, &self.cleared.app.read_today(Memory::ticked))?;
        for open in loops.iter().filter(|open| self.cleared.admits(scene, open.mention())) {
            has_verdict |= self.verdict(open.id)?;
            let state = match still_open.iter().position(|other| other.id == open.id) {
                Some(place) => format!("is number {} of the {} that are open", place + 1, still_open.len()),
                None => "is closed, snoozed or muted".to_owned(),
            };
            self.lines.push(format!("Its loop {} {state}: {}", open.id, open.line));
            self.lines.extend(open.quote.as_ref().map(|quote| format!("It rests on “{quote}”")));
            let offered = scene.offered_at(open.id)?.map(|at| self.when(at));
            self.lines
                .extend(offered.map(|when| format!("It was stale, and offered for closing on {when}.")));
            self.lines.extend(open.adjustment.map(Adjustment::explanation));
            if open.id != id {
                self.changes(open.id)?;
            }
        }
        for faded in faded.iter().filter(|faded| self.cleared.admits(scene, faded.was.mention())) {
            self.lines.push(format!("Its loop {} {}: {}", faded.was.id, faded.explanation(), faded.was.line));
            self.lines.extend(faded.was.quote.as_ref().map(|quote| format!("It rested on “{quote}”")));
        }
        if matches!(item.details, Details::Event(_)) {
            self.lines.extend(scene.why_no_alert(item.id)?);
        }
        let promises = scene.records.promises()?.into_iter().filter(|promised| promised.item == item.id);
        self.sessions.extend(promises.map(|promised| promised.session));
        if !has_verdict {
            self.lines.push(format!("You were not told, because {}.", self.silence(&item)?));
        }
        Ok(())
    }

    fn rules(&mut self, mail: Id) -> Result<()> {
        let (records, rules) = (self.scene.records, self.scene.records.mail_rules()?);
        for Ruled { rule, change } in records.ruled(mail)? {
            let Some(run) = records.changes_to(&change.to_string())?.pop() else { continue };
            let known = rules.iter().find(|known| known.id == rule);
            let reading = match known
                .filter(|known| self.cleared.shows(self.scene, &known.label.clone().or_personal()))
            {
                Some(known) => self.scene.rule_in_words(known),
                None if known.is_none() => "It has been removed since.".to_owned(),
                None => String::new(),
            };
            self.lines
                .push(format!("On {}, your mail rule {rule} dealt with it. {reading}", self.when(run.at)));
            self.lines.extend(match () {
                () if run.is_undone => Some("That was undone.".to_owned()),
                () => run.can_be_undone().then(|| {
                    format!("`matins undo {change}`, or /undo {change} in a chat, takes that run back.")
                }),
            });
        }
        Ok(())
    }

    /// Why nothing has judged it.
    fn silence(&self, item: &Stored) -> Result<&'static str> {
        let scene = self.scene;
        Ok(match scene.index.observed_at(item.id)? {
            _ if item.from.as_ref().is_some_and(|from| scene.is_muted(from)) => "you have muted its sender",
            _ if item.details.message().is_some() => {
                "Slack rings by itself, so only an urgent request or a VIP's is news, once it has lain for a while"
            }
            _ if !matches!(item.details, Details::Mail(_)) => {
                "only a pressing loop makes news of anything but mail"
            }
            _ if item.from.as_ref().is_some_and(|from| scene.is_owner(from)) => "it is from you",
            None => "it was already history when Matins first saw it",
            Some(_)
                if scene.is_off_at(item.known_at)
                    && !scene.clone().within(Spheres::Personal).holds(&item.connections) =>
            {
                "it came while you were off work"
            }
            Some(seen) if seen < scene.news_since() => "no check ran while it was still news",
            Some(_) if scene.records.paused_until(scene.moment.now)?.is_some() => "Matins is paused",
            Some(_) => {
                "no check has run since; checks need a channel, and keep to check.days and the quiet hours"
            }
        })
    }

    fn changes(&mut self, id: Id) -> Result<()> {
        let changes = self.scene.records.changes_to(&id.to_string())?;
        for change in changes.iter().rev().filter(|change| self.cleared.shows(self.scene, &change.label)) {
            let ending = match change.result {
                _ if change.is_undone => " It was undone.",
                Ending::Held => " It needed your word, and did not run.",
                _ => "",
            };
            let (when, action) = (self.when(change.at), &change.action);
            let who = match change.caller.as_str() {
                "owner" => "you asked for".to_owned(),
                caller if caller.starts_with("approval") => "you approved".to_owned(),
                caller => format!("{caller} asked for"),
            };
            self.lines.push(format!("On {when}, {who} {action}. {}{ending}", change.text));
            self.sessions.extend(change.session);
        }
        if let Some(approval) = self
            .scene
            .records
            .approval(id)?
            .filter(|approval| self.cleared.shows(self.scene, &approval.label))
        {
            let read = if approval.label.outside { ", after reading outside text" } else { "" };
            let who = if approval.session.is_some() { "A session" } else { "An MCP client" };
            self.lines.push(format!(
                "{who} asked for this on {}{read}: {}",
                self.when(approval.at),
                approval.shown
            ));
            self.sessions.extend(approval.session);
        }
        Ok(())
    }

    fn close(mut self, id: Id) -> Result<Explanation> {
        if self.lines.is_empty() {
            return Err(Failure::fix(format_args!("nothing has the id \"{id}\"")));
        }
        self.sessions.sort_unstable();
        self.sessions.dedup();
        let mut sessions = Vec::new();
        for session in self.sessions {
            let Some(start) = self.scene.records.session(session)? else { continue };
            let spent = self.scene.records.spent_by_session(session)?;
            let (calls, usd) = (spent.calls, (spent.unpriced_calls < spent.calls).then_some(spent.usd));
            let cost = usd.map_or_else(|| "at an unknown price".to_owned(), |usd| format!("for ${usd:.4}"));
            let SessionStart { process, connection, model, .. } = start;
            let (made, stands_in_for) =
                (super::words::calls(calls), self.scene.records.stands_in_for(session)?);
            self.lines
                .push(format!("Session {session} ({process}) made {made} to {connection}/{model}, {cost}."));
            self.lines.extend(stands_in_for.as_ref().map(|meant| format!("It stood in for {meant}.")));
            sessions.push(Involved { session, process, connection, model, stands_in_for, calls, usd });
        }
        self.lines.extend(sessions.is_empty().then(|| "No model was involved.".to_owned()));
        Ok(Explanation { id, text: self.lines.join("\n"), sessions })
    }
}
