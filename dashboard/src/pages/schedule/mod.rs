//! Schedule: reminders and routines in words, with their next and last runs.

mod reminders;
mod routine;
mod routines;
mod time_off;
mod travel;

use axum::extract::Query;
use axum::routing::{get, post};
use leptos::prelude::*;
use matins_actions::read::{Paused, Plans, RoutineKind, Timetable};

use super::Routes;
use crate::failure::Page;
use crate::kit::{Act, Empty, Heading, Icon, Rendered, Section, Wish, time};
use crate::visit::Visit;

const MOST_REMINDERS: usize = 20;
const PAUSES: [(&str, &str); 4] = [
    ("in 2 hours", "For 2 hours"),
    ("tomorrow", "Until tomorrow"),
    ("in 1 week", "For a week"),
    ("", "Until I resume"),
];

pub fn routes() -> Routes {
    Routes::new()
        .route("/schedule", get(show))
        .route("/schedule/run", post(routine::run))
        .route("/schedule/routines/{name}", get(routine::show))
}

async fn show(visit: Visit, Query(wish): Query<Wish>) -> Page {
    let (mut plans, away) =
        visit.ask(|app| Ok((app.as_owner().perform(Timetable {})?, travel::read(app)?))).await?;
    let more = wish.cut(&mut plans.reminders, MOST_REMINDERS, "/schedule?all");
    let (built_in, own, follow_ups) = (
        routines::list(&plans, RoutineKind::BuiltIn),
        routines::list(&plans, RoutineKind::Own),
        routines::list(&plans, RoutineKind::FollowUp),
    );
    let own = own.unwrap_or_else(|| {
        view! { <Empty icon="waiting" text="None yet. A routine has a model look into something on a schedule, and report" /> }.rendered()
    });
    let (reminders, new_reminder) = (reminders::list(&plans), reminders::new(&visit));
    let (new_routine, is_refused) = (routine::form(&visit, None), visit.refusal(routine::FORM).is_some());
    let adding = view! { <details id="add-routine" class="adder" open=is_refused><summary class="button">"New routine"</summary>{new_routine}</details> };
    let (pause, notices) = (plans.pause.is_none().then(pause_menu), notices(&plans));
    let travel = travel::sections(&visit, away);
    Ok(visit.page("Schedule", view! {
        <div class="schedule">
            <Heading title="Schedule"><div class="row"><a class="button" href="/schedule/free">"Find a time"</a>{time_off::menu(&plans)}{pause}</div></Heading>
            {notices}
            <Section id="reminders" heading="Reminders"><div class="stack">{new_reminder} {reminders} {more}</div></Section>
            <Section id="built-in" heading="Built in">{built_in}</Section>
            <Section id="own" heading="Your routines"><div class="stack">{own} {adding.rendered()}</div></Section>
            {follow_ups.map(|list| view! { <Section id="follow-ups" heading="Follow-ups">{list}</Section> })}
            {travel}
        </div>
    }))
}

fn pause_menu() -> AnyView {
    let pauses = PAUSES
        .map(|(until, label)| view! { <Act action="pause" with=[("until", until.to_owned())] label /> });
    view! { <details class="menu" id="pause-all"><summary class="button">"Pause everything"</summary><div>{pauses}</div></details> }.rendered()
}

fn until(pause: &Paused, now: &str) -> String {
    pause
        .until
        .as_ref()
        .map_or_else(|| "until you resume".to_owned(), |until| format!("until {}", time::near(until, now)))
}

/// What keeps things from running as planned.
fn notices(plans: &Plans) -> AnyView {
    let notice = |icon: &'static str, text: String, way: AnyView| {
        view! { <div class="notice"><Icon name=icon /><p>{text}</p>{way}</div> }
    };
    let connect = || view! { <a class="button" href="/connections">"Connect one"</a> }.rendered();
    let paused = plans.pause.as_ref().map(|pause| {
        let text =
            format!("Everything is paused {}. Reminders and answers still come.", until(pause, &plans.now));
        notice("waiting", text, view! { <Act action="resume" label="Resume everything" /> }.rendered())
    });
    let no_channel = (!plans.has_channel).then(|| {
        notice(
            "chat",
            "No chat app is connected, so reminders wait, and only the reviews run by themselves.".to_owned(),
            connect(),
        )
    });
    let needs_model = plans.routines.iter().any(|routine| routine.kind != RoutineKind::BuiltIn);
    let no_model = (needs_model && !plans.has_model).then(|| {
        notice(
            "plug",
            "No model is connected, so your routines only send you their own text.".to_owned(),
            connect(),
        )
    });
    view! { <div class="stack" id="notices">{paused} {time_off::notice(plans)} {no_channel} {no_model}</div> }
        .rendered()
}
