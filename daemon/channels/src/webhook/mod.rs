//! Delivers each message as `POST {id, kind, text}`, with `buttons` if it has any.

use std::time::Duration;

use async_trait::async_trait;
use matins_domain::{
    Channel, Connection, Description, Dialog, Explain, Failure, Field, Input, Integration, Message, Place,
    Port, Purpose, Rank, Result, Secret, Setup, Topic,
};
use matins_net::http;
use serde::{Deserialize, Serialize};
use serde_json::json;
use tokio::net::TcpStream;
use tokio::time::timeout;
use url::Url;

const CONNECT_TIMEOUT: Duration = Duration::from_secs(10);

static DESCRIPTION: Description = Description {
    kind: "webhook",
    purpose: Purpose::Channel,
    topic: Topic::Chat,
    title: "Webhook",
    about: "Get messages as JSON posted to a URL",
    target: Some(
        Field::new(
            "url",
            "Webhook address",
            Input::PrivateAddress,
            "Where to POST; a secret given on stdin becomes a bearer token",
        )
        .hint("Each message is posted here. You cannot answer through it")
        .example("https://…"),
    ),
    options: &[],
    secret: Some(Field::secret("Bearer token", Place::Advanced, "If the receiver wants one")),
    keys: &["target"],
};

pub struct WebhookIntegration;

#[async_trait(?Send)]
impl Integration for WebhookIntegration {
    fn describe(&self) -> &'static Description {
        &DESCRIPTION
    }

    async fn connect(&self, request: &Setup, dialog: &mut dyn Dialog) -> Result<Connection> {
        Webhook::connect(&DESCRIPTION, request, dialog).await
    }

    async fn check(&self, connection: &Connection) -> Result<()> {
        Webhook::of(connection)?.reach().await
    }

    fn open(&self, connection: &Connection) -> Result<Port> {
        Ok(Port::Channel(Box::new(Webhook::of(connection)?)))
    }

    fn rank(&self) -> Rank {
        Rank::OneWay
    }

    /// The settings hold only the start of its address.
    fn retype(&self, _: &Connection) -> Setup {
        Setup::default()
    }
}

/// Stored whole as the connection's secret, since a hook's path or query is often its password.
#[derive(Serialize, Deserialize)]
pub(crate) struct Webhook {
    url: Secret,
    bearer: Option<Secret>,
}

impl Webhook {
    pub async fn connect(kind: &Description, request: &Setup, dialog: &mut dyn Dialog) -> Result<Connection> {
        let bearer =
            dialog.offered_secret().map(|token| http::token(&token, "the bearer token")).transpose()?;
        let webhook = Webhook { url: Secret::new(request.target.trim()), bearer };
        webhook.reach().await?;
        let secret = serde_json::to_string(&webhook).or_fix("cannot store the webhook")?;
        let settings = json!({ "target": webhook.url()?.origin().ascii_serialization() });
        Connection::new(kind.kind, kind.kind, &settings, Some(Secret::new(secret)))
    }

    pub fn of(connection: &Connection) -> Result<Self> {
        let stored = connection.secret.as_ref().and_then(|secret| serde_json::from_str(secret.expose()).ok());
        let again = &format!("Run `matins connect {} URL` again.", connection.kind);
        let webhook: Self = stored.ok_or_else(|| {
            Failure::sign_in(format_args!("the URL of {} is not among the secrets", connection.name))
                .with_fix(again)
        })?;
        if connection.setting("target") != Some(&webhook.url()?.origin().ascii_serialization()) {
            let cause = format_args!("the target of {} differs from its stored URL", connection.name);
            return Err(Failure::fix(cause).with_fix(again));
        }
        Ok(webhook)
    }

    fn url(&self) -> Result<Url> {
        http::confidential_url(self.url.expose(), "the webhook's address")
    }

    pub async fn post(&self, body: &(impl Serialize + Sync)) -> Result<()> {
        let mut request = http::pinned_client()?.post(self.url()?).json(body);
        if let Some(token) = &self.bearer {
            request = request.bearer_auth(token.expose());
        }
        let response = http::accept(http::send(request).await?)?;
        if !response.status().is_success() {
            let (host, status) = (http::host(response.url()), response.status());
            let failure =
                Failure::fix(format_args!("{host} answered {status}, and redirects are not followed"));
            return Err(failure.with_fix("Connect the webhook again with its final address."));
        }
        Ok(())
    }

    /// Reaches the server without touching the hook, which may act on any request.
    pub async fn reach(&self) -> Result<()> {
        let url = self.url()?;
        if url.scheme() == "https" {
            // A request for the site's root takes the same proxy and certificate check as a message.
            return http::send(http::pinned_client()?.head(url.origin().ascii_serialization()))
                .await
                .map(drop);
        }
        let address = format!("{}:{}", http::host(&url), url.port().unwrap_or(80));
        let unreachable = format!("cannot reach {address}");
        let connected = timeout(CONNECT_TIMEOUT, TcpStream::connect(&address)).await.or_wait(&unreachable)?;
        connected.map(drop).or_wait(&unreachable)
    }
}

#[async_trait]
impl Channel for Webhook {
    async fn send(&self, message: &Message, _: &mut Vec<String>) -> Result<()> {
        let mut message = message.clone();
        if !message.files.is_empty() {
            message.text +=
                "\n\n⚠ A webhook takes no files, so nothing is attached. Ask for it in a chat app.";
        }
        self.post(&message).await
    }
}
