//! An MCP server's tools, and which of them the owner calls read-only.

use axum::extract::Query;
use leptos::prelude::*;
use matins_actions::foreign::{ListedTool, ServerTools, ToolServers};
use matins_domain::Failure;
use matins_domain::text::one_line;

use super::{Named, way_back};
use crate::failure::{Failed, Page};
use crate::kit::{Act, Empty, Heading, Rendered, time, words};
use crate::visit::Visit;

pub const ADDRESS: &str = "/connections/tools";
const LEDE: &str =
    "Each tool needs your approval until you mark it as read-only. The descriptions are the server’s own.";

pub(super) async fn show(visit: Visit, Query(Named { name }): Query<Named>) -> Page {
    let servers = visit.ask(|app| app.as_owner().perform(ToolServers {})).await?;
    let unknown = || Failed::not_found(Failure::rephrase("no MCP server of that name is in use"));
    let ServerTools { name, listed_at, tools } =
        servers.into_iter().find(|it| it.name == name).ok_or_else(unknown)?;
    let label = if listed_at.is_some() { "Ask the server again" } else { "Ask the server" };
    let refresh = view! { <Act action="tools_refresh" with=[("server", name.clone())] label /> }.rendered();
    let list = match listed_at {
        None => view! { <Empty icon="plug" text="It has not been asked for its tools yet" /> }.rendered(),
        Some(stamp) => {
            let rows = tools.iter().map(|tool| row(&name, tool)).collect_view();
            view! { <p class="small">{format!("Listed {}", time::short(&stamp))}</p><ul class="list">{rows}</ul> }.rendered()
        }
    };
    let title = format!("Tools of “{name}”");
    let heading = view! { <Heading title lede=LEDE>{refresh}</Heading> }.rendered();
    Ok(visit.page("Tools", view! { <div class="narrow">{way_back()}{heading}{list}</div> }))
}

fn row(server: &str, listed: &ListedTool) -> AnyView {
    let ListedTool { tool, read_only, .. } = listed;
    let (label, look) =
        if *read_only { ("Mark as outward", "badge good") } else { ("Mark as read-only", "badge") };
    let with = [
        ("server", server.to_owned()),
        ("tools[]", tool.name.clone()),
        ("read_only#", (!read_only).to_string()),
    ];
    let switch = view! { <Act action="tools_mark" with label about=tool.name.clone() /> }.rendered();
    let whole = format!("{}\n\n{:#}", tool.description, tool.parameters);
    let details = view! { <details class="fold"><summary>"In full"</summary><pre class="printout" dir="auto">{whole}</pre></details> };
    view! {
        <li>
            <div class="grow">
                <div class="row"><strong>{tool.name.clone()}</strong><span class=look>{words::capital(listed.standing())}</span></div>
                <span class="small" dir="auto">{one_line(&tool.description, 160)}</span>
                {details.rendered()}
            </div>
            {switch}
        </li>
    }
    .rendered()
}
