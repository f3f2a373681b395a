#![allow(clippy::unwrap_used, reason = "a broken fixture should stop the test where it broke")]

mod connect;
mod limits;
mod post;
mod sync;

use matins_domain::{Connection, Integration, Item, Port, Result, Setup, Source, Synced};
use matins_slack::SlackInboxIntegration;
use matins_testkit::dialog::ScriptedDialog;
use matins_testkit::sink::MemorySink;
use matins_testkit::slack::StandInSlack;

const ME: &str = StandInSlack::OWNER;

struct Stage {
    slack: StandInSlack,
    connection: Connection,
    sink: MemorySink,
}

impl Stage {
    async fn new() -> Self {
        let slack = StandInSlack::start();
        let connection =
            connect(&slack, &mut ScriptedDialog::with_secret(StandInSlack::USER_TOKEN)).await.unwrap();
        Self { slack, connection, sink: MemorySink::default() }
    }

    /// A new one each time, as after a restart.
    fn source(&self) -> Box<dyn Source> {
        let Port::Source(source) = SlackInboxIntegration.open(&self.connection).unwrap() else { panic!() };
        source
    }

    async fn sync(&mut self) -> Result<Synced> {
        self.source().sync(&mut self.sink).await
    }

    /// The methods that a sync calls, so many minutes later.
    async fn poll(&mut self, minutes: i64) -> Vec<String> {
        self.slack.state().pass(minutes);
        self.slack.take_requests();
        self.sync().await.unwrap();
        self.slack.take_requests().iter().map(|request| request.segments().remove(1)).collect()
    }

    /// Oldest first.
    fn texts(&self) -> Vec<&str> {
        let mut items = self.sink.items();
        items.sort_by_key(|item| item.time);
        items.into_iter().map(|item| item.text.as_str()).collect()
    }

    fn item(&self, part: &str) -> &Item {
        self.sink.items().into_iter().find(|item| item.text.contains(part)).unwrap()
    }
}

async fn connect(slack: &StandInSlack, dialog: &mut ScriptedDialog) -> Result<Connection> {
    let request = Setup { options: [("api-url".to_owned(), slack.api_url())].into(), ..Setup::default() };
    SlackInboxIntegration.connect(&request, dialog).await
}
