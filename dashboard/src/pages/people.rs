//! People: whom the owner has to do with, and a page for each.

use axum::Router;
use axum::extract::{Path, Query};
use axum::routing::get;
use leptos::prelude::*;
use matins_actions::one_to_ones::{Acquaintance, LookUpPerson, People};
use serde::Deserialize;

use super::Routes;
use super::item::one_to_one;
use super::search::{SearchField, Tabs};
use crate::failure::{Failed, Page};
use crate::kit::{Empty, Heading, Rendered, encoded, time};
use crate::visit::Visit;

const MOST_LISTED: usize = 200;

pub fn routes() -> Routes {
    Router::new().route("/people", get(list)).route("/people/{address}", get(show))
}

pub(super) fn address_of(mail_address: &str) -> String {
    format!("/people/{}", encoded(mail_address))
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct Wish {
    q: String,
}

async fn list(visit: Visit, Query(Wish { q }): Query<Wish>) -> Page {
    let name = Some(q.clone());
    let people = visit.ask(|app| app.as_owner().perform(People { name })).await?;
    let row = |Acquaintance { name, address }| {
        let href = address_of(&address);
        view! { <li><a class="grow" href=href><bdi>{name}</bdi> " " <bdi class="small">{address}</bdi></a></li> }
    };
    let people = match people.is_empty() {
        true => {
            view! { <Empty icon="search" text="Nobody was found. Try a name or a mail address" /> }.rendered()
        }
        false => {
            let rows = people.into_iter().take(MOST_LISTED).map(row).collect_view();
            view! { <ul id="people" class="list">{rows}</ul> }.rendered()
        }
    };
    let content = view! {
        <div class="narrow">
            <Heading title="People" />
            <Tabs current="/people" />
            <form class="stack question" action="/people" role="search">
                <SearchField label="Find a person" typed=q />
            </form>
            {people}
        </div>
    };
    Ok(visit.page("People", content))
}

async fn show(visit: Visit, Path(who): Path<String>) -> Page {
    let read =
        |app: &matins_actions::App| Ok((app.as_owner().perform(LookUpPerson { who })?, time::now(app)?));
    let (person, now) = visit.ask(read).await.map_err(Failed::not_found)?;
    let last = person.last_contact.map(|last| format!(" · last contact: {}", time::against(&last, &now)));
    let mail = format!("/search?q={}", encoded(&format!("from:{}", person.address)));
    let content = view! {
        <article class="narrow stack">
            <h1 dir="auto">{person.name.clone()}</h1>
            <p class="small"><bdi>{person.address.clone()}</bdi>{last} " · " <a href=mail>"All their mail"</a></p>
            <h2 class="unseen">"What has passed between you"</h2>
            {one_to_one::parts_and_forms(&visit, &person.address, person.parts)}
        </article>
    };
    Ok(visit.page(&person.name, content))
}
