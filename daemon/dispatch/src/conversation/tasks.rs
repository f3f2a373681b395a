//! `/task`: hands work off, and looks after it.

use matins_actions::tasks::{
    CancelTask, RewindTask, ShowTask, StartTask, SteerTask, TaskDiff, Tasks, step_in_words,
};
use matins_actions::{App, Context};
use matins_domain::text::head;
use matins_domain::{Failure, Id, Result};

use super::commands::{MOST_LINES, change, show};
use super::reference::first_word;
use super::response::Response;
use crate::wording::paragraphs;

const STEPS_SHOWN: usize = 8;
const LONGEST_DIFF: usize = 12_000;

pub(super) fn command(app: &App, owner: Context, typed: &str) -> Result<Response> {
    let (verb, rest) = first_word(typed);
    let (id, words) = first_word(rest);
    // "/task show why it fails" is a request.
    let is_id =
        id.parse::<Id>().is_ok_and(|parsed| id.contains(char::is_numeric) || app.task(parsed).is_ok());
    let (named, id) = (is_id.then(|| id.to_owned()), id.to_owned());
    match verb.to_lowercase().as_str() {
        "" | "list" if rest.is_empty() => show(owner, Tasks {}, |tasks| {
            let none = tasks.is_empty().then(|| "There is no task. /task WHAT TO DO starts one.".to_owned());
            tasks.iter().take(MOST_LINES).map(ToString::to_string).chain(none).collect::<Vec<_>>().join("\n")
        }),
        "show" if is_id || rest.is_empty() => show(owner, ShowTask { id: named, after: 0 }, |shown| {
            let latest = shown.steps.iter().skip(shown.steps.len().saturating_sub(STEPS_SHOWN));
            paragraphs(&[shown.task.in_full(), latest.map(step_in_words).collect::<Vec<_>>().join("\n")])
        }),
        "diff" if is_id || rest.is_empty() => show(owner, TaskDiff { id: named }, |diff| match diff.len() {
            0 => "It has changed nothing.".to_owned(),
            1..=LONGEST_DIFF => diff,
            _ => format!("{}\n… `matins task diff` has the rest.", head(&diff, LONGEST_DIFF)),
        }),
        "steer" | "resume" if is_id || rest.is_empty() => {
            change(owner, SteerTask { id, text: words.to_owned(), budget_usd: None })
        }
        "cancel" if is_id || rest.is_empty() => change(owner, CancelTask { id }),
        "rewind" if is_id => {
            let step = words
                .parse()
                .map_err(|_| Failure::rephrase("name a step by its number, as /task show has it"))?;
            change(owner, RewindTask { id, step })
        }
        _ => {
            let asked = owner.perform(request(app, typed))?.name.parse()?;
            Ok(Response::asking_for(app.records.approval(asked)?.into_iter().collect()))
        }
    }
}

/// It may begin with `in REPOSITORY:` and with `as RECIPE:`.
fn request(app: &App, typed: &str) -> StartTask {
    let mut start = StartTask { request: typed.to_owned(), ..StartTask::default() };
    let Some((preface, request)) = typed.split_once(':') else { return start };
    let (words, repositories): (Vec<&str>, _) = (preface.split_whitespace().collect(), app.repositories());
    for pair in words.chunks(2) {
        match pair {
            ["in", name] if repositories.iter().any(|known| known.connection == *name) => {
                start.repository = Some((*name).to_owned());
            }
            ["as", name] => start.recipe = Some((*name).to_owned()),
            _ => return StartTask { request: start.request, ..StartTask::default() },
        }
    }
    StartTask { request: request.to_owned(), ..start }
}
