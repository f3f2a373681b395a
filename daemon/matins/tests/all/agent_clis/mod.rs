//! The real agent CLIs behind the real binary.

mod chats;
mod connectors;
mod routes;
