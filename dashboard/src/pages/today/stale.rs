//! The stale loops, to be closed together.

use leptos::prelude::*;
use matins_actions::read::{Loop, STALE_DAYS};

use crate::kit::words::counted;
use crate::kit::{Rendered, Section};

/// The rest appear as these are closed.
const MOST_SHOWN: usize = 30;

pub fn section(loops: Vec<Loop>) -> Option<AnyView> {
    let summary = format!("{} with nothing new for {STALE_DAYS} days", counted(loops.len() as u64, "loop"));
    let rows: Vec<AnyView> = loops.into_iter().take(MOST_SHOWN).map(row).collect();
    let form = (!rows.is_empty()).then(|| form(rows))?;
    let section = view! {
        <Section id="stale" heading="Gone quiet"><details class="fold"><summary>{summary}</summary>{form}</details></Section>
    };
    Some(section.rendered())
}

fn form(rows: Vec<AnyView>) -> AnyView {
    view! {
        <form method="post" action="/do/stale_close" class="stack">
            <input type="hidden" name="ids[]" value="" />
            <ul class="list">{rows}</ul>
            <p class="row"><button>"Close the ticked ones"</button><span class="small">"Untick those that you want to keep."</span></p>
        </form>
    }
    .rendered()
}

fn row(open: Loop) -> AnyView {
    let source = open.sources.first().copied().unwrap_or(open.id);
    view! {
        <li>
            <input type="checkbox" name="ids[]" value=open.id.to_string() aria-label=open.line.clone() checked />
            <a class="grow" href=format!("/items/{source}")><span class="line" dir="auto">{open.line.clone()}</span></a>
        </li>
    }
    .rendered()
}
