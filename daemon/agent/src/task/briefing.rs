//! What a task's session begins with: the request, the repository's instructions, and the steps so far.
//! So a restart, a rewind, the owner's steering and a transcript that has grown long are all one case.

use matins_actions::App;
use matins_domain::Result;
use matins_domain::text::{head, of_file, one_line};
use matins_store::{Actor, Task, TaskStep};

const LONGEST_INSTRUCTIONS: usize = 20_000;
/// For the latest steps in full. Earlier ones get a line each.
const ROOM_FOR_STEPS: usize = 24_000;
const MOST_STEPS: usize = 150;

pub(super) fn of(app: &App, task: &Task) -> Result<String> {
    let worktree = app.worktree(task);
    let mut parts = vec![format!("The repository is {}, at {}.", task.repository, task.from)];
    let instructions = worktree.text("AGENTS.md").ok().and_then(|text| of_file(text.as_bytes()));
    parts
        .extend(instructions.map(|text| format!("[AGENTS.md]\n{}", head(text.trim(), LONGEST_INSTRUCTIONS))));
    let nested = worktree.nested_instructions()?;
    parts.extend(
        (!nested.is_empty()).then(|| format!("Before you work in its folder, read: {}", nested.join(", "))),
    );
    parts.push(format!("[The task]\n{}", task.request));

    let mut steps = app.records.task_steps(task.id, 0)?;
    steps.retain(|step| !step.is_rewound && step.actor != Actor::Helper);
    let (owners, own): (Vec<_>, Vec<_>) = steps.iter().partition(|step| step.actor == Actor::Owner);
    let mut used = 0;
    let in_words = |step: &&TaskStep| {
        let (call, result) = (format!("{} {}", step.tool, step.arguments), &step.result);
        used += call.len() + result.len();
        match step.tool.as_str() {
            "" if used <= ROOM_FOR_STEPS => format!("{}. You wrote: {}", step.number, head(result, 2000)),
            "" => format!("{}. You wrote: {}", step.number, one_line(result, 200)),
            _ if used <= ROOM_FOR_STEPS => format!("{}. {call}\n{result}", step.number),
            _ => format!("{}. {} → {}", step.number, one_line(&call, 120), one_line(result, 80)),
        }
    };
    let mut lines: Vec<String> = own.iter().rev().take(MOST_STEPS).map(in_words).collect();
    lines.reverse();
    parts.extend(
        (!lines.is_empty()).then(|| format!("[Your steps so far. Go on from there]\n{}", lines.join("\n"))),
    );
    parts.extend(
        owners
            .iter()
            .map(|step| format!("[The owner added, after step {}]\n{}", step.number - 1, step.result)),
    );
    Ok(parts.join("\n\n"))
}
