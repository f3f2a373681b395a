//! What stands behind a line of a brief or a list, as text for a chat.

use matins_attention::{Loop, LoopKind, Scene};
use matins_domain::series::Series;
use matins_domain::text::{head, one_line, printable};
use matins_domain::{Details, Failure, Id, Mail, Mention, Person, Result, days, shifted};
use matins_store::{Forward, Stored};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::{Chat, unknown};
use crate::change::BriefLine;
use crate::gate::Cleared;
use crate::outward::{Target, in_words};
use crate::{Action, Effect};

/// With the rest, it fits one message of Telegram's.
const USUAL_TEXT: usize = 2500;
const LONGEST_TEXT: usize = 20_000;
const MOST_PEOPLE: usize = 8;
/// Above a task in its note, or a message in its chat.
const LINES_ABOVE: usize = 5;

#[derive(Debug, Default, Serialize, JsonSchema)]
pub struct Unfolded {
    pub title: String,
    pub text: String,
    /// There is more than was given.
    pub is_cut: bool,
    /// What can be done with it: `reply`, `accept`, `decline`, `done`, `snooze` and `file`.
    pub verbs: Vec<&'static str>,
}

/// Takes the id of a loop, an item, a reminder or any other line of a brief.
#[derive(Serialize, Deserialize, JsonSchema)]
pub struct Open {
    pub id: String,
    /// Up to 20 kB, with the earlier mail that it quotes.
    #[serde(default)]
    pub whole: bool,
}

impl Action for Open {
    const NAME: &str = "open";
    const EFFECT: Effect = Effect::Read;
    type Output = Unfolded;

    fn run(self, cleared: &Cleared) -> Result<Unfolded> {
        let (scene, id) = (cleared.app.scene()?, self.id.parse()?);
        let mut sheet = Sheet { scene: &scene, whole: self.whole, out: Unfolded::default() };
        let mention = match sheet.own_line(cleared, id)? {
            Some(mention) => mention,
            None => sheet.loop_or_item(cleared, id)?,
        };
        let title = one_line(&mention.line, 300);
        let Unfolded { text, is_cut, verbs, .. } = sheet.out;
        let unfolded = Unfolded { title, text: printable(text.trim()), is_cut, verbs };
        cleared.admits(&scene, mention).then_some(unfolded).ok_or_else(|| unknown(id))
    }
}

/// The loop with this id, and the items behind it; or the item with this id, and a loop that rests on it.
pub(crate) fn behind(scene: &Scene, id: Id) -> Result<(Option<Loop>, Vec<Stored>)> {
    let mut loops = scene.focused_on(id)?.undecided_loops(&scene.snoozes()?)?.into_iter();
    if let Some(item) = scene.index.item(id)?.filter(|item| item.known_at <= scene.until()) {
        let is_event = matches!(item.details, Details::Event(_));
        return Ok((loops.find(|open| !is_event && open.sources.contains(&id)), vec![item]));
    }
    if let Some(open) = loops.find(|open| open.id == id) {
        let sources = open.sources.iter().take(if open.kind == LoopKind::Conflict { 2 } else { 1 });
        let items = sources.filter_map(|source| scene.index.item(*source).transpose());
        return items.collect::<Result<_>>().map(|items| (Some(open.clone()), items));
    }
    // A mail's loop that has closed since the list was sent is still named after that mail.
    let recent = scene.index.conversations_since(shifted(scene.moment.now, -days(45)), scene.until())?;
    let is_named =
        |mail: &Stored| [LoopKind::Reply, LoopKind::Waiting].iter().any(|kind| kind.id_for(mail.id) == id);
    let gone = || Failure::fix("that has been settled, or is gone").with_fix("/today has the present list.");
    recent.into_iter().find(is_named).map(|mail| (None, vec![mail])).ok_or_else(gone)
}

struct Sheet<'a> {
    scene: &'a Scene<'a>,
    whole: bool,
    out: Unfolded,
}

impl Sheet<'_> {
    fn line(&mut self, line: &str) {
        self.out.text += &format!("{line}\n");
    }

    fn field(&mut self, phrase: &str, text: &str) {
        if !text.is_empty() {
            self.line(&self.scene.phrases.say(phrase, &[("text", &one_line(text, 400))]));
        }
    }

    fn body(&mut self, text: &str) {
        let start = head(text.trim(), if self.whole { LONGEST_TEXT } else { USUAL_TEXT });
        let is_cut = start.len() < text.trim().len();
        self.out.is_cut |= is_cut;
        self.line(&format!("\n{start}{}", if is_cut { "…" } else { "" }));
    }

    fn time(&mut self, time: jiff::Timestamp) {
        self.field("open_when", &self.scene.phrases.day_and_time(&self.scene.moment, time));
    }

    /// A reminder, a task in `today.md`, a date from memory, or a matter of a one-to-one.
    fn own_line(&mut self, cleared: &Cleared, id: Id) -> Result<Option<Mention>> {
        let scene = self.scene;
        if let Some(matter) = scene.records.matter(id)? {
            self.out.verbs.push("done");
            return Ok(Some(scene.mention_of_matter(&matter)));
        }
        let line = match scene.records.reminder(id)? {
            Some(reminder) => Some(BriefLine::Occurrence(reminder, scene.moment.today())),
            None => BriefLine::find(cleared.app, scene, id)?,
        };
        let Some(line) = line else { return Ok(None) };
        match &line {
            BriefLine::Occurrence(reminder, _) => {
                self.field("open_when", &reminder.timing.in_words(&scene.moment));
                self.body(if reminder.text.chars().count() > 300 { &reminder.text } else { "" });
            }
            BriefLine::OwnTask(_) => self.field("open_page", "today.md"),
            BriefLine::Date(_) => {
                let dates = cleared.app.remembered(scene)?.upcoming;
                for dated in dates.iter().filter(|dated| dated.mention().id == id).take(1) {
                    self.field("open_when", &scene.phrases.date(dated.date));
                    self.field("open_page", &dated.page);
                    self.body(&dated.written);
                }
            }
        }
        self.out.verbs.extend(["done", "snooze"]);
        Ok(Some(Mention { id, ..line.mention() }))
    }

    fn loop_or_item(&mut self, cleared: &Cleared, id: Id) -> Result<Mention> {
        let scene = self.scene;
        let (open, items) = behind(scene, id)?;
        if let Some(forward) = scene.records.forward(id)? {
            self.forward(&forward);
        }
        for item in &items {
            if !cleared.shows(scene, &item.mention().label) {
                return Err(unknown(id));
            }
            let text = cleared.prepare(scene, item, scene.index.text(item)?);
            match &item.details {
                Details::Mail(mail) => self.mail(item, mail, &text),
                Details::Event(series) => self.event(series, &text, items.len() == 1),
                Details::Message(_) => self.chat(cleared.chat_around(scene, item)?, item.id),
                _ => self.other(item, &text, open.as_ref()),
            }
        }
        if let [item] = items.as_slice() {
            self.out.verbs.splice(..0, crate::catchup::can_be_answered(item).then_some("reply"));
        }
        self.out.verbs.extend(open.iter().flat_map(|_| ["done", "snooze"]));
        match (open, items.first()) {
            (Some(open), _) => Ok(open.mention()),
            (None, Some(item)) if cleared.admits_item(scene, item)? => Ok(item.mention()),
            _ => Err(unknown(id)),
        }
    }

    fn forward(&mut self, Forward { at, message, note, .. }: &Forward) {
        self.field("open_from", &message.author);
        self.time(*at);
        self.field("open_note", note);
        self.body(&message.text);
    }

    fn mail(&mut self, item: &Stored, mail: &Mail, text: &str) {
        let with_address = |from: &Person| format!("{} <{}>", one_line(&from.name, 60), from.address);
        self.field("open_from", &item.from.as_ref().map(with_address).unwrap_or_default());
        let recipients: Vec<&Person> = mail.to.iter().chain(&mail.cc).collect();
        if !recipients.iter().all(|person| self.scene.is_owner(person)) {
            self.field("open_to", &people(recipients));
        }
        self.time(item.time);
        let own = matins_prose::own_text(text);
        // What is forwarded looks like a quotation, and is the point of the mail.
        let needs_all =
            self.whole || own.trim().is_empty() || matins_prose::split_subject(&item.title).is_forward;
        self.body(if needs_all { text } else { &own });
        if !mail.attachments.is_empty() {
            self.line(&format!("\n📎 {}", one_line(&mail.attachments.join(", "), 300)));
            self.out.verbs.push("file");
        }
    }

    /// With the lines just before it, and all since.
    fn chat(&mut self, chat: Option<Chat>, id: Id) {
        let Some(Chat { url, lines, .. }) = chat else { return };
        self.field("open_link", &url);
        let place = lines.iter().position(|line| line.id == id).unwrap_or(0);
        let shown = lines.iter().skip(if self.whole { 0 } else { place.saturating_sub(LINES_ABOVE) });
        self.body(&shown.map(|line| format!("{}: {}\n", line.from, line.text)).collect::<String>());
    }

    /// Its next occurrence, or else its last.
    fn event(&mut self, series: &Series, text: &str, is_alone: bool) {
        let (scene, now) = (self.scene, self.scene.moment.now);
        let between = |from, to| matins_recurrence::expand(series, &scene.moment.zone, from, to);
        let from = now.max(series.earliest);
        let mut ahead = [31, 400].into_iter().flat_map(|reach| between(from, shifted(from, days(reach))));
        let Some(event) = ahead
            .find(|it| !it.cancelled)
            .or_else(|| between(series.earliest, shifted(from, days(400))).pop())
        else {
            return self.body(text);
        };
        if !is_alone {
            self.line(&format!("\n{}", scene.phrases.title(&event.title)));
        }
        self.field(
            if event.cancelled { "open_cancelled" } else { "open_when" },
            &in_words(scene, event.extent),
        );
        self.field("event_place", event.location.as_deref().unwrap_or_default());
        self.field(
            "open_link",
            event.link.as_deref().filter(|_| event.link != event.location).unwrap_or_default(),
        );
        let host = Target::host(scene, &event);
        self.field("open_from", &people(host));
        let guests = event.attendees.iter().map(|guest| &guest.person);
        self.field(
            "open_with",
            &people(guests.filter(|guest| !scene.is_owner(guest) && Some(*guest) != host)),
        );
        if is_alone {
            self.body(&description(series, text));
            let is_invited = host.is_some() && Target::invited(scene, &event).is_some() && !event.cancelled;
            self.out.verbs.extend(["accept", "decline"].into_iter().filter(|_| is_invited));
        }
    }

    /// A long note is shown from shortly before its task.
    fn other(&mut self, item: &Stored, text: &str, open: Option<&Loop>) {
        self.field("open_from", &people(&item.from));
        self.field("open_page", open.map_or("", |_| &item.title));
        let task = open.filter(|open| open.kind == LoopKind::Task && !self.whole && text.len() > USUAL_TEXT);
        let place = task.and_then(|task| text.lines().position(|line| line.contains(&task.title)));
        let skipped = place.unwrap_or(0).saturating_sub(LINES_ABOVE);
        self.out.is_cut |= skipped > 0;
        self.body(&text.split_inclusive('\n').skip(skipped).collect::<String>());
    }
}

/// An event's text is made for search, and also has its places and its guests.
fn description(series: &Series, text: &str) -> String {
    let is_added = |line: &str| {
        series.particulars.iter().any(|it| {
            it.location.as_deref() == Some(line)
                || it.attendees.iter().any(|guest| line.ends_with(&format!("<{}>", guest.person.address)))
        })
    };
    text.lines().filter(|line| !is_added(line)).collect::<Vec<_>>().join("\n")
}

fn people<'a>(people: impl IntoIterator<Item = &'a Person>) -> String {
    let mut names: Vec<String> = people.into_iter().map(|person| one_line(person.label(), 36)).collect();
    let hidden = names.split_off(names.len().min(MOST_PEOPLE)).len();
    names.extend((hidden > 0).then(|| format!("+{hidden}")));
    names.join(", ")
}
