//! When the owner last looked: at the last catch-up, or at a later brief that has reached them.

use matins_attention::{Look, Scene};
use matins_domain::{Mention, Result};
use matins_memory::Memory;
use matins_store::Fate;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::gate::Cleared;
use crate::{Action, App, Effect};

const ASKED: &str = "catchup look";
/// With the id of the brief's message.
const BRIEFED: &str = "catchup look of the brief";

impl App {
    pub(super) fn last_look(&self, scene: &Scene) -> Result<Look> {
        let asked: Option<Look> = scene.records.routine_state(&scene.key(ASKED))?;
        let looks = self.briefed(scene)?.into_iter().chain(asked);
        let last = looks.filter(|look| look.at <= scene.moment.now).max_by_key(|look| look.at);
        Ok(last.unwrap_or_else(|| Look::a_day_before(scene.moment.now)))
    }

    fn briefed(&self, scene: &Scene) -> Result<Option<Look>> {
        let Some((message, look)) =
            scene.records.routine_state::<Option<(String, Look)>>(&scene.key(BRIEFED))?
        else {
            return Ok(None);
        };
        Ok(scene.records.track_whole(&message)?.is_some_and(|it| it.fate == Fate::Sent).then_some(look))
    }

    /// It counts once that message is delivered. Until then, the look before it stands.
    pub fn look_with_brief(&self, scene: &Scene, message: &str) -> Result<()> {
        scene.records.keep_routine_state(&scene.key(ASKED), &self.last_look(scene)?)?;
        scene.records.keep_routine_state(
            &scene.key(BRIEFED),
            &(message, scene.look(&self.read_today(Memory::ticked))?),
        )
    }
}

/// The next `catchup` starts from now. A model cannot say so, or a mail could have it hide the news.
#[derive(Debug, Default, Serialize, Deserialize, JsonSchema)]
pub struct CaughtUp {
    /// Those that a `catchup` in this process has just worked out.
    #[serde(skip)]
    pub(super) loops: Option<Vec<Mention>>,
}

impl Action for CaughtUp {
    const NAME: &str = "caught_up";
    const EFFECT: Effect = Effect::OwnerOnly;
    type Output = ();

    fn run(self, cleared: &Cleared) -> Result<()> {
        let scene = cleared.app.scene()?;
        let look = match self.loops {
            Some(loops) => scene.look_with(loops),
            None => scene.look(&cleared.app.read_today(Memory::ticked)),
        };
        scene.records.keep_routine_state(&scene.key(ASKED), &look?)
    }
}
