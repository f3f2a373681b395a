//! A stand-in model that answers "call TOOL JSON" by calling that tool, after loading its skill.

use std::sync::mpsc;
use std::time::Instant;

use anyhow::Result;
use matins_testkit::model::{Answer, Asked, StandInModel};
use serde_json::json;

use super::inventory::skills_by_tool;

pub const PREFIX: &str = "call ";

pub enum Step {
    Called(Instant),
    /// With the tool's result.
    Returned(Instant, String),
}

pub struct Caller {
    pub model: StandInModel,
    pub steps: mpsc::Receiver<Step>,
}

impl Caller {
    pub fn start() -> Result<Self> {
        let (skills, (report, steps)) = (skills_by_tool()?, mpsc::channel());
        let script = move |asked: &Asked| {
            let order = asked.last_user.lines().find_map(|line| line.strip_prefix(PREFIX));
            let Some((tool, arguments)) = order.filter(|_| asked.streams).and_then(|it| it.split_once(' '))
            else {
                return Answer::text("NONE");
            };
            let skill = skills.get(tool);
            if let Some(result) = asked.new_results.get(usize::from(skill.is_some())) {
                let _ = report.send(Step::Returned(Instant::now(), result.clone()));
                return Answer::text("Done.");
            }
            if let Some(name) = skill.filter(|_| asked.new_results.is_empty()) {
                return Answer::call("skill", json!({ "name": name }));
            }
            if !asked.tools.iter().any(|offered| offered == tool) {
                return Answer::text("It is not offered.");
            }
            let _ = report.send(Step::Called(Instant::now()));
            Answer::call(tool, serde_json::from_str(arguments).unwrap_or_default())
        };
        Ok(Self { model: StandInModel::start(script), steps })
    }
}
