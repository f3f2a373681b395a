//! `done` and `snooze` for the lines of a brief that are no loops.

use jiff::civil::Date;
use matins_attention::{OWN_TASK, Scene, own_task};
use matins_domain::text::Checkbox;
use matins_domain::{Failure, Id, Label, Mention, Result};
use matins_memory::{Memory, Page};
use matins_store::Reminder;

use super::Inverse;
use crate::App;

pub(crate) enum BriefLine {
    /// A box in `today.md`.
    OwnTask(Mention),
    /// A dated line of memory.
    Date(Mention),
    /// A repeating reminder on one day, today or tomorrow.
    Occurrence(Reminder, Date),
}

impl BriefLine {
    pub fn find(app: &App, scene: &Scene, id: Id) -> Result<Option<Self>> {
        let days = [0, 1].map(|ahead| scene.moment.local(scene.moment.day(ahead)).date());
        for reminder in scene.records.reminders(&scene.moment)?.into_iter().filter(|it| it.id != id) {
            if let Some(day) = days.into_iter().find(|day| reminder.id_on(*day) == id) {
                return Ok(Some(Self::Occurrence(reminder, day)));
            }
        }
        let jotted = app.jottings(scene)?.into_iter().find(|line| line.id == id);
        Ok(jotted.map(|line| if line.kind == OWN_TASK { Self::OwnTask(line) } else { Self::Date(line) }))
    }

    pub fn mention(&self) -> Mention {
        match self {
            Self::OwnTask(line) | Self::Date(line) => line.clone(),
            Self::Occurrence(reminder, _) => reminder.mention(),
        }
    }

    /// Gives what takes that back, unless there was nothing left to do.
    pub fn close(self, app: &App, scene: &Scene) -> Result<Option<Inverse>> {
        match self {
            Self::OwnTask(task) => tick(app, task.id),
            Self::Date(Mention { id, .. }) => {
                let earlier = scene.records.decision(id)?;
                scene.records.close_loops(&[id], scene.moment.now)?;
                Ok(Some(Inverse::Decision { id, earlier }))
            }
            Self::Occurrence(reminder, day) => pass_over(scene, reminder, day),
        }
    }
}

/// The series goes on.
pub(super) fn pass_over(scene: &Scene, reminder: Reminder, day: Date) -> Result<Option<Inverse>> {
    let next = scene.moment.local(reminder.timing.due(&scene.moment)).date();
    if next > day {
        return Ok(None);
    }
    if next < day {
        return Err(Failure::rephrase("that reminder is due once more before then, so nothing was done"));
    }
    let timing = reminder.timing.advanced(&scene.moment);
    scene.records.set_reminder(&Reminder { timing, ..reminder.clone() }, scene.moment.now)?;
    Ok(Some(Inverse::Reminder { id: reminder.id, earlier: Some(reminder) }))
}

fn tick(app: &App, id: Id) -> Result<Option<Inverse>> {
    let page = Page::parse("today")?;
    let is_meant = |task: &Checkbox| task.open && own_task(task.text, Label::default()).id == id;
    let write = |memory: &Memory| {
        let text = memory.read(&page)?.unwrap_or_default();
        let line = text.lines().find(|line| Checkbox::parse(line).as_ref().is_some_and(is_meant));
        let parts = line.and_then(|line| Some((line, line.split_once('[')?.0, line.split_once(']')?.1)));
        let (line, bullet, rest) = parts.ok_or_else(|| Failure::rephrase("that task has left today.md"))?;
        memory.replace(&page, line, Some(&format!("{bullet}[x]{rest}")))
    };
    app.write_memory(&[], write).map(|patch| Inverse::of_patches([patch]))
}
