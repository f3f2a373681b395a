//! `matins task`.

use clap::{Args, Subcommand};

#[derive(Args)]
#[command(args_conflicts_with_subcommands = true)]
pub struct TaskArgs {
    #[command(subcommand)]
    pub command: Option<TaskCommand>,
    #[command(flatten)]
    pub start: StartTaskArgs,
}

#[derive(Args)]
pub struct StartTaskArgs {
    /// What is to be done
    pub request: Vec<String>,
    /// It may be left out in its folder, or when only one is connected
    #[arg(long, visible_alias = "repo", value_name = "NAME")]
    pub repository: Option<String>,
    /// coder, unless it is reviewer, tester, researcher or one of your own
    #[arg(long, value_name = "NAME")]
    pub recipe: Option<String>,
    /// Where to start, if not at what is checked out
    #[arg(long, value_name = "BRANCH")]
    pub from: Option<String>,
    /// The most that it may cost
    #[arg(long, value_name = "USD")]
    pub budget: Option<f64>,
    /// Approve it at once
    #[arg(long, short)]
    pub yes: bool,
}

#[derive(Subcommand)]
#[command(defer = true)]
pub enum TaskCommand {
    /// Ask for a task, which starts once you approve it. The word itself may be left out
    Start(StartTaskArgs),
    /// List the tasks, the latest first
    List,
    /// Show a task's state, steps and report
    Show {
        /// The latest, unless given
        id: Option<String>,
    },
    /// Follow a task until it ends
    Watch { id: Option<String> },
    /// Print what a task has changed, as a patch
    Diff { id: Option<String> },
    /// Tell a task something. One that has ended goes on
    Steer {
        id: String,
        #[arg(required = true)]
        text: Vec<String>,
    },
    /// Have a stopped or cancelled task go on
    Resume {
        id: String,
        /// The most that it may cost from now on
        #[arg(long, value_name = "USD")]
        budget: Option<f64>,
    },
    /// Stop a task. What it has changed so far becomes its branch
    Cancel { id: String },
    /// Take a task's files and branch back to how they were after a step
    Rewind {
        id: String,
        /// Its number in `matins task show`; 0 is the start
        step: u32,
    },
    /// List the recipes
    Recipes,
}
