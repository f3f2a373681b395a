//! A short-lived child process of this program. Its limits are the kernel's, it has nothing to give
//! away, and its memory goes back. [`Child`] is one end of the pipe, and [`serve`] the other.
//!
//! The child says that it is ready, then answers each request with a line. A request is a head and
//! a body, each after four bytes that give its length.
//!
//! [`Tree`] is for other people's programs.

mod inside;
mod outside;
mod tree;

pub use inside::{Limits, serve};
pub use outside::{Child, Death, this_program};
pub use tree::Tree;

const READY: &str = "ready\n";
