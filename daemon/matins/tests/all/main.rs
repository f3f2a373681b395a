//! Tests of the real binary.
#![allow(clippy::unwrap_used, reason = "a failed step should stop the test where it failed")]

#[cfg(target_os = "linux")]
mod agent_clis;
mod api;
mod approvals;
mod attachments;
mod chat;
mod cli;
mod cloud_calendars;
mod code;
mod commands;
#[cfg(unix)]
mod dashboard;
mod days;
mod end_to_end;
mod eval;
mod events;
mod faults;
mod fixtures;
mod forget;
mod free;
mod help;
mod imports;
mod inbox;
mod injection;
mod judgement;
mod leave;
mod local_only;
mod loops;
mod mail_rules;
mod mailpit;
mod matrix;
mod mcp_out;
mod media;
mod memory;
mod models;
mod modes;
mod morning;
mod notes;
mod notion;
mod one_to_ones;
mod papers;
mod patience;
mod phone;
mod promises;
mod public_data;
mod recall;
mod records;
mod reminders;
mod replay;
mod replies;
mod reviews;
mod routines;
mod routing;
mod search;
#[cfg(unix)]
mod secret_references;
mod senders;
mod sentences;
#[cfg(target_os = "linux")]
mod service;
mod sessions;
mod sign_in;
mod skills;
mod slack_inbox;
mod sleep;
mod sockets;
mod spheres;
mod talk;
#[cfg(unix)]
mod tasks;
mod telegram;
mod terminal;
mod tidying;
mod tool_servers;
mod tools;
mod travel;
mod unread;
mod upcoming;
mod upkeep;
#[cfg(feature = "speech")]
mod voice;
mod web;
mod week;
mod whatsapp;
mod wiki;

use matins_testkit::home::TestHome;
use serde_json::Value;

fn home() -> TestHome {
    TestHome::new(env!("CARGO_BIN_EXE_matins"))
}

/// One field of each entry of a JSON list.
fn column(list: &Value, field: &str) -> Vec<String> {
    list.as_array().unwrap().iter().map(|entry| entry[field].as_str().unwrap().to_owned()).collect()
}
