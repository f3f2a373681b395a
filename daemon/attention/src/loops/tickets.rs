//! Review requests, mentions, assigned issues, and failed checks on the owner's pull requests.

use matins_domain::text::one_line;
use matins_domain::{Demand, DemandKind, Details, Id, Label, Result, Ticket, days};
use matins_store::{Snooze, Stored};

use super::mail::LIFETIME;
use super::{Loop, LoopKind};
use crate::Scene;

pub(super) fn loops(scene: &Scene, snoozes: &[Snooze]) -> Result<Vec<Loop>> {
    let mut loops = Vec::new();
    for item in scene.index.demanding_tickets()?.iter().filter(|item| item.known_at <= scene.until()) {
        let Details::Ticket(ticket) = &item.details else { continue };
        let current =
            ticket.demands.iter().filter(|it| (scene.horizon(item)..=scene.until()).contains(&it.since));
        loops.extend(current.map(|demand| demand_loop(scene, item, ticket, demand)));
    }
    // Many a mention wants no answer, so it ages out as a mail does.
    loops.retain(|open| {
        open.kind != LoopKind::Mention
            || scene.moment.now.duration_since(open.since) < days(LIFETIME)
            || snoozes.iter().any(|snooze| snooze.id == open.id)
    });
    Ok(loops)
}

fn demand_loop(scene: &Scene, item: &Stored, ticket: &Ticket, demand: &Demand) -> Loop {
    let (kind, weight) = match demand.kind {
        DemandKind::Build => (LoopKind::Build, 68),
        DemandKind::Review => (LoopKind::Review, 64),
        DemandKind::Mention => (LoopKind::Mention, 54),
        DemandKind::Assigned => (LoopKind::Assigned, 42),
    };
    let (name, day): (&str, _) = (kind.into(), scene.moment.local(demand.since).date());
    let title = format!("{} ({})", scene.phrases.title(&item.title), ticket.reference());
    let (who, when) = (one_line(&demand.by, 40), scene.phrases.day(&scene.moment, day));
    Loop {
        id: Id::of_loop(&[name, &item.id.to_string(), &demand.occasion]),
        line: scene
            .phrases
            .say(&format!("ticket_{name}"), &[("who", &who), ("title", &title), ("when", &when)]),
        title: item.title.clone(),
        sources: vec![item.id],
        due: None,
        person: None,
        adjustment: None,
        witness: None,
        is_timeless: false,
        quote: demand.quote.as_ref().map(|quote| matins_prose::shorten(quote, 200)),
        since: demand.since,
        weight: weight - scene.moment.days_since(day).clamp(0, 20),
        is_pressing: demand.is_news && demand.since >= scene.news_since(),
        connections: item.connections.clone(),
        quoted: Label::default(),
        kind,
    }
}
