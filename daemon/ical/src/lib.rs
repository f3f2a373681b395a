//! The syntax of iCalendar, for calendars and for the bookings that are attached to mail. No I/O.

pub mod lines;
pub mod rule;
pub mod value;
pub mod zones;
