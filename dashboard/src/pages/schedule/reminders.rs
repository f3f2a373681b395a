//! Reminders that are still to come, and the form for a new one.

use jiff::ToSpan;
use jiff::civil::DateTime;
use leptos::prelude::*;
use matins_actions::read::{PlannedReminder, Plans};
use matins_domain::text::one_line;

use crate::kit::Rendered;
use crate::kit::draft::Draft;
use crate::kit::{Act, Empty, Icon, Menu, time, words};
use crate::visit::Visit;

/// In hours after it would have been due.
const SNOOZES: [(i64, &str); 3] = [(1, "an hour"), (24, "a day"), (7 * 24, "a week")];

pub fn new(visit: &Visit) -> AnyView {
    let draft = Draft { visit, id: "new-reminder" };
    let fields = [
        draft.input("text", "Remind me to", "", "Call the dentist"),
        draft.input("when", "When", "", "Friday at 5pm"),
    ];
    draft.form(
        "remind",
        "card adding",
        (fields, view! { <button class="primary">"Add reminder"</button> }, draft.error()),
    )
}

pub fn list(plans: &Plans) -> AnyView {
    if plans.reminders.is_empty() {
        return view! { <Empty icon="check" text="No reminders are waiting" /> }.rendered();
    }
    view! { <ul class="list" id="reminder-list">{plans.reminders.iter().map(|reminder| row(reminder, &plans.now)).collect_view()}</ul> }.rendered()
}

fn row(PlannedReminder { id, text, due, rhythm }: &PlannedReminder, now: &str) -> AnyView {
    let when = match rhythm {
        Some(rhythm) => format!("{} · next {}", words::capital(rhythm), time::near(due, now)),
        None => words::capital(&time::near(due, now)),
    };
    let [due, now] = [due, now].map(|stamp| stamp.parse::<DateTime>().unwrap_or_default());
    let snoozes = SNOOZES.map(|(hours, span)| {
        let until = due.max(now).saturating_add(hours.hours()).strftime("%FT%H:%M").to_string();
        // One that repeats keeps its rhythm.
        let label =
            if rhythm.is_some() { format!("Once more, {span} later") } else { format!("Snooze by {span}") };
        view! { <Act action="snooze" with=[("id", id.to_string()), ("when", until)] label /> }
    });
    let (id, line, about) = (id.to_string(), one_line(text, 300), one_line(text, 60));
    let overdue = (due < now).then(|| view! { <span class="badge alarm">"Overdue"</span> });
    let end = view! { <Act action="done" with=[("id", id.clone())] label="End" about=about.clone() /> };
    view! {
        <li id=format!("reminder-{id}")>
            <Icon name="waiting" />
            <div class="grow"><span dir="auto">{line}</span><span class="small">{when}" "{overdue}</span></div>
            {end}
            <Menu about>{snoozes}</Menu>
        </li>
    }
    .rendered()
}
