//! A connection's mode. A change is probed first, and one that fails comes back with what was typed.

use std::collections::BTreeMap;

use axum::Form;
use axum::extract::Query;
use axum::response::{IntoResponse, Response};
use leptos::prelude::*;
use matins_actions::change::SetMode;
use matins_actions::read::ConnectionState;
use matins_domain::{Connection, DELEGATED, Failure, Field, Mode, Result};

use super::fields::{described, hidden, pick};
use super::{Named, way_back};
use crate::failure::{Failed, Page};
use crate::kit::{Act, Heading, Rendered, refusal, words};
use crate::visit::Visit;

type Typed = BTreeMap<String, String>;

fn explained(mode: Mode) -> &'static str {
    match mode {
        Mode::Direct => "Matins reads and writes with its own client.",
        Mode::Delegated => {
            "A scheduled call to a read-only tool of an MCP server feeds it. Nothing is written."
        }
        Mode::Native => "Nothing is synced. A chat reaches it through an MCP server's tools.",
        Mode::Disabled => "It is not used. Its settings and items are kept.",
    }
}

/// A source has a page for it, and any other connection is on or off.
pub fn button(state: &ConnectionState, is_source: bool) -> AnyView {
    let name = state.name.clone();
    if is_source {
        let spoken = format!("Change mode…: {name}");
        return view! { <form action="/connections/mode" class="act" data-leave><button name="name" value=name aria-label=spoken>"Change mode…"</button></form> }
            .rendered();
    }
    let (label, mode) = match state.mode {
        Mode::Disabled => ("Enable", Mode::usual_for(&state.kind)),
        _ => ("Disable", Mode::Disabled),
    };
    let with = [("name", name.clone()), ("mode", mode.to_string())];
    view! { <Act action="mode" with label about=name /> }.rendered()
}

pub(super) async fn ask(visit: Visit, Query(Named { name }): Query<Named>) -> Page {
    let config = visit.app().config.current();
    let known = config.connection(&name).map_err(Failed::not_found)?;
    let integration = visit.app().wiring.integration(DELEGATED)?;
    let setup = known.delegation().map(|delegation| integration.retype(delegation)).unwrap_or_default();
    let mut typed = setup.options;
    typed.insert(Field::TARGET.to_owned(), setup.target);
    typed.insert("mode".to_owned(), known.connection.mode().to_string());
    let native_via = known.native_via.clone().filter(|_| known.connection.mode() == Mode::Native);
    typed.extend(native_via.map(|server| (Connection::VIA.to_owned(), server)));
    page(&visit, &name, &typed, None)
}

pub(super) async fn change(visit: Visit, Form(typed): Form<Typed>) -> Result<Response, Failed> {
    let text = |name: &str| typed.get(name).cloned().unwrap_or_default();
    let (name, mode): (_, Mode) = (text("name"), text("mode").parse()?);
    let options =
        visit.app().wiring.integration(DELEGATED)?.describe().options.iter().map(|field| field.name);
    let applies =
        |option: &&str| mode == Mode::Delegated || (mode == Mode::Native && *option == Connection::VIA);
    let options = options.filter(applies).map(|option| (option.to_owned(), text(option)));
    let is_redone = visit.app().config.current().connection(&name)?.delegation().is_some();
    // The first time, a field that is left alone is for the connection itself to fill in.
    let options = options.filter(|(_, value)| is_redone || !["", "auto"].contains(&value.as_str())).collect();
    let tool =
        Some(text(Field::TARGET).trim().to_owned()).filter(|it| mode == Mode::Delegated && !it.is_empty());
    let action = SetMode { name: name.clone(), mode, tool, options };
    Ok(match visit.ask(|app| app.as_owner().perform(action)).await {
        Ok(confirmation) => visit.go_to("/connections", Ok(confirmation.text)).into_response(),
        Err(failure) => page(&visit, &name, &typed, Some(failure))?.into_response(),
    })
}

fn page(visit: &Visit, name: &str, typed: &Typed, failure: Option<Failure>) -> Page {
    let (wiring, config) = (&visit.app().wiring, visit.app().config.current());
    let text = |name: &str| typed.get(name).map_or("", String::as_str);
    let choice = |mode: Mode| {
        let label = words::capital(mode.name());
        pick("mode", mode.to_string(), label, explained(mode).to_owned(), text("mode") == mode.name())
    };
    let choices = wiring.modes(&config.connection(name)?.connection).into_iter().map(choice).collect_view();
    let description = wiring.integration(DELEGATED)?.describe();
    let tool = description.target.iter().map(|field| (Field::TARGET, field));
    let control =
        |(sent_as, field): (&'static str, &Field)| described(sent_as, field, text(sent_as), None, false);
    let (server, others): (Vec<_>, Vec<_>) =
        description.options.iter().map(|field| (field.name, field)).partition(|it| it.0 == Connection::VIA);
    let server = server.into_iter().map(control).collect_view();
    let others = tool.chain(others).map(control).collect_view();
    let is_delegated = text("mode") == DELEGATED;
    let form = view! {
        <form class="connect" id="mode" method="post" action="/connections/mode" data-leave>
            {hidden("name", name)}
            {failure.map(refusal)}
            <fieldset class="field"><legend>"Mode"</legend><div class="picks tall">{choices}</div></fieldset>
            {server}
            <details class="fold" id="delegation" open=is_delegated><summary>"For delegated"</summary><div class="stack">{others}</div></details>
            <div class="row"><button class="primary">"Test and change"</button><a class="button quiet" href="/connections">"Cancel"</a></div>
        </form>
    };
    let (title, lede) = (format!("How is “{name}” reached?"), "Nothing changes unless the new way works.");
    Ok(visit.page(
        "Change mode",
        view! { <div class="step">{way_back()}<Heading title lede />{form.rendered()}</div> },
    ))
}
