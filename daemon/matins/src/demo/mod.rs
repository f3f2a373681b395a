//! `matins demo`: a made-up week through the real pipeline, in a home that is deleted afterwards.

pub mod week;

use std::io::IsTerminal;

use matins_actions::change::Connect;
use matins_actions::read;
use matins_config::Home;
use matins_dispatch::Dispatcher;
use matins_domain::{Connection, Explain, Failure, Result};
use serde_json::json;

use crate::commands::lifecycle::browse;
use crate::lock::Lock;
use crate::output::{self, Output};
use crate::server::Shared;
use crate::{daemon, wiring};

pub async fn run(output: Output, serve: bool, no_open: bool) -> Result<()> {
    let folder =
        tempfile::Builder::new().prefix("matins-demo-").tempdir().or_fix("cannot make a temporary folder")?;
    let home = Home::create(&folder.path().join("home"))?;
    let lock = Lock::try_take(&home)?.ok_or_else(|| Failure::fix("the temporary home is in use"))?;
    let app = wiring::executing(&home, &lock)?;
    for (kind, target) in week::write(folder.path(), &app.scene()?.moment)? {
        let connection = Connection::new(kind, kind, &json!({ "target": target }), None)?;
        app.as_owner().perform(Connect {
            connection,
            name: None,
            local_only: false,
            sphere: None,
            secret_from: None,
        })?;
    }
    for report in Dispatcher::new(app.clone()).sync(None).await? {
        report.failure.map_or(Ok(()), Err)?;
    }
    output.show(&app.as_owner().perform(read::Brief {})?, |brief| brief.text.clone());

    let is_attended = std::io::stdout().is_terminal() && !output.json;
    if !serve && !is_attended {
        return Ok(());
    }
    let greet = |shared: &Shared| {
        let Ok(link) = shared.guard.new_link() else { return };
        output::remark(&format!("\nAll of this is made up. Its dashboard, until you press Ctrl-C:\n{link}"));
        if let (true, Ok(link)) = (is_attended && !no_open, shared.guard.new_link()) {
            browse(&link);
        }
    };
    daemon::serve(&home, &lock, app, 0, greet).await
}
