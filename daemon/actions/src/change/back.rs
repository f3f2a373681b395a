//! "I'm back".

use matins_domain::{Failure, Result};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::time_off::end_time_off;
use super::travel::end_stay;
use super::{Confirmation, Inverse};
use crate::gate::{Cleared, Proposal};
use crate::{Action, Effect};

/// The owner is back from another time zone, or from time off work.
#[derive(Default, Serialize, Deserialize, JsonSchema)]
pub struct Back {
    /// home if only the trip is over, work if only the time off is. Without it, both
    pub at: Option<String>,
}

impl Back {
    /// Whether it ends a stay, and whether a time off.
    fn ends(&self) -> Result<(bool, bool)> {
        let place = self.at.as_deref().unwrap_or_default().trim().to_lowercase();
        match place.trim_start_matches("at ").trim_start_matches("to ") {
            "" | "both" => Ok((true, true)),
            "home" => Ok((true, false)),
            "work" => Ok((false, true)),
            _ => Err(Failure::rephrase("one is back home, or back at work")),
        }
    }
}

impl Action for Back {
    const NAME: &str = "back";
    const EFFECT: Effect = Effect::Standing;
    type Output = Confirmation;

    fn run(self, cleared: &Cleared) -> Result<Confirmation> {
        let (stay, time_off) = self.ends()?;
        let ended = [
            stay.then(|| end_stay(cleared)).transpose()?,
            time_off.then(|| end_time_off(cleared)).transpose()?,
        ];
        let (lines, inverses): (Vec<_>, Vec<_>) = ended.into_iter().flatten().flatten().unzip();
        if lines.is_empty() {
            return Err(Failure::rephrase(if stay { "you are not away" } else { "you are not off work" }));
        }
        Ok(cleared.confirm(Self::NAME, lines.join("\n"), Some(Inverse::Several(inverses))))
    }

    fn propose(&mut self, _: &Cleared) -> Result<Proposal> {
        let (stay, time_off) = self.ends()?;
        let ended = [stay.then_some("your stay in another time zone"), time_off.then_some("your time off")];
        Ok(Proposal::local(format!("End {}", ended.into_iter().flatten().collect::<Vec<_>>().join(", or "))))
    }
}
