//! On the page of a meeting with one person: the preparation, and forms to raise a point and to note what was agreed.

use leptos::prelude::*;
use matins_actions::App;
use matins_actions::one_to_ones::{Prep, PrepLine, PrepPart, Prepared};
use matins_domain::{Id, Remedy, Result};

use crate::kit::draft::Draft;
use crate::kit::{Act, Rendered, Section};
use crate::visit::Visit;

/// `None` for any other item.
pub fn prepared(app: &App, kind: &str, id: Id) -> Result<Option<Prepared>> {
    match (kind == "event").then(|| app.as_owner().perform(Prep { who: Some(id.to_string()) })).transpose() {
        Err(failure) if failure.remedy == Remedy::Rephrase => Ok(None),
        prepared => prepared,
    }
}

pub fn panel(visit: &Visit, Prepared { name, address, parts, .. }: Prepared) -> AnyView {
    let content = parts_and_forms(visit, &address, parts);
    view! { <Section id="one-to-one" heading=format!("With {name}")>{content}</Section> }.rendered()
}

pub fn parts_and_forms(visit: &Visit, address: &str, parts: Vec<PrepPart>) -> AnyView {
    let who = || view! { <input type="hidden" name="who" value=address.to_owned() /> }.rendered();
    let (raise, noted) = (Draft { visit, id: "raise" }, Draft { visit, id: "noted" });
    let save = view! { <button>"Save point"</button> }.rendered();
    let forms = [
        raise.form(
            "raise",
            "card adding",
            [who(), raise.input("text", "Raise next time", "", "The budget"), save, raise.error()],
        ),
        noted.form(
            "noted",
            "card stack",
            [who(), noted.textarea("text", "Who will do what, and notes", 3), noted.finish("Record")],
        ),
    ];
    let parts = parts.into_iter().map(part).collect_view();
    view! { <div class="stack">{parts}{forms}</div> }.rendered()
}

fn part(PrepPart { heading, lines, more }: PrepPart) -> AnyView {
    let more = (more > 0).then(|| view! { <li class="small">{format!("and {more} more")}</li> });
    let lines = lines.into_iter().map(line).collect_view();
    view! { <h3>{heading}</h3><ul class="list">{lines}{more}</ul> }.rendered()
}

fn line(PrepLine { id, kind, line }: PrepLine) -> AnyView {
    let is_item = matins_domain::Details::KINDS.contains(&kind.as_str());
    let done = (!is_item).then(
        || view! { <Act action="done" with=[("id", id.to_string())] label="Done" about=line.clone() /> },
    );
    let words = match kind.as_str() {
        "point" => view! { <span class="grow" dir="auto">{line}</span> }.rendered(),
        _ => view! { <a class="grow" dir="auto" href=format!("/items/{id}")>{line}</a> }.rendered(),
    };
    view! { <li>{words}{done}</li> }.rendered()
}
