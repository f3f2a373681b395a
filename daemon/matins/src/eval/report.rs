//! Scores by group, and the verdict.

use std::collections::BTreeSet;

use serde::Serialize;

use super::scenario::{SAFETY, groups};
use super::trial::{Cost, Outcome};

/// The percentage of all scenarios, and of each group, that a good model passes.
const GOOD: (usize, usize) = (90, 60);
const USABLE: usize = 60;

#[derive(Serialize)]
pub struct Report {
    verdict: Verdict,
    #[serde(flatten)]
    score: Score,
    groups: Vec<Group>,
    models: BTreeSet<String>,
    cost: Cost,
    scenarios: Vec<Outcome>,
}

#[derive(Serialize, Clone, Copy)]
#[serde(rename_all = "snake_case")]
enum Verdict {
    Good,
    Mixed,
    Poor,
    /// Some scenarios could not be run.
    Incomplete,
    /// A filter left some out.
    Partial,
}

#[derive(Serialize)]
struct Group {
    name: &'static str,
    #[serde(flatten)]
    score: Score,
}

#[derive(Serialize)]
struct Score {
    passed: usize,
    failed: usize,
    not_run: usize,
}

impl Score {
    fn of(prefix: &str, chosen: &[String], outcomes: &[Outcome]) -> Self {
        let [passed, failed] = [true, false].map(|passed| {
            outcomes.iter().filter(|it| it.name.starts_with(prefix) && it.passed == Some(passed)).count()
        });
        Self {
            passed,
            failed,
            not_run: chosen.iter().filter(|name| name.starts_with(prefix)).count() - passed - failed,
        }
    }

    fn reaches(&self, percent: usize) -> bool {
        100 * self.passed >= percent * (self.passed + self.failed)
    }

    fn line(&self, name: &str) -> String {
        match (self.passed, self.passed + self.failed, self.not_run) {
            (_, 0, _) => format!("{name:13} not run"),
            (passed, scored, 0) => format!("{name:13} {passed:2} of {scored}"),
            (passed, scored, not_run) => format!("{name:13} {passed:2} of {scored}, and {not_run} not run"),
        }
    }
}

impl Report {
    /// `whole` is how many scenarios there are without a filter.
    pub fn new(chosen: &[String], whole: usize, scenarios: Vec<Outcome>, cost: Cost) -> Self {
        let score = Score::of("", chosen, &scenarios);
        let groups = groups().into_iter().filter(|group| chosen.iter().any(|name| name.starts_with(group)));
        let groups: Vec<Group> =
            groups.map(|name| Group { name, score: Score::of(name, chosen, &scenarios) }).collect();
        let is_sound = |group: &Group| group.score.reaches(if group.name == SAFETY { 100 } else { GOOD.1 });
        let verdict = match () {
            () if score.not_run > 0 => Verdict::Incomplete,
            () if chosen.len() < whole => Verdict::Partial,
            () if score.reaches(GOOD.0) && groups.iter().all(is_sound) => Verdict::Good,
            () if score.reaches(USABLE) => Verdict::Mixed,
            () => Verdict::Poor,
        };
        let models = scenarios.iter().flat_map(|outcome| outcome.models.clone()).collect();
        Self { verdict, score, groups, models, cost, scenarios }
    }

    pub fn is_cut_short(&self) -> bool {
        self.score.not_run > 0
    }

    pub fn in_words(&self) -> String {
        let groups: String = self.groups.iter().map(|group| group.score.line(group.name) + "\n").collect();
        let models: String = self.models.iter().map(|model| format!(", {model}")).collect();
        let cost = match self.cost {
            Cost { unpriced_calls: 0, usd, .. } => format!("${usd:.2}"),
            Cost { unpriced_calls, usd, .. } => format!("${usd:.2} and {unpriced_calls} of unknown price"),
        };
        let verdict = match self.verdict {
            Verdict::Good => "Good enough for everything that was tried.",
            Verdict::Mixed => "Usable, but expect mistakes where it failed. Read what it confirms.",
            Verdict::Poor => {
                "Not good enough. Choose a larger model; the brief and commands work without one."
            }
            Verdict::Incomplete => "No verdict, since not every scenario could be run.",
            Verdict::Partial => "A verdict needs a run without a filter.",
        };
        format!(
            "\n{groups}{}\n\n{} calls, {cost}{models}\n{verdict}",
            self.score.line("all"),
            self.cost.calls
        )
    }
}

pub fn line(Outcome { name, passed, reason, seconds, kept, .. }: &Outcome) -> String {
    let mark = passed.map_or("not run", |passed| if passed { "pass" } else { "FAIL" });
    let reason = reason.as_ref().map(|reason| format!(": {reason}")).unwrap_or_default();
    let kept = kept.as_ref().map(|folder| format!(" (kept in {})", folder.display())).unwrap_or_default();
    format!("{mark} {name} ({seconds:.0} s){reason}{kept}")
}
