//! Due tasks in notes, and colleagues' changes to files that the owner is editing.

use std::collections::HashSet;

use matins_domain::text::one_line;
use matins_domain::{Details, Id, Label, Result};
use matins_store::{DueTask, Stored};

use super::{Loop, LoopKind, name};
use crate::Scene;

const FILES_NAMED: usize = 3;

pub(super) fn tasks(scene: &Scene) -> Result<Vec<Loop>> {
    let date = |time| scene.moment.local(time).date();
    let tasks = scene.index.tasks_due(date(scene.earliest_horizon()), scene.moment.today())?;
    let current = tasks.into_iter().filter(|task| task.due >= date(scene.horizon(&task.note)));
    let mut current: Vec<DueTask> = current.collect();
    current.sort_by(|one, other| {
        (&one.text, one.due, &one.note.title).cmp(&(&other.text, other.due, &other.note.title))
    });
    let mut loops: Vec<Loop> = Vec::new();
    let mut was_in_daily_note = false;
    for task in current {
        // Some plugins copy what is unticked into each new daily note. The latest has the box that counts.
        let is_in_daily_note = !matins_prose::dates(&task.note.title).is_empty();
        let open = task_loop(scene, task);
        match loops.last_mut().filter(|last| (&last.title, last.due) == (&open.title, open.due)) {
            Some(last) if was_in_daily_note && is_in_daily_note && last.connections == open.connections => {
                last.sources.splice(..0, open.sources);
            }
            _ => loops.push(open),
        }
        was_in_daily_note = is_in_daily_note;
    }
    Ok(loops)
}

fn task_loop(scene: &Scene, DueTask { note, text, due }: DueTask) -> Loop {
    let overdue = scene.moment.days_since(due);
    let phrase = if overdue == 0 { "task" } else { "task_overdue" };
    let (title, when) = (scene.phrases.title(&text), scene.phrases.day(&scene.moment, due));
    Loop {
        id: Id::of_loop(&["task", &note.id.to_string(), &text, &due.to_string()]),
        kind: LoopKind::Task,
        title: text,
        sources: vec![note.id],
        line: scene.phrases.say(phrase, &[("title", &title), ("when", &when)]),
        due: Some(due),
        person: None,
        adjustment: None,
        witness: None,
        is_timeless: false,
        quote: None,
        since: note.known_at,
        weight: (74 - 4 * overdue).max(32),
        is_pressing: false,
        connections: note.connections,
        quoted: Label::default(),
    }
}

pub(super) fn overlaps(scene: &Scene) -> Result<Vec<Loop>> {
    let mut loops = Vec::new();
    for item in scene.index.branches()? {
        let Details::Branch(branch) = &item.details else { continue };
        let editing: HashSet<&String> = branch.editing.iter().collect();
        let mut commits = Vec::new();
        let mut files = Vec::new();
        for id in branch.incoming.iter().filter(|_| !editing.is_empty()) {
            let Some(incoming) = scene.index.item(*id)? else { continue };
            let Details::Commit(commit) = &incoming.details else { continue };
            let shared: Vec<String> =
                commit.files.iter().filter(|file| editing.contains(file)).cloned().collect();
            if !commit.own
                && !shared.is_empty()
                && (scene.horizon(&incoming)..=scene.until()).contains(&incoming.known_at)
            {
                files.extend(shared);
                commits.push(incoming);
            }
        }
        commits.sort_by_key(|commit| std::cmp::Reverse(commit.known_at));
        files.sort();
        files.dedup();
        loops.extend(
            overlap_loop(scene, &branch.repository, &commits, &files)
                .map(|open| Loop { witness: Some(item.id), ..open }),
        );
    }
    Ok(loops)
}

/// One loop for a clone, named after the newest commit.
fn overlap_loop(scene: &Scene, repository: &str, commits: &[Stored], files: &[String]) -> Option<Loop> {
    let newest = commits.first()?;
    let mut named = files.iter().take(FILES_NAMED).cloned().collect::<Vec<_>>().join(", ");
    if files.len() > FILES_NAMED {
        named += &format!(" +{}", files.len() - FILES_NAMED);
    }
    let title = format!("{named} ({repository})");
    let who = newest.from.as_ref().map(name).unwrap_or_default();
    Some(Loop {
        id: Id::of_loop(&["overlap", repository, &newest.id.to_string()]),
        kind: LoopKind::Overlap,
        line: scene.phrases.say("overlap", &[("who", &who), ("title", &one_line(&title, 90))]),
        title,
        sources: commits.iter().map(|commit| commit.id).collect(),
        due: None,
        person: None,
        adjustment: None,
        witness: None,
        is_timeless: false,
        quote: Some(matins_prose::shorten(&newest.title, 200)),
        since: newest.known_at,
        weight: 56,
        is_pressing: true,
        connections: newest.connections.clone(),
        quoted: Label::default(),
    })
}
