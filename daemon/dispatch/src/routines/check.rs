//! The hourly check: the rules weigh what is new, a model judges what they cannot, and the owner
//! gets at most one message.

use std::collections::HashMap;

use matins_agent::{Judgement, Ruling};
use matins_attention::{News, Scene, Weight};
use matins_domain::text::one_line;
use matins_domain::{About, Id, Message, Result, days, kind, shifted};
use matins_store::{Outgoing, Verdict};

use super::PATIENCE;
use crate::Dispatcher;

const MOST_LINES: usize = 6;

impl Dispatcher {
    pub(crate) fn news(&self, scene: &Scene) -> Result<Vec<News>> {
        let recent = scene.news_since()..=scene.moment.now;
        let observed: Vec<Id> = if self.app.is_replay() {
            self.arrivals.iter().filter(|(time, _)| recent.contains(time)).map(|(_, id)| *id).collect()
        } else {
            scene.index.observed_since(*recent.start())?
        };
        scene.news(&observed, || self.app.loops(scene))
    }

    pub(crate) async fn check(&self, asked: bool) -> Result<()> {
        let _alone = self.checking.lock().await;
        let scene = self.app.scene()?;
        let news = self.news(&scene)?;
        let weighing = |weight| news.iter().filter(move |news| news.weight == weight);
        let debatable: Vec<&News> = weighing(Weight::Pressing).chain(weighing(Weight::Notable)).collect();
        let judgements = match &self.agent {
            Some(agent) => agent.judge(&scene, &debatable, if asked { PATIENCE } else { 2 * PATIENCE }).await,
            None => HashMap::new(),
        };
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
        let now = self.app.clock.now();
        let notice = entries.first().map(|(first, _)| {
            let message = Message::new(kind::NOTICE, &first.id.to_string(), word(&scene, &entries));
            let mut about: About = entries.iter().take(MOST_LINES).map(|(news, _)| news.mention()).collect();
            for (news, _) in entries.iter().filter(|(_, sentence)| sentence.is_some()) {
                judgements.get(&news.id).inspect(|judged| about.label.absorb(&judged.label));
            }
            Outgoing { asked, ..Outgoing::new(message, about, now, shifted(now, days(1))) }
        });
        scene.records.judge(&verdicts, notice.as_ref(), now)?;
        if scene.moment.now >= crate::schedule::Schedule(&scene).plan().due {
            self.refresh_plan();
        }
        Ok(())
    }
}

fn decide(news: &News, judgement: Option<&Judgement>) -> Verdict {
    let (told, reason) = match (judgement.map(|judged| &judged.ruling), news.weight) {
        (Some(Ruling::Tell(_)), _) => (true, "a model found that it cannot wait".to_owned()),
        (Some(Ruling::Escalated(reason)), _) => {
            (true, format!("it was escalated, and no further model answered: {reason}"))
        }
        (Some(Ruling::CanWait), _) => (false, "a model found that it can wait".to_owned()),
        (None, Weight::Pressing | Weight::Certain) => (true, "by the rules it is pressing".to_owned()),
        (None, Weight::Notable) => (false, "by the rules it can wait".to_owned()),
        (None, Weight::Noise(reason)) => (false, reason.to_owned()),
    };
    Verdict { item: news.id, told, reason, session: judgement.map(|judged| judged.session) }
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
