//! Creating, moving and cancelling events, and answering invitations.

mod create;
mod existing;
mod plan;
mod target;
mod timing;
mod words;

pub use create::EventCreate;
pub use existing::{EventCancel, EventMove, InviteAnswer};
use matins_attention::Scene;
use matins_domain::{Connection, Failure, Result};
pub(crate) use plan::take_back;
pub(crate) use target::Target;
pub(crate) use words::in_words;

use crate::App;

/// Each action works out a plan. `propose` pins it, in place of any that the caller sent along.
macro_rules! planned {
    ($action:ty, $name:literal) => {
        impl crate::Action for $action {
            const NAME: &str = $name;
            const EFFECT: crate::Effect = crate::Effect::Outward;
            type Output = crate::change::Confirmation;

            fn run(mut self, cleared: &Cleared) -> Result<Self::Output> {
                let scene = cleared.app.scene()?;
                self.pinned.take().map_or_else(|| self.plan(cleared, &scene), Ok)?.carry_out(cleared, &scene)
            }

            fn propose(&mut self, cleared: &Cleared) -> Result<crate::gate::Proposal> {
                let scene = cleared.app.scene()?;
                self.pinned.insert(self.plan(cleared, &scene)?).proposal(cleared, &scene)
            }
        }
    };
}
use planned;

impl App {
    /// The names of the connections whose events can be changed, in the order of the settings.
    pub fn writable_calendars(&self) -> Vec<String> {
        let config = self.config.current();
        let connections = config.connections.iter().map(|known| &known.connection);
        connections.filter(|it| self.check_writable(it).is_ok()).map(|it| it.name.clone()).collect()
    }

    fn check_writable(&self, connection: &Connection) -> Result<()> {
        let name = &connection.name;
        connection.check_on()?;
        if !self.wiring.integration(&connection.kind)?.writes_events(connection) {
            return Err(Failure::rephrase(format_args!("Matins cannot change the events of \"{name}\""))
                .with_fix("A file or a feed can only be read. Connect the calendar's account instead."));
        }
        if connection.setting("role") == Some("info") {
            return Err(Failure::rephrase(format_args!("\"{name}\" is connected only for information"))
                .with_fix("Connect it again with `--role mine` to change its events."));
        }
        Ok(())
    }

    pub(crate) fn check_writable_named(&self, scene: &Scene, name: &str) -> Result<()> {
        self.check_writable(&scene.config.connection(name)?.connection)
    }
}

/// A form sends an empty text for a field that was left out.
fn given(typed: Option<&String>) -> Option<&str> {
    typed.map(|typed| typed.trim()).filter(|typed| !typed.is_empty())
}

fn zone_name(scene: &Scene) -> String {
    scene.moment.zone.iana_name().unwrap_or("UTC").to_owned()
}
