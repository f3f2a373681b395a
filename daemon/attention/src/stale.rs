//! Loops on which nothing has happened for so long that nothing may. Each is offered for closing
//! once, and from then on is left out of the brief.

use jiff::Timestamp;
use jiff::civil::Date;
use matins_domain::{About, Button, Id, Mention, Result};
use matins_store::{Fate, Outgoing, Verdict};

use crate::{Adjustment, Brief, Loop, LoopKind, Scene};

pub const STALE_DAYS: i64 = 10;
const DAYS_BETWEEN_OFFERS: i64 = 7;
/// The rest stay as they are until the next offer.
const MOST_OFFERED: usize = 12;
/// The id of the brief that had it, and its day.
const LAST_OFFER: &str = "brief with the last offer of stale loops";

/// The part of a brief that offers them.
pub struct Offer(Vec<Mention>);

/// What the verdict that a loop was offered is kept under. Its own id may have another.
fn offer_id(open: Id) -> Id {
    Id::of(&["offered", &open.to_string()])
}

impl Scene<'_> {
    /// Among these open loops, the oldest first.
    pub fn stale<'a>(&self, loops: &'a [Loop]) -> Result<Vec<&'a Loop>> {
        let (snoozes, day) = (self.snoozes()?, |time| self.moment.local(time).date());
        let quiet_since = |open: &Loop| {
            let snoozed = snoozes.iter().find(|snooze| snooze.id == open.id).map(|snooze| day(snooze.until));
            open.due.unwrap_or_else(|| day(open.since)).max(snoozed.unwrap_or(Date::MIN))
        };
        // What is in the calendar ends by itself.
        let can_go_stale = |open: &&Loop| {
            !matches!(open.kind, LoopKind::Conflict | LoopKind::Invite)
                && open.adjustment != Some(Adjustment::Vip)
        };
        let mut stale: Vec<&Loop> = loops.iter().filter(can_go_stale).collect();
        stale.retain(|open| self.moment.days_since(quiet_since(open)) >= STALE_DAYS);
        stale.sort_by_key(|open| (quiet_since(open), open.id));
        Ok(stale)
    }

    /// Those that are stale and have been offered.
    pub(crate) fn shelved(&self, loops: &[Loop]) -> Result<Vec<Id>> {
        let offered = |open: &Loop| self.offered_at(open.id).map(|at| at.map(|_| open.id)).transpose();
        self.stale(loops)?.into_iter().filter_map(offered).collect()
    }

    /// Takes what is to be offered today out of the brief's other parts.
    pub fn offer_in(&self, brief: &mut Brief) -> Result<Option<Offer>> {
        let last = match self.records.routine_state::<Option<(String, Date)>>(&self.key(LAST_OFFER))? {
            Some((message, day)) if !self.is_lost(&message)? => Some(day),
            _ => None,
        };
        let mut stale = self.stale(&brief.loops)?;
        stale.retain(|open| !brief.shelved.contains(&open.id));
        if stale.is_empty() || last.is_some_and(|day| self.moment.days_since(day) < DAYS_BETWEEN_OFFERS) {
            return Ok(None);
        }
        let offered = stale.iter().take(MOST_OFFERED).map(|open| open.mention()).collect();
        // Those beyond it too, or closing "all in this brief" would take some that it did not offer.
        let ids: Vec<Id> = stale.iter().map(|open| open.id).collect();
        brief.shelved.extend(ids);
        Ok(Some(Offer(offered)))
    }

    /// An offer in a brief that never arrived is none.
    pub fn offered_at(&self, open: Id) -> Result<Option<Timestamp>> {
        let Some(judged) = self.records.verdict(offer_id(open))? else { return Ok(None) };
        Ok((!self.is_lost(&judged.message.unwrap_or_default())?).then_some(judged.at))
    }

    /// After sleep, the next brief may be made before the outbox has given up on the last.
    fn is_lost(&self, message: &str) -> Result<bool> {
        Ok(self.records.track_whole(message)?.is_some_and(|tracked| match tracked.fate {
            Fate::Waiting => tracked.outgoing.expires <= self.moment.now,
            fate => fate == Fate::Expired,
        }))
    }
}

impl Offer {
    /// Its numbers go on after the brief's own. The verdicts are to be stored with the brief.
    pub fn add_to(self, scene: &Scene, brief: &mut Outgoing) -> Result<Vec<Verdict>> {
        let (Outgoing { message, about, .. }, phrases) = (brief, scene.phrases);
        let first = last_number(about) + 1;
        let mut lines = vec![phrases.count("stale_offer", STALE_DAYS as usize)];
        let mut verdicts = Vec::new();
        for (mention, place) in self.0.into_iter().zip(first..) {
            let reason = "it was offered for closing".to_owned();
            scene.records.drop_verdict(offer_id(mention.id))?;
            verdicts.push(Verdict { item: offer_id(mention.id), told: true, reason, session: None });
            lines.push(format!("{place}. {}", mention.line));
            about.mention(Mention { place: Some(place), ..mention });
        }
        lines.push(phrases.count("stale_how", first));
        message.text = format!("{}\n\n{}", message.text, lines.join("\n"));
        let label = phrases.count("button_close_stale", verdicts.len());
        message.buttons.push(Button { label, command: format!("/stale close {}", message.id) });
        scene.records.keep_routine_state(&scene.key(LAST_OFFER), &(&message.id, scene.moment.today()))?;
        Ok(verdicts)
    }
}

fn last_number(about: &About) -> usize {
    about.mentions.iter().filter_map(|mention| mention.place).max().unwrap_or(0)
}
