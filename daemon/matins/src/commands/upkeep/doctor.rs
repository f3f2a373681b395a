//! `matins doctor`: checks the home, the settings and every connection, live.

use matins_actions::{App, read};
use matins_config::Home;
use matins_domain::{Explain, Failure, Result};
use matins_net::secrets::Secrets;
use serde::Serialize;

use crate::commands::Shell;
use crate::output::with_fix;
use crate::{daemon, lock};

#[derive(Clone, Copy, PartialEq, Serialize)]
#[serde(rename_all = "snake_case")]
enum Status {
    Ok,
    Warning,
    Failed,
}

#[derive(Serialize)]
struct Finding {
    name: String,
    status: Status,
    text: String,
    fix: Option<String>,
}

impl Finding {
    fn of(name: &str, outcome: Result<String>) -> Self {
        let (status, text, fix) = match outcome {
            Ok(text) => (Status::Ok, text, None),
            Err(failure) => (Status::Failed, failure.cause, failure.fix),
        };
        Self { name: name.to_owned(), status, text, fix }
    }

    fn warning(name: &str, text: &str, fix: Option<&str>) -> Self {
        Self {
            name: name.to_owned(),
            status: Status::Warning,
            text: text.to_owned(),
            fix: fix.map(str::to_owned),
        }
    }
}

pub async fn run(shell: &Shell, fix: bool) -> Result<()> {
    let home = &shell.home;
    let app = shell.reading().await;
    let mut findings = vec![
        Finding::of("home", private_home(home, fix)),
        Finding::of("store", app.as_ref().map(|_| "both databases open".to_owned()).map_err(Clone::clone)),
        Finding::of("secrets", Secrets::new(home.root()).describe()),
        running(home).await,
    ];
    if let Ok(app) = &app {
        findings.push(Finding::of("memory", memory(app, fix)));
        findings.extend(settings(app));
        findings.extend(skills(app));
        findings.extend(connections(shell, app).await?);
        for problem in app.as_owner().perform(read::Problems {})? {
            if findings
                .iter()
                .all(|finding| finding.status == Status::Ok || !problem.text.contains(&finding.text))
            {
                findings.push(Finding::warning("problem", &problem.text, problem.fix.as_deref()));
            }
        }
    }
    shell.output.list(&findings, "", |finding| {
        let mark = ["✓", "!", "✗"][finding.status as usize];
        format!("{mark} {}: {}", finding.name, with_fix(&finding.text, finding.fix.as_deref()))
    });
    match findings.iter().filter(|finding| finding.status == Status::Failed).count() {
        0 => Ok(()),
        failed => Err(Failure::fix(format_args!("{failed} of the checks failed"))),
    }
}

fn private_home(home: &Home, fix: bool) -> Result<String> {
    #[cfg(unix)]
    {
        use std::os::unix::fs::PermissionsExt;
        if fix {
            std::fs::set_permissions(home.root(), PermissionsExt::from_mode(0o700))
                .or_fix("cannot make it private")?;
        }
        if home.root().metadata().or_fix("cannot read it")?.permissions().mode() & 0o077 != 0 {
            return Err(Failure::fix("other users of this machine can open it")
                .with_fix("Run `matins doctor --fix`."));
        }
    }
    Ok(home.root().display().to_string())
}

fn memory(app: &App, fix: bool) -> Result<String> {
    if fix {
        app.memory().create_if_new()?;
    }
    let missing = || {
        Failure::fix("the folder is missing")
            .with_fix("Put it back, or start a new one with `matins doctor --fix`.")
    };
    let memory = app.memory();
    memory.folder().is_dir().then(|| memory.folder().display().to_string()).ok_or_else(missing)
}

async fn running(home: &Home) -> Finding {
    let port_is_free = async { daemon::listen(matins_config::port()?).await };
    match lock::daemon(home) {
        Ok(Some(address)) => Finding::of("daemon", Ok(format!("running on port {}", address.port))),
        Ok(None) => match port_is_free.await {
            Ok(_) => {
                Finding::warning("daemon", "not running, so nothing is sent", Some("Run `matins start`."))
            }
            Err(failure) => Finding::of("daemon", Err(failure)),
        },
        Err(failure) => Finding::of("daemon", Err(failure)),
    }
}

fn settings(app: &App) -> Vec<Finding> {
    let config = app.config.current();
    let finding =
        |warning: Failure| match config.flaws.iter().any(|flaw| flaw.breaks && flaw.failure == warning) {
            true => Finding::of("settings", Err(warning)),
            false => Finding::warning("settings", &warning.cause, warning.fix.as_deref()),
        };
    let mut findings: Vec<Finding> = app.wiring.warnings(&config).into_iter().map(finding).collect();
    findings.push(Finding::of("zone", app.scene().and_then(|scene| scene.setting("timezone"))));
    if !app.wiring.has(&config, matins_domain::Purpose::Channel) {
        findings.push(Finding::warning(
            "delivery",
            "no channel is connected",
            Some("Run `matins connect telegram`."),
        ));
    }
    findings
}

fn skills(app: &App) -> Vec<Finding> {
    let skills = app.skills();
    let usable = Some(skills.installed.len()).filter(|count| *count > 0);
    let usable = usable.map(|count| Finding::of("skills", Ok(format!("{count} of your own can be used"))));
    let unusable = skills.unusable.iter().map(|it| {
        Finding::warning(
            "skills",
            &format!("{}: {}", it.path.display(), it.failure),
            it.failure.fix.as_deref(),
        )
    });
    usable.into_iter().chain(unusable).collect()
}

async fn connections(shell: &Shell, app: &App) -> Result<Vec<Finding>> {
    let (mut findings, config) = (Vec::new(), app.config.current());
    for known in &config.connections {
        let name = &known.connection.name;
        let with_reference = |state: String| match Secrets::new(app.home.root()).reference(name) {
            Ok(Some(reference)) if known.connection.is_on() => {
                format!("{state}, with its secret from {reference}")
            }
            _ => state,
        };
        let outcome = app.wiring.examine(&config, known).await.map(with_reference);
        let is_working = outcome.is_ok() && known.connection.is_on();
        findings.push(Finding::of(name, outcome));
        if is_working && let Some(doubt) = crate::commands::secret::out_of_daemons_reach(shell, name).await? {
            findings.push(Finding::warning(name, &doubt.cause, doubt.fix.as_deref()));
        }
        let set_aside = app.index.set_aside(name)?;
        findings.extend(
            set_aside.iter().map(|reason| Finding::warning(name, &format!("set aside: {reason}"), None)),
        );
    }
    Ok(findings)
}
