//! The layout of a review, on its page and in its message.

use matins_actions::{Change, Lines};
use matins_attention::review::{Fact, Review};
use matins_attention::{Numbering, Scene};
use matins_domain::{Label, Mention, Message, days, kind, shifted};
use matins_store::{Audited, Outgoing};

use crate::wording::{confirmations, paragraphs, undo_button, undoable};

pub(super) const LINES_ON_A_PAGE: usize = 40;
const LINES_IN_A_MESSAGE: usize = 6;

pub(super) struct Report {
    pub review: Review,
    pub filed: Lines,
    pub entry: Lines,
    /// To projects, the roadmap and follow-ups.
    pub changes: Vec<Audited>,
    pub lessons: Vec<Audited>,
    pub session: Option<i64>,
}

/// Each heading that has anything under it, with so many of its lines and a count of the rest.
pub(super) fn sections(
    scene: &Scene,
    review: &Review,
    filed: &Lines,
    most: usize,
) -> Vec<(&'static str, Lines)> {
    let line = |mention: &Mention| (mention.line.clone(), mention.label.clone());
    let lines = |facts: &[Fact]| facts.iter().map(|fact| line(&fact.mention)).collect();
    let all = [
        ("review_done", lines(&review.done)),
        ("review_carried", lines(&review.carried)),
        ("review_points", review.points.iter().map(line).collect()),
        ("review_filed", filed.clone()),
    ];
    let shorten = |(heading, mut lines): (&'static str, Lines)| {
        let hidden = lines.split_off(lines.len().min(most)).len();
        lines.extend((hidden > 0).then(|| (scene.phrases.count("review_more", hidden), Label::default())));
        (scene.phrases.get(heading), lines)
    };
    all.into_iter().filter(|(_, lines)| !lines.is_empty()).map(shorten).collect()
}

impl Report {
    pub fn is_empty(&self) -> bool {
        self.review.done.len() + self.review.carried.len() + self.filed.len() + self.changes.len() == 0
    }

    pub fn message(&self, scene: &Scene, key: &str, asked: bool) -> Outgoing {
        let (phrases, review) = (scene.phrases, &self.review);
        let sections = sections(scene, review, &self.filed, LINES_IN_A_MESSAGE);
        let mut numbers = Numbering::default();
        let shown = review.carried.iter().take(LINES_IN_A_MESSAGE);
        let mut carried =
            shown.map(|fact| numbers.line(fact.mention.clone())).collect::<Vec<_>>().into_iter();
        let mut about = numbers.about;
        let lines = sections.iter().flat_map(|(_, lines)| lines).chain(&self.entry);
        let changed = self.changes.iter().chain(&self.lessons).map(|change| &change.label);
        lines.map(|(_, label)| label).chain(changed).for_each(|label| about.label.absorb(label));
        about.session = self.session.or(self.lessons.first().and_then(|lesson| lesson.session));

        let mut parts = vec![scene.review_title(review.period)];
        parts.extend(self.entry.iter().map(|(line, _)| line.replace('\\', "")));
        parts.extend(sections.iter().map(|(heading, lines)| {
            lines.iter().fold((*heading).to_owned(), |text, (line, _)| {
                let numbered = if *heading == phrases.get("review_carried") { carried.next() } else { None };
                format!("{text}\n{}", numbered.unwrap_or_else(|| format!("- {line}")))
            })
        }));
        parts.extend(sections.is_empty().then(|| phrases.get("review_empty").to_owned()));
        let [changes, lessons] = [&self.changes, &self.lessons]
            .map(|entries| entries.iter().cloned().map(Change::from).collect::<Vec<_>>());
        parts.extend(with_undo(scene, &changes));
        parts.extend(
            with_undo(scene, &lessons).map(|text| format!("{}\n{text}", phrases.get("review_learned"))),
        );

        let mut message = Message::new(kind::REVIEW, key, paragraphs(&parts));
        message.buttons.extend(undo_button(phrases, if lessons.is_empty() { &changes } else { &lessons }));
        let now = scene.moment.now;
        Outgoing { asked, ..Outgoing::new(message, about, now, shifted(now, days(2))) }
    }
}

/// Not every channel has buttons.
fn with_undo(scene: &Scene, changes: &[Change]) -> Option<String> {
    let ids = undoable(changes);
    let undo = scene.phrases.say("review_undo", &[("command", &format!("/undo {}", ids.join(" ")))]);
    (!ids.is_empty()).then(|| format!("{}\n{undo}", confirmations(changes)))
}
