//! What integrations need from the outside: HTTP, WebSockets, TLS, OAuth, paths, file watching and secrets, with their limits.

pub mod api;
pub mod http;
pub mod hub;
pub mod json;
pub mod oauth;
pub mod path;
pub mod secrets;
pub mod slack;
pub mod socket;
pub mod tls;
pub mod token;
pub mod watch;
