//! The zone in force, and alarms for when this computer sleeps.

use leptos::prelude::*;
use matins_actions::App;
use matins_actions::alarms::{ALARMS, Alarms, Ringing};
use matins_actions::read::{Zone, ZoneInForce};

use crate::kit::draft::Draft;
use crate::kit::{Act, Icon, Problem, Rendered, Section};
use crate::visit::Visit;

const WHY_ALARMS: &str = "Reminders wait while this computer sleeps. As alarms in a calendar of their own, they ring on your phone anyway.";

pub fn read(app: &App) -> matins_domain::Result<(ZoneInForce, Ringing)> {
    Ok((app.as_owner().perform(Zone {})?, app.as_owner().perform(Alarms {})?))
}

pub fn sections(visit: &Visit, (in_force, ringing): (ZoneInForce, Ringing)) -> AnyView {
    let (zone, alarms) = (zone(visit, in_force), alarms(visit, ringing));
    view! {
        <Section id="alarms" heading="Alarms on your phone"><div class="stack">{alarms}</div></Section>
        <Section id="zone" heading="Time zone"><div class="stack">{zone}</div></Section>
    }
    .rendered()
}

fn line(text: String, button: AnyView) -> AnyView {
    view! { <ul class="list"><li><Icon name="waiting" /><div class="grow">{text}</div>{button}</li></ul> }
        .rendered()
}

fn zone(visit: &Visit, zone: ZoneInForce) -> AnyView {
    let back =
        zone.until.map(|_| view! { <Act action="back" with=[("at", "home".to_owned())] label="I’m back" /> });
    let draft = Draft { visit, id: "new-stay" };
    let fields = [draft.input("place", "I’m in", "", "London"), draft.input("until", "Until", "", "Friday")];
    let form = draft.form(
        "travel",
        "card adding",
        (fields, view! { <button>"Use its time"</button> }, draft.error()),
    );
    (line(zone.text, back.rendered()), form).rendered()
}

fn alarms(visit: &Visit, Ringing { grant, calendars, text, problem }: Ringing) -> AnyView {
    let problem = problem.map(|failure| view! { <Problem failure /> }).rendered();
    if let Some(id) = grant {
        let off =
            view! { <Act action="revoke" with=[("id", id.to_string())] label="Turn off" about="alarms" /> };
        return (problem, line(text, off.rendered())).rendered();
    }
    if calendars.is_empty() {
        return line(text, view! { <a class="button" href="/connections">"Connect one"</a> }.rendered());
    }
    let draft = Draft { visit, id: "new-alarms" };
    let choices = calendars.into_iter().map(|name| (name.clone(), name)).collect();
    let tool = view! { <input type="hidden" name="tool" value=ALARMS /> };
    let content = (
        tool,
        draft.select("destination", "In the account of", choices, ""),
        view! { <button>"Turn on alarms"</button> },
    );
    (
        problem,
        line(WHY_ALARMS.to_owned(), ().rendered()),
        draft.form("grant", "card adding", (content, draft.error())),
    )
        .rendered()
}
