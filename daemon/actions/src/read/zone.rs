use matins_domain::Result;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::gate::Cleared;
use crate::{Action, Effect};

#[derive(Debug, Serialize, JsonSchema)]
pub struct ZoneInForce {
    /// Its IANA name, if it has one.
    pub zone: Option<String>,
    /// The last day of a stay.
    pub until: Option<String>,
    pub text: String,
}

/// The zone in force, and why it is.
#[derive(Serialize, Deserialize, JsonSchema)]
pub struct Zone {}

impl Action for Zone {
    const NAME: &str = "zone";
    const EFFECT: Effect = Effect::Read;
    type Output = ZoneInForce;

    fn run(self, cleared: &Cleared) -> Result<ZoneInForce> {
        let scene = cleared.app.scene()?;
        Ok(ZoneInForce {
            zone: scene.moment.zone.iana_name().map(str::to_owned),
            until: scene.stay()?.map(|stay| stay.last_day.to_string()),
            text: scene.zone_in_words()?,
        })
    }
}
