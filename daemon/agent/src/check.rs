//! The upper rungs of the hourly check: one lite call, then a medium session if it escalates.

use std::collections::HashMap;
use std::time::Duration;

use matins_actions::Action;
use matins_actions::report::Promise;
use matins_attention::{Binding, News, Scene, vet};
use matins_domain::text::one_line;
use matins_domain::{Id, Label};
use matins_store::Promised;

use crate::Agent;
use crate::process::{CHECK, Process, TRIAGE};
use crate::session::Outcome;

/// In a storm of mail, the rules take what is beyond this.
const MOST_ITEMS: usize = 30;

#[derive(Debug, Clone, PartialEq)]
pub struct Judgement {
    pub ruling: Ruling,
    pub session: i64,
    /// That of the session, whose sentence may draw on any item that it saw.
    pub label: Label,
}

#[derive(Debug, Clone, PartialEq)]
pub enum Ruling {
    CanWait,
    /// The lite model escalated it for this reason, and the medium one did not answer.
    Escalated(String),
    /// With the model's sentence, if it passed the vetting.
    Tell(Option<String>),
}

#[derive(Default)]
pub struct Triaged {
    /// News that no model got to judge has no entry, and is left to the rules.
    pub judgements: HashMap<Id, Judgement>,
    pub promises: Vec<Promised>,
}

impl Agent {
    /// What is only in `binding` can open a promise, but is never escalated.
    pub async fn judge(
        &self,
        scene: &Scene<'_>,
        news: &[&News],
        binding: &[Binding],
        patience: Duration,
    ) -> Triaged {
        let escalate = |text: &str, _: &str| Ruling::Escalated(one_line(text, 200));
        let mut triaged = self.climb(scene, &TRIAGE, news, binding, patience, escalate).await;
        let is_escalated = |news: &&News| {
            triaged.judgements.get(&news.id).is_some_and(|judged| judged.ruling != Ruling::CanWait)
        };
        let escalated: Vec<&News> = news.iter().copied().filter(is_escalated).collect();
        let tell = |text: &str, evidence: &str| Ruling::Tell(vet(text, evidence));
        triaged
            .judgements
            .extend(self.climb(scene, &CHECK, &escalated, &[], patience, tell).await.judgements);
        triaged
    }

    async fn climb(
        &self,
        scene: &Scene<'_>,
        process: &'static Process,
        news: &[&News],
        binding: &[Binding],
        patience: Duration,
        on_report: impl Fn(&str, &str) -> Ruling,
    ) -> Triaged {
        let model = (!news.is_empty() || !binding.is_empty()).then(|| self.model(scene, process));
        let Some(Ok(mut model)) = model else { return Triaged::default() };
        model.terms.tools.extend((!binding.is_empty()).then_some(Promise::NAME));
        let mut dossier = model.dossier();
        dossier.heading("New mail");
        for news in news.iter().take(MOST_ITEMS) {
            dossier.add(news.mention(), &news.excerpt);
        }
        let debated = dossier.entries.len();
        dossier.heading("Possible promises and deadlines");
        for Binding { mention, sentences } in binding {
            dossier.add(mention.clone(), &sentences.join(" "));
        }
        let Some(outcome) = model.run(&dossier, patience).await else { return Triaged::default() };
        let judge = |(id, entry): &(Id, String)| {
            let report = outcome.tally.reports.iter().find(|report| report.item == *id);
            let ruling = report.map_or(Ruling::CanWait, |report| {
                on_report(&report.text, &format!("{entry}\n{}", outcome.evidence))
            });
            (*id, Judgement { ruling, session: outcome.session, label: outcome.tally.seen.label.clone() })
        };
        let judged = if is_an_answer(&outcome) { &dossier.entries[..debated] } else { &[] };
        Triaged { judgements: judged.iter().map(judge).collect(), promises: outcome.tally.promises }
    }
}

/// A model that neither reports nor says NONE has not understood, which must not pass for "all quiet".
fn is_an_answer(outcome: &Outcome) -> bool {
    !outcome.tally.reports.is_empty() || says_none(&outcome.text)
}

pub(crate) fn says_none(text: &str) -> bool {
    let is_none = |line: &str| {
        let first =
            line.split(|c: char| !c.is_alphabetic()).find(|word| !word.is_empty()).unwrap_or_default();
        let is_short = text.split_whitespace().count() <= 4;
        first == "NONE" || (is_short && ["none", "nothing"].iter().any(|no| first.eq_ignore_ascii_case(no)))
    };
    text.lines().any(is_none)
}
