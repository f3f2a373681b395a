#![allow(clippy::unwrap_used, reason = "a test should stop where it broke")]

#[cfg(target_os = "linux")]
mod cli;
mod complete;
mod connect;
mod images;
mod stream;

use matins_backends::ModelIntegration;
use matins_domain::{Backend, Connection, Integration, Port, Secret};
use serde_json::{Value, json};

const KEY: &str = "sk-right-key";

fn open(connection: &Connection) -> Box<dyn Backend> {
    let Port::Backend(backend) = ModelIntegration.open(connection).unwrap() else { panic!("not a backend") };
    backend
}

/// A connection as if written by hand.
fn configured(mut settings: Value) -> Connection {
    for tier in ["lite", "medium", "high"] {
        settings[tier] = json!("stand-in");
    }
    Connection::new("model", "model", &settings, Some(Secret::new(KEY))).unwrap()
}
