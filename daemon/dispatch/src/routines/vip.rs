//! Tells of mail from VIPs as soon as it is synced. No model is involved.

use std::collections::BTreeMap;
use std::sync::PoisonError;

use jiff::civil::Date;
use matins_attention::{News, Weight};
use matins_domain::{Result, kind};
use matins_store::{Fate, Index, Outgoing};
use serde::{Deserialize, Serialize};

use super::check::{decide, message_of};
use crate::Dispatcher;
use crate::schedule::Schedule;

/// Anyone can forge a sender. What one address sends beyond this goes to the evening's digest.
const MOST_MESSAGES_A_DAY: u32 = 5;

/// How many messages each sender has caused on one day.
#[derive(Default, Serialize, Deserialize)]
struct Told {
    date: Option<Date>,
    messages: BTreeMap<String, u32>,
}

impl Dispatcher {
    /// In quiet hours and pauses nothing is decided yet, so that what the owner reads meanwhile is not told.
    pub(crate) fn tell_of_vips(&self, asked: bool) -> Result<()> {
        let _alone = self.telling_of_vips.lock().unwrap_or_else(PoisonError::into_inner);
        let scene = self.app.scene()?;
        if !scene.has_vips() {
            return Ok(());
        }
        let (records, now, today) = (scene.records, scene.moment.now, Some(scene.moment.today()));
        let is_hushed = Schedule(&scene).is_quiet() || records.paused_until(now)?.is_some();
        if !asked && (is_hushed || !self.has_channel(&scene)) {
            return Ok(());
        }
        let mut by_sender: BTreeMap<(String, &str), Vec<News>> = BTreeMap::new();
        for part in self.app.scenes(kind::VIP, asked)? {
            for news in
                part.vip_news(&self.recent(&part, Index::observed_since)?, |part| self.app.loops(part))?
            {
                by_sender
                    .entry((news.sender.clone().unwrap_or_default(), part.spheres().name()))
                    .or_default()
                    .push(news);
            }
        }
        let mut told: Told = records.routine_state(kind::VIP)?;
        if told.date != today {
            told = Told { date: today, ..Told::default() };
        }
        for ((sender, _), news) in by_sender {
            let verdicts: Vec<_> = news.iter().map(|news| decide(news, None)).collect();
            let entries: Vec<_> =
                news.iter().filter(|news| news.weight == Weight::Vip).map(|news| (news, None)).collect();
            let outgoing =
                message_of(&scene, kind::VIP, &entries, now).map(|made| Outgoing { asked, ..made });
            records.judge(&verdicts, outgoing.as_ref(), now)?;
            let Some(outgoing) = outgoing.filter(|_| !asked) else { continue };
            let count = told.messages.entry(sender).or_default();
            *count += 1;
            if *count > MOST_MESSAGES_A_DAY {
                records.settle_message(&outgoing.message.id, Fate::Overflow, now)?;
            }
            records.keep_routine_state(kind::VIP, &told)?;
        }
        Ok(())
    }
}
