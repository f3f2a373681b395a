//! The hourly check: the rules weigh what is new, a model judges what they cannot, and the owner
//! gets at most one message.

use std::collections::{HashMap, HashSet};

use jiff::Timestamp;
use matins_agent::{Judgement, Ruling};
use matins_attention::{News, Scene, Weight};
use matins_domain::text::one_line;
use matins_domain::{Id, Message, Purpose, Result, days, kind, shifted};
use matins_store::{Index, Outgoing, Verdict};

use super::PATIENCE;
use crate::Dispatcher;
use crate::buttons::{Delay, with_done_and_snooze};

const MOST_LINES: usize = 6;
/// A session makes ten calls at most. Further mail waits for the next check.
const MOST_BINDING: usize = 8;
/// The key of the recent mails that need no further look for promises.
const PERUSED: &str = "perused for promises";

impl Dispatcher {
    /// What `observed` gives for the time in which an item is news, or a replay's stand-in for that.
    pub(super) fn recent(
        &self,
        scene: &Scene,
        observed: fn(&Index, Timestamp) -> Result<Vec<Id>>,
    ) -> Result<Vec<Id>> {
        let recent = scene.news_since()..=scene.moment.now;
        if !self.app.is_replay() {
            // In this order, mail that is stored or dealt with between the two is not taken for news too soon.
            let (mut ids, awaiting) =
                (observed(scene.index, *recent.start())?, self.app.awaiting_rules(scene)?);
            ids.retain(|id| !awaiting.contains(id));
            return Ok(ids);
        }
        Ok(self.arrivals.iter().filter(|(time, _)| recent.contains(time)).map(|(_, id)| *id).collect())
    }

    /// What has come early is left for a later check, unless the owner or a model wants it now.
    pub(crate) fn news(&self, scene: &Scene, asked: bool) -> Result<Vec<News>> {
        let mut news =
            scene.news(&self.recent(scene, Index::observed_since)?, |scene| self.app.loops(scene))?;
        let has_model = self.agent.is_some() && self.app.wiring.has(&scene.config, Purpose::Backend);
        news.retain(|news| asked || has_model || !news.is_early);
        Ok(news)
    }

    /// Asks a model about the news that the rules cannot settle, and in the same call about promises.
    async fn triage(&self, scene: &Scene<'_>, news: &[News], asked: bool) -> Result<HashMap<Id, Judgement>> {
        let Some(agent) = &self.agent else { return Ok(HashMap::new()) };
        let weighing = |weight| news.iter().filter(move |news| news.weight == weight);
        let debatable: Vec<&News> = weighing(Weight::Pressing).chain(weighing(Weight::Notable)).collect();
        let mut mails = self.recent(scene, Index::mail_observed_since)?;
        let perused: HashSet<Id> = scene.records.routine_state(PERUSED)?;
        let mut fresh = Vec::new();
        for id in mails.iter().filter(|id| !perused.contains(id)) {
            fresh.extend(
                scene.index.item(*id)?.filter(|mail| scene.holds(&mail.connections)).map(|mail| mail.id),
            );
        }
        let mut binding = scene.binding_mail(&fresh)?;
        let put_off: HashSet<Id> =
            binding.drain(binding.len().min(MOST_BINDING)..).map(|later| later.mention.id).collect();
        mails.retain(|id| perused.contains(id) || (fresh.contains(id) && !put_off.contains(id)));

        let triaged =
            agent.judge(scene, &debatable, &binding, if asked { PATIENCE } else { 2 * PATIENCE }).await;
        scene.records.keep_promises(&triaged.promises)?;
        scene.records.keep_routine_state(PERUSED, &mails)?;
        Ok(triaged.judgements)
    }

    pub(crate) async fn check(&self, asked: bool) -> Result<()> {
        if asked {
            self.tell_of_vips(true)?;
        }
        let _alone = self.checking.lock().await;
        for scene in self.app.scenes(kind::NOTICE, asked)? {
            self.check_within(&scene, asked).await?;
        }
        let scene = self.app.scene()?;
        if scene.moment.now >= crate::schedule::Schedule(&scene).plan().due {
            self.refresh_plan();
        }
        Ok(())
    }

    async fn check_within(&self, scene: &Scene<'_>, asked: bool) -> Result<()> {
        let news = self.news(scene, asked)?;
        let judgements = self.triage(scene, &news, asked).await?;
        // A brief may have gone out while the model thought.
        let still_news = scene.records.unjudged(&news.iter().map(|news| news.id).collect::<Vec<_>>())?;
        let (mut verdicts, mut entries) = (Vec::new(), Vec::<(&News, Option<&str>)>::new());
        for news in news.iter().filter(|news| still_news.contains(&news.id)) {
            let judgement = judgements.get(&news.id);
            let verdict = decide(news, judgement);
            // Several items of one loop are one subject.
            if verdict.told && entries.iter().all(|(known, _)| known.line != news.line) {
                let sentence = judgement.and_then(|judged| {
                    if let Ruling::Tell(text) = &judged.ruling { text.as_deref() } else { None }
                });
                entries.push((news, sentence));
            }
            verdicts.push(verdict);
        }
        // A model tells only of what cannot wait.
        let is_urgent = |news: &News| news.is_urgent || judgements.contains_key(&news.id);
        entries.sort_by_key(|(news, _)| !is_urgent(news));
        let now = self.app.clock.now();
        let notice = message_of(scene, kind::NOTICE, &entries, now).map(|mut notice| {
            for (news, _) in entries.iter().filter(|(_, sentence)| sentence.is_some()) {
                judgements.get(&news.id).inspect(|judged| notice.about.label.absorb(&judged.label));
            }
            Outgoing { asked, ..notice }
        });
        self.outbox.while_still(|| {
            scene.records.judge(&verdicts, notice.as_ref(), now)?;
            let can_wait = !entries.iter().any(|(news, _)| is_urgent(news));
            notice.filter(|_| can_wait).map_or(Ok(()), |notice| scene.ration(&notice.message.id))
        })
    }
}

pub(super) fn decide(news: &News, judgement: Option<&Judgement>) -> Verdict {
    let (told, reason) = match (judgement.map(|judged| &judged.ruling), news.weight) {
        (Some(Ruling::Tell(_)), _) => (true, "a model found that it cannot wait".to_owned()),
        (Some(Ruling::Escalated(reason)), _) => {
            (true, format!("it was escalated, and no further model answered: {reason}"))
        }
        (Some(Ruling::CanWait), _) => (false, "a model found that it can wait".to_owned()),
        (None, Weight::Pressing | Weight::Certain) => (true, "by the rules it is pressing".to_owned()),
        (None, Weight::Vip) => (true, "the owner has made its sender a VIP".to_owned()),
        (None, Weight::Notable) => (false, "by the rules it can wait".to_owned()),
        (None, Weight::Noise(reason)) => (false, reason.to_owned()),
    };
    Verdict { item: news.id, told, reason, session: judgement.map(|judged| judged.session) }
}

/// Each entry may have a model's sentence.
pub(super) fn message_of(
    scene: &Scene,
    kind: &str,
    entries: &[(&News, Option<&str>)],
    now: Timestamp,
) -> Option<Outgoing> {
    let News { id, changed_at, .. } = entries.first()?.0;
    let occasion = changed_at.map_or_else(|| id.to_string(), |time| format!("{id} {time}"));
    let message = Message::new(kind, &occasion, word(scene, entries));
    let about = entries.iter().take(MOST_LINES).map(|(news, _)| news.mention()).collect();
    let plain = Outgoing::new(message, about, now, shifted(now, days(1)));
    let is_one_loop = matches!(entries, [(news, _)] if news.has_loop);
    Some(if is_one_loop { with_done_and_snooze(scene.phrases, plain, Delay::Day) } else { plain })
}

fn word(scene: &Scene, entries: &[(&News, Option<&str>)]) -> String {
    let entry = |(news, sentence): &(&News, Option<&str>)| {
        let quoted = news.quote.as_ref().unwrap_or(&news.excerpt);
        match sentence {
            Some(sentence) => format!("{}\n{sentence}", news.line),
            None if quoted.is_empty() => news.line.clone(),
            None => format!("{}\n“{}”", news.line, one_line(quoted, 140)),
        }
    };
    let mut paragraphs: Vec<String> = entries.iter().take(MOST_LINES).map(entry).collect();
    paragraphs.extend(
        (entries.len() > MOST_LINES).then(|| scene.phrases.count("more_loops", entries.len() - MOST_LINES)),
    );
    paragraphs.join("\n\n")
}
