#![allow(clippy::unwrap_used, reason = "a failed step should stop the test where it failed")]

mod aitne;
mod books;
mod clippings;
