//! A message from a terminal, a script or an editor, which is answered with events.

use std::sync::Arc;

use matins_actions::App;
use matins_agent::{Event, Finished, Schema};
use matins_domain::{Failure, Id, Incoming, Purpose, Result, Tier};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::Value;
use tokio::sync::oneshot;

use super::{Exchange, is_command};
use crate::Dispatcher;

#[derive(Debug, Clone, Default, Serialize, Deserialize, JsonSchema)]
#[serde(default)]
pub struct Exec {
    pub text: String,
    /// Outside text that comes with it.
    pub input: Option<String>,
    /// `main` unless given. Or the id of a side conversation, or `last`.
    pub session: Option<String>,
    pub tier: Option<Tier>,
    /// A connection, `connection/model`, or a model of the chat's connection.
    pub model: Option<String>,
    pub read_only: bool,
    /// A JSON Schema that the answer has to fit.
    pub output_schema: Option<Value>,
    /// A turn that is running ends after its step, and this one goes on from there.
    pub steer: bool,
    /// It sets off no `session_ended`.
    pub from_hook: bool,
}

/// How a message is to be answered.
#[derive(Default)]
pub struct Manner {
    pub(super) side: Option<Id>,
    pub(super) route: Option<String>,
    pub(super) schema: Option<Schema>,
    pub(super) is_read_only: bool,
    pub(super) steers: bool,
    pub(super) is_from_hook: bool,
}

impl Manner {
    /// Whether it may be the answer to a question that Matins has asked in the main conversation.
    pub(super) fn is_plain(&self) -> bool {
        self.side.is_none() && self.schema.is_none() && !self.is_read_only && !self.is_from_hook
    }
}

/// The way to the executor, for a door that stays open while the daemon comes and goes.
pub trait Line: Send + Sync + 'static {
    /// For reading.
    fn app(&self) -> &App;

    /// Returns at once. The last event is the result. Dropping the sender stops the turn.
    fn say(self: Arc<Self>, exec: Exec, on_event: Box<dyn Fn(Event) + Send + Sync>) -> oneshot::Sender<()>;

    /// Gives the id of the new side conversation, which is a fork if there is a `from`.
    fn begin_conversation(&self, from: Option<String>) -> Result<String>;
}

impl Exec {
    pub const LONGEST_INPUT: usize = matins_agent::LONGEST_INPUT;

    pub fn too_long() -> Failure {
        Failure::rephrase(format_args!("the input has more than {} bytes", Self::LONGEST_INPUT))
    }

    fn manner(&self, app: &App) -> Result<Manner> {
        if self.input.as_ref().is_some_and(|input| input.len() > Self::LONGEST_INPUT) {
            return Err(Self::too_long());
        }
        if self.output_schema.is_some() && is_command(&self.text) {
            return Err(Failure::rephrase("a schema is for a model's answer, and a command has none"));
        }
        Ok(Manner {
            side: app.side_named(self.session.as_deref())?,
            route: self.route(app)?,
            schema: self.output_schema.clone().map(Schema::new).transpose()?,
            is_read_only: self.read_only,
            steers: self.steer,
            is_from_hook: self.from_hook,
        })
    }

    /// The model that would be asked first, if any.
    pub fn model_meant(&self, app: &App) -> Result<Option<String>> {
        let config = app.config.current();
        let config = self
            .route(app)?
            .map_or(Ok(config.clone()), |route| config.rerouted("chat", &route).map(Arc::new))?;
        let lineup = app.wiring.lineup(&config, config.settings.models.of(matins_agent::CHAT_WORK));
        Ok(lineup
            .iter()
            .find_map(|candidate| app.wiring.serve(&config, candidate).ok()?)
            .map(|served| served.id))
    }

    fn route(&self, app: &App) -> Result<Option<String>> {
        let (config, tier) = (app.config.current(), self.tier.map(Tier::name));
        if tier.is_none() && self.model.is_none() {
            return Ok(None);
        }
        let (routes, chat) = (&config.settings.models, matins_agent::CHAT_WORK);
        let usual = app.wiring.lineup(&config, routes.of(chat)).into_iter().next().map(|it| it.connection);
        let is_connection = |name: &str| app.wiring.chosen(&config, Purpose::Backend, Some(name)).is_ok();
        let route = match (self.model.as_deref().map(str::trim), tier, usual) {
            (.., None) => return Ok(None),
            (Some(name), Some(tier), _) if is_connection(name) => format!("{name}/{tier}"),
            (Some(_), Some(_), _) => {
                return Err(Failure::rephrase("a tier goes with a connection's name, not with a model's"));
            }
            (Some(name), ..) if name.split('/').next().is_some_and(is_connection) => name.to_owned(),
            (Some(id), _, Some(usual)) => format!("{usual}/{id}"),
            // The owner may have chosen the chat's connection to keep the text there.
            (None, Some(tier), Some(usual)) if routes.plain_tier(chat).is_none() => format!("{usual}/{tier}"),
            (None, tier, _) => tier.unwrap_or_default().to_owned(),
        };
        config.rerouted("chat", &route).map(|_| Some(route))
    }
}

impl Dispatcher {
    /// The last event is always the result. Gives the side conversation, for [`Self::tidy_conversation`].
    pub async fn exec(
        &self,
        exec: Exec,
        on_event: &(dyn Fn(Event) + Send + Sync),
        hung_up: impl Future<Output = ()>,
    ) -> Option<Id> {
        let converse = async {
            let manner = exec.manner(&self.app)?;
            if !manner.is_from_hook {
                self.app.note_last_conversation(manner.side)?;
            }
            let (key, quoted) =
                (format!("exec {:x}", fastrand::u128(..)), exec.input.filter(|it| !it.trim().is_empty()));
            let incoming = Incoming { key, text: exec.text, quoted, ..Incoming::default() };
            let exchange = Exchange { manner: &manner, ..Exchange::new(&incoming, None, on_event) };
            self.converse(exchange, hung_up).await.map(|()| manner.side)
        };
        converse.await.unwrap_or_else(|failure| {
            on_event(Finished::failing(failure).into());
            None
        })
    }
}
