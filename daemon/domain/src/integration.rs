//! The port that `connect`, `doctor` and the wizard use, so that none has code per integration.

use std::collections::BTreeMap;

use async_trait::async_trait;
use schemars::JsonSchema;
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};
use serde_json::{Map, Value};

use crate::{
    Backend, Channel, Description, Embedder, Explain, Field, Hook, Keeper, Navigator, Result, SearchEngine,
    Secret, SignInPage, Source, Suggestion, ToolServer, Transcriber,
};

#[async_trait(?Send)]
pub trait Integration: Send + Sync {
    fn describe(&self) -> &'static Description;

    /// Works out the settings for what the owner typed and checks them live, without sending a
    /// message or syncing. It asks `dialog` for a secret only if one is needed.
    async fn connect(&self, request: &Setup, dialog: &mut dyn Dialog) -> Result<Connection>;

    /// If what `connect` gave is a further part of a known connection: that one, with the part added.
    /// It keeps its secret unless the part brings one.
    async fn join(&self, _new: &Connection, _known: &[Connection]) -> Option<Connection> {
        None
    }

    /// The same live check, for a stored connection.
    async fn check(&self, connection: &Connection) -> Result<()>;

    /// Validates the settings; makes no request.
    fn open(&self, connection: &Connection) -> Result<Port>;

    /// Undoes what `connect` left outside the settings and the vault, once they no longer lead there.
    async fn forget(&self, _: &Connection) -> Result<()> {
        Ok(())
    }

    /// Whether a request to `/hooks/NAME` is the vendor's. For one whose `keys` have [`Delivery::SETTING`].
    fn is_signed(&self, _: &Delivery, _: &Secret) -> bool {
        false
    }

    /// What could be connected without typing, best first. It looks no further than this machine.
    async fn suggest(&self) -> Vec<Suggestion> {
        Vec::new()
    }

    /// Whether its source takes `Operation::Event`. It goes by the settings alone.
    fn writes_events(&self, _: &Connection) -> bool {
        self.describe().topic == crate::Topic::Calendar
    }

    /// For a channel.
    fn rank(&self) -> crate::Rank {
        crate::Rank::Chat
    }

    /// What to type to make a stored connection again, as far as its settings tell.
    fn retype(&self, connection: &Connection) -> Setup {
        Setup::of(connection, self.describe())
    }
}

pub enum Port {
    Source(Box<dyn Source>),
    Backend(Box<dyn Backend>),
    Channel(Box<dyn Channel>),
    Search(Box<dyn SearchEngine>),
    Routes(Box<dyn Navigator>),
    Speech(Box<dyn Transcriber>),
    Embeddings(Box<dyn Embedder>),
    Tools(Box<dyn ToolServer>),
    Hook(Box<dyn Hook>),
}

/// A request to a connection's webhook, not yet known to be genuine.
pub struct Delivery<'a> {
    /// By its name in lower case.
    pub header: &'a dyn Fn(&str) -> Option<&'a str>,
    pub body: &'a [u8],
}

impl Delivery<'_> {
    /// True in the settings of a connection whose webhook is set up.
    pub const SETTING: &'static str = "hook";
}

/// What the owner typed.
#[derive(Debug, Clone, Default)]
pub struct Setup {
    pub target: String,
    pub options: BTreeMap<String, String>,
}

impl Setup {
    /// Each option from the setting of the same name.
    pub fn of(connection: &Connection, description: &Description) -> Self {
        let option = |field: &Field| {
            let value = connection.settings.get(&field.name.replace('-', "_"))?;
            Some((field.name.to_owned(), value.as_str().map_or_else(|| value.to_string(), str::to_owned)))
        };
        let target = description.target.and(connection.setting("target")).unwrap_or_default().to_owned();
        Self { target, options: description.options.iter().filter_map(option).collect() }
    }

    /// Reads an option, and blames it for a failure.
    pub fn parse<T>(&self, name: &str, parse: impl FnOnce(&str) -> Result<T>) -> Result<Option<T>> {
        self.option(name).map(parse).transpose().map_err(|failure| failure.in_field(name))
    }

    pub fn option(&self, name: &str) -> Option<&str> {
        self.options.get(name).map(String::as_str)
    }
}

/// The owner, while a connection is being made.
pub trait Dialog {
    /// The secret that was passed along unasked, if any.
    fn offered_secret(&mut self) -> Option<Secret>;

    /// The offered secret, or else one that is asked for as `what`. Fails when nobody can answer.
    fn secret(&mut self, what: &str) -> Result<Secret>;

    fn tell(&mut self, sentence: &str);

    /// Whether someone is there to act on what they are told.
    fn is_attended(&self) -> bool;

    /// The value of the offer that the owner took. `None` leaves the choice to the integration.
    fn choose(&mut self, _: Choice) -> Result<Option<String>> {
        Ok(None)
    }

    /// Asks for a yes. A form does not, since it has a field for that.
    fn agrees(&mut self, _question: &str) -> bool {
        false
    }

    /// Shows a link that the integration will wait for the owner to open. A later one replaces it.
    fn pair(&mut self, pairing: Pairing) {
        self.tell(&pairing.sentence);
    }

    /// Sends the owner to a vendor's own page, and the integration waits until they are done there.
    fn sign_in(&mut self, page: SignInPage) {
        self.tell(&page.sentence);
    }

    /// How many bytes of a long download have arrived. It is called often.
    fn downloaded(&mut self, _done: u64, _total: u64) {}

    /// The secrets of the connections that have this client id, which spare the owner the client's secret.
    fn earlier_sign_ins(&mut self, _client_id: &str) -> Vec<Secret> {
        Vec::new()
    }

    /// What is connected of this kind, with its secrets, for one of them to be a [`Connection::lender`].
    fn connected(&mut self, _kind: &str) -> Result<Vec<Connection>> {
        Ok(Vec::new())
    }

    /// Those of the owner's accounts, and those in `owner.addresses`.
    fn own_addresses(&mut self) -> Vec<String> {
        Vec::new()
    }
}

#[derive(Debug, Clone)]
pub struct Choice {
    pub label: &'static str,
    pub hint: &'static str,
    /// The first is the default.
    pub offers: Vec<Offer>,
}

#[derive(Debug, Clone)]
pub struct Offer {
    pub value: String,
    pub label: String,
    pub detail: String,
}

#[derive(Debug, Clone)]
pub struct Pairing {
    /// What to do, with the link in it if that can be opened.
    pub sentence: String,
    pub link: String,
    pub code: String,
    /// What to do once the link is open, as a clause that the code can follow. `None` if the link is
    /// only for an app to scan.
    pub step: Option<String>,
}

#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct Connection {
    /// From `connect`, only a suggestion: it is tidied and made unique.
    pub name: String,
    pub kind: String,
    /// Written to `config.toml`, so never secret. The key `target` is what lists show, and the
    /// key `address`, if present, is one of the owner's mail addresses.
    pub settings: Map<String, Value>,
    pub secret: Option<Secret>,
    #[serde(skip)]
    pub keeper: Keeper,
    /// The connection whose server and sign-in it uses, as that is now.
    #[serde(skip)]
    pub lender: Option<Box<Connection>>,
    /// `None` unless its section names one.
    #[serde(skip)]
    pub chosen_mode: Option<crate::Mode>,
}

impl Connection {
    /// The setting that names its lender.
    pub const VIA: &str = "via";
    /// The setting of a channel that anyone can read.
    pub const PUBLIC: &str = "public";

    pub fn new(name: &str, kind: &str, settings: &impl Serialize, secret: Option<Secret>) -> Result<Self> {
        let mut settings: Map<String, Value> =
            serde_json::to_value(settings).and_then(serde_json::from_value).or_fix("invalid settings")?;
        settings.retain(|_, value| !value.is_null());
        Ok(Self { name: name.to_owned(), kind: kind.to_owned(), settings, secret, ..Self::default() })
    }

    pub fn parse_settings<T: DeserializeOwned>(&self) -> Result<T> {
        T::deserialize(&self.settings).or_fix(format_args!("[connections.{}] in config.toml", self.name))
    }

    pub fn setting(&self, key: &str) -> Option<&str> {
        self.settings.get(key).and_then(Value::as_str)
    }
}
