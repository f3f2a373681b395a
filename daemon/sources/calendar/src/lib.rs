//! Events from .ics files, feeds, CalDAV, Google Calendar and Microsoft Graph.

mod alarms;
mod caldav;
mod cloud;
mod feed;
mod file;
mod folder;
mod google;
mod graph;
mod ics;
mod integration;
mod web;

pub use google::GOOGLE_CALENDAR;
pub use graph::OUTLOOK_CALENDAR;
pub use ics::{Calendar, parse};
pub use integration::CalendarIntegration;

/// The most bytes in a file, a feed or one answer of a server.
const MAX_SIZE: usize = 32 * 1024 * 1024;
