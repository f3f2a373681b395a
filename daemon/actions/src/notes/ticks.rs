//! Closing a task ticks the box that it came from.

use matins_attention::{Loop, LoopKind, Scene};
use matins_domain::{Details, Failure, Id, Operation, Receipt, Remedy, Result, Task};
use matins_memory::Memory;
use matins_store::Decision;
use serde::{Deserialize, Serialize};

use super::take_in;
use crate::App;
use crate::change::{Done, Inverse};
use crate::outward::{apply, undone};

/// The Tasks plugin makes the next of such a task only when it ticks the box itself.
const REPEATS: char = '🔁';

/// What takes a task's `done` back. Its JSON form is stored.
#[derive(Debug, Clone, Serialize, Deserialize)]
pub(crate) struct Ticked {
    id: Id,
    earlier: Option<Decision>,
    /// The connection, and what unticks the box, if it could be ticked.
    untick: Option<(String, Operation)>,
}

/// The loop is closed whatever becomes of its box. Gives a line on that.
pub(crate) fn close_task(app: &App, scene: &Scene, open: &Loop) -> Result<(String, Inverse)> {
    let (id, earlier) = (open.id, scene.records.decision(open.id)?);
    scene.records.close_loops(&[id], scene.moment.now)?;
    scene.keep_for_reviews(open)?;
    let (remark, untick) = match tick(app, scene, open) {
        Ok((page, untick)) => (scene.phrases.say("box_ticked", &[("page", &page)]), untick),
        Err(failure) => (scene.phrases.say("box_not_ticked", &[("why", &failure.cause)]), None),
    };
    Ok((remark, Inverse::Ticked(Box::new(Ticked { id, earlier, untick }))))
}

fn tick(app: &App, scene: &Scene, open: &Loop) -> Result<(String, Option<(String, Operation)>)> {
    let note = open.sources.first().map(|id| scene.index.item(*id)).transpose()?.flatten();
    let note = note.filter(|note| matches!(note.details, Details::Note(_)));
    let place = note.map(|note| scene.index.locations(&note)).transpose()?.unwrap_or_default().pop();
    let (connection, place) = place.ok_or_else(|| Failure::fix("it is not in a folder of notes"))?;
    if open.title.contains(REPEATS) {
        return Err(Failure::fix("it repeats, and only a tick in Obsidian makes the next one"));
    }
    let task = Task { text: open.title.clone(), due: open.due };
    let receipt = apply(app, &connection, &Operation::Tick { key: place.key.clone(), task })?;
    take_in(app, &connection, &place.key);
    match receipt {
        Receipt::Done { inverse, .. } => Ok((place.key, inverse.map(|inverse| (connection, inverse)))),
        Receipt::Unknown(failure) => Err(failure),
    }
}

impl Ticked {
    /// Gives a remark if the owner has changed the box since.
    pub(crate) fn take_back(self, app: &App) -> Result<Option<String>> {
        let mut remark = None;
        if let Some((connection, operation @ Operation::Untick { key, .. })) = &self.untick {
            match apply(app, connection, operation).and_then(undone) {
                Ok(()) => take_in(app, connection, key),
                Err(failure) if failure.remedy == Remedy::Rephrase => {
                    remark = Some(app.scene()?.phrases.say("box_stays", &[("why", &failure.cause)]));
                }
                Err(failure) => return Err(failure),
            }
        }
        // Or else that tick would close it again.
        if app.read_today(Memory::ticked).contains(&self.id) {
            app.write_memory(&[], |memory| memory.untick(self.id))?;
        }
        app.records.restore_decision(self.id, self.earlier.as_ref()).map(|()| remark)
    }
}

impl App {
    /// A tick in `today.md` is the owner's `done`.
    pub fn pass_on_ticks(&self) -> Result<()> {
        let (ticked, closed) = (self.read_today(Memory::done), self.records.closed_loops()?);
        if ticked.iter().all(|id| closed.contains(id)) {
            return Ok(());
        }
        let tasks = self.scene()?.loops(&[])?.into_iter().filter(|open| open.kind == LoopKind::Task);
        tasks
            .filter(|open| ticked.contains(&open.id))
            .try_for_each(|open| self.as_owner().perform(Done { id: open.id.into() }).map(drop))
    }
}
