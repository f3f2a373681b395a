//! A scratch home with the demo's made-up week and the owner's models, from which nothing else leaves.

use std::path::{Path, PathBuf};
use std::sync::{Arc, LazyLock};

use async_trait::async_trait;
use jiff::Timestamp;
use matins_actions::{App, Wiring};
use matins_calendar::CalendarIntegration;
use matins_config::{Editor, Home};
use matins_dispatch::Dispatcher;
use matins_domain::{
    Connection, Description, Dialog, Failure, Integration, NoWeb, Port, Purpose, Result, Secret, Setup,
    Vault, VirtualClock,
};
use serde_json::json;

use super::scenario::{Mail, Scenario};
use crate::demo::week;

/// Wednesday, 4 March 2026, 10:00 UTC. The clock stands still, so every run asks the same.
const NOW: Timestamp = Timestamp::constant(1_772_618_400, 0);
const PROFILE: &str = include_str!("../../../../agent-assets/eval/profile.md");
/// All that is taken from the owner's settings, besides the connections to models.
const BORROWED: [&str; 8] = [
    "tiers.lite",
    "tiers.medium",
    "tiers.high",
    "processes.chat",
    "processes.brief",
    "processes.triage",
    "processes.check",
    "budget.daily_usd",
];

pub struct Stage {
    /// It has no agent yet.
    pub dispatcher: Dispatcher,
    pub maildir: PathBuf,
}

impl Stage {
    /// Lives through all that comes before the model's turn.
    pub async fn set(folder: &Path, real: &App, scenario: &Scenario) -> Result<Self> {
        let (home, config) = (Home::create(&folder.join("home"))?, real.config.current());
        let mut editor = Editor::open(&home.config())?;
        let mut keys = Vec::new();
        for model in real.wiring.serving(&config, Purpose::Backend) {
            editor.connect(model, false)?;
            keys.push(model.name.clone());
        }
        BORROWED.iter().try_for_each(|key| editor.set(key, &config.get(key)?))?;
        editor.set("timezone", "UTC")?;
        let mut maildir = PathBuf::new();
        for (kind, target) in
            week::write_files(folder, &matins_domain::Moment { now: NOW, zone: jiff::tz::TimeZone::UTC })?
        {
            let name = format!("made-up-{kind}");
            editor.connect(&Connection::new(&name, kind, &json!({ "target": target }), None)?, false)?;
            if kind == "mail" {
                maildir = target;
            }
        }
        editor.save()?;

        let vault = Arc::new(LentKeys { names: keys, lender: real.wiring.clone() });
        let wiring = Arc::new(Wiring {
            integrations: &INTEGRATIONS,
            fetcher: &NoWeb,
            vault,
            understudy: None,
            ..*real.wiring
        });
        let app = Arc::new(App::executing(&home, wiring, Arc::new(VirtualClock::at(NOW)), || ())?);
        let profile = format!("{PROFILE}{}\n", scenario.profile);
        week::save(&home.root().join("memory/user/profile.md"), &profile)?;
        app.notice_memory()?;
        let mut stage = Self { dispatcher: Dispatcher::new(app), maildir };
        stage.dispatcher.agent = None;
        stage.sync().await?;
        if scenario.brief {
            stage.dispatcher.run("morning").await?;
        }
        scenario.mail.iter().enumerate().try_for_each(|(number, mail)| stage.deliver(number, mail))?;
        stage.sync().await?;
        if scenario.notice {
            stage.dispatcher.run("check").await?;
        }
        Ok(stage)
    }

    async fn sync(&self) -> Result<()> {
        self.dispatcher.sync(None).await?.into_iter().find_map(|report| report.failure).map_or(Ok(()), Err)
    }

    fn deliver(&self, number: usize, Mail { from, subject, text }: &Mail) -> Result<()> {
        let date = NOW.strftime("%a, %d %b %Y %H:%M:%S +0000");
        let message = format!(
            "Received: by mail.example.com; {date}\nFrom: {from}\nTo: Sam Rivera <sam@example.com>\n\
             Date: {date}\nMessage-ID: <new.{number}@example.com>\nSubject: {subject}\n\n{text}\n"
        );
        week::save(&self.maildir.join(format!("cur/new.{number}")), &message)
    }
}

/// The keys of the owner's models. They are read where they are, so a kept home holds none.
struct LentKeys {
    names: Vec<String>,
    lender: Arc<Wiring>,
}

impl Vault for LentKeys {
    fn get(&self, name: &str) -> Result<Option<Secret>> {
        if self.names.iter().any(|lent| lent == name) { self.lender.vault.get(name) } else { Ok(None) }
    }

    fn set(&self, name: &str, _: &Secret) -> Result<()> {
        self.remove(name)
    }

    fn replace(&self, name: &str, _: &Secret, _: &Secret) -> Result<()> {
        self.remove(name)
    }

    fn remove(&self, _: &str) -> Result<()> {
        Err(Failure::fix("a scenario cannot change a secret"))
    }
}

static INTEGRATIONS: LazyLock<Vec<&dyn Integration>> = LazyLock::new(|| {
    [&MadeUpCalendar as &dyn Integration]
        .into_iter()
        .chain(crate::wiring::INTEGRATIONS.iter().copied())
        .collect()
});

/// A file that passes for an account, so that changes to it can be put up for approval.
struct MadeUpCalendar;

#[async_trait(?Send)]
impl Integration for MadeUpCalendar {
    fn describe(&self) -> &'static Description {
        CalendarIntegration.describe()
    }

    async fn connect(&self, request: &Setup, dialog: &mut dyn Dialog) -> Result<Connection> {
        CalendarIntegration.connect(request, dialog).await
    }

    async fn check(&self, connection: &Connection) -> Result<()> {
        CalendarIntegration.check(connection).await
    }

    fn open(&self, connection: &Connection) -> Result<Port> {
        CalendarIntegration.open(connection)
    }

    fn writes_events(&self, _: &Connection) -> bool {
        true
    }
}
