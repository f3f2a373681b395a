//! How a connection's secret is put together from a reference's value.
//!
//! Some secrets are JSON with the value as one field: a webhook's address and token, or an OAuth
//! grant and its client secret. The rest of such a one is stored as usual, and can be rewritten.

use matins_domain::{Failure, Reference, Referred, Result, Secret};
use serde::{Deserialize, Serialize};
use serde_json::Value;

#[derive(Clone, Serialize, Deserialize)]
pub(super) struct Link {
    pub from: Reference,
    /// A JSON pointer to its place in the stored rest. Without one, it is the whole secret.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub field: Option<String>,
    /// The integration takes it without the white space around it.
    #[serde(default)]
    trimmed: bool,
}

impl Link {
    /// `None` if the secret is not made of the value.
    pub fn of(secret: &Secret, Referred { reference, value }: &Referred) -> Result<Option<Self>> {
        let (secret, value) = (secret.expose(), value.expose());
        let link = |field, taken: &str| Self { from: reference.clone(), field, trimmed: taken != value };
        // Slack's two tokens are picked out of whatever text holds them, and put in order.
        if secret.split_whitespace().all(|part| value.contains(part)) {
            return Ok(Some(link(None, secret)));
        }
        let json: Value = serde_json::from_str(secret).unwrap_or_default();
        let in_field = |taken: &str| Some(link(Some(place_of(taken, &json)?), taken));
        match in_field(value).or_else(|| in_field(value.trim())) {
            None if secret.contains(value.trim()) => {
                Err(Failure::fix("this connection cannot keep its secret by reference")
                    .with_fix("Pipe it in, with --secret-stdin."))
            }
            link => Ok(link),
        }
    }

    /// What is to be stored of it.
    pub fn rest_of(&self, secret: &Secret) -> Option<Secret> {
        self.with_field(secret, Value::Null)
    }

    pub fn whole(&self, value: Secret, rest: Option<Secret>) -> Option<Secret> {
        let value = if self.trimmed { Secret::new(value.expose().trim()) } else { value };
        if self.field.is_some() { self.with_field(&rest?, value.expose().into()) } else { Some(value) }
    }

    fn with_field(&self, secret: &Secret, content: Value) -> Option<Secret> {
        let mut json: Value = serde_json::from_str(secret.expose()).ok()?;
        *json.pointer_mut(self.field.as_ref()?)? = content;
        Some(Secret::new(json.to_string()))
    }
}

fn place_of(text: &str, json: &Value) -> Option<String> {
    let Value::Object(fields) = json else { return (json == text).then(String::new) };
    fields.iter().find_map(|(name, field)| {
        Some(format!("/{}{}", name.replace('~', "~0").replace('/', "~1"), place_of(text, field)?))
    })
}
