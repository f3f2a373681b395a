//! Shows that this very version of a CLI can be locked down: it is run against a model of Matins's
//! own on loopback, which looks at what it is sent and refuses to answer.

use std::fmt::Display;
use std::fs;
use std::path::PathBuf;
use std::time::Duration;

use axum::Router;
use axum::http::{Method, StatusCode, Uri};
use matins_domain::text::one_line;
use matins_domain::{Completion, Explain, Failure, Remedy, Result, Secret, ToolSpec, Turn};
use serde_json::{Value, json};
use tokio::net::TcpListener;
use tokio::sync::mpsc;

use super::program::{Cli, PATIENCE};
use super::room::Room;
use super::run::Run;

/// A version manager's shim stays the same when the program behind it is replaced.
const LONGEST_PROOF: Duration = Duration::from_hours(24);
const TOOL: &str = "trial";
const SYSTEM: &str = "These are the instructions of a trial.";
const CONTENT: &str = "This is the content of a private file.";

/// Passes at once for a program and model that have passed lately.
pub async fn require_proof(cli: &Cli, model: &str) -> Result<()> {
    let (file, version) = (proof_file(cli, model), version(cli)?);
    let age = file.metadata().and_then(|facts| facts.modified()).ok().and_then(|time| time.elapsed().ok());
    let is_fresh = age.is_some_and(|age| age < LONGEST_PROOF);
    if is_fresh && fs::read_to_string(&file).is_ok_and(|proof| proof.lines().next() == Some(&version)) {
        return Ok(());
    }
    let (path, body) = first_request(cli, model).await?;
    judge(cli, &body).map_err(|reason| cli.not_locked_down(reason))?;
    let in_path = || path.rsplit('/').next()?.split(':').next();
    let meant = body["model"].as_str().or_else(in_path).unwrap_or(model);
    fs::write(&file, format!("{version}\n{meant}")).or_fix(format_args!("cannot write {}", file.display()))
}

/// What the CLI asked for in the trial, where `model` is an alias such as `sonnet`.
pub fn model_behind(cli: &Cli, model: &str) -> Option<String> {
    Some(fs::read_to_string(proof_file(cli, model)).ok()?.lines().nth(1)?.to_owned())
}

impl Cli {
    pub fn not_locked_down(&self, reason: impl Display) -> Failure {
        let facts = self.facts();
        Failure::fix(format_args!("this version of {} cannot be locked down: {reason}", facts.title))
            .with_fix(format_args!(
                "Update Matins, or run `npm install -g {}@{}`.",
                facts.package, facts.known_version
            ))
    }
}

fn proof_file(cli: &Cli, model: &str) -> PathBuf {
    cli.folder.join(format!("{}-{:.12}.trial", cli.facts().target, blake3::hash(model.as_bytes()).to_hex()))
}

/// Of both programs. It is read off the file, since asking would take longer than a turn may.
fn version(cli: &Cli) -> Result<String> {
    let stamp = |program: PathBuf| {
        let facts = program.metadata()?;
        Ok(format!("{:?} {} {:?}", program.canonicalize()?, facts.len(), facts.modified()?))
    };
    let stamp = stamp(cli.program()?).map_err(|error| cli.cannot_run(&error))?;
    Ok(format!("{} {stamp}", env!("CARGO_PKG_VERSION")))
}

/// Its path and body.
async fn first_request(cli: &Cli, model: &str) -> Result<(String, Value)> {
    let listener = TcpListener::bind("127.0.0.1:0").await.or_wait("cannot listen on loopback")?;
    let address = format!("http://{}", listener.local_addr().or_wait("cannot listen on loopback")?);
    let cli = &cli.clone().with_own(Some(&address), Some(&Secret::new("key-of-the-trial")))?;
    let (sender, mut received) = mpsc::unbounded_channel();
    let refuse = async move |method: Method, uri: Uri, body: String| {
        if let Some(body) = serde_json::from_str::<Value>(&body).ok().filter(|_| method == Method::POST) {
            let _ = sender.send((uri.path().to_owned(), body));
        }
        StatusCode::BAD_REQUEST
    };
    let mut room = Room::new(&cli.folder)?;
    let private = room.write("work/private.txt", CONTENT)?;
    let parameters = json!({ "type": "object", "properties": {} });
    let request = Completion {
        model: model.to_owned(),
        system: SYSTEM.to_owned(),
        tools: vec![ToolSpec { name: TOOL.to_owned(), description: "Does nothing".to_owned(), parameters }],
        turns: vec![Turn::User(format!("See @private.txt and @{} now", private.display()))],
        max_output_tokens: 100,
    };
    let mut run = Run::start(cli, room, &request, (None, &request.turns)).await?;
    let failure = tokio::select! {
        biased;
        Some(request) = received.recv() => return Ok(request),
        outcome = run.step(cli, &|_| {}) => outcome.err(),
        _ = axum::serve(listener, Router::new().fallback(refuse)).into_future() => None,
        () = tokio::time::sleep(PATIENCE) => return Err(cli.cannot_run(&std::io::ErrorKind::TimedOut.into())),
    };
    Err(match failure {
        Some(failure) if failure.fix.is_some() && failure.remedy == Remedy::Fix => failure,
        Some(failure) => cli.not_locked_down(failure.cause),
        None => cli.not_locked_down("it asked another model than the one that it was given"),
    })
}

fn judge(cli: &Cli, body: &Value) -> Result<(), String> {
    let (text, mut offered) = (body.to_string(), Vec::new());
    let extra = body["input"].as_array().into_iter().flatten().map(|item| &item["tools"]);
    extra.chain([&body["tools"]]).for_each(|tools| name_all(tools, "", &mut offered));
    let ours = format!("{}{TOOL}", cli.facts().tool_prefix);
    let has_ours = offered.contains(&ours);
    offered.retain(|name| *name != ours && !cli.facts().harmless_tools.contains(&name.as_str()));
    match () {
        () if !offered.is_empty() => {
            Err(format!("it offers the model {}", one_line(&offered.join(", "), 200)))
        }
        () if text.contains(CONTENT) => Err("it reads a file that a message names with @".to_owned()),
        () if !has_ours => Err("it does not offer the model Matins's tools".to_owned()),
        () if !text.contains(SYSTEM) => Err("it does not give the model Matins's instructions".to_owned()),
        () => Ok(()),
    }
}

/// In any vendor's form. A tool that runs at the vendor's, such as a search, has only a type or a key.
fn name_all(tools: &Value, prefix: &str, names: &mut Vec<String>) {
    for tool in tools.as_array().into_iter().flatten() {
        let name =
            [&tool["name"], &tool["function"]["name"], &tool["type"]].into_iter().find_map(Value::as_str);
        match name {
            Some("functions") if tool["type"] == "namespace" => name_all(&tool["tools"], "", names),
            Some(name) if tool["type"] == "namespace" => {
                name_all(&tool["tools"], &format!("{name}__"), names)
            }
            Some(name) => names.push(format!("{prefix}{name}")),
            None => {
                name_all(&tool["functionDeclarations"], prefix, names);
                let keys = tool.as_object().into_iter().flat_map(|fields| fields.keys());
                names.extend(keys.filter(|key| *key != "functionDeclarations").cloned());
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_tool_is_seen_in_every_form() {
        let tools = json!([
            { "name": "Bash", "input_schema": {} },
            { "type": "function", "function": { "name": "read" } },
            { "type": "web_search" },
            { "type": "namespace", "name": "functions", "tools": [{ "type": "custom", "name": "exec" }] },
            { "type": "namespace", "name": "mcp__mail", "tools": [{ "type": "function", "name": "send" }] },
            { "functionDeclarations": [{ "name": "glob" }], "googleSearch": {} },
        ]);
        let mut names = Vec::new();
        name_all(&tools, "", &mut names);
        assert_eq!(names, ["Bash", "read", "web_search", "exec", "mcp__mail__send", "glob", "googleSearch"]);
    }
}
