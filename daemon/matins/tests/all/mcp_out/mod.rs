//! `matins mcp`, as the owner's other agents meet it.

mod authority;
mod privacy;
mod protocol;
mod sdk;
