//! `matins doctor`: checks the home, the machine, the settings and every connection, live.

mod machine;
mod report;

use std::path::Path;

use matins_actions::{App, read};
use matins_domain::{Failure, Remedy, Result};
use matins_net::secrets::Secrets;
use serde::Serialize;

use crate::commands::Shell;
use crate::output::{self, with_fix};
use crate::wiring::INTEGRATIONS;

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
    /// What a bug report has in place of the name and the text, which are the owner's.
    #[serde(skip)]
    topic: &'static str,
    #[serde(skip)]
    remedy: Option<Remedy>,
}

impl Finding {
    fn of(topic: &'static str, outcome: Result<String>) -> Self {
        let (status, text, fix, remedy) = match outcome {
            Ok(text) => (Status::Ok, text, None, None),
            Err(failure) => (Status::Failed, failure.cause, failure.fix, Some(failure.remedy)),
        };
        Self { name: topic.to_owned(), status, text, fix, topic, remedy }
    }

    fn warning(topic: &'static str, text: &str, fix: Option<&str>) -> Self {
        Self { status: Status::Warning, fix: fix.map(str::to_owned), ..Self::of(topic, Ok(text.to_owned())) }
    }

    fn named(self, name: &str) -> Self {
        Self { name: name.to_owned(), ..self }
    }
}

pub async fn run(shell: &Shell, fix: bool, report: Option<&Path>) -> Result<()> {
    let report = report.map(|typed| super::new_file(typed, "matins-report", ".json")).transpose()?;
    let home = &shell.home;
    let mut findings = vec![Finding::of("home", machine::private_home(home, fix))];
    let databases = machine::databases(home, fix).await;
    let is_usable = databases.iter().all(|finding| finding.status != Status::Failed);
    findings.extend(databases);
    let mut app = None;
    if is_usable {
        let opened = shell.reading().await.map(|opened| app = Some(opened));
        findings.push(Finding::of("store", opened.map(|()| "both databases are whole".to_owned())));
    }
    findings.push(machine::disk(home));
    findings.extend(machine::backups(home));
    findings.push(Finding::of("secrets", Secrets::new(home.root()).describe()));
    findings.extend([machine::running(home).await, machine::service(home)]);
    if let Some(app) = &app {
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
    findings.push(machine::clock(app.as_ref()));
    shell.output.list(&findings, "", |finding| {
        let mark = ["✓", "!", "✗"][finding.status as usize];
        format!("{mark} {}: {}", finding.name, with_fix(&finding.text, finding.fix.as_deref()))
    });
    if let Some(file) = report {
        report::write(shell, &findings, &file)?;
        output::remark(&format!("The report is in {}. Nothing was sent.", file.display()));
    }
    match findings.iter().filter(|finding| finding.status == Status::Failed).count() {
        0 => Ok(()),
        failed => Err(Failure::fix(format_args!("{failed} of the checks failed"))),
    }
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
        let mut kinds = INTEGRATIONS.iter().map(|integration| integration.describe().kind);
        let kind = kinds.find(|kind| *kind == known.connection.kind).unwrap_or("connection");
        let with_reference = |state: String| match Secrets::new(app.home.root()).reference(name) {
            Ok(Some(reference)) if known.connection.is_on() => {
                format!("{state}, with its secret from {reference}")
            }
            _ => state,
        };
        let outcome = app.wiring.examine(&config, known).await.map(with_reference);
        let is_working = outcome.is_ok() && known.connection.is_on();
        let advice = format!("Check its address and your network, or run `matins reconnect {name}`.");
        let outcome = outcome.map_err(|failure| Failure { fix: failure.fix.or(Some(advice)), ..failure });
        findings.push(Finding::of(kind, outcome).named(name));
        if is_working && let Some(doubt) = crate::commands::secret::out_of_daemons_reach(shell, name).await? {
            findings.push(Finding::warning(kind, &doubt.cause, doubt.fix.as_deref()).named(name));
        }
        let set_aside = app.index.set_aside(name)?;
        findings.extend(
            set_aside
                .iter()
                .map(|reason| Finding::warning(kind, &format!("set aside: {reason}"), None).named(name)),
        );
    }
    Ok(findings)
}
