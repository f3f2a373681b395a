use std::path::PathBuf;

use async_trait::async_trait;
use matins_domain::{
    Connection, Description, Dialog, Embedder, Failure, Field, Input, Integration, Port, Purpose, Result,
    Setup, Topic, Wording,
};
use matins_net::hub::{self, Model, Settings};

use crate::supervisor::Supervisor;

/// The first is the default. `docs/recall.md` says why.
const MODELS: [(&str, &str); 2] =
    [("e5", "intfloat/e5-small-v2"), ("minilm", "sentence-transformers/all-MiniLM-L6-v2")];
const NEEDS: hub::Needs =
    hub::Needs { what: "a BERT model", files: &["config.json", "vocab.txt", "model.safetensors"] };

static DESCRIPTION: Description = Description {
    kind: "embeddings",
    purpose: Purpose::Embeddings,
    topic: Topic::Embeddings,
    title: "Embeddings",
    about: "Search by meaning as well as by words, with a model of 130 MB on this machine",
    target: None,
    options: &[
        Field::new(
            "model",
            "Another model",
            Input::Text,
            "e5 (the default), minilm (twice as fast), the id of a BERT embedding model on the hub, or a folder that holds one",
        )
        .advanced(),
        hub::FIELD,
    ],
    secret: None,
    keys: &["model", "hub"],
};

pub struct EmbeddingsIntegration {
    /// Where downloaded models are kept.
    pub models: fn() -> Result<PathBuf>,
    /// This program can be the child that runs the model.
    pub is_built_in: bool,
}

#[async_trait(?Send)]
impl Integration for EmbeddingsIntegration {
    fn describe(&self) -> &'static Description {
        &DESCRIPTION
    }

    async fn connect(&self, request: &Setup, dialog: &mut dyn Dialog) -> Result<Connection> {
        let (hub, model) = (hub::chosen(request)?, named(request.option("model").unwrap_or(MODELS[0].0))?);
        let repair = "Choose a BERT model as sentence-transformers saves it.".to_owned();
        let supervisor = self.supervisor(&model, repair)?;
        model.provide(&hub, &NEEDS, &supervisor.folder, dialog).await?;
        try_out(supervisor).await.map_err(|failure| failure.in_field("model"))?;
        dialog.tell("The daemon, or `matins sync`, now reads your notes and mail for their meaning.");
        Connection::new(DESCRIPTION.kind, DESCRIPTION.kind, &model.settings(hub), None)
    }

    async fn check(&self, connection: &Connection) -> Result<()> {
        try_out(self.supervisor_of(connection)?).await
    }

    fn open(&self, connection: &Connection) -> Result<Port> {
        Ok(Port::Embeddings(Box::new(self.supervisor_of(connection)?)))
    }
}

impl EmbeddingsIntegration {
    fn supervisor_of(&self, connection: &Connection) -> Result<Supervisor> {
        let model = named(&connection.parse_settings::<Settings>()?.model)?;
        self.supervisor(&model, model.repair(connection))
    }

    fn supervisor(&self, model: &Model, repair: String) -> Result<Supervisor> {
        if !self.is_built_in {
            return Err(Failure::fix("this build of Matins has no embeddings")
                .with_fix("Install it again with the cargo feature `embeddings`, which is on by default."));
        }
        Ok(Supervisor { model: model.to_string(), folder: model.folder(self.models)?, repair, child: None })
    }
}

fn named(typed: &str) -> Result<Model> {
    let known = MODELS.iter().find(|(name, _)| name.eq_ignore_ascii_case(typed.trim()));
    Model::named(known.map_or(typed, |(_, id)| id), "Name e5 or minilm, or an id like intfloat/e5-base-v2.")
}

async fn try_out(mut supervisor: Supervisor) -> Result<()> {
    let outcome = supervisor.embed(&["Does it work?"], Wording::Question).await;
    supervisor.rest().await;
    outcome.map(drop)
}
