//! Hides codes, keys and the owner's own patterns from a model or an MCP client.

use serde_json::Value;

use super::Terms;

impl Terms {
    pub fn mask(&self, text: &str) -> String {
        let mask = if self.task.is_some() { matins_prose::mask_code } else { matins_prose::mask };
        self.masks.apply(&mask(text)).into_owned()
    }

    /// A tool's result. Each string is masked on its own, as JSON's escapes would hide its lines.
    pub fn masked(&self, result: Value) -> Value {
        match result {
            Value::String(text) => self.mask(&text).into(),
            Value::Array(entries) => entries.into_iter().map(|entry| self.masked(entry)).collect(),
            Value::Object(mut fields) => {
                // A call's link is a key to the meeting.
                fields.retain(|name, field| !field.is_null() && name != "link");
                fields.into_iter().map(|(name, field)| (name, self.masked(field))).collect()
            }
            other => other,
        }
    }
}
