//! Tasks in repositories: starting one, and watching, steering, cancelling and rewinding it.

use axum::Router;
use axum::extract::Path;
use axum::routing::get;
use leptos::prelude::*;
use matins_actions::read::{Approvals, Waiting};
use matins_actions::tasks::{
    ListedRecipe, ListedTask, Recipes, ShowTask, ShownTask, TaskDiff, TaskState, TaskStep, Tasks,
    step_in_words,
};
use matins_domain::text::{head, one_line, printable};

use super::Routes;
use crate::failure::Page;
use crate::kit::draft::select;
use crate::kit::{Act, ApprovalCard, Difference, Empty, Heading, Rendered, Section, time};
use crate::visit::Visit;

/// The latest, in full. `matins task show` has all.
const MOST_STEPS: usize = 60;
const LONGEST_RESULT: usize = 1500;

pub fn routes() -> Routes {
    Router::new().route("/tasks", get(list)).route("/tasks/{id}", get(show))
}

async fn list(visit: Visit) -> Page {
    let (tasks, recipes, mut approvals, repositories) = visit
        .ask(|app| {
            let owner = app.as_owner();
            Ok((
                owner.perform(Tasks {})?,
                owner.perform(Recipes {})?,
                owner.perform(Approvals {})?,
                app.repositories(),
            ))
        })
        .await?;
    approvals.retain(|approval| ["task_start", "run_command"].contains(&approval.tool.as_str()));
    let repositories: Vec<String> =
        repositories.into_iter().map(|repository| repository.connection).collect();
    let start = match repositories.is_empty() {
        true => view! { <Empty icon="overlap" text="No repository is connected"><a class="button" href="/connections">"Connect one"</a></Empty> }.rendered(),
        false => start_form(&visit, repositories, recipes),
    };
    let earlier = (!tasks.is_empty()).then(|| {
        view! { <Section id="tasks" heading="Your tasks"><ul class="list">{tasks.iter().map(row).collect_view()}</ul></Section> }
    });
    let content = view! {
        <div class="narrow">
            <Heading title="Tasks" lede="Work on code, apart from your checkout. It ends in a branch, and nothing is pushed." />
            <section class="stack">{cards(approvals)} {start}</section>
            {earlier}
        </div>
    };
    Ok(visit.page("Tasks", content))
}

fn cards(approvals: Vec<Waiting>) -> AnyView {
    approvals.into_iter().map(|approval| view! { <ApprovalCard approval /> }).collect_view().rendered()
}

fn start_form(visit: &Visit, repositories: Vec<String>, mut recipes: Vec<ListedRecipe>) -> AnyView {
    recipes.retain(|recipe| recipe.problem.is_none());
    let twice = |name: String| (name.clone(), name);
    let recipes = recipes.into_iter().map(|recipe| twice(recipe.name)).collect();
    view! {
        <form id="start" class="card stack" method="post" action="/do/task_start" autocomplete="off">
            <input type="hidden" name="_form" value="start" />
            <div class="field">
                <label for="request">"What is to be done"</label>
                <input id="request" name="request" dir="auto" required value=visit.typed("start", "request")
                    placeholder="Find out why the build fails, and fix it" />
            </div>
            {select("repository".into(), "repository", "In", repositories.into_iter().map(twice).collect(), "")}
            {select("recipe".into(), "recipe", "As", recipes, "coder")}
            {visit.refusal("start").cloned().map(crate::kit::refusal)}
            <div class="row"><button class="primary">"Show what it may do"</button></div>
        </form>
    }
    .rendered()
}

fn row(task: &ListedTask) -> AnyView {
    let facts = [task.repository.clone(), time::short(&task.time), task.cost()].join(" · ");
    view! {
        <li>
            <a class="grow" href=format!("/tasks/{}", task.id)>
                <span class="line" dir="auto">{one_line(&task.request, 120)}</span><span class="small">{facts}</span>
            </a>
            <span class="badge">{task.state.name()}</span>
        </li>
    }
    .rendered()
}

async fn show(visit: Visit, Path(id): Path<String>) -> Page {
    let (ShownTask { task, steps }, diff, mut approvals) = visit
        .ask(move |app| {
            let (owner, id) = (app.as_owner(), Some(id));
            let shown = owner.perform(ShowTask { id: id.clone(), after: 0 })?;
            Ok((shown, owner.perform(TaskDiff { id }), owner.perform(Approvals {})?))
        })
        .await?;
    approvals.retain(|approval| Some(approval.id) == task.approval);
    let (id, with) = (task.id.to_string(), || [("id", task.id.to_string())]);
    let control = match task.state {
        TaskState::Done => ().rendered(),
        TaskState::Stopped | TaskState::Cancelled => {
            view! { <Act action="task_steer" with=with() label="Resume" /> }.rendered()
        }
        _ => view! { <Act action="task_cancel" with=with() label="Cancel" look="danger" /> }.rendered(),
    };
    let changes = match diff {
        Ok(diff) if diff.is_empty() => view! { <p class="small">"It has changed nothing."</p> }.rendered(),
        Ok(diff) => view! { <Difference unified=diff skipped=0 /> }.rendered(),
        Err(failure) => crate::kit::refusal(failure),
    };
    let latest =
        steps.iter().skip(steps.len().saturating_sub(MOST_STEPS)).map(|it| step(&id, it)).collect_view();
    let (title, lede) = (one_line(&task.request, 100), format!("As {}, from {}.", task.recipe, task.from));
    let (standing, placeholder) = (printable(&task.in_full()), "Leave the tests as they are");
    let steering = view! {
        <form id="steer" class="card adding" method="post" action="/do/task_steer" autocomplete="off">
            <input type="hidden" name="id" value=id.clone() />
            <div class="field">
                <label for="text">"Tell it something"</label>
                <input id="text" name="text" dir="auto" required placeholder=placeholder />
            </div>
            <button class="primary">"Send"</button>
        </form>
    }
    .rendered();
    let content = view! {
        <div class="narrow">
            <Heading title lede>{control}</Heading>
            <section class="stack">
                <div id="standing" class="card"><div class="verbatim" dir="auto">{standing}</div></div>
                {cards(approvals)}
                {steering}
            </section>
            <Section id="steps" heading="Steps"><ul class="list">{latest}</ul></Section>
            <Section id="changes" heading="Changes">{changes}</Section>
        </div>
    };
    Ok(visit.page("Task", content))
}

fn step(task: &str, step: &TaskStep) -> AnyView {
    let with = [("id", task.to_owned()), ("step#", (step.number - 1).to_string())];
    let rewind = (step.checkpoint.is_some() && !step.is_rewound).then(|| {
        view! { <Act action="task_rewind" with label="Rewind to before" about=format!("step {}", step.number) look="quiet" /> }
    });
    view! {
        <li id=format!("step-{}", step.number)>
            <details class="grow">
                <summary dir="auto">{step_in_words(step)}</summary>
                <div class="verbatim" dir="auto">{printable(head(&step.result, LONGEST_RESULT))}</div>
            </details>
            {rewind}
        </li>
    }
    .rendered()
}
