//! `matins models`: what serves what, what else each connection has, and the servers on this machine.

use matins_actions::read::{ModelList, ModelLists, Models, Suggestions, TierInEffect};
use matins_domain::{Explain, Result, Suggestion};
use serde::Serialize;

use super::Shell;

#[derive(Serialize)]
struct Overview {
    routes: Vec<TierInEffect>,
    connections: Vec<ModelList>,
    /// On this machine, and not connected.
    found: Vec<Suggestion>,
}

pub async fn run(shell: &Shell, connection: Option<String>) -> Result<()> {
    let app = shell.reading().await?;
    if connection.is_some() {
        let lists = app.as_owner().perform(ModelLists { connection })?;
        lists.iter().find_map(|list| list.problem.clone()).map_or(Ok(()), Err)?;
        shell.output.list(&lists, "No model is connected.", ToString::to_string);
        return Ok(());
    }
    // Looking for servers takes a runtime of its own.
    let survey = move || -> Result<Overview> {
        let owner = app.as_owner();
        let mut overview = Overview {
            routes: owner.perform(Models {})?,
            connections: owner.perform(ModelLists { connection: None })?,
            found: owner.perform(Suggestions { kind: "model".to_owned() })?,
        };
        overview.found.retain(|found| found.group == Suggestion::FOUND);
        Ok(overview)
    };
    let overview = tokio::task::spawn_blocking(survey).await.or_wait("cannot look for models")??;
    shell.output.show(&overview, in_words);
    Ok(())
}

fn in_words(Overview { routes, connections, found }: &Overview) -> String {
    let routes = match connections.is_empty() {
        true => "No model is connected.".to_owned(),
        false => routes.iter().map(ToString::to_string).collect::<Vec<_>>().join("\n"),
    };
    let offer = |Suggestion { title, detail, target, .. }: &Suggestion| {
        Some(format!("Found {title}. {detail}:\n  matins connect model {}", target.as_ref()?))
    };
    let parts = [routes].into_iter().chain(connections.iter().map(ToString::to_string));
    parts.chain(found.iter().filter_map(offer)).collect::<Vec<_>>().join("\n\n")
}
