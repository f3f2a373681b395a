//! What a delegated list of the owner's tasks still has open.

use matins_domain::{Details, Id, Label, Result};
use matins_store::Stored;

use super::{Loop, LoopKind};
use crate::Scene;

pub(super) fn loops(scene: &Scene) -> Result<Vec<Loop>> {
    let mut open = scene.index.flagged_records()?;
    open.retain(|item| item.known_at <= scene.until());
    Ok(open.iter().filter_map(|item| record_loop(scene, item)).collect())
}

fn record_loop(scene: &Scene, item: &Stored) -> Option<Loop> {
    let Details::Record(record) = &item.details else { return None };
    let values = [("name", &**item.connections.first()?), ("title", &scene.phrases.title(&item.title))];
    let what = scene.phrases.say("record_open", &values);
    let overdue = record.due.map(|due| scene.moment.days_since(due));
    let with_due = |due| {
        let phrase = if overdue > Some(0) { "with_overdue" } else { "with_due" };
        scene.phrases.say(phrase, &[("what", &what), ("when", &scene.phrases.day(&scene.moment, due))])
    };
    let idle = scene.moment.days_since(scene.moment.local(item.time).date());
    Some(Loop {
        id: Id::of_loop(&["assigned", &item.id.to_string()]),
        kind: LoopKind::Assigned,
        title: item.title.clone(),
        sources: vec![item.id],
        line: record.due.map_or_else(|| what.clone(), with_due),
        quote: None,
        due: record.due,
        person: None,
        adjustment: None,
        witness: None,
        is_timeless: false,
        since: item.known_at,
        weight: match overdue {
            Some(days @ 0..) => (74 - 4 * days).max(32),
            _ => 42 - idle.clamp(0, 20),
        },
        is_pressing: false,
        connections: item.connections.clone(),
        quoted: Label::default(),
    })
}
