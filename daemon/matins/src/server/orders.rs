//! Work that takes a while and needs the dispatcher, as it travels to the daemon.

use std::sync::Arc;
use std::time::Duration;

use matins_actions::wiki::Inquiry;
use matins_actions::{ClientAnswer, ClientCall};
use matins_dispatch::{Compiled, Dispatcher, Ran, Replay, Replayed, Researched, SyncReport};
use matins_domain::Result;
use schemars::JsonSchema;
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};

pub trait Order: Serialize + DeserializeOwned + Send + 'static {
    const NAME: &'static str;
    type Output: Serialize + DeserializeOwned + Send + 'static;

    async fn carry_out(self, dispatcher: Arc<Dispatcher>) -> Result<Self::Output>;
}

#[derive(Serialize, Deserialize, JsonSchema)]
pub struct Sync {
    pub name: Option<String>,
    /// For how many seconds to read attachments afterwards.
    #[serde(default)]
    pub attachment_seconds: u32,
}

impl Order for Sync {
    const NAME: &str = "sync";
    type Output = Vec<SyncReport>;

    async fn carry_out(self, dispatcher: Arc<Dispatcher>) -> Result<Self::Output> {
        let mut reports = dispatcher.sync(self.name.as_deref()).await?;
        let patience = Duration::from_secs(self.attachment_seconds.into());
        dispatcher.read_attachments(&mut reports, patience).await?;
        dispatcher.read_papers().await;
        Ok(reports)
    }
}

/// Has the embedding model read for some seconds. The answer is how many items are left.
#[derive(Serialize, Deserialize, JsonSchema)]
pub struct Embed {}

impl Order for Embed {
    const NAME: &str = "embed";
    type Output = usize;

    async fn carry_out(self, dispatcher: Arc<Dispatcher>) -> Result<usize> {
        dispatcher.embed_some().await
    }
}

#[derive(Serialize, Deserialize, JsonSchema)]
pub struct Run {
    pub routine: String,
}

impl Order for Run {
    const NAME: &str = "run";
    type Output = Ran;

    async fn carry_out(self, dispatcher: Arc<Dispatcher>) -> Result<Ran> {
        dispatcher.run(&self.routine).await
    }
}

/// Compiles a wiki's new and changed raw notes.
#[derive(Serialize, Deserialize, JsonSchema)]
pub struct WikiCompile {
    pub workspace: Option<String>,
}

impl Order for WikiCompile {
    const NAME: &str = "wiki_compile";
    type Output = Compiled;

    async fn carry_out(self, dispatcher: Arc<Dispatcher>) -> Result<Compiled> {
        dispatcher.compile_wiki(self.workspace.as_deref()).await
    }
}

/// Answers from a wiki, and saves the answer there.
#[derive(Serialize, Deserialize, JsonSchema)]
pub struct WikiResearch {
    pub workspace: Option<String>,
    pub inquiry: Inquiry,
}

impl Order for WikiResearch {
    const NAME: &str = "wiki_research";
    type Output = Researched;

    async fn carry_out(self, dispatcher: Arc<Dispatcher>) -> Result<Researched> {
        dispatcher.research(self.workspace.as_deref(), self.inquiry).await
    }
}

impl Order for ClientCall {
    const NAME: &str = "client_call";
    type Output = ClientAnswer;

    async fn carry_out(self, dispatcher: Arc<Dispatcher>) -> Result<ClientAnswer> {
        dispatcher.app.answer_client(self)
    }
}

impl Order for Replay {
    const NAME: &str = "replay";
    type Output = Replayed;

    async fn carry_out(self, dispatcher: Arc<Dispatcher>) -> Result<Replayed> {
        self.run(dispatcher.app.clone()).await
    }
}
