#![allow(clippy::unwrap_used, reason = "a test should stop where it broke")]

mod tidy;
