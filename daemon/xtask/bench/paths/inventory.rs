//! The paths that the product itself lists, so that none is left out unnoticed.

use std::collections::{BTreeMap, BTreeSet};
use std::fs;

use anyhow::{Context, Result};
use matins_testkit::home::TestHome;
use serde_json::Value;

use super::{Door, Sample, Visitor, samples};
use crate::http;

pub struct Inventory(BTreeSet<(Door, String)>);

impl Inventory {
    pub fn take(visitor: &Visitor) -> Result<Self> {
        let mut paths = BTreeSet::new();
        paths.extend(commands(visitor.home, &[]).into_iter().map(|name| (Door::Command, name)));

        let help = visitor.home.ok(&["exec", "/help"]);
        let chat = help.split_whitespace().filter(|word| word.starts_with('/'));
        paths.extend(chat.map(|name| (Door::Chat, name.trim_end_matches([',', '.']).to_owned())));

        let document: Value = serde_json::from_str(http::body(&visitor.get("/api/openapi.json")?))?;
        for (route, methods) in document["paths"].as_object().context("the API has no routes")? {
            let door = if methods["get"].is_null() { Door::Post } else { Door::Get };
            paths.insert((door, route.rsplit('/').next().unwrap_or_default().to_owned()));
        }

        let tools = visitor.first_tools()?.into_iter().chain(skills_by_tool()?.into_keys());
        paths.extend(tools.map(|name| (Door::Tool, name)));
        Ok(Self(paths))
    }

    pub fn samples(&self, door: Door) -> impl Iterator<Item = Sample> {
        Sample::all(door)
            .filter(move |sample| self.0.iter().any(|(its, name)| *its == door && sample.is_of(name)))
    }

    /// The paths without a sample, by the reason that is given, if any.
    pub fn untimed(&self) -> BTreeMap<Option<&'static str>, Vec<(Door, &str)>> {
        let mut untimed = BTreeMap::<_, Vec<_>>::new();
        for (door, name) in &self.0 {
            if !Sample::all(*door).any(|sample| sample.is_of(name)) {
                untimed.entry(samples::excuse(*door, name)).or_default().push((*door, name.as_str()));
            }
        }
        untimed
    }
}

/// Those below `parent`, from the help.
fn commands(home: &TestHome, parent: &[&str]) -> Vec<String> {
    let help = home.ok(&[parent, &["--help"]].concat());
    let listed =
        help.lines().skip_while(|line| *line != "Commands:").skip(1).take_while(|line| !line.is_empty());
    let names = listed.filter_map(|line| line.strip_prefix("  ")?.split(' ').next());
    let names = names.filter(|name| !["", "help"].contains(name));
    let below: Vec<_> = names.flat_map(|name| commands(home, &[parent, &[name]].concat())).collect();
    if below.is_empty() { vec![parent.join(" ")] } else { below }
}

/// The built-in skill that brings each tool.
pub fn skills_by_tool() -> Result<BTreeMap<String, String>> {
    let mut skills = BTreeMap::new();
    for folder in fs::read_dir(xtask::tools::in_workspace("agent-assets/skills"))? {
        let folder = folder?;
        let (name, text) =
            (folder.file_name().display().to_string(), fs::read_to_string(folder.path().join("SKILL.md"))?);
        let tools = text.lines().find_map(|line| line.strip_prefix("allowed-tools:")).unwrap_or_default();
        skills.extend(tools.split_whitespace().map(|tool| (tool.to_owned(), name.clone())));
    }
    Ok(skills)
}
