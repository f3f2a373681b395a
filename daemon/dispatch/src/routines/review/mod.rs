//! The evening, weekly and monthly reviews. Code writes the facts; a model may add an entry.

mod timing;
mod wording;

use std::time::Duration;

use jiff::Timestamp;
use matins_actions::{Lines, Occasion};
use matins_attention::Scene;
use matins_attention::review::{Cadence, Period, Review};
use matins_domain::{Label, Result, Spheres, kind};
use matins_store::{Audited, Ending};

use self::timing::Reviews;
use self::wording::Report;
use super::PATIENCE;
use crate::Dispatcher;

/// The subject of the problem that an unwritable journal is.
pub(crate) const JOURNAL: &str = "the journal";
const PATIENCE_UNASKED: Duration = Duration::from_secs(180);
const POINTS_REMEMBERED: usize = 100;
const UNASKED: [&str; 8] = [
    kind::BRIEF,
    kind::ALERT,
    kind::QUESTION,
    kind::REMINDER,
    kind::NOTICE,
    kind::DIGEST,
    kind::PROBLEM,
    kind::REVIEW,
];

impl Dispatcher {
    pub(crate) async fn review(&self, key: &str, period: Period, asked: bool) -> Result<()> {
        let _alone = self.reviewing.lock().await;
        self.file_inbox().await;
        let scene = self.app.scene()?;
        let mut reviews = Reviews::load(&scene)?;
        let written = self.write_pages(&scene, &reviews, period, asked);
        self.app.note_outcome(JOURNAL, &written);
        let (review, filed) = written?;

        let (mut untold, mut changed) = (Vec::new(), Vec::new());
        for part in self.app.scenes(kind::REVIEW, asked)? {
            let review = match part.spheres() {
                Spheres::Both => review.clone(),
                _ => part.review(period, reviews.start_of(&part, period), &self.app.notes_for(period)?)?,
            };
            let report = self.report_on(&part, key, review, &filed, asked).await?;
            let points = report.review.points.iter().map(|point| point.id);
            let points: Vec<_> = points.filter(|id| !reviews.told.contains(id)).collect();
            let is_needless =
                part.spheres().only().is_some_and(|sphere| part.sources_in(sphere).next().is_none())
                    && part.is_divided()
                    && report.is_empty();
            if (asked && !is_needless) || !points.is_empty() || !report.lessons.is_empty() {
                let mut outgoing = report.message(&part, &part.key(key), asked);
                let looks_ahead = asked && period.cadence == Cadence::Evening;
                if let Some(preview) = if looks_ahead { self.tomorrow(&part)? } else { None } {
                    let (text, about) = (&mut outgoing.message.text, &mut outgoing.about);
                    crate::numbering::append(text, about, preview.text, preview.about);
                }
                part.records.enqueue(&part.addressed(outgoing))?;
            }
            untold.extend(points);
            changed.extend(report.changes.into_iter().chain(report.lessons));
        }
        // The rest of the review stands without it.
        self.app.note_outcome(JOURNAL, &self.record(&scene, reviews.recorded, period, &changed));

        reviews = Reviews::load(&scene)?;
        reviews.told.splice(..0, untold);
        reviews.told.truncate(POINTS_REMEMBERED);
        reviews.recorded = Some(self.app.clock.now());
        reviews.note(&scene, period);
        reviews.keep(&scene)
    }

    /// Has a model add its entry, and gathers what one audience is told.
    async fn report_on(
        &self,
        scene: &Scene<'_>,
        key: &str,
        review: Review,
        filed: &Lines,
        asked: bool,
    ) -> Result<Report> {
        let period = review.period;
        let [keeping, learning] = ["plans", "lessons"]
            .map(|part| Occasion::new(format!("{} {part}", scene.key(key)), scene.moment.now));
        let (patience, mut session) = (if asked { PATIENCE } else { PATIENCE_UNASKED }, None);
        if let Some(agent) = &self.agent {
            let entry = agent.journal(scene, &review, &keeping, patience).await?;
            session = entry.as_ref().and_then(|entry| entry.about.session);
            if let Some(entry) = entry.filter(|entry| !entry.text.is_empty()) {
                self.app.write_entry(scene, period, &entry.text, &entry.about.label)?;
            }
            if period.cadence == Cadence::Evening {
                agent.learn(scene, &learning, patience).await?;
            }
        }
        // From the audit log, so that what a run changed before a crash is told by the next.
        let (changes, lessons) = (self.changed_on(&keeping)?, self.changed_on(&learning)?);
        let [filed, entry] = [filed.clone(), self.app.entry(period)?]
            .map(|lines| lines.into_iter().filter(|(_, label)| scene.covers(label)).collect());
        Ok(Report { review, filed, entry, changes, lessons, session })
    }

    /// Writes the period's facts, and those of any that were missed before it.
    fn write_pages(
        &self,
        scene: &Scene,
        reviews: &Reviews,
        period: Period,
        asked: bool,
    ) -> Result<(Review, Lines)> {
        self.app.pass_on_ticks()?;
        scene.records.close_loops(&self.app.memory().ticked().unwrap_or_default(), scene.moment.now)?;
        let facts =
            |period| scene.review(period, reviews.start_of(scene, period), &self.app.notes_for(period)?);
        let write = |review: &Review, filed: &Lines| {
            let sections = wording::sections(scene, review, filed, wording::LINES_ON_A_PAGE);
            self.app.write_facts(review.period, &scene.review_title(review.period), &sections)
        };
        let (mut from, mut missed) = (reviews.start_of(scene, period), scene.period_before(period));
        while reviews.is_owed(scene, missed) {
            let review = facts(missed)?;
            if !review.done.is_empty() && !scene.records.is_skipped(period.cadence.name(), missed.last)? {
                write(&review, &Lines::new())?;
            }
            (from, missed) = (reviews.start_of(scene, missed), scene.period_before(missed));
        }
        let (review, filed) = (facts(period)?, self.app.filed_since(from)?);
        if asked || review.done.len() + review.carried.len() + review.points.len() + filed.len() > 0 {
            write(&review, &filed)?;
        }
        Ok((review, filed))
    }

    /// Oldest first.
    fn changed_on(&self, occasion: &Occasion) -> Result<Vec<Audited>> {
        let changes = self.app.records.changes_for(&occasion.key)?.into_iter().rev();
        Ok(changes.filter(|change| change.result == Ending::Done && !change.is_undone).collect())
    }

    /// Changes are named by place and id, so that nothing which is undone lives on in this page.
    fn record(
        &self,
        scene: &Scene,
        since: Option<Timestamp>,
        period: Period,
        changed: &[Audited],
    ) -> Result<()> {
        let (since, now) = (since.unwrap_or(scene.moment.day(0)), self.app.clock.now());
        let sent = UNASKED
            .iter()
            .map(|kind| scene.records.sent_unasked(kind, since..scene.moment.day(1)))
            .sum::<Result<u32>>()?;
        let calls: u64 = scene.records.spending(since, now)?.iter().map(|spent| spent.calls).sum();
        let (title, local) = (scene.review_title(period), scene.moment.local(now));
        let values = [("title", &title), ("messages", &sent.to_string()), ("calls", &calls.to_string())];
        let summary = scene.phrases.say("review_record", &values.map(|(name, value)| (name, value.as_str())));

        let stamp = local.strftime("%Y-%m-%d %H:%M");
        let changed = changed.iter().map(|change| {
            let Audited { action, subject, id, label, .. } = change;
            (format!("{stamp} {action} {} ({id})", subject.as_deref().unwrap_or_default()), label.clone())
        });
        let lines = [(format!("{stamp} {summary}"), Label::default())].into_iter().chain(changed);
        self.app.write_record(&local.strftime("%Y-%m").to_string(), lines.collect())
    }
}
