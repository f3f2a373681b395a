//! Senders whom the owner never, or always, wants to hear about.

use std::collections::BTreeMap;

use matins_domain::Result;
use rusqlite::params;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::Records;
use crate::database::{Columns, Statements, to_json};

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum SenderRule {
    Mute,
    Vip,
}

impl Records {
    pub fn set_sender_rule(&self, address: &str, rule: Option<SenderRule>) -> Result<()> {
        self.0.with(|db| match rule {
            Some(rule) => {
                db.run("REPLACE INTO senders VALUES (?, ? ->> '$')", params![address, to_json(&rule)?])
            }
            None => db.run("DELETE FROM senders WHERE address = ?", [address]),
        })?;
        Ok(())
    }

    pub fn sender_rules(&self) -> Result<BTreeMap<String, SenderRule>> {
        let sql = "SELECT address, json_quote(rule) FROM senders";
        Ok(self.0.with(|db| db.all(sql, [], |row| Ok((row.get(0)?, row.json(1)?))))?.into_iter().collect())
    }
}
