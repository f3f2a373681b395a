//! The day at a glance, and then event by event.

use jiff::civil::DateTime;
use leptos::prelude::*;
use matins_actions::read::Event;

use crate::kit::{Rendered, title_or_placeholder, web_link};

const DAY: i64 = 24 * 60;
/// The strip shows at least these hours.
const USUAL_HOURS: (i64, i64) = (8, 18);
const LANES: usize = 3;
const LANE_HEIGHT: usize = 16;

#[component]
pub fn Timeline(events: Vec<Event>, now: String) -> impl IntoView {
    let now: DateTime = now.parse().unwrap_or_default();
    let minute = |time: DateTime| time.duration_since(now.start_of_day()).as_mins().clamp(0, DAY);
    let span = |event: &Event| Some((minute(event.start.parse().ok()?), minute(event.end.parse().ok()?)));
    let takes_time = |event: &Event| !event.all_day && event.for_information.is_none();
    let state = |event: &Event| match span(event) {
        _ if event.is_over => "over",
        Some((start, _)) if takes_time(event) && start <= minute(now) => "now",
        _ => "ahead",
    };
    let timed = events.iter().filter(|event| takes_time(event));
    let blocks: Vec<Block> = timed
        .filter_map(|event| {
            Some(Block { span: span(event)?, look: if event.clashes { "clash" } else { state(event) } })
        })
        .collect();
    let rows = events.iter().map(|event| row(event, state(event))).collect_view();
    view! { {(!blocks.is_empty()).then(|| strip(&blocks, minute(now)))} <ol class="events">{rows}</ol> }
        .rendered()
}

struct Block {
    /// In minutes of the day.
    span: (i64, i64),
    look: &'static str,
}

/// The list below says all of it in words.
fn strip(blocks: &[Block], now: i64) -> AnyView {
    let first = blocks.iter().map(|block| block.span.0 / 60).fold(USUAL_HOURS.0, i64::min) / 2 * 2;
    let last =
        (blocks.iter().map(|block| (block.span.1 + 59) / 60).fold(USUAL_HOURS.1, i64::max) + 1) / 2 * 2;
    let percent = |minutes: i64| format!("{:.1}%", minutes as f64 / (last - first) as f64 / 0.6);
    let mut lane_ends = [0; LANES];
    let shapes = blocks.iter().map(|Block { span: (start, end), look }| {
        let lane = lane_ends.iter().position(|taken| taken <= start).unwrap_or(LANES - 1);
        lane_ends[lane] = lane_ends[lane].max(*end).max(start + 1);
        let (x, width) = (percent(start - first * 60), percent((end - start).max(10)));
        view! { <rect class=*look x=x width=width y=4 + lane * LANE_HEIGHT height=LANE_HEIGHT - 3 rx="3" /> }
    });
    let shapes = shapes.collect_view();
    let floor = 5 + LANE_HEIGHT * lane_ends.iter().filter(|taken| **taken > 0).count();
    let ticks = (first..=last).step_by(2).map(|hour| {
        let x = percent((hour - first) * 60);
        view! { <line x1=x.clone() x2=x.clone() y2=floor /><text x=x y=floor + 14>{hour}</text> }
    });
    let marker = (first * 60..=last * 60).contains(&now).then(|| percent(now - first * 60));
    view! {
        <svg class="strip" height=floor + 18 aria-hidden="true">
            {ticks.collect_view()}
            {shapes}
            {marker.map(|x| view! { <line class="marker" x1=x.clone() x2=x y2=floor /> })}
        </svg>
    }
    .rendered()
}

fn row(event: &Event, state: &'static str) -> AnyView {
    let title = title_or_placeholder(&event.title);
    let label = view! { "Join" <span class="unseen">{format!(" {title}")}</span> };
    let call = event
        .link
        .as_ref()
        .filter(|_| !event.is_over)
        .and_then(|link| web_link(link, Some("button tinted join"), label));
    let place = event.location.clone().filter(|place| !place.is_empty() && !place.contains("://"));
    let mark = match state {
        "now" => Some(view! { <span class="badge accent">"Now"</span> }),
        "over" => Some(view! { <span class="unseen">"Over"</span> }),
        _ => None,
    };
    view! {
        <li class=state>
            <a class="grow" href=format!("/items/{}", event.id)>
                <span class="small hours">
                    {event.hours.clone()} " " {mark} " "
                    {(event.clashes && !event.is_over).then(|| view! { <span class="badge alarm">"Clash"</span> })}
                    {event.for_information.clone().map(|note| view! { <span class="badge">{note}</span> })}
                </span>
                <span class="line" dir="auto">{title}</span>
                {place.map(|place| view! { <span class="small" dir="auto">{place}</span> })}
            </a>
            {call}
        </li>
    }
    .rendered()
}
