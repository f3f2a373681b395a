use matins_attention::{Loop, LoopKind, Scene};
use matins_domain::text::one_line;
use matins_domain::{Failure, Id, Mention, Result};
use matins_store::Reminder;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::told::{self, Press};
use super::{BriefLine, Confirmation, Inverse};
use crate::gate::{Cleared, Proposal};
use crate::{Action, Effect};

/// Mark an open item as done, or end a reminder.
#[derive(Serialize, Deserialize, JsonSchema)]
pub struct Done {
    /// Its id, not its number in a list
    pub id: String,
}

impl Action for Done {
    const NAME: &str = "done";
    const EFFECT: Effect = Effect::Standing;
    type Output = Confirmation;

    fn run(mut self, cleared: &Cleared) -> Result<Confirmation> {
        let scene = cleared.app.scene()?;
        if let Some(unchanged) = told::follow(cleared, &scene, Press::Done, &mut self.id)? {
            return Ok(unchanged);
        }
        let Target { id, what, thing } = Target::find(cleared, &scene, &self.id)?;
        if let Thing::Line(line) = thing {
            let inverse = line.close(cleared.app, &scene)?;
            return Ok(cleared.confirm(id, scene.phrases.say("closed", &[("what", &what)]), inverse));
        }
        let (phrase, inverse) = if let Thing::Reminder(reminder) = thing {
            scene.records.end_reminder(id, scene.moment.now)?;
            ("ended", Inverse::Reminder { id, earlier: Some(reminder) })
        } else if let Thing::Loop(Some(task @ Loop { kind: LoopKind::Task, .. })) = thing {
            let (remark, inverse) = crate::notes::close_task(cleared.app, &scene, &task)?;
            let text = format!("{}\n{remark}", scene.phrases.say("closed", &[("what", &what)]));
            return Ok(cleared.confirm(id, text, Some(inverse)));
        } else {
            let earlier = scene.records.decision(id)?;
            scene.records.close_loops(&[id], scene.moment.now)?;
            ("closed", Inverse::Decision { id, earlier })
        };
        Ok(cleared.confirm(id, scene.phrases.say(phrase, &[("what", &what)]), Some(inverse)))
    }

    fn propose(&mut self, cleared: &Cleared) -> Result<Proposal> {
        let target = Target::find(cleared, &cleared.app.scene()?, &self.id)?;
        self.id = target.id.to_string();
        let is_task = matches!(target.thing, Thing::Loop(Some(Loop { kind: LoopKind::Task, .. })));
        Ok(Proposal::local(format!(
            "Close{}: {}",
            if is_task { ", and tick its box" } else { "" },
            target.what
        )))
    }
}

/// What `done` and `snooze` act on.
pub(super) struct Target {
    pub id: Id,
    pub what: String,
    pub thing: Thing,
}

pub(super) enum Thing {
    Reminder(Reminder),
    /// `None` if it is not open just now.
    Loop(Option<Loop>),
    Line(BriefLine),
}

impl Target {
    /// By its own id, or by that of an item on which only this loop rests.
    pub fn find(cleared: &Cleared, scene: &Scene, typed: &str) -> Result<Self> {
        let id: Id = typed.parse()?;
        if let Some(reminder) = scene.records.reminder(id)? {
            cleared.require(scene, &reminder.mention().label)?;
            cleared.names(reminder.mention());
            return Ok(Self { id, what: one_line(&reminder.text, 80), thing: Thing::Reminder(reminder) });
        }
        if let Some(mention) = scene.records.matter(id)?.map(|matter| scene.mention_of_matter(&matter)) {
            cleared.require(scene, &mention.label)?;
            cleared.names(mention.clone());
            return Ok(Self { id, what: mention.line, thing: Thing::Loop(None) });
        }
        if let Some(line) = BriefLine::find(cleared.app, scene, id)? {
            let mention = Mention { id, ..line.mention() };
            let what = one_line(&mention.line, 80);
            cleared.require(scene, &mention.label)?;
            cleared.names(mention);
            return Ok(Self { id, what, thing: Thing::Line(line) });
        }
        let mut loops = scene.focused_on(id)?.undecided_loops(&scene.snoozes()?)?;
        loops.retain(|open| open.id == id || open.sources.contains(&id));
        let cause = match (loops.pop(), loops.len()) {
            (Some(open), 0) => {
                cleared.names(open.mention());
                return Ok(Self { id: open.id, what: open.line.clone(), thing: Thing::Loop(Some(open)) });
            }
            (None, _) if id.is_of_a_loop() => {
                if scene.spheres().only().is_some() {
                    let all = cleared.context.app.scene()?.undecided_loops(&scene.snoozes()?)?;
                    all.iter()
                        .filter(|open| open.id == id)
                        .try_for_each(|open| cleared.require(scene, &open.label()))?;
                }
                let what = scene.phrases.get("loop_not_open").to_owned();
                return Ok(Self { id, what, thing: Thing::Loop(None) });
            }
            (None, _) if scene.index.item(id)?.is_some() => {
                format!("no loop rests on the item {id}, so nothing is open")
            }
            (None, _) => format!("no loop or reminder has the id \"{id}\""),
            (Some(_), others) => format!("the item {id} is part of {} loops", others + 1),
        };
        Err(Failure::fix(cause).with_fix(
            "`matins loops` and `matins reminders`, or /loops and /reminders in a chat, list them.",
        ))
    }
}
