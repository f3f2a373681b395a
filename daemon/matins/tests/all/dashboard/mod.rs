//! The dashboard in headless Chromium, served by the real binary.

mod activity;
mod chat;
mod schedule;
mod settings;
mod today;
