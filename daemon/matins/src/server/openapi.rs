//! The API's OpenAPI document, drawn from the actions and orders themselves.

use matins_actions::{ACTIONS, Effect, Shapes};
use matins_dispatch::{Event, Exec, Replay};
use matins_domain::Failure;
use schemars::SchemaGenerator;
use schemars::generate::SchemaSettings;
use serde_json::{Value, json};

use super::orders::{Embed, Order, Run, Sync, WikiCompile, WikiResearch};

fn generator() -> SchemaGenerator {
    SchemaSettings::draft2020_12()
        .with(|settings| settings.definitions_path = "/components/schemas".into())
        .into_generator()
}

pub fn document() -> Value {
    let mut types = generator();
    let failure = json!({ "description": "It was refused or failed.", "content": content("application/json", types.subschema_for::<Failure>()) });
    let mut paths = json!({});
    for action in ACTIONS.iter().filter(|action| action.effect.is_open_to_the_owner()) {
        let (name, shapes) = (action.name, (action.shapes)(&mut types));
        if action.effect == Effect::Read {
            paths[format!("/api/{name}")]["get"] = get(name, &shapes);
        }
        paths[format!("/api/actions/{name}")]["post"] =
            post(name, &format!("{:?}", action.effect), &shapes, "application/json");
    }
    for (name, shapes, format) in [
        (Sync::NAME, Shapes::of::<Sync, <Sync as Order>::Output>(&mut types), "application/json"),
        (Embed::NAME, Shapes::of::<Embed, <Embed as Order>::Output>(&mut types), "application/json"),
        (Run::NAME, Shapes::of::<Run, <Run as Order>::Output>(&mut types), "application/json"),
        (Replay::NAME, Shapes::of::<Replay, <Replay as Order>::Output>(&mut types), "application/json"),
        (
            WikiCompile::NAME,
            Shapes::of::<WikiCompile, <WikiCompile as Order>::Output>(&mut types),
            "application/json",
        ),
        (
            WikiResearch::NAME,
            Shapes::of::<WikiResearch, <WikiResearch as Order>::Output>(&mut types),
            "application/json",
        ),
        ("exec", Shapes::of::<Exec, Event>(&mut types), "application/x-ndjson"),
    ] {
        paths[format!("/api/{name}")]["post"] = post(name, "Work", &shapes, format);
    }
    json!({
        "openapi": "3.1.0",
        "info": { "title": "Matins", "version": env!("CARGO_PKG_VERSION") },
        "servers": [{ "url": "/" }],
        "security": [{ "token": [] }],
        "paths": paths,
        "components": {
            "schemas": types.take_definitions(true),
            "responses": { "Failure": failure },
            "securitySchemes": { "token": { "type": "http", "scheme": "bearer", "description": "What `matins token` prints." } },
        },
    })
}

/// A query has only texts, so those that stand for a number or a truth value are read as such.
pub fn typed(action: &matins_actions::Registered, mut query: Value) -> Value {
    let shapes = (action.shapes)(&mut generator());
    for (name, value) in query.as_object_mut().into_iter().flatten() {
        let is_text = shapes.arguments["properties"][name]["type"].to_string().contains("string");
        if let Some(parsed) = value.as_str().filter(|_| !is_text).and_then(|text| text.parse().ok()) {
            *value = parsed;
        }
    }
    query
}

fn get(name: &str, shapes: &Shapes) -> Value {
    let is_required = |name: &str| {
        shapes.arguments["required"].as_array().is_some_and(|names| names.contains(&name.into()))
    };
    let parameter = |(name, schema): (&String, _)| json!({ "name": name, "in": "query", "required": is_required(name), "schema": schema });
    let mut operation = operation(&format!("get_{name}"), "Read", shapes, "application/json");
    operation["parameters"] =
        shapes.arguments["properties"].as_object().into_iter().flatten().map(parameter).collect();
    operation
}

fn post(name: &str, tag: &str, shapes: &Shapes, format: &str) -> Value {
    let mut operation = operation(name, tag, shapes, format);
    operation["requestBody"] =
        json!({ "required": true, "content": content("application/json", &shapes.arguments) });
    operation
}

fn operation(id: &str, tag: &str, shapes: &Shapes, format: &str) -> Value {
    json!({
        "operationId": id,
        "tags": [tag],
        "description": shapes.arguments["description"].as_str().unwrap_or_default(),
        "responses": {
            "200": { "description": "Done.", "content": content(format, &shapes.output) },
            "default": { "$ref": "#/components/responses/Failure" },
        },
    })
}

fn content(format: &str, schema: impl serde::Serialize) -> Value {
    json!({ format: { "schema": schema } })
}
