//! The day's allowance of interruptions. A part of it is kept for what is urgent, so that a busy
//! morning cannot spend it all.

use matins_domain::{Mention, Result, kind};
use matins_store::{Fate, Outgoing};

use crate::{Loop, LoopKind, Scene};

/// Before that hour, so many fifths are kept back. The last one is always.
const KEPT_BACK: [(i8, u64); 2] = [(12, 3), (16, 2)];
/// The least that a clash or an invitation of today weighs.
const WEIGHT_OF_TODAY: i64 = 76;

impl Loop {
    /// For one that is pressing, and not by a mail. A chat message is pressing only if it is urgent.
    pub(crate) fn cannot_wait(&self) -> bool {
        match self.kind {
            LoopKind::Conflict | LoopKind::Invite => self.weight >= WEIGHT_OF_TODAY,
            kind => kind == LoopKind::Reply,
        }
    }
}

impl Scene<'_> {
    /// A problem counts, though it is never held back. What the owner has asked for does not: the
    /// brief, reviews, reminders, alerts and mail from VIPs.
    pub fn interruptions_left(&self) -> Result<u32> {
        let sent = |kind| self.records.sent_unasked(kind, self.moment.day(0)..self.moment.day(1));
        let spent = sent(kind::NOTICE)? + sent(kind::QUESTION)? + sent(kind::PROBLEM)?;
        Ok(self.config.settings.daily_notices.saturating_sub(spent))
    }

    /// For a notice with nothing urgent in it that has just been queued: leaves it to the digest, if all
    /// that is left is kept back.
    pub fn ration(&self, notice: &str) -> Result<()> {
        let hour = self.moment.local(self.moment.now).hour();
        let fifths = KEPT_BACK.iter().find(|(before, _)| hour < *before).map_or(1, |(_, fifths)| *fifths);
        let kept_back = u64::from(self.config.settings.daily_notices) * fifths / 5;
        let mut waiting = self.records.outbox(Fate::Waiting)?;
        waiting.retain(|waiting| waiting.message.kind == kind::NOTICE && !waiting.asked);
        let is_it = |waiting: &Outgoing| waiting.message.id == notice && waiting.attempts == 0;
        if waiting.iter().any(is_it)
            && u64::from(self.interruptions_left()?) < kept_back + waiting.len() as u64
        {
            self.records.settle_message(notice, Fate::Overflow, self.moment.now)?;
        }
        Ok(())
    }

    /// These held notices without the loops that have closed since. One that told of nothing else expires.
    pub fn without_settled(
        &self,
        held: Vec<Outgoing>,
        open: impl FnOnce() -> Result<Vec<Loop>>,
    ) -> Result<Vec<Outgoing>> {
        let open = if held.is_empty() { Vec::new() } else { open()? };
        let is_settled = |Mention { id, kind, line, .. }: &Mention| {
            let had_loop = match self.index.item(*id)? {
                Some(mail) => kind == "mail" && *line != self.plain_line(&mail),
                None => id.is_of_a_loop(),
            };
            Ok(had_loop && !open.iter().any(|open| open.id == *id || open.sources.contains(id)))
        };
        let mut kept = Vec::new();
        for mut notice in held {
            let told = std::mem::take(&mut notice.about.mentions);
            let flags = told.iter().map(is_settled).collect::<Result<Vec<bool>>>()?;
            notice
                .about
                .mentions
                .extend(told.into_iter().zip(&flags).filter(|(_, settled)| !**settled).map(|(it, _)| it));
            match notice.about.mentions.is_empty() && !flags.is_empty() {
                true => self.records.settle_message(&notice.message.id, Fate::Expired, self.moment.now)?,
                false => kept.push(notice),
            }
        }
        Ok(kept)
    }
}
