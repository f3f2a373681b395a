use std::path::PathBuf;

use async_trait::async_trait;
use matins_domain::{
    Choice, Connection, Description, Dialog, Failure, Field, Input, Integration, Offer, Port, Purpose,
    Result, Setup, Topic,
};
use matins_net::hub::{self, Model, Settings};

use crate::supervisor::Supervisor;

const NEEDS: hub::Needs = hub::Needs {
    what: "a Whisper model",
    files: &["config.json", "generation_config.json", "vocab.json", "model.safetensors"],
};
/// The first is the default. `docs/voice.md` has the figures.
const MODELS: [(&str, &str, &str); 3] = [
    ("base", "Base", "Quick, and good for English. A download of 290 MB"),
    ("small", "Small", "Better for other languages, and three times slower. A download of 970 MB"),
    ("tiny", "Tiny", "For a small machine, and more often wrong. A download of 150 MB"),
];

static DESCRIPTION: Description = Description {
    kind: "whisper",
    purpose: Purpose::Speech,
    topic: Topic::Speech,
    title: "Whisper",
    about: "Understand voice messages, by Whisper on this machine",
    target: None,
    options: &[
        Field::new(
            "model",
            "Another model",
            Input::Text,
            "base (the default), small (better outside English), tiny, the id of a Whisper model on the hub, or a folder that holds one",
        )
        .hint("The id of a Whisper model on the hub, or the full path of a folder that holds one")
        .advanced(),
        hub::FIELD,
    ],
    secret: None,
    keys: &["model", "hub"],
};

pub struct WhisperIntegration {
    /// Where downloaded models are kept.
    pub models: fn() -> Result<PathBuf>,
    /// This program can be the child that transcribes.
    pub is_built_in: bool,
}

#[async_trait(?Send)]
impl Integration for WhisperIntegration {
    fn describe(&self) -> &'static Description {
        &DESCRIPTION
    }

    async fn connect(&self, request: &Setup, dialog: &mut dyn Dialog) -> Result<Connection> {
        self.needs_building_in()?;
        let hub = hub::chosen(request)?;
        let typed = match request.option("model") {
            Some(typed) => typed.to_owned(),
            None => dialog.choose(choice())?.unwrap_or_else(|| MODELS[0].0.to_owned()),
        };
        let model = named(&typed)?;
        let folder = model.folder(self.models)?;
        model.provide(&hub, &NEEDS, &folder, dialog).await?;
        let repair = "Choose a Whisper model as Transformers saves it.".to_owned();
        Supervisor { folder: folder.clone(), repair }.check().await.map_err(|it| it.in_field("model"))?;
        dialog.tell(&format!("Send a voice message in your chat app. The model is in {}.", folder.display()));
        Connection::new(DESCRIPTION.kind, DESCRIPTION.kind, &model.settings(hub), None)
    }

    async fn check(&self, connection: &Connection) -> Result<()> {
        self.supervisor(connection)?.check().await
    }

    fn open(&self, connection: &Connection) -> Result<Port> {
        Ok(Port::Speech(Box::new(self.supervisor(connection)?)))
    }
}

impl WhisperIntegration {
    fn needs_building_in(&self) -> Result<()> {
        self.is_built_in.then_some(()).ok_or_else(|| {
            Failure::fix("this build of Matins has no speech recognition")
                .with_fix("Install it again with the cargo feature `speech`, which is on by default.")
        })
    }

    fn supervisor(&self, connection: &Connection) -> Result<Supervisor> {
        self.needs_building_in()?;
        let model = named(&connection.parse_settings::<Settings>()?.model)?;
        Ok(Supervisor { folder: model.folder(self.models)?, repair: model.repair(connection) })
    }
}

fn named(typed: &str) -> Result<Model> {
    match MODELS.iter().find(|(size, ..)| size.eq_ignore_ascii_case(typed.trim())) {
        Some((size, ..)) => Ok(Model::OnHub(format!("openai/whisper-{size}"))),
        None => Model::named(typed, "Name base, small or tiny, or an id like openai/whisper-medium."),
    }
}

fn choice() -> Choice {
    let offer = |(value, label, detail): (&str, &str, &str)| Offer {
        value: value.to_owned(),
        label: label.to_owned(),
        detail: detail.to_owned(),
    };
    let hint = "It is downloaded once. Recordings are transcribed on this machine.";
    Choice { label: "Which Whisper model?", hint, offers: MODELS.map(offer).into() }
}
