mod connecting;
mod everything;
mod trouble;

use matins_domain::{Called, Connection, Integration, Result, Secret, Setup, ToolOutput, ToolServer};
use matins_mcp::client::{Client, McpIntegration, open};
use matins_testkit::dialog::ScriptedDialog;
use serde_json::Value;

async fn connect(target: &str, options: &[(&str, &str)], secret: Option<&str>) -> Result<Connection> {
    let options = options.iter().map(|(name, value)| (name.to_string(), value.to_string())).collect();
    let mut dialog = ScriptedDialog { secret: secret.map(Secret::new), ..ScriptedDialog::default() };
    McpIntegration.connect(&Setup { target: target.to_owned(), options }, &mut dialog).await
}

/// As if from `config.toml`, so nothing is started yet. Tests share a pool, so each has a name of its own.
fn client(name: &str, settings: Value, secret: Option<&str>) -> Client {
    open(&Connection::new(name, "mcp", &settings, secret.map(Secret::new)).unwrap()).unwrap()
}

async fn answer(client: &Client, tool: &str, arguments: Value) -> ToolOutput {
    match client.call(tool, &arguments).await.unwrap() {
        Called::Answered(output) => output,
        Called::Unknown(failure) => panic!("{tool}: {failure}"),
    }
}
