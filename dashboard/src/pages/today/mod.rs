//! Today: the brief's facts, each leading to its source.

mod loops;
mod stale;
mod timeline;

use leptos::prelude::*;
use matins_actions::App;
use matins_actions::read::{Approvals, Brief, Briefing, ConnectionState, Connections, Waiting};
use matins_domain::{Failure, Purpose, Result};

use self::loops::Loops;
use self::timeline::Timeline;
use crate::failure::Page;
use crate::kit::words::counted;
use crate::kit::{Act, ApprovalCard, Empty, Heading, Problem, Rendered, Section};
use crate::visit::Visit;

const LEAD: usize = 3;
/// The rest are a click away, so that the page stays light.
const MOST_BELOW: usize = 22;

#[derive(serde::Deserialize)]
pub struct Paging {
    /// How many of the lesser loops to pass over.
    #[serde(default)]
    after: usize,
}

pub async fn show(visit: Visit, wish: axum::extract::Query<Paging>) -> Page {
    let day = visit.ask(Day::read).await?;
    Ok(visit.page("Today", view! { <Today day after=wish.after /> }))
}

pub struct Day {
    now: String,
    briefing: Briefing,
    approvals: Vec<Waiting>,
    sources: Vec<ConnectionState>,
    has_model: bool,
    writes_events: bool,
    is_paused: bool,
}

impl Day {
    pub fn read(app: &App) -> Result<Self> {
        let (owner, scene) = (app.as_owner(), app.scene()?);
        let mut sources = owner.perform(Connections { uncounted: true })?;
        sources.retain(|state| {
            app.wiring.serving(&scene.config, Purpose::Source).any(|source| source.name == state.name)
        });
        Ok(Self {
            now: scene.moment.stamp(scene.moment.now),
            briefing: owner.perform(Brief {})?,
            approvals: owner.perform(Approvals {})?,
            has_model: app.wiring.has(&scene.config, Purpose::Backend),
            writes_events: !app.writable_calendars().is_empty(),
            is_paused: scene.records.paused_until(scene.moment.now)?.is_some(),
            sources,
        })
    }
}

#[component]
pub fn Today(day: Day, #[prop(optional)] after: usize) -> impl IntoView {
    let Day { now, briefing, approvals, mut sources, has_model, writes_events, is_paused } = day;
    let Briefing {
        date, events, mut loops, stale, remarks, own_tasks, reminders, upcoming, problems, ..
    } = briefing;
    let is_new = sources.is_empty() && events.is_empty() && loops.is_empty();
    let has_calendar = sources.iter().any(|source| source.kind.ends_with("calendar"));
    sources.retain(|source| source.synced_at.is_none() && source.problem.is_none());
    let is_complete = sources.is_empty() && problems.is_empty();
    let some =
        |count: usize, noun| if count == 0 { format!("no {noun}s") } else { counted(count as u64, noun) };
    let counts = format!("{} and {}", some(events.len(), "event"), some(loops.len(), "open loop"));
    let lede = match (is_new, is_complete) {
        (true, _) => "Nothing is connected yet.".to_owned(),
        (_, true) => format!("Today has {counts}."),
        (_, false) => format!("From what has been read so far: {counts}."),
    };

    let stale: Vec<_> = loops.extract_if(.., |open| stale.contains(&open.id)).collect();
    let none = if stale.is_empty() { "Nobody is waiting for you" } else { "Nothing new is waiting for you" };
    loops.sort_by_key(|open| remarks.iter().position(|remark| remark.id == open.id).unwrap_or(usize::MAX));
    let mut rest = loops.split_off(loops.len().min(LEAD));
    let after = if after < rest.len() { after } else { 0 };
    rest.drain(..after);
    let hidden = rest.split_off(rest.len().min(MOST_BELOW)).len();
    let first = match (is_new, loops.is_empty()) {
        (true, _) => view! { <Welcome /> }.rendered(),
        (_, false) => view! { <Loops loops remarks=remarks.clone() has_model writes_events /> }.rendered(),
        _ if is_complete => view! { <Empty icon="check" text=none /> }.rendered(),
        _ => view! { <Empty icon="waiting" text="Nothing so far" /> }.rendered(),
    };
    let calendar = match (events.is_empty(), is_complete) {
        (false, _) => view! { <Timeline events now /> }.rendered(),
        _ if !has_calendar => {
            view! { <Empty icon="event" text="No calendar is connected"><a href="/connections">"Connect one"</a></Empty> }.rendered()
        }
        (true, true) => view! { <Empty icon="event" text="Nothing on the calendar" /> }.rendered(),
        (true, false) => view! { <Empty icon="event" text="No events so far" /> }.rendered(),
    };
    let add = writes_events
        .then(|| view! { <a class="button quiet" href=super::events::NEW_EVENT>"Add an event"</a> });
    let problems = problems.into_iter().map(|problem| {
        let way = match problem.fix.as_deref().is_some_and(|fix| is_paused && fix.contains("/resume")) {
            true => view! { <Act action="resume" label="Resume" /> }.rendered(),
            false if problem.link.is_some() => {
                view! { <a class="button" href=matins_domain::SIGN_IN_PATH>"Sign in again"</a> }.rendered()
            }
            false => view! { <a class="button" href="/connections">"Connections"</a> }.rendered(),
        };
        view! { <Problem failure=Failure { fix: problem.fix, ..Failure::fix(problem.text) }>{way}</Problem> }
    });
    let more = (hidden > 0)
        .then(|| view! { <a class="button quiet" href=format!("/?after={}#open", after + MOST_BELOW)>{format!("{hidden} more")}</a> });
    view! {
        <Heading title=date lede>{(!is_new).then(|| view! { <Act action="/chat/say" with=[("text", "/catchup".to_owned())] label="Catch up" /> })}</Heading>
        <div class="stack" id="notices">
            {problems.collect_view()}
            {(!sources.is_empty()).then(|| view! { <FirstSync sources /> })}
            {approvals.into_iter().map(|approval| view! { <ApprovalCard approval /> }).collect_view()}
        </div>
        <div class="day" id="day" class:new=is_new>
            <div>
                <Section id="first" heading=if is_new { "Welcome" } else { "What matters" }>{first}</Section>
                {(!rest.is_empty()).then(|| view! {
                    <Section id="open" heading="Also open"><Loops loops=rest remarks has_model writes_events />{more}</Section>
                })}
                {stale::section(stale)}
            </div>
            <div>
                {(!is_new).then(|| view! { <Section id="calendar" heading="Calendar">{calendar}{add}</Section> })}
                <Aside id="reminders" heading="Reminders" address="/schedule" lines=reminders />
                <Aside id="coming" heading="Coming up" address="/memory" lines=upcoming.into_iter().map(|date| date.line).collect() />
                <Aside id="tasks" heading="Your list" address="/memory/today.md" lines=own_tasks />
            </div>
        </div>
    }
    .rendered()
}

#[component]
fn Welcome() -> impl IntoView {
    view! {
        <div class="card welcome">
            <h3>"Your day, in one message each morning"</h3>
            <p>
                "Connect your mail and calendar, and Matins shows who is waiting for you, what clashes and what is due. "
                "It runs on this machine, and never writes to anyone else without your approval."
            </p>
            <p><a class="button primary" href="/setup">"Set up Matins"</a></p>
            <p class="small">"It takes about three minutes. To see a made-up week first, run " <code>"matins demo"</code> "."</p>
        </div>
    }
}

#[component]
fn FirstSync(sources: Vec<ConnectionState>) -> impl IntoView {
    let row = |ConnectionState { name, progress, .. }| {
        let progress = progress.filter(|progress| progress.total > 0);
        let (done, total) = progress.map(|progress| (progress.done, progress.total)).unzip();
        let count = progress.map(|progress| format!("{} of {}", progress.done, progress.total));
        view! { <label><span>{name}</span><progress value=done max=total></progress><span class="small">{count}</span></label> }
    };
    view! {
        <div class="notice syncing" data-poll>
            <p>"Reading for the first time, newest first. This page fills in as it goes."</p>
            {sources.into_iter().map(row).collect_view()}
        </div>
    }
}

/// A short list whose lines all come from one place.
#[component]
fn Aside(
    id: &'static str,
    heading: &'static str,
    address: &'static str,
    lines: Vec<String>,
) -> impl IntoView {
    let row = move |line: String| view! { <li><a href=address dir="auto">{line}</a></li> };
    (!lines.is_empty()).then(|| view! { <Section id heading><ul class="aside">{lines.into_iter().map(row).collect_view()}</ul></Section> })
}
