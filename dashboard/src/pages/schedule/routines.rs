//! Routines as rows, each with what can be done about it.

use leptos::prelude::*;
use matins_actions::read::{Plans, RoutineKind, Scheduled};
use matins_domain::text::one_line;

use crate::kit::{Act, Menu, Rendered, encoded, time, words};

pub fn list(plans: &Plans, kind: RoutineKind) -> Option<AnyView> {
    let of_kind = plans.routines.iter().filter(|routine| routine.kind == kind);
    let rows: Vec<AnyView> = of_kind.map(|routine| row(routine, plans)).collect();
    (!rows.is_empty()).then(|| view! { <ul class="list routines">{rows}</ul> }.rendered())
}

pub fn address(name: &str) -> String {
    format!("/schedule/routines/{}", encoded(name))
}

pub fn title(routine: &Scheduled) -> String {
    match routine.kind {
        RoutineKind::BuiltIn => words::process(&routine.name),
        RoutineKind::Own => words::capital(&routine.name.replace('-', " ")),
        RoutineKind::FollowUp => one_line(&routine.prompt, 80),
    }
}

pub fn rhythm(routine: &Scheduled) -> String {
    let otherwise = if routine.kind == RoutineKind::BuiltIn { "switched off" } else { "once" };
    words::capital(routine.rhythm.as_deref().unwrap_or(otherwise))
}

/// The next run and the last.
pub fn runs(routine: &Scheduled, plans: &Plans) -> AnyView {
    let near = |stamp: &str| time::near(stamp, &plans.now);
    let next = match (routine.pause.as_ref().or(plans.pause.as_ref()), &routine.next) {
        (Some(pause), _) => format!("paused {}", super::until(pause, &plans.now)),
        (None, next) => next.as_deref().map_or_else(|| "none".to_owned(), near),
    };
    let last = routine.runs.first().map(|run| {
        let mishap = ["failed", "skipped", "paused"].into_iter().find(|word| run.outcome.starts_with(word));
        near(&run.time) + &mishap.map(|word| format!(" ({word})")).unwrap_or_default()
    });
    let [next, last] = [next, last.unwrap_or_else(|| "not yet".to_owned())].map(|text| words::capital(&text));
    view! { <dl class="facts runs"><dt>"Next"</dt><dd>{next}</dd><dt>"Last"</dt><dd>{last}</dd></dl> }
        .rendered()
}

pub fn badges(routine: &Scheduled) -> AnyView {
    let paused = routine.pause.as_ref().map(|_| view! { " "<span class="badge accent">"Paused"</span> });
    let skip = |day: &jiff::civil::Date| view! { " "<span class="badge">{day.strftime("Skips %a %-d %b").to_string()}</span> };
    (paused, routine.skips.iter().take(3).map(skip).collect_view()).rendered()
}

pub fn run_now(routine: &Scheduled, look: &'static str) -> AnyView {
    view! { <Act action="/schedule/run" with=[("routine", routine.name.clone())] label="Run now" about=title(routine) look /> }.rendered()
}

/// Skipping and pausing, for what repeats.
pub fn holds(routine: &Scheduled) -> AnyView {
    if routine.rhythm.is_none() {
        return ().rendered();
    }
    let named = || ("routine", routine.name.clone());
    let skip = routine.next_day.map(|day| {
        // A skip is of a day, and the check runs many times in one.
        let label = match routine.name.as_str() {
            "check" => day.strftime("Skip all of %A").to_string(),
            _ => "Skip the next run".to_owned(),
        };
        view! { <Act action="skip" with=[named(), ("day", day.to_string())] label about=title(routine) /> }
    });
    let (action, label) =
        if routine.pause.is_some() { ("routine_resume", "Resume") } else { ("routine_pause", "Pause") };
    view! { {skip} <Act action with=[named()] label about=title(routine) /> }.rendered()
}

fn row(routine: &Scheduled, plans: &Plans) -> AnyView {
    let (address, title, is_own) = (address(&routine.name), title(routine), routine.kind == RoutineKind::Own);
    let remove = (routine.kind != RoutineKind::BuiltIn).then(|| {
        view! { <Act action="routine_remove" with=[("name", routine.name.clone())] label="Remove" about=title.clone() look="danger" /> }
    });
    let details = view! { <a href=address.clone()>{if is_own { "Edit, and earlier runs" } else { "Earlier runs" }}</a> };
    let (holds, about) = (holds(routine), title.clone());
    let menu = view! { <Menu about>{holds} {details} {remove}</Menu> }.rendered();
    view! {
        <li id=format!("routine-{}", routine.name)>
            <a class="grow" href=address>
                <span><strong class="line" dir="auto">{title}</strong>{badges(routine)}</span>
                <span class="small">{rhythm(routine)}</span>
            </a>
            {runs(routine, plans)} {run_now(routine, "")} {menu}
        </li>
    }
    .rendered()
}
