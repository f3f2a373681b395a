//! Events and answers are read as plain JSON, so that one of an odd shape is passed over and holds up no other.

use crate::http;
use matins_domain::Result;
use serde_json::Value;

const LARGEST_ANSWER: usize = 8 << 20;

/// Null if it is not JSON, as from a proxy.
pub async fn read(response: reqwest::Response) -> Result<Value> {
    Ok(serde_json::from_slice(&http::body(response, LARGEST_ANSWER).await?).unwrap_or_default())
}

/// Empty for anything but a string.
pub fn text(value: &Value) -> &str {
    value.as_str().unwrap_or_default()
}

/// None for anything but an array.
pub fn list(value: &Value) -> &[Value] {
    value.as_array().map_or(&[], Vec::as_slice)
}
