//! The clone and GitHub as one source. Each is looked at when it is due, whatever the other does.

use async_trait::async_trait;
use matins_domain::{
    Build, Codebase, Connection, Failure, Head, HistoryQuestion, Item, Operation, Printout, Receipt, Remedy,
    Result, Sink, Source, Synced,
};

use crate::clone::LocalClone;
use crate::github::{Client, Poller};
use crate::history;
use crate::settings::Parts;

pub struct Repository {
    clone: Option<LocalClone>,
    github: Option<Poller>,
    /// Whose turn led to the next sync. With none, the owner or a webhook asked for it.
    turn: Option<Turn>,
}

#[derive(Clone, Copy, PartialEq)]
enum Turn {
    Clone,
    GitHub,
}

impl Repository {
    pub fn new(connection: &Connection) -> Result<Self> {
        let Parts { git, hosted, settings } = Parts::of(connection)?;
        let client = hosted.map(|hosted| Client::new(hosted, connection.secret.as_ref()));
        Ok(Self {
            clone: git.map(|git| LocalClone::new(git, &settings)),
            github: client.map(|client| Poller::new(client, settings.poll_minutes)),
            turn: None,
        })
    }

    fn local(&self) -> Result<&LocalClone> {
        self.clone.as_ref().ok_or_else(|| {
            Failure::fix("this repository has no clone here")
                .with_fix("Clone it, and run `matins connect git PATH`.")
        })
    }

    fn client(&self) -> Result<&Client> {
        self.github.as_ref().map(|poller| &poller.client).ok_or_else(|| {
            Failure::fix("this repository is not connected to GitHub")
                .with_fix("Run `matins connect github PATH`.")
        })
    }
}

#[async_trait(?Send)]
impl Source for Repository {
    async fn sync(&mut self, sink: &mut dyn Sink) -> Result<Synced> {
        let turn = self.turn.take();
        let mut cloned = Ok(());
        if let Some(clone) = self.clone.as_mut().filter(|clone| turn != Some(Turn::GitHub) || clone.is_due())
        {
            cloned = clone.sync(sink, turn.is_none()).await;
        }
        if let Some(poller) =
            self.github.as_mut().filter(|poller| turn != Some(Turn::Clone) || poller.is_due())
        {
            match poller.poll(sink, turn.is_none()).await {
                // Like a failed fetch, it holds back only the remote's news.
                Err(failure) if failure.remedy == Remedy::Wait && self.clone.is_some() => {
                    poller.remark = Some(format!("Reading GitHub failed: {failure}."));
                }
                polled => polled?,
            }
        }
        cloned?;
        let of_clone = self.clone.iter().filter_map(|clone| clone.fetch_failure.as_deref());
        let remarks: Vec<&str> =
            of_clone.chain(self.github.iter().filter_map(|it| it.remark.as_deref())).collect();
        Ok(Synced { held_back: (!remarks.is_empty()).then(|| remarks.join(" ")) })
    }

    async fn changed(&mut self) {
        let clone = async {
            self.clone.as_ref()?.changed().await;
            Some(Turn::Clone)
        };
        let github = async {
            tokio::time::sleep(self.github.as_ref()?.until_due()).await;
            Some(Turn::GitHub)
        };
        self.turn = tokio::select! {
            Some(turn) = clone => Some(turn),
            Some(turn) = github => Some(turn),
            else => None,
        };
    }

    async fn apply(&mut self, operation: &Operation) -> Result<Receipt> {
        match operation {
            Operation::Ticket { repository, change } => self.client()?.change(repository, change).await,
            _ => Err(Failure::fix("a repository cannot do that")),
        }
    }

    fn codebase(&self) -> Option<&dyn Codebase> {
        Some(self)
    }
}

#[async_trait(?Send)]
impl Codebase for Repository {
    fn folder(&self) -> Result<std::path::PathBuf> {
        self.local().map(|clone| clone.git.root.clone())
    }

    async fn history(&self, question: &HistoryQuestion) -> Result<Printout> {
        history::answer(&self.local()?.git, question).await
    }

    async fn ticket(&self, number: u64) -> Result<Item> {
        self.client()?.ticket(number).await
    }

    async fn build(&self, head: &Head) -> Result<Build> {
        self.client()?.build(head).await
    }
}
