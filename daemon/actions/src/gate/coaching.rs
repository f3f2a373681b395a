//! Meets a model halfway: its loose arguments are tidied, and a refused call is told how to go right.

use matins_domain::ToolSpec;
use serde_json::Value;

use super::Terms;
use crate::ACTIONS;

impl Terms {
    fn spec(&self, tool: &str) -> Option<ToolSpec> {
        let action = ACTIONS.iter().find(|action| action.name == tool && self.tools.contains(&tool))?;
        action.tool.map(|describe| describe())
    }

    /// Many models fill in every parameter, with null or "" for those that they mean to leave out.
    pub(super) fn without_blanks(&self, tool: &str, arguments: &Value) -> Value {
        let mut arguments = arguments.clone();
        if let (Some(fields), Some(spec)) = (arguments.as_object_mut(), self.spec(tool)) {
            let required = spec.parameters["required"].as_array().cloned().unwrap_or_default();
            fields.retain(|name, value| {
                !(value.is_null() || value == "") || required.contains(&name.as_str().into())
            });
        }
        arguments
    }

    /// For a call that never reached the gate. A skill's tool may have been called unseen.
    pub(crate) fn usage(&self, tool: &str) -> String {
        match self.spec(tool) {
            Some(spec) => format!("Call it again with these parameters: {}", spec.parameters),
            None if self.tools.contains(&"skill") && self.skills.get(tool).is_some() => {
                format!("It is a skill: call `skill` with the name {tool}.")
            }
            None => format!("The tools are {}.", self.tools.join(", ")),
        }
    }
}
