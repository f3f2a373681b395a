//! What only the wizard changes.

use std::collections::BTreeMap;

use matins_domain::text::one_line;
use matins_domain::{Failure, Result};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::{Confirmation, Remember, Rewrite};
use crate::gate::Cleared;
use crate::read::{NAME_LINE, PASSED_STEPS, Passed, SetupStep};
use crate::{Action, Effect};

const LONGEST_NAME: usize = 100;

/// Notes that a step of the wizard is no longer open.
#[derive(Serialize, Deserialize, JsonSchema)]
pub struct PassStep {
    pub step: SetupStep,
    pub passed: Passed,
}

impl Action for PassStep {
    const NAME: &str = "pass_step";
    const EFFECT: Effect = Effect::OwnerOnly;
    type Output = ();

    fn run(self, cleared: &Cleared) -> Result<()> {
        let records = &cleared.app.records;
        let mut steps: BTreeMap<SetupStep, Passed> = records.routine_state(PASSED_STEPS)?;
        // Going past a step again does not take back what was done in it.
        if steps.get(&self.step) != Some(&Passed::Done) {
            steps.insert(self.step, self.passed);
        }
        records.keep_routine_state(PASSED_STEPS, &steps)
    }
}

/// Puts the owner's name into the profile, in place of an earlier one. An empty one takes it out.
#[derive(Serialize, Deserialize, JsonSchema)]
pub struct Introduce {
    pub name: String,
}

impl Action for Introduce {
    const NAME: &str = "introduce";
    const EFFECT: Effect = Effect::OwnerOnly;
    type Output = Confirmation;

    fn run(self, cleared: &Cleared) -> Result<Confirmation> {
        if self.name.trim().chars().count() > LONGEST_NAME {
            return Err(Failure::rephrase(format_args!("a name has at most {LONGEST_NAME} characters")));
        }
        let name = one_line(&self.name, LONGEST_NAME);
        let line = if name.is_empty() { name } else { format!("{NAME_LINE}{name}") };
        let file = matins_memory::Page::profile().to_string();
        match cleared.app.owners_name() {
            Some(earlier) => Rewrite { file, old: format!("{NAME_LINE}{earlier}"), new: line }.run(cleared),
            None => {
                Remember { text: line, file: Some(file), heading: Some("About me".to_owned()) }.run(cleared)
            }
        }
    }
}
