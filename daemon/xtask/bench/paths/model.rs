//! A stand-in model that answers "call TOOL JSON" by calling that tool, after loading its skill.
//! It never answers a task that says "Hang on".

use std::sync::atomic::{AtomicBool, Ordering};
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
        let is_calling = AtomicBool::new(false);
        let script = move |asked: &Asked| {
            let is_task = asked.tools.iter().any(|tool| tool == "read_file");
            if is_task && asked.user.contains("Hang on") {
                return Answer::Hang;
            }
            let order = asked.last_user.lines().find_map(|line| line.strip_prefix(PREFIX));
            let Some((tool, arguments)) =
                order.filter(|_| asked.streams || is_task).and_then(|it| it.split_once(' '))
            else {
                return Answer::text("NONE");
            };
            let was_calling = is_calling.swap(false, Ordering::Relaxed);
            if let Some(result) = asked.new_results.last().filter(|_| was_calling) {
                let _ = report.send(Step::Returned(Instant::now(), result.clone()));
                return Answer::text("Done.");
            }
            if !asked.tools.iter().any(|offered| offered == tool) {
                return match skills.get(tool).filter(|_| asked.new_results.is_empty()) {
                    Some(name) => Answer::call("skill", json!({ "name": name })),
                    None => Answer::text("It is not offered."),
                };
            }
            is_calling.store(true, Ordering::Relaxed);
            let _ = report.send(Step::Called(Instant::now()));
            Answer::call(tool, serde_json::from_str(arguments).unwrap_or_default())
        };
        Ok(Self { model: StandInModel::start(script), steps })
    }
}
