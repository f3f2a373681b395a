//! Who may depend on whom, as `docs/architecture.md` has it. A crate is known by its folder.

use std::collections::BTreeSet;
use std::path::Path;

use serde_json::Value;

/// A crate may use those of earlier layers only.
const LAYERS: &[&[&str]] = &[
    &["domain"],
    &["child", "config", "memory", "net", "prose", "recurrence", "skills", "when"],
    &["ical", "recall", "workshop"],
    &["bookings"],
    &["imports", "store", "wiki"],
    &["attention"],
    &["actions"],
    &["agent"],
    &["dispatch"],
    &["acp", "terminal"],
];

fn is_integration(name: &str) -> bool {
    [
        "sources",
        "backends",
        "bert",
        "channels",
        "documents",
        "embeddings",
        "mcp",
        "speech",
        "tensors",
        "web",
        "whisper",
    ]
    .iter()
    .any(|folder| Path::new(name).starts_with(folder))
}

fn layer(name: &str) -> Option<usize> {
    LAYERS.iter().position(|layer| layer.contains(&name))
}

/// The rule that this edge breaks, if any.
fn objection(from: &str, to: &str) -> Option<&'static str> {
    let (is_allowed, rule) = match (from, to) {
        (_, "rusqlite" | "rusqlite_migration") => (from == "store", "all SQL is in the store"),
        (".cargo/xtask", "xtask") => return None,
        (_, "testkit" | "xtask" | "matins") => (false, "nothing stands on the binary or the test tools"),
        ("matins", _) | ("sources/calendar", "recurrence") | ("backends", "mcp") => return None,
        ("backends" | "channels" | "documents" | "embeddings" | "mcp" | "net" | "speech", "child") => {
            return None;
        }
        ("bert" | "whisper", "tensors") => return None,
        ("sources/calendar", "ical") | ("sources/mail", "bookings") => return None,
        _ if is_integration(to) => (false, "only the binary names an integration"),
        _ if is_integration(from) => (matches!(to, "domain" | "net"), "an integration knows domain and net"),
        ("dashboard", _) => (matches!(to, "domain" | "actions"), "the dashboard knows domain and actions"),
        ("testkit", _) => (to == "domain", "the testkit knows only the domain"),
        _ => match (layer(from), layer(to)) {
            (Some(from), Some(to)) => (to < from, "dependencies run one way"),
            _ => (false, "both need a place in LAYERS"),
        },
    };
    (!is_allowed).then_some(rule)
}

fn metadata() -> Value {
    let metadata =
        xtask::read(xtask::cargo("metadata").args(["--no-deps", "--offline", "--format-version=1"]));
    serde_json::from_str(&metadata.unwrap()).unwrap()
}

/// Between our crates, and to SQLite. Tests may use what they like.
fn edges() -> BTreeSet<(String, String)> {
    let metadata = metadata();
    let name = |folder: &Path| {
        let folder = folder.strip_prefix(metadata["workspace_root"].as_str().unwrap()).unwrap();
        folder.strip_prefix("daemon").unwrap_or(folder).display().to_string()
    };
    let mut edges = BTreeSet::new();
    for package in metadata["packages"].as_array().unwrap() {
        let from = name(Path::new(package["manifest_path"].as_str().unwrap()).parent().unwrap());
        for dependency in package["dependencies"].as_array().unwrap().iter().filter(|it| it["kind"] != "dev")
        {
            let ours = dependency["path"].as_str().map(|folder| name(Path::new(folder)));
            let sqlite = dependency["name"].as_str().filter(|name| name.starts_with("rusqlite"));
            edges.extend(ours.or(sqlite.map(str::to_owned)).map(|to| (from.clone(), to)));
        }
    }
    edges
}

#[test]
fn every_dependency_keeps_the_rules() {
    let edges = edges();
    for (from, to) in [("matins", "sources/mail"), ("store", "rusqlite")] {
        assert!(edges.contains(&(from.to_owned(), to.to_owned())), "{from} → {to} was overlooked");
    }
    let fault = |(from, to): &(String, String)| Some(format!("{from} → {to}: {}\n", objection(from, to)?));
    let faults: String = edges.iter().filter_map(fault).collect();
    assert!(faults.is_empty(), "{faults}");
}

#[test]
fn cargo_install_finds_one_program() {
    let metadata = metadata();
    let hidden = Path::new(metadata["workspace_root"].as_str().unwrap()).join(".cargo");
    let targets =
        metadata["packages"].as_array().unwrap().iter().flat_map(|it| it["targets"].as_array().unwrap());
    let found = targets.filter(|it| {
        it["kind"][0] == "bin" && !Path::new(it["src_path"].as_str().unwrap()).starts_with(&hidden)
    });
    assert_eq!(found.map(|it| &it["name"]).collect::<Vec<_>>(), ["matins"]);
}

#[test]
fn the_rules_refuse_what_they_should() {
    for (from, to) in [
        ("dispatch", "channels"),
        ("sources/git", "sources/notes"),
        ("sources/mail", "recurrence"),
        ("backends", "store"),
        ("dispatch", "documents"),
        ("dashboard", "store"),
        ("actions", "dashboard"),
        ("attention", "actions"),
        ("memory", "config"),
        ("matins", "rusqlite"),
        ("matins", "testkit"),
        ("newcomer", "domain"),
    ] {
        assert!(objection(from, to).is_some(), "{from} → {to}");
    }
}
