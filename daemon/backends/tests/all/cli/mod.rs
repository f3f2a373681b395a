//! The real agent CLIs, against the stand-in model.

mod accounts;
mod lockdown;
mod turns;

use std::path::PathBuf;

use matins_backends::Models;
use matins_domain::{Backend, Completion, Connection, Integration, Port, Result, Setup, ToolSpec, Turn};
use matins_testkit::agent_clis::AgentCli;
use matins_testkit::dialog::ScriptedDialog;
use matins_testkit::model::StandInModel;
use serde_json::json;

use crate::KEY;

const MODELS: Models = Models { folder: || Ok(home().join("clis")) };

/// A scratch folder, in an isolated test.
fn home() -> PathBuf {
    std::env::home_dir().unwrap()
}

fn runs() -> usize {
    std::fs::read_dir(home().join("clis/runs")).unwrap().count()
}

fn block_on<T>(work: impl Future<Output = T>) -> T {
    tokio::runtime::Builder::new_current_thread().enable_all().build().unwrap().block_on(work)
}

async fn connect(cli: &AgentCli, model: &StandInModel) -> Result<Connection> {
    let options =
        [("model", cli.model), ("api-url", &model.url())].map(|(name, value)| (name.into(), value.into()));
    let setup = Setup { target: cli.target.to_owned(), options: options.into() };
    MODELS.connect(&setup, &mut ScriptedDialog::with_secret(KEY)).await
}

fn open(connection: &Connection) -> Box<dyn Backend> {
    let Port::Backend(backend) = MODELS.open(connection).unwrap() else { panic!("not a backend") };
    backend
}

fn request(cli: &AgentCli, tools: &[&str], text: &str) -> Completion {
    let parameters = json!({ "type": "object", "properties": { "query": { "type": "string" } } });
    let tool = |name: &&str| ToolSpec {
        name: (*name).to_owned(),
        description: "Finds".to_owned(),
        parameters: parameters.clone(),
    };
    Completion {
        model: cli.model.to_owned(),
        system: "You are Matins.".to_owned(),
        tools: tools.iter().map(tool).collect(),
        turns: vec![Turn::User(text.to_owned())],
        max_output_tokens: 500,
    }
}
