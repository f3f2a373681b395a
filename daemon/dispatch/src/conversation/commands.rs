//! Chat commands. They work in every channel, and those here need no model.

use matins_actions::change::{
    Approve, Back, Confirmation, Deny, Off, Pause, Remind, Resume, Revoke, SendFile, Sender, SetSphere, Undo,
};
use matins_actions::mail_rules::Rules;
use matins_actions::skills::invoked;
use matins_actions::{Action, Context, Occasion, read};
use matins_domain::text::one_line;
use matins_domain::{About, Failure, Mention, Moment, Purpose, Result};

use super::reference::{Numbers, number};
use super::response::Response;
use super::{lines, upkeep};
use crate::Dispatcher;

pub(super) const HELP: &str = "\
Write in your own words, or use a command:
/catchup · /today · /agenda [day] · /loops [page] · /stale [close [except N…]] · /tasks
/open N [all] · /accept N · /decline N · /search WORDS · /file N [name]
/free LENGTH [day] · /leave [N or place] · /trips [all] · /receipts [month] [WORDS]
/unread · /reply N [what to say] · /rules · /rule [add] WORDS · /rule apply N · /rule remove N
/done N… · /snooze N [when] · /mute N · /vip N · /unmute ADDRESS
/remind WHEN TEXT · /reminders · /routines · /alarms
/travel [PLACE until DAY] · /off [until] · /back · /sphere NAME work
/person NAME · /prep [NAME] · /raise NAME TEXT · /raise N [with NAME] · /points · /noted NAME TEXT
/skills [WORDS] · /skill NAME [what for] · /wiki
/task [WHAT TO DO] · /task show|diff|cancel|resume ID · /task steer ID WORDS · /task rewind ID STEP
/approvals · /approve [ID] · /deny [ID] · /undo [ID] · /why [N]
/pause [until] · /resume · /stop · /new
/status · /sync · /set [KEY VALUE] · /audit · /grants · /revoke ID · /cost · /interview · /help [QUESTION]
N is a number from the brief or the last list, or an id. Forward a message to put it on your list.";
pub(super) const MOST_LINES: usize = 20;
const RESULTS: u32 = 6;
const COURTESIES: [&str; 8] = ["please", "hey", "hi", "ok", "okay", "can", "could", "you"];

/// Each as `/help` has it, such as "/snooze N [when]".
pub fn commands() -> impl Iterator<Item = &'static str> {
    HELP.lines().filter(|line| line.starts_with('/')).flat_map(|line| line.split(" · "))
}

pub fn is_command(text: &str) -> bool {
    Command::parse(text).is_some()
}

pub(super) struct Command<'a> {
    pub name: String,
    pub rest: &'a str,
}

impl<'a> Command<'a> {
    /// "/etc/hosts is odd" and "!!" are not commands, "/done2" is a mistyped one, and "/skill NAME" is a turn.
    pub fn parse(text: &'a str) -> Option<Self> {
        let is_signed = |(sign, _): &(&str, &str)| ["/", "!"].contains(sign) && invoked(text).is_none();
        let (sign, text) = text.trim().split_at_checked(1).filter(is_signed)?;
        let (name, rest) = text.split_once(char::is_whitespace).unwrap_or((text, ""));
        let is_part = |c: char| c.is_ascii_alphabetic() || (sign == "/" && !"/.".contains(c));
        (name.starts_with(|c: char| c.is_ascii_alphabetic())
            && name.trim_end_matches('.').chars().all(is_part))
        .then(|| Self { name: name.to_lowercase(), rest: rest.trim() })
    }

    /// The others are answered even while a model is at work.
    pub fn waits_its_turn(&self) -> bool {
        ["new", "interview", "sync"].contains(&self.name.as_str())
            || self.needs_a_model()
            || self.is_about_replies()
            || self.is_about_the_wiki()
            || (self.name == "undo" && self.rest.is_empty())
    }

    /// It is not held up even by another command.
    pub fn is_stop(&self) -> bool {
        self.name == "stop"
    }
}

impl Dispatcher {
    pub(super) fn obey(
        &self,
        Command { name, rest }: &Command,
        numbers: &Numbers,
        occasion: &Occasion,
    ) -> Result<Response> {
        let (owner, scene) = (self.app.as_owner().answering(occasion), numbers.scene);
        let given = (!rest.is_empty()).then(|| (*rest).to_owned());
        let referent = || numbers.resolve(rest);
        let plainly = |text: &str| Ok(Response::saying(text, About::default()));
        let sender = |rule: &str| change(owner, Sender { sender: referent()?, rule: rule.to_owned() });
        match name.as_str() {
            "today" | "brief" => show(owner, read::Brief {}, |brief| brief.text),
            "agenda" => {
                let day = given.map(|day| matins_when::parse(&day, &scene.moment)).transpose()?;
                let from = day.map(|day| scene.moment.local(day.first).date().to_string());
                list(owner, read::Agenda { from, to: None }, scene.phrases.get("no_events"), |event| {
                    (Some(event.id), one_line(&event.to_string(), 140))
                })
            }
            "free" => show(owner, length_and_days(rest), |times| {
                let lines = times.iter().take(MOST_LINES).map(ToString::to_string);
                let none = times.is_empty().then(|| "Nothing that long is free then.".to_owned());
                lines.chain(none).chain(read::FreeTime::caveat(&times)).collect::<Vec<_>>().join("\n")
            }),
            "leave" => {
                let to = if number(rest).is_some() { Some(referent()?) } else { given };
                show(owner, read::Leave { to, ..read::Leave::default() }, |departure| departure.text)
            }
            "loops" => {
                let (loops, trace) = owner.trace(read::Loops {})?;
                let lines = loops.into_iter().map(|open| (Some(open.id), open.line)).collect();
                let page = number(rest).unwrap_or(1).max(1);
                let none = if page == 1 { scene.phrases.get("no_loops") } else { "There is no such page." };
                Ok(numbered(lines, trace.about, none, page))
            }
            "search" => {
                let search = read::Search { query: (*rest).to_owned(), kind: None, limit: Some(RESULTS) };
                list(owner, search, "Nothing found.", |found| {
                    let lines: Vec<String> =
                        found.to_string().lines().map(|line| one_line(line, 160)).collect();
                    (Some(found.id), lines.join("\n   "))
                })
            }
            "unread" => super::mail::unread(owner, scene),
            "trips" => super::papers::trips(owner, scene.phrases, rest),
            "receipts" => super::papers::receipts(owner, scene.phrases, rest),
            "rules" => {
                list(owner, Rules {}, "You have no mail rules.", |rule| (Some(rule.id), rule.to_string()))
            }
            "rule" => super::mail::rule(owner, numbers, rest),
            "reminders" => {
                list(owner, read::Reminders {}, "No reminder is set.", |set| (set.id, set.to_string()))
            }
            "routines" => {
                list(owner, read::Routines {}, "You have no routines.", |set| (Some(set.id), set.to_string()))
            }
            "skills" | "skill" => super::skills::list(owner, rest),
            "stale" => super::stale::command(owner, numbers, rest),
            "open" => lines::open(owner, numbers, rest),
            "done" => lines::done(owner, numbers, rest),
            "snooze" => lines::snooze(owner, numbers, rest),
            "accept" | "decline" => lines::accept_or_decline(owner, numbers, name, rest),
            "file" => {
                let (which, name) = rest.split_once(char::is_whitespace).unwrap_or((rest, ""));
                let sent =
                    change(owner, SendFile { id: numbers.resolve(which)?, name: Some(name.to_owned()) })?;
                // In a chat app the file speaks for itself.
                Ok(if scene.records.channel_of(&occasion.key)?.is_some() {
                    Response::default()
                } else {
                    sent
                })
            }
            "mute" | "vip" => sender(name),
            "unmute" => sender("normal"),
            "remind" => self.remind_of(without_word(rest, "me").unwrap_or(rest), occasion),
            "person" | "prep" | "points" | "raise" | "noted" => {
                self.obey_on_one_to_ones(name, rest, occasion)
            }
            "approvals" => match scene.clone().asked_by(&occasion.audience).pending_approvals()? {
                pending if pending.is_empty() => plainly("Nothing waits for approval."),
                pending => Ok(Response::asking_for(pending)),
            },
            "approve" => change(owner, Approve { id: given }),
            "deny" => change(owner, Deny { id: given }),
            "undo" => change(owner, Undo { id: given }),
            "why" => show(owner, read::Why { id: given.map(|_| referent()).transpose()? }, |why| why.text),
            "cost" => show(owner, read::Cost {}, |costs| costs.to_string()),
            "pause" => change(owner, Pause { until: given }),
            "travel" => super::travel::command(owner, rest),

            "alarms" => show(owner, matins_actions::alarms::Alarms {}, |alarms| alarms.to_string()),
            "resume" => change(owner, Resume {}),
            "off" => change(owner, Off { until: given }),
            "back" => change(owner, Back { at: given }),
            "sphere" => {
                let (name, sphere) = rest.rsplit_once(char::is_whitespace).ok_or_else(|| {
                    Failure::rephrase("name a source, and work or personal")
                        .with_fix("Try /sphere mail work. /status lists the sources.")
                })?;
                change(owner, SetSphere { name: name.to_owned(), sphere: sphere.to_owned() })
            }
            "stop" if self.conversation.floors.of(scene.side()).stop_turn() => Ok(Response::default()),
            "stop" if scene.side().is_some() || occasion.is_read_only => {
                plainly(scene.phrases.get("nothing_to_stop"))
            }
            "stop" => {
                let has_stopped = self.end_interview()? || super::walk::end(scene)?;
                plainly(scene.phrases.get(if has_stopped { "stopped" } else { "nothing_to_stop" }))
            }
            "new" => scene
                .records
                .start_afresh(scene.side(), scene.moment.now)
                .and_then(|()| plainly(scene.phrases.get("fresh_start"))),
            "status" => self.status(owner),
            "interview" => self.ask_question(0),
            "set" => self.set(owner, rest),
            "audit" => upkeep::audit(owner),
            "task" => super::tasks::command(&self.app, owner, rest),
            "tasks" => upkeep::tasks(owner),
            "grants" => show(owner, read::Grants {}, |grants| {
                let lines =
                    grants.iter().map(|it| format!("{} to {}: /revoke {}", it.tool, it.destination, it.id));
                lines
                    .chain(grants.is_empty().then(|| "Nothing is granted.".to_owned()))
                    .collect::<Vec<_>>()
                    .join("\n")
            }),
            "revoke" => change(owner, Revoke { id: (*rest).to_owned() }),
            "help" if !rest.is_empty() => upkeep::manual(owner, rest),
            "help" | "start" => {
                Ok(Response::saying(HELP, About::default()).with_buttons([self.interview_button()?]))
            }
            _ => Err(super::skills::no_command(&self.app, name)),
        }
    }

    /// "Remind me …", when no model can take it.
    pub(super) fn remind_unaided(&self, words: &str, occasion: &Occasion) -> Option<Result<Response>> {
        let words = without_courtesies(words);
        Some(self.remind_of(without_word(without_word(words, "remind")?, "me")?, occasion))
    }

    fn remind_of(&self, sentence: &str, occasion: &Occasion) -> Result<Response> {
        let moment = Moment { now: occasion.at, ..self.app.scene()?.moment };
        let (when, text) = matins_when::split(sentence, &moment)?;
        change(
            self.app.as_owner().answering(occasion),
            Remind { when: when.to_owned(), text: text.to_owned() },
        )
    }

    fn status(&self, owner: Context) -> Result<Response> {
        let scene = self.app.scene()?;
        let names = |purpose| {
            let names: Vec<&str> =
                self.app.wiring.serving(&scene.config, purpose).map(|known| known.name.as_str()).collect();
            if names.is_empty() { "none".to_owned() } else { names.join(", ") }
        };
        let waiting = scene.records.pending_approvals(scene.moment.now)?.len();
        let lines = [
            Some(format!("Sources: {}\nModels: {}", names(Purpose::Source), names(Purpose::Backend))),
            (waiting > 0).then(|| format!("Waiting for approval: {waiting}")),
        ];
        show(owner, read::Problems {}, |problems| {
            let well = problems.is_empty().then(|| "All is well.".to_owned());
            let problems = problems.iter().map(|problem| problem.line(600));
            lines.into_iter().flatten().chain(problems).chain(well).collect::<Vec<_>>().join("\n")
        })
    }
}

/// The longest beginning that is a length is taken as one.
fn length_and_days(words: &str) -> read::Free {
    let ends = words.match_indices(' ').map(|(at, _)| at).take(8).chain([words.len()]);
    let split =
        ends.map(|end| words.split_at(end)).filter(|(length, _)| matins_when::duration(length).is_ok());
    let (duration, on) = split.last().unwrap_or(("30m", words));
    read::Free { duration: duration.to_owned(), on: Some(on.to_owned()), ..read::Free::default() }
}

/// A transcript has the full stop and the courtesies of speech.
pub(super) fn without_courtesies(words: &str) -> &str {
    let mut words = words.trim_end_matches(['.', '?']);
    while let Some(rest) = COURTESIES.iter().find_map(|word| without_word(words, word)) {
        words = rest;
    }
    words
}

pub(super) fn without_word<'a>(text: &'a str, word: &str) -> Option<&'a str> {
    let (first, rest) = text.split_once(char::is_whitespace)?;
    first.trim_end_matches([',', ':']).eq_ignore_ascii_case(word).then(|| rest.trim_start())
}

pub(super) fn change(owner: Context, action: impl Action) -> Result<Response> {
    owner.trace(action).map(|(_, trace)| trace.into())
}

/// A button that is pressed late may find nothing to change.
pub(super) fn settle(owner: Context, action: impl Action<Output = Confirmation>) -> Result<Response> {
    let (Confirmation { text, .. }, trace) = owner.trace(action)?;
    Ok(if trace.change.is_some() { trace.into() } else { Response::saying(text, trace.about) })
}

pub(super) fn show<A: Action>(
    owner: Context,
    action: A,
    in_words: impl FnOnce(A::Output) -> String,
) -> Result<Response> {
    owner.trace(action).map(|(output, trace)| Response::saying(in_words(output), trace.about))
}

pub(super) fn list<T, A: Action<Output = Vec<T>>>(
    owner: Context,
    action: A,
    if_none: &str,
    line: impl Fn(T) -> (Option<matins_domain::Id>, String),
) -> Result<Response> {
    let (entries, trace) = owner.trace(action)?;
    Ok(numbered(entries.into_iter().map(line).collect(), trace.about, if_none, 1))
}

/// The numbers are what "/done 2" and "the second one" then refer to.
pub(super) fn numbered(
    entries: Vec<(Option<matins_domain::Id>, String)>,
    all: About,
    if_none: &str,
    page: usize,
) -> Response {
    let (mut lines, mut about) = (Vec::new(), About::from(all.label));
    for ((id, line), place) in entries.iter().zip(1..).skip((page - 1) * MOST_LINES).take(MOST_LINES) {
        lines.push(format!("{place}. {line}"));
        if let Some(mention) = all.mentions.iter().find(|mention| Some(mention.id) == *id) {
            about.mention(Mention { place: Some(place), ..mention.clone() });
        }
    }
    let (left, has_pages) = (
        entries.len().saturating_sub(page * MOST_LINES),
        page > 1 || about.mentions.iter().all(|it| it.id.is_of_a_loop()),
    );
    let next = if has_pages { format!(" (/loops {})", page + 1) } else { String::new() };
    lines.extend((left > 0).then(|| format!("+{left}{next}")));
    Response::saying(if lines.is_empty() { if_none.to_owned() } else { lines.join("\n") }, about)
}
