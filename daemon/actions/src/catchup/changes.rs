//! What has changed since the owner last looked, as facts and in words.

use std::collections::BTreeMap;

use matins_attention::{Changes, Loop, LoopKind, Numbering, Scene};
use matins_domain::{Class, Id, Mention, Result};
use matins_memory::Memory;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::CaughtUp;
use crate::gate::Cleared;
use crate::{Action, Effect};

/// Under each heading.
const MOST_LINES: usize = 6;
const MOST_FOR_A_MODEL: usize = 12;

#[derive(Debug, Serialize, JsonSchema)]
pub struct Changed {
    pub since: String,
    /// All but the replies, in words.
    #[serde(skip_serializing_if = "String::is_empty")]
    pub text: String,
    pub opened: Vec<Loop>,
    pub closed: Vec<ChangedLine>,
    pub answers: Vec<ChangedLine>,
    pub events: Vec<ChangedLine>,
    /// How much other mail has come, by class.
    pub mail: BTreeMap<&'static str, usize>,
    /// All that are owed, new or not, most pressing first.
    pub replies: Vec<Loop>,
    /// Takes this as seen.
    #[serde(skip)]
    pub caught_up: CaughtUp,
}

#[derive(Debug, Serialize, JsonSchema)]
pub struct ChangedLine {
    pub id: Id,
    pub line: String,
    /// For an event: `added`, `moved` or `cancelled`.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub change: Option<&'static str>,
}

/// What changed since the owner last looked, and the replies they owe. /catchup walks them through those.
#[derive(Serialize, Deserialize, JsonSchema)]
pub struct Catchup {}

impl Action for Catchup {
    const NAME: &str = "catchup";
    const EFFECT: Effect = Effect::Read;
    type Output = Changed;

    fn run(self, cleared: &Cleared) -> Result<Changed> {
        let (app, scene) = (cleared.app, cleared.app.scene()?);
        let look = app.last_look(&scene)?;
        let mut changes = scene.changes_since(&look, &app.read_today(Memory::ticked))?;
        let mut replies = std::mem::take(&mut changes.open);
        let shows = |mention: &Mention| cleared.shows(&scene, &mention.label);
        replies.retain(|open| open.kind == LoopKind::Reply && shows(&open.mention()));
        changes.opened.retain(|open| shows(&open.mention()));
        changes.closed.retain(shows);
        changes.answers.retain(shows);
        changes.events.retain(|(_, mention)| shows(mention));
        changes.other_mail.retain(|(_, label)| cleared.shows(&scene, label));

        let counts =
            Class::ALL.map(|class| (class, changes.other_mail.iter().filter(|it| it.0 == class).count()));
        let counts: Vec<(Class, usize)> = counts.into_iter().filter(|(_, count)| *count > 0).collect();
        let since = scene.phrases.day_and_time(&scene.moment, look.at);
        let (text, numbers) = in_words(&scene, &since, &changes, &counts)?;

        let Changes { unsettled, opened, closed, answers, events, .. } = changes;
        let line = |change, Mention { id, line, .. }| ChangedLine { id, line, change };
        let mut changed = Changed {
            since: scene.moment.stamp(look.at),
            closed: closed.into_iter().map(|mention| line(None, mention)).collect(),
            answers: answers.into_iter().map(|mention| line(None, mention)).collect(),
            events: events.into_iter().map(|(change, mention)| line(Some(change), mention)).collect(),
            mail: counts.into_iter().map(|(class, count)| (class.name(), count)).collect(),
            text,
            opened,
            replies,
            caught_up: CaughtUp { loops: Some(unsettled) },
        };
        let is_for_a_model = cleared.mandate().is_some();
        for mention in numbers.about.mentions {
            cleared.names(Mention { place: mention.place.filter(|_| !is_for_a_model), ..mention });
        }
        if is_for_a_model {
            changed.shorten();
        }
        Ok(changed)
    }
}

impl Changed {
    fn shorten(&mut self) {
        self.text.clear();
        [&mut self.opened, &mut self.replies].into_iter().for_each(|loops| loops.truncate(MOST_FOR_A_MODEL));
        for lines in [&mut self.closed, &mut self.answers, &mut self.events] {
            lines.truncate(MOST_FOR_A_MODEL);
        }
    }
}

fn in_words(
    scene: &Scene,
    since: &str,
    changes: &Changes,
    counts: &[(Class, usize)],
) -> Result<(String, Numbering)> {
    let (phrases, mut numbers, mut parts) = (scene.phrases, Numbering::default(), Vec::new());
    let sections: [(&str, Vec<Mention>); 4] = [
        ("catchup_opened", changes.opened.iter().map(Loop::mention).collect()),
        ("catchup_answers", changes.answers.clone()),
        ("catchup_events", changes.events.iter().map(|(_, mention)| mention.clone()).collect()),
        ("catchup_closed", changes.closed.clone()),
    ];
    for (heading, mut shown) in sections.into_iter().filter(|(_, lines)| !lines.is_empty()) {
        let hidden = shown.split_off(shown.len().min(MOST_LINES)).len();
        let mut lines = vec![phrases.get(heading).to_owned()];
        lines.extend(shown.into_iter().map(|mention| match heading {
            "catchup_closed" => format!("- {}", mention.line),
            _ => numbers.line(mention),
        }));
        let more = if heading == "catchup_opened" { "more_loops" } else { "review_more" };
        lines.extend((hidden > 0).then(|| phrases.count(more, hidden)));
        parts.push(lines.join("\n"));
    }
    let counted = |(class, count): &(Class, usize)| {
        format!("{} {count}", phrases.get(&format!("class_{}", class.name())))
    };
    let counts = counts.iter().map(counted).collect::<Vec<_>>().join(" · ");
    parts.extend((!counts.is_empty()).then(|| phrases.say("catchup_mail", &[("text", &counts)])));
    let heading = if parts.is_empty() { "catchup_nothing" } else { "catchup_since" };
    parts.insert(0, phrases.say(heading, &[("when", since)]));
    // With a source out of date, "nothing" would be a guess.
    let problems = scene.problems()?.len();
    parts.extend((problems > 0).then(|| phrases.count("catchup_problems", problems)));
    Ok((parts.join("\n\n"), numbers))
}
