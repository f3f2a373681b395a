//! Trips: each with its legs, in the time of their own places.

use axum::Router;
use axum::extract::Query;
use axum::routing::get;
use leptos::prelude::*;
use matins_actions::papers::{Disagreement, ListedLeg, Trips};
use matins_domain::BookingKind;

use super::Routes;
use super::search::Tabs;
use crate::failure::Page;
use crate::kit::{Empty, Heading, Icon, Rendered, Wish, time, words};
use crate::visit::Visit;

const MOST_TRIPS: usize = 30;

pub fn routes() -> Routes {
    Router::new().route("/trips", get(ahead)).route("/trips/all", get(all))
}

async fn ahead(visit: Visit) -> Page {
    let legs = visit.ask(|app| app.as_owner().perform(Trips { all: false })).await?;
    let more = view! { <a class="button quiet" href="/trips/all">"Past and cancelled ones too"</a> };
    Ok(page(&visit, by_trip(&legs).collect(), more.rendered()))
}

async fn all(visit: Visit, Query(wish): Query<Wish>) -> Page {
    let legs = visit.ask(|app| app.as_owner().perform(Trips { all: true })).await?;
    let mut trips: Vec<_> = by_trip(&legs).rev().collect();
    let more = wish.cut(&mut trips, MOST_TRIPS, "/trips/all?all");
    Ok(page(&visit, trips, more))
}

fn by_trip(legs: &[ListedLeg]) -> impl DoubleEndedIterator<Item = &[ListedLeg]> {
    legs.chunk_by(|one, other| one.trip_number == other.trip_number)
}

fn page(visit: &Visit, trips: Vec<&[ListedLeg]>, more: AnyView) -> axum::response::Html<String> {
    let none = trips.is_empty().then(|| {
        view! { <Empty icon="plane" text="Nothing is booked. Confirmations in your mail show up here" /> }
            .rendered()
    });
    let trips = trips.into_iter().map(trip).collect_view();
    let content = view! {
        <div class="narrow sorting">
            <Heading title="Trips" /><Tabs current="/trips" />{none}{trips}<p class="pager">{more}</p>
        </div>
    };
    visit.page("Trips", content)
}

fn trip(legs: &[ListedLeg]) -> AnyView {
    let name = legs.first().map(|first| first.trip.clone());
    view! { <section><h2 dir="auto">{name}</h2><ol class="list">{legs.iter().map(row).collect_view()}</ol></section> }
        .rendered()
}

fn row(leg: &ListedLeg) -> AnyView {
    let times: Vec<String> = leg.start.iter().chain(&leg.end).map(|stamp| local(stamp)).collect();
    let details = leg.details.iter().map(|(key, value)| format!("{} {value}", words::capital(key)));
    let facts = [words::capital(leg.kind.name())].into_iter().chain(leg.number.clone()).chain(details);
    let facts: Vec<String> = facts.chain([format!("from {}", leg.from)]).collect();
    let icon = match leg.kind {
        BookingKind::Flight => "plane",
        BookingKind::Hotel => "moon",
        BookingKind::Restaurant | BookingKind::Ticket => "event",
        _ => "forward",
    };
    let address = leg.sources.last().map(|id| format!("/items/{id}#mail-{id}"));
    view! {
        <li>
            <Icon name=icon />
            <div class="grow">
                <a class="grow" href=address>
                    <span class="line" dir="auto">{leg.title.clone()}</span>
                    <span>{times.join(" – ")}</span>
                    <span class="small" dir="auto">{facts.join(" · ")}</span>
                </a>
                {leg.disputes.iter().map(dispute).collect_view()}
            </div>
            {leg.by_model.then(|| view! { <span class="badge">"Read by a model"</span> })}
        </li>
    }
    .rendered()
}

fn dispute(Disagreement { source, from, status, start }: &Disagreement) -> AnyView {
    let claim = match start.as_deref().filter(|_| *status != "cancelled") {
        Some(start) => format!("starts {}", local(start)),
        None => format!("is {status}"),
    };
    let text = format!("{from}, who did not confirm this, says that it {claim}");
    view! { <a class="error" dir="auto" href=format!("/items/{source}#mail-{source}")>{text}</a> }.rendered()
}

/// A stamp has the offset of its own place, which is named, since it need not be the owner's.
fn local(stamp: &str) -> String {
    match stamp.get("2027-03-14T09:30:00".len()..) {
        Some(offset) => {
            format!("{} (UTC{})", time::format(stamp, "%a %-d %b %Y, %H:%M"), offset.trim_end_matches(":00"))
        }
        None => time::format(stamp, "%a %-d %b %Y"),
    }
}
