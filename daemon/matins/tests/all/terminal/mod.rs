//! The terminal chat, scripts and editors.

mod acp;
#[cfg(unix)]
mod chat;
#[cfg(unix)]
mod hooks;
mod manual;
#[cfg(unix)]
mod pane;
mod scripts;
mod sides;
