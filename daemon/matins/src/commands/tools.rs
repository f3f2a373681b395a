//! `matins tools` and `matins import mcp`.

use matins_actions::change::Connect;
use matins_actions::foreign::{ListedTool, MarkTools, McpCall, RefreshTools, ServerTools, ToolServers};
use matins_domain::text::one_line;
use matins_domain::{Connection, Failure, Result, TOOL_SERVER};
use matins_mcp::import::{self, Found, Surroundings};
use serde::Serialize;

use super::Shell;
use crate::cli::tools::{McpImport, ToolsArgs};
use crate::executor::Executor;
use crate::{output, wiring};

pub async fn run(
    shell: &Shell,
    ToolsArgs { server, tool, call, read_only, outward }: ToolsArgs,
) -> Result<()> {
    let Some(server) = server else {
        let servers = shell.reading().await?.as_owner().perform(ToolServers {})?;
        shell.output.list(
            &servers,
            "No MCP server is connected. `matins import mcp` or `matins connect mcp` adds one.",
            summary,
        );
        return Ok(());
    };
    if !read_only.is_empty() || !outward.is_empty() {
        return shell
            .change(MarkTools { server, read_only: outward.is_empty(), tools: [read_only, outward].concat() })
            .await;
    }
    let executor = Executor::find(&shell.home).await?;
    if let (Some(tool), Some(text)) = (tool.clone(), call) {
        let arguments = serde_json::from_str(&text).map_err(|error| {
            Failure::rephrase(format_args!("the arguments are not a JSON object: {error}"))
        })?;
        shell.output.show(&executor.perform(McpCall { server, tool, arguments }).await?, Clone::clone);
        return Ok(());
    }
    let name = executor.perform(RefreshTools { server }).await?.name;
    let servers = shell.reading().await?.as_owner().perform(ToolServers {})?;
    let tools: Vec<_> = servers.into_iter().filter(|it| it.name == name).flat_map(|it| it.tools).collect();
    match tool {
        None => shell
            .output
            .list(&tools, "It has no tools.", |it| entry(it, &one_line(&it.tool.description, 110))),
        Some(tool) => {
            let unknown = || Failure::rephrase(format_args!("\"{name}\" has no tool \"{tool}\""));
            let listed =
                tools.iter().find(|it| it.tool.name.eq_ignore_ascii_case(&tool)).ok_or_else(unknown)?;
            shell
                .output
                .show(listed, |it| format!("{}\n{:#}", entry(it, &it.tool.description), it.tool.parameters));
        }
    }
    Ok(())
}

fn summary(ServerTools { name, listed_at, tools }: &ServerTools) -> String {
    let count = |has: fn(&&ListedTool) -> bool| tools.iter().filter(has).count();
    match (listed_at, count(|it| it.read_only), count(|it| it.lost_mark)) {
        (None, ..) => format!("{name}  not asked yet; `matins tools {name}` does"),
        (_, marked, 0) => format!("{name}  tools: {}, read-only: {marked}", tools.len()),
        (_, marked, lost) => {
            format!("{name}  tools: {}, read-only: {marked}, changed since marked: {lost}", tools.len())
        }
    }
}

fn entry(listed: &ListedTool, description: &str) -> String {
    format!("{}  ({})\n    {description}", listed.tool.name, listed.standing())
}

#[derive(Serialize)]
struct Imported {
    name: String,
    from: String,
    /// Its name here, if it was taken.
    connection: Option<String>,
    target: Option<String>,
    /// Why not, or what of it was left behind.
    remark: Option<String>,
}

pub async fn import(
    shell: &Shell,
    McpImport { from, only, dry_run, local_only, sphere }: McpImport,
) -> Result<()> {
    let mut found = import::find(&Surroundings::of_this_process(), from.as_deref(), &known(shell)?)?;
    let is_named = |found: &Found, name: &String| found.name.eq_ignore_ascii_case(name);
    if let Some(name) = only.iter().find(|name| found.iter().all(|found| !is_named(found, name))) {
        return Err(Failure::rephrase(format_args!("no server there is named \"{name}\""))
            .with_fix("`matins import mcp --dry-run` lists them."));
    }
    found.retain(|found| only.is_empty() || only.iter().any(|name| is_named(found, name)));
    let executor = if dry_run { None } else { Some(Executor::find(&shell.home).await?) };
    let mut all = Vec::new();
    for Found { name, origin, mut connection, remark } in found {
        if let (Some(executor), Ok(new)) = (&executor, &connection) {
            let saving = Connect {
                secret_from: None,
                connection: new.clone(),
                name: Some(new.name.clone()),
                local_only,
                sphere: sphere.clone(),
            };
            connection = executor.perform(saving).await.and(connection);
        }
        all.push(Imported {
            target: connection.as_ref().ok().and_then(|it| it.setting("target")).map(str::to_owned),
            remark: connection.as_ref().err().map(|it| it.cause.clone()).or(remark.map(str::to_owned)),
            connection: connection.ok().map(|it| it.name),
            from: origin,
            name,
        });
    }
    shell.output.list(&all, "No MCP server was found in Claude's, Codex's or Gemini's settings.", |it| {
        let remark = it.remark.as_deref().unwrap_or_default();
        match it.connection.as_ref().zip(it.target.as_ref()) {
            Some((name, target)) if remark.is_empty() => format!("✓ {name} ({}): {target}", it.from),
            Some((name, target)) => format!("✓ {name} ({}): {target}\n  Note that {remark}.", it.from),
            None => format!("✗ {} ({}) is not taken, as {remark}", it.name, it.from),
        }
    });
    match all.iter().any(|it| it.connection.is_some()) {
        true if dry_run => output::remark("Nothing was changed."),
        true => output::remark("None was started. `matins tools NAME` starts one, and lists its tools."),
        false => {}
    }
    Ok(())
}

/// Every name that is in use, also by a section that cannot be read.
fn known(shell: &Shell) -> Result<Vec<Connection>> {
    let others = shell
        .config
        .connections
        .iter()
        .map(|known| known.connection.clone())
        .filter(|it| it.kind != TOOL_SERVER);
    let broken = shell.config.flaws.iter().filter_map(|flaw| flaw.at.strip_prefix("connections."));
    let broken = broken.map(|name| Connection { name: name.to_owned(), ..Connection::default() });
    Ok(wiring::wiring(&shell.home)
        .connected(&shell.config, TOOL_SERVER)
        .into_iter()
        .chain(others)
        .chain(broken)
        .collect())
}
