//! Work handed off in a repository, and each step of it.

use std::path::PathBuf;

use jiff::Timestamp;
use matins_domain::{Id, Label, Result, Tier};
use rusqlite::{Connection, params};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::Value;

use super::Records;
use crate::database::{Columns, Sql, Statements, to_json};

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum TaskState {
    Queued,
    Running,
    /// For the approval of a command.
    Waiting,
    Done,
    /// By its budget, a failure or a rewind.
    Stopped,
    Cancelled,
}

impl TaskState {
    pub fn has_ended(self) -> bool {
        matches!(self, Self::Done | Self::Stopped | Self::Cancelled)
    }

    pub fn name(self) -> String {
        format!("{self:?}").to_lowercase()
    }
}

#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct Task {
    pub id: Id,
    pub at: Timestamp,
    pub request: String,
    /// The name of its connection, and its folder.
    pub repository: String,
    pub origin: PathBuf,
    /// The branch that it starts from, and its commit then.
    pub from: String,
    pub base: String,
    /// The recipe as it was when the task was approved.
    pub recipe: String,
    pub instructions: String,
    pub tools: Vec<String>,
    pub tier: Option<Tier>,
    pub label: Label,
    /// Both count from its first call.
    pub budget_usd: f64,
    pub most_calls: u64,
    pub state: TaskState,
    pub approval: Option<Id>,
    /// The owner has said something that the model has not been given.
    pub has_news: bool,
    /// How often it was taken up since its last step.
    pub idle_starts: u32,
    /// The model's last words, or why it has stopped.
    pub summary: String,
    /// From its end until the owner's message is recorded: the files that it changed, in words.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub untold: Option<String>,
    /// Its name, and the commit that it was given.
    pub branch: Option<(String, String)>,
}

impl Task {
    /// What the ledger and the audit log know it by.
    pub fn occasion(&self) -> String {
        format!("task {}", self.id)
    }
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum Actor {
    Model,
    Helper,
    Owner,
}

#[derive(Debug, Clone, Serialize, Deserialize, JsonSchema)]
pub struct TaskStep {
    /// From 1. It is given one when it is stored.
    pub number: u32,
    pub actor: Actor,
    /// Empty for words, which are then its result.
    pub tool: String,
    pub arguments: Value,
    pub result: String,
    /// The commit that holds the files after it, if it changed any.
    pub checkpoint: Option<String>,
    pub is_rewound: bool,
}

impl TaskStep {
    pub fn new(actor: Actor, tool: &str, arguments: Value, result: String) -> Self {
        Self {
            number: 0,
            actor,
            tool: tool.to_owned(),
            arguments,
            result,
            checkpoint: None,
            is_rewound: false,
        }
    }
}

fn load(db: &Connection, id: Id) -> Sql<Option<Task>> {
    db.first("SELECT task FROM tasks WHERE id = ?", [id.bits()], |row| row.json(0))
}

fn save(db: &Connection, task: &Task, at: Timestamp) -> Sql<()> {
    db.run("REPLACE INTO tasks VALUES (?, ?, ?)", params![task.id.bits(), at.as_second(), to_json(task)?])
        .map(drop)
}

impl Records {
    pub fn add_task(&self, task: &Task) -> Result<()> {
        self.0.with(|db| save(db, task, task.at))
    }

    pub fn task(&self, id: Id) -> Result<Option<Task>> {
        self.0.with(|db| load(db, id))
    }

    /// Newest first.
    pub fn tasks(&self) -> Result<Vec<Task>> {
        let sql = "SELECT task FROM tasks ORDER BY unixepoch(task ->> 'at', 'subsec') DESC";
        self.0.with(|db| db.all(sql, [], |row| row.json(0)))
    }

    /// Nobody else changes it meanwhile.
    pub fn change_task(&self, id: Id, at: Timestamp, change: impl FnOnce(&mut Task)) -> Result<Option<Task>> {
        self.0.with(|db| {
            let Some(mut task) = load(db, id)? else { return Ok(None) };
            change(&mut task);
            save(db, &task, at).map(|()| Some(task))
        })
    }

    pub fn add_task_step(&self, task: Id, step: &TaskStep, at: Timestamp) -> Result<()> {
        let TaskStep { actor, tool, arguments, result, checkpoint, .. } = step;
        let sql = "INSERT INTO task_steps
                   SELECT ?1, coalesce(max(number), 0) + 1, ?2, ?3 ->> '$', ?4, ?5, ?6, ?7, 0 FROM task_steps WHERE task = ?1";
        self.0.with(|db| {
            let (actor, arguments) = (to_json(actor)?, to_json(arguments)?);
            db.run(sql, params![task.bits(), at.as_second(), actor, tool, arguments, result, checkpoint])?;
            db.run("UPDATE tasks SET task = json_set(task, '$.idle_starts', 0) WHERE id = ?", [task.bits()])
                .map(drop)
        })
    }

    /// Those after that number, in order.
    pub fn task_steps(&self, task: Id, after: u32) -> Result<Vec<TaskStep>> {
        let sql = "SELECT number, json_quote(actor), tool, arguments, result, checkpoint, is_rewound
                   FROM task_steps WHERE task = ? AND number > ? ORDER BY number";
        self.0.with(|db| {
            db.all(sql, params![task.bits(), after], |row| {
                Ok(TaskStep {
                    number: row.get(0)?,
                    actor: row.json(1)?,
                    tool: row.get(2)?,
                    arguments: row.json(3)?,
                    result: row.get(4)?,
                    checkpoint: row.get(5)?,
                    is_rewound: row.get(6)?,
                })
            })
        })
    }

    /// The commit that holds its files as they stand.
    pub fn task_tip(&self, task: &Task) -> Result<String> {
        let sql =
            "SELECT checkpoint FROM task_steps WHERE task = ? AND checkpoint IS NOT NULL AND NOT is_rewound
                   ORDER BY number DESC";
        let latest = self.0.with(|db| db.first(sql, [task.id.bits()], |row| row.get(0)))?;
        Ok(latest.unwrap_or_else(|| task.base.clone()))
    }

    pub fn rewind_task(&self, task: Id, to: u32) -> Result<()> {
        let sql = "UPDATE task_steps SET is_rewound = 1 WHERE task = ? AND number > ?";
        self.0.with(|db| db.run(sql, params![task.bits(), to]).map(drop))
    }
}
