//! Work handed off in a repository.

#[cfg(target_os = "linux")]
mod confinement;
mod control;
mod fixing;
mod recipes;

use std::collections::VecDeque;
use std::ops::Deref;
use std::sync::{Arc, Mutex};

use matins_testkit::git::WorkTree;
use matins_testkit::home::TestHome;
use matins_testkit::model::{Answer, Asked, StandInModel};
use matins_testkit::process::wait_for;
use serde_json::{Value, json};

use crate::talk::*;

const TEST: &str =
    ". ./sum.sh\n[ \"$(sum 2 3)\" = 5 ] && echo passed || { echo \"2 + 3 gave $(sum 2 3)\"; exit 1; }\n";

/// A home with a repository whose test fails, and a model that answers with what it was handed.
pub struct Shop {
    home: TestHome,
    pub repository: WorkTree,
    pub model: StandInModel,
    script: Arc<Mutex<VecDeque<Answer>>>,
}

impl Deref for Shop {
    type Target = TestHome;

    fn deref(&self) -> &TestHome {
        &self.home
    }
}

impl Shop {
    pub fn open() -> Self {
        let home = crate::home();
        let repository = WorkTree::init(&home.scratch().join("sums"), "Sam", "sam@example.org");
        let files = [
            ("sum.sh", "sum() { echo $(($1 - $2)); }\n"),
            ("test.sh", TEST),
            ("AGENTS.md", "Check with `sh test.sh`.\n"),
            ("docs/AGENTS.md", "Write plainly.\n"),
        ];
        repository.commit("Add sums", &files);
        home.ok(&["connect", "git", "sums"]);
        let script = Arc::new(Mutex::new(VecDeque::new()));
        let lines = script.clone();
        let model = connect_model(&home, "anthropic", move |asked| {
            let is_scripted = is_chat(asked) || is_task(asked);
            is_scripted
                .then(|| lines.lock().unwrap().pop_front())
                .flatten()
                .unwrap_or(Answer::text("Nothing is left."))
        });
        Self { home, repository, model, script }
    }

    pub fn will(&self, answers: impl IntoIterator<Item = Answer>) {
        self.script.lock().unwrap().extend(answers);
    }

    /// Without a daemon, it returns once the task has ended.
    pub fn begin(&self, options: &[&str]) -> String {
        let started = self.json(&[&["task", "Fix the sum", "--yes"], options].concat());
        started["name"].as_str().unwrap().to_owned()
    }

    pub fn shown(&self, id: &str) -> Value {
        self.json(&["task", "show", id])
    }

    #[track_caller]
    pub fn until(&self, id: &str, state: &str) -> Value {
        wait_for(&format!("a task that is {state}"), || {
            Some(self.shown(id)).filter(|task| task["state"] == state)
        })
    }

    /// What each step gave.
    pub fn results(&self, id: &str) -> Vec<String> {
        crate::column(&self.shown(id)["steps"], "result")
    }

    pub fn on_branch(&self, id: &str, file: &str) -> String {
        self.repository.git(&["show", &format!("{}:{file}", self.shown(id)["branch"].as_str().unwrap())])
    }

    pub fn task_requests(&self) -> Vec<Asked> {
        self.model.asked().into_iter().filter(is_task).collect()
    }
}

fn is_task(asked: &Asked) -> bool {
    asked.tools.iter().any(|tool| tool == "read_file")
}

pub fn run(command: &str) -> Answer {
    Answer::call("run_command", json!({ "command": command }))
}

pub fn write(path: &str, text: &str) -> Answer {
    Answer::call("write_file", json!({ "path": path, "text": text }))
}

pub fn mend() -> Answer {
    Answer::call("edit_file", json!({ "path": "sum.sh", "old": "$1 - $2", "new": "$1 + $2" }))
}
