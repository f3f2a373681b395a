//! The dashboard in headless Chromium, served by the real binary.

mod chat;
mod today;
