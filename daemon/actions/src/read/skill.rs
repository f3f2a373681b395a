use matins_domain::{Failure, Result};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::gate::Cleared;
use crate::{Action, Effect};

/// Load one of the listed skills, which brings further tools.
#[derive(Serialize, Deserialize, JsonSchema)]
pub struct Skill {
    pub name: String,
}

impl Action for Skill {
    const NAME: &str = "skill";
    const EFFECT: Effect = Effect::Read;
    type Output = &'static str;

    fn run(self, cleared: &Cleared) -> Result<Self::Output> {
        let mandate = cleared.mandate().filter(|mandate| mandate.terms.skills.contains(&self.name.as_str()));
        mandate.ok_or_else(|| Failure::rephrase("there is no such skill"))?.tally().skills.push(self.name);
        Ok("loaded")
    }
}
