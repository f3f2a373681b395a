//! The owner's MCP servers as connections.

mod complaint;
mod content;
mod pool;
mod running;
mod secrecy;
pub(crate) mod settings;
pub(crate) mod target;
mod words;

use async_trait::async_trait;
use matins_domain::{
    Connection, Description, Dialog, Failure, Field, Input, Integration, Place, Port, Purpose, Remedy,
    Result, Setup, Suggestion, TOOL_SERVER, ToolServer, Topic,
};

pub use self::pool::Client;
use self::settings::{Draft, HIDDEN, Launch};
pub use self::words::join as command_line;

pub struct McpIntegration;

static DESCRIPTION: Description = Description {
    kind: TOOL_SERVER,
    purpose: Purpose::Tools,
    topic: Topic::Tools,
    title: "MCP server",
    about: "The tools of an MCP server, on this machine or over HTTP",
    target: Some(
        Field::new(
            "server",
            "Command or address",
            Input::Address,
            "Its URL, or the command that starts it, in quotes or after --",
        )
        .hint("The command that starts the server, which then runs with your rights, or its address.")
        .example("npx -y @modelcontextprotocol/server-memory"),
    ),
    options: &[
        Field::new(
            "env",
            "Environment",
            Input::Text,
            "For a command, such as \"REGION=eu API_KEY\". A name without a value gets the secret",
        )
        .example("REGION=eu API_KEY"),
        Field::new(
            "headers",
            "Headers",
            Input::Text,
            "For an address, such as \"X-Team=ops X-Api-Key\". A name without a value gets the secret",
        )
        .advanced(),
        Field::new(
            "folder",
            "Working folder",
            Input::Text,
            "Where a command runs; your home folder unless given",
        )
        .advanced(),
        Field::new(
            "timeout",
            "Seconds for a call",
            Input::Text,
            "How many seconds a call may take; 60 unless given",
        )
        .advanced(),
        Field::new(
            "idle",
            "Seconds until it stops",
            Input::Text,
            "After how many idle seconds it stops; 300 unless given",
        )
        .advanced(),
    ],
    secret: Some(Field::secret(
        "Token or key",
        Place::Main,
        "If it needs one: a bearer token, or the value of the name that has none. For several, A=… B=…",
    )),
    keys: &["target", "env", "headers", "folder", "timeout", "idle", Connection::READ_ONLY],
};

/// For a stored connection with its secret. All who open it share one running server.
pub fn open(connection: &Connection) -> Result<Client> {
    Ok(Client::shared(&connection.name, Launch::of(connection)?))
}

#[async_trait(?Send)]
impl Integration for McpIntegration {
    fn describe(&self) -> &'static Description {
        &DESCRIPTION
    }

    async fn connect(&self, setup: &Setup, dialog: &mut dyn Dialog) -> Result<Connection> {
        if let Some(connection) = crate::import::suggested(&setup.target).transpose()? {
            return probe(connection, dialog).await;
        }
        let draft = Draft::typed(setup)?;
        let secret = match draft.wanted() {
            Some(what) => Some(dialog.secret(&what)?),
            None => dialog.offered_secret(),
        };
        let may_need_token = secret.is_none() && draft.is_remote();
        match probe(draft.clone().with_secret(secret)?, dialog).await {
            Err(refusal) if refusal.remedy == Remedy::SignIn && may_need_token => {
                let token =
                    dialog.secret("the server's token").map_err(|unanswered| match unanswered.remedy {
                        Remedy::SignIn => refusal,
                        _ => unanswered,
                    })?;
                probe(draft.with_secret(Some(token))?, dialog).await
            }
            outcome => outcome,
        }
    }

    async fn check(&self, connection: &Connection) -> Result<()> {
        let client = open(connection)?;
        client.forgive().await;
        client.tools().await.map(drop)
    }

    fn open(&self, connection: &Connection) -> Result<Port> {
        Ok(Port::Tools(Box::new(open(connection)?)))
    }

    async fn forget(&self, connection: &Connection) -> Result<()> {
        Client::forget(&connection.name);
        Ok(())
    }

    async fn suggest(&self) -> Vec<Suggestion> {
        crate::import::suggestions()
    }

    fn retype(&self, connection: &Connection) -> Setup {
        let mut setup = Setup::of(connection, &DESCRIPTION);
        if setup.target.ends_with(HIDDEN) {
            setup.target.clear();
        }
        setup
    }
}

async fn probe(connection: Connection, dialog: &mut dyn Dialog) -> Result<Connection> {
    match Client::alone(Launch::of(&connection)?).tools().await?.len() {
        0 => return Err(Failure::fix("the server answers, but has no tools")),
        1 => dialog.tell("It has one tool, which needs your approval until you mark it as read-only."),
        count => dialog
            .tell(&format!("It has {count} tools. Each needs your approval until you mark it as read-only.")),
    }
    Ok(connection)
}
