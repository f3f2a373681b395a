//! The versions of a page, what each changed, and going back to one.

use leptos::prelude::*;
use matins_actions::App;
use matins_actions::read::{CHANGES_SHOWN, Diff, PageChange, PageChanges};
use matins_domain::Result;

use crate::kit::{Act, Difference, Empty, Rendered, page_address, time};
use crate::visit::Visit;

pub fn author(change: &PageChange) -> &'static str {
    if change.author == "owner" { "You" } else { "Matins" }
}

/// Only the chosen version, or else the first, comes with its difference.
pub async fn show(visit: &Visit, file: &str, chosen: Option<i64>, newest: Option<i64>) -> Result<AnyView> {
    let wanted = PageChanges { file: Some(file.to_owned()), newest };
    let read = move |app: &App| {
        let changes = app.as_owner().perform(wanted)?;
        let open = changes.iter().find(|change| Some(change.version) == chosen).or(changes.first());
        Ok((open.map(|open| app.as_owner().perform(Diff { version: open.version })).transpose()?, changes))
    };
    let (Some(open), changes) = visit.ask(read).await? else {
        return Ok(view! { <Empty icon="waiting" text="There are no earlier versions" /> }.rendered());
    };
    let address = page_address(file) + "?history";
    let stretch = newest.map(|newest| format!("&newest={newest}")).unwrap_or_default();
    let row = |(place, change): (usize, &PageChange)| {
        let (version, when) = (change.version, time::format(&change.time, "%a %-d %b %Y, %H:%M"));
        let is_current = place == 0 && newest.is_none();
        let restore = match is_current || change.is_empty {
            true => is_current.then(|| view! { <span class="badge">"Latest"</span> }).rendered(),
            false => view! { <Act action="restore" with=[("version#", version.to_string())] label="Restore" about=when.clone() /> }.rendered(),
        };
        let who = if change.is_empty { "Emptied or deleted" } else { author(change) };
        view! {
            <li id=format!("version-{version}")>
                <a class="grow" href=format!("{address}{stretch}&version={version}#version-{version}")>
                    <span class="line">{when}</span><span class="small">{who}</span>
                </a>
                {restore}
                {(version == open.version).then(|| view! { <Difference unified=open.diff.clone() skipped=1 /> })}
            </li>
        }
    };
    let older = changes.last().filter(|_| changes.len() == CHANGES_SHOWN);
    let older = older.map(
        |last| view! { <a class="button" href=format!("{address}&newest={}", last.version - 1)>"Older"</a> },
    );
    let rows = changes.iter().enumerate().map(row).collect_view();
    Ok(view! { <ol id="versions" class="list versions">{rows}</ol> <p class="pager">{older}</p> }.rendered())
}
