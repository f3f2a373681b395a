//! Senders whom the owner never, or always, hears about.

use axum::extract::Query;
use leptos::prelude::*;
use matins_actions::read::{RuledSender, Senders};

use crate::failure::Page;
use crate::kit::draft::{Draft, choices};
use crate::kit::{Act, Empty, Icon, Section, Wish};

use crate::kit::Rendered;
use crate::visit::Visit;

const MOST_SHOWN: usize = 50;

pub async fn show(visit: Visit, Query(wish): Query<Wish>) -> Page {
    let senders = visit.ask(|app| app.as_owner().perform(Senders {})).await?;
    let (muted, vips) = senders.into_iter().partition(|sender| sender.rule == "mute");
    let draft = Draft { visit: &visit, id: "new-sender" };
    let fields = [
        draft.input("sender", "Mail address", "", "dana@example.com"),
        draft.select("rule", "Tell me", choices(&[("vip", "At once (VIP)"), ("mute", "Never (mute)")]), ""),
    ];
    let form =
        draft.form("sender", "card adding", (fields, view! { <button>"Add sender"</button> }, draft.error()));
    let vips =
        list(vips, &wish, "Remove", "No VIPs. You hear at once when one writes, outside the quiet hours");
    let muted = list(
        muted,
        &wish,
        "Unmute",
        "Nobody is muted. A muted sender's mail stays in your mailbox and in search",
    );
    Ok(super::tab(
        &visit,
        "/settings/senders",
        view! {
            <Section id="add" heading="Add a sender">{form}</Section>
            <Section id="vips" heading="VIPs">{vips}</Section>
            <Section id="muted" heading="Muted">{muted}</Section>
        },
    ))
}

fn list(mut senders: Vec<RuledSender>, wish: &Wish, label: &'static str, none: &'static str) -> AnyView {
    if senders.is_empty() {
        return view! { <Empty icon="mail" text=none /> }.rendered();
    }
    let more = wish.cut(&mut senders, MOST_SHOWN, "?all");
    let row = |RuledSender { address, .. }| {
        let (id, with) =
            (format!("sender-{address}"), [("sender", address.clone()), ("rule", "normal".to_owned())]);
        let remove = view! { <Act action="sender" with label about=address.clone() /> };
        view! { <li id=id><Icon name="mail" /><span class="grow">{address}</span>{remove}</li> }
    };
    view! { <ul class="list">{senders.into_iter().map(row).collect_view()}</ul>{more} }.rendered()
}
