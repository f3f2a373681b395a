//! The first rung of the hourly check: what the rules make of each new item.

use jiff::{SignedDuration, Timestamp};
use matins_domain::text::{head, one_line};
use matins_domain::{Details, Id, Label, Mention, Origin, Result, days, shifted};
use matins_store::Stored;

use crate::loops::{Focus, Letter, name};
use crate::{Adjustment, Loop, Perspective, Scene};

/// What no check has got to after this many days is left to the brief.
const SHELF_LIFE: i64 = 2;
const TIME_TO_ANSWER: SignedDuration = SignedDuration::from_hours(1);
const EXCERPT_LENGTH: usize = 240;

/// A machine's mail with one of these in its subject is worth a model's glance.
const ALARMS: &str = "cancel fail overdue suspend declined delayed reschedul outage fraud \
                      storniert abgesagt fehlgeschlagen mahnung annul échec retard impay retras vencid";

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Weight {
    /// No model is asked; holds the reason.
    Noise(&'static str),
    /// The rules would leave it to the brief, but a model may know better.
    Notable,
    /// The rules would interrupt for it.
    Pressing,
    /// Pressing by the facts of a calendar or repository, which need no judgement.
    Certain,
    /// From a sender whom the owner always wants to hear about.
    Vip,
}

#[derive(Debug, Clone)]
pub struct News {
    /// A mail's or a record's, or else a loop's.
    pub id: Id,
    pub weight: Weight,
    /// By the rules, it is not just worth a notice but cannot wait for the evening.
    pub is_urgent: bool,
    /// Pressing only because the owner usually answers its sender, which they may be about to do.
    pub is_early: bool,
    /// There is a loop to close or snooze.
    pub has_loop: bool,
    /// Of a record, which is news with each change.
    pub changed_at: Option<Timestamp>,
    /// The address that a mail is from.
    pub sender: Option<String>,
    /// What a notice says about it.
    pub line: String,
    /// The sentence that asks.
    pub quote: Option<String>,
    /// For a model: the start of what its author wrote, and the quote if that comes later.
    pub excerpt: String,
    pub label: Label,
}

impl News {
    pub fn mention(&self) -> Mention {
        let kind = match self.changed_at {
            Some(_) => "record",
            None if self.id.is_of_a_loop() => "loop",
            None => "mail",
        };
        Mention::new(self.id, kind, &self.line, self.label.clone())
    }
}

impl Scene<'_> {
    /// What has no verdict yet among the observed mails, and among the loops that other observed
    /// items have made pressing, except for mail from VIPs. `loops` is called only if it matters.
    pub fn news(
        &self,
        observed: &[Id],
        loops: impl FnOnce(&Scene) -> Result<Vec<Loop>>,
    ) -> Result<Vec<News>> {
        self.news_among(observed, |item| !self.is_vip_mail(item), loops)
    }

    /// The same for mail from VIPs alone.
    pub fn vip_news(
        &self,
        observed: &[Id],
        loops: impl FnOnce(&Scene) -> Result<Vec<Loop>>,
    ) -> Result<Vec<News>> {
        self.news_among(observed, |item| self.is_vip_mail(item), loops)
    }

    fn is_vip_mail(&self, item: &Stored) -> bool {
        matches!(item.details, Details::Mail(_)) && item.from.as_ref().is_some_and(|from| self.is_vip(from))
    }

    fn news_among(
        &self,
        observed: &[Id],
        is_wanted: impl Fn(&Stored) -> bool,
        loops: impl FnOnce(&Scene) -> Result<Vec<Loop>>,
    ) -> Result<Vec<News>> {
        let unjudged = self.records.unjudged(observed)?;
        let found = observed
            .iter()
            .filter(|id| unjudged.contains(id))
            .filter_map(|id| self.index.item(*id).transpose());
        let mut items = found.collect::<Result<Vec<_>>>()?;
        items.retain(|item| {
            self.holds(&item.connections) && !self.is_retired(&item.connections) && is_wanted(item)
        });
        let is_bulk = |item: &Stored| match &item.details {
            Details::Mail(mail) => !matches!(mail.origin, Origin::Direct | Origin::List),
            _ => false,
        };
        let (mails, others): (Vec<_>, Vec<_>) =
            items.iter().partition(|item| matches!(item.details, Details::Mail(_)));

        // Commits and events get no verdict, so they come by at every look for as long as they are recent.
        let loops = match (mails.iter().copied().all(is_bulk), others.is_empty()) {
            (true, true) => Vec::new(),
            (true, false) => loops(&self.with_focus(Focus::AllButMail))?,
            (false, _) => loops(self)?,
        };
        let stirs =
            |open: &Loop, item: &Stored| open.sources.contains(&item.id) || open.witness == Some(item.id);
        let stirred =
            loops.iter().filter(|open| open.is_pressing && others.iter().any(|item| stirs(open, item)));
        let stirred = stirred.filter(|open| !self.has_piled_up(&open.label(), open.since));
        let untold = self.records.unjudged(&stirred.map(|open| open.id).collect::<Vec<_>>())?;
        let certain = loops.iter().filter(|open| untold.contains(&open.id)).map(|open| News {
            id: open.id,
            weight: Weight::Certain,
            is_urgent: open.cannot_wait(),
            is_early: false,
            has_loop: true,
            changed_at: None,
            sender: None,
            line: open.line.clone(),
            quote: None,
            excerpt: String::new(),
            label: open.label(),
        });
        let weighed = mails
            .into_iter()
            .map(|mail| self.weigh(mail, loops.iter().find(|open| open.awaits_reply_to(mail.id))));
        let records = others.iter().filter(|item| matches!(item.details, Details::Record(_)));
        certain.map(Ok).chain(weighed).chain(records.map(|item| self.weigh_record(item))).collect()
    }

    /// From when on an observation can still be news.
    pub fn news_since(&self) -> Timestamp {
        shifted(self.moment.now, -days(SHELF_LIFE))
    }

    fn weigh(&self, item: &Stored, open: Option<&Loop>) -> Result<News> {
        // A replay cannot know when a mail was read.
        let is_read = item.marks.flags().seen && !matches!(self.perspective, Perspective::Replay(_));
        let weight = match (open, Letter::of(self, item)) {
            _ if item.from.as_ref().is_some_and(|from| self.is_muted(from)) => {
                Weight::Noise("the owner has muted its sender")
            }
            _ if self.has_piled_up(&Label::of(&item.connections), item.known_at) => {
                Weight::Noise("it came while the owner was off work, and is left to the brief")
            }
            _ if is_read => Weight::Noise("the owner has read it"),
            (_, Some(letter)) if self.is_vip(letter.from) && !letter.is_own && !letter.is_discarded() => {
                Weight::Vip
            }
            (_, Some(letter)) if self.disliked()?.contains_key(&letter.from.address) => {
                Weight::Noise("the owner keeps giving notices about its sender a thumbs-down")
            }
            (Some(open), _) if open.adjustment.is_some_and(Adjustment::hushes) => {
                Weight::Noise("the owner keeps closing or snoozing this sender's requests")
            }
            (Some(open), _) if open.is_pressing => Weight::Pressing,
            (Some(_), _) => Weight::Notable,
            (None, None) => Weight::Noise("it is a draft, junk or an automatic reply"),
            (None, Some(letter)) => self.reason_to_ignore(&letter)?.map_or(Weight::Notable, Weight::Noise),
        };
        let quote = open.and_then(|open| open.quote.clone());
        let mut excerpt =
            if matches!(weight, Weight::Noise(_)) { String::new() } else { self.excerpt(item)? };
        if let Some(quote) = quote.as_ref().filter(|quote| !excerpt.contains(*quote)) {
            excerpt = format!("{excerpt} {quote}");
        }
        let mut label = Label::of(&item.connections);
        open.iter().for_each(|open| label.absorb(&open.label()));
        let is_urgent = weight == Weight::Pressing && self.index.reading(item)?.urgent;
        let is_fresh = self.moment.now.duration_since(item.known_at) < TIME_TO_ANSWER;
        Ok(News {
            id: item.id,
            weight,
            is_urgent,
            is_early: weight == Weight::Pressing && !is_urgent && is_fresh,
            has_loop: open.is_some(),
            changed_at: None,
            sender: item.from.as_ref().map(|from| from.address.clone()),
            line: open.map_or_else(|| self.plain_line(item), |open| open.line.clone()),
            quote,
            excerpt,
            label,
        })
    }

    pub(crate) fn plain_line(&self, mail: &Stored) -> String {
        let who = mail.from.as_ref().map(name).unwrap_or_default();
        self.phrases.say("mail", &[("who", &who), ("title", &self.phrases.subject(&mail.title))])
    }

    /// Masked before it is cut, since half a card number is no longer known for one.
    pub fn excerpt(&self, item: &Stored) -> Result<String> {
        let written = matins_prose::own_text(&self.index.text(item)?);
        let start = head(&written, 20 * EXCERPT_LENGTH);
        Ok(one_line(&matins_prose::mask_within(&item.title, start, start), EXCERPT_LENGTH))
    }

    fn reason_to_ignore(&self, letter: &Letter) -> Result<Option<&'static str>> {
        let subject = letter.item.title.to_lowercase();
        let mut words = subject.split(|c: char| !c.is_alphabetic());
        let is_alarming = words.any(|word| ALARMS.split_whitespace().any(|alarm| word.starts_with(alarm)));
        Ok(match letter.mail.origin {
            _ if letter.is_own => Some("the owner wrote it"),
            _ if letter.is_discarded() => Some("the owner deleted it"),
            Origin::List => Some("it is a post to a list"),
            Origin::Scheduling => Some("the calendar speaks for it"),
            _ if !letter.recipients().any(|person| self.owner.is(person)) => {
                Some("it is not addressed to the owner")
            }
            _ if is_alarming => None,
            _ if !letter.is_personal() || letter.reading(self)?.automated => {
                Some("it is bulk or automatic mail")
            }
            _ if letter.reading(self)?.closes => Some("it only says thanks"),
            _ => None,
        })
    }
}
