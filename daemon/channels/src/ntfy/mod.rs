//! Delivers to an ntfy topic. Nothing is read from it, since whoever knows a topic can write to it.

mod topic;

use async_trait::async_trait;
use matins_domain::{
    Connection, Description, Dialog, Explain, Failure, Field, Input, Integration, Place, Port, Purpose, Rank,
    Result, Secret, Setup,
};
use serde::{Deserialize, Serialize};

use self::topic::Topic;
use crate::chat::OneWay;

const AGAIN: &str = "Run `matins connect ntfy URL` again.";

static DESCRIPTION: Description = Description {
    kind: "ntfy",
    purpose: Purpose::Channel,
    topic: matins_domain::Topic::Chat,
    title: "ntfy",
    about: "Get messages as push notifications through an ntfy topic",
    target: Some(
        Field::new("url", "Topic address", Input::PrivateAddress, "The topic, such as https://ntfy.sh/TOPIC")
            .hint("The topic that your ntfy app subscribes to. You cannot answer through it")
            .example("https://ntfy.sh/a-long-random-name"),
    ),
    options: &[],
    secret: Some(Field::secret("Access token", Place::Advanced, "For a protected topic. Or user:password")),
    keys: &["target", "public"],
};

#[derive(Serialize, Deserialize)]
struct Settings {
    /// The server alone: the topic's name may be all that protects it.
    target: String,
    /// Anyone who knows the topic's name can read it.
    public: bool,
}

pub struct NtfyIntegration;

#[async_trait(?Send)]
impl Integration for NtfyIntegration {
    fn describe(&self) -> &'static Description {
        &DESCRIPTION
    }

    async fn connect(&self, request: &Setup, dialog: &mut dyn Dialog) -> Result<Connection> {
        let topic = Topic::new(&request.target, dialog.offered_secret())?;
        topic.check().await?;
        let public = topic.is_public().await?;
        if public {
            dialog.tell(
                "Anyone who knows or guesses this topic's name can read it, and write messages that look like \
                 Matins's. So it is only told that there is a message. A topic that needs a sign-in gets the text.",
            );
        }
        dialog.tell("You cannot answer through ntfy: approve in the dashboard, or with `matins approve`.");
        let settings = Settings { target: topic.origin()?, public };
        let secret = serde_json::to_string(&topic).or_fix("cannot store the topic")?;
        Connection::new("ntfy", DESCRIPTION.kind, &settings, Some(Secret::new(secret)))
    }

    async fn check(&self, connection: &Connection) -> Result<()> {
        let (topic, settings) = stored(connection)?;
        topic.check().await?;
        if !settings.public && topic.is_public().await? {
            return Err(Failure::fix("the topic was protected, and can now be read without a sign-in")
                .with_fix("Protect it again on the server, or connect it again as a public one."));
        }
        Ok(())
    }

    fn open(&self, connection: &Connection) -> Result<Port> {
        Ok(Port::Channel(Box::new(OneWay(stored(connection)?.0))))
    }

    fn rank(&self) -> Rank {
        Rank::OneWay
    }

    /// The settings hold only the start of its address.
    fn retype(&self, _: &Connection) -> Setup {
        Setup::default()
    }
}

fn stored(connection: &Connection) -> Result<(Topic, Settings)> {
    let (name, settings): (_, Settings) = (&connection.name, connection.parse_settings()?);
    let topic = connection.secret.as_ref().and_then(|secret| serde_json::from_str(secret.expose()).ok());
    let topic: Topic = topic.ok_or_else(|| {
        Failure::sign_in(format_args!("the topic of {name} is not among the secrets")).with_fix(AGAIN)
    })?;
    if topic.origin()? != settings.target {
        return Err(Failure::fix(format_args!("{name} has its topic on another server")).with_fix(AGAIN));
    }
    Ok((topic, settings))
}
