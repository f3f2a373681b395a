//! Actions write times with the owner's offset, so the clock reading in a stamp is the owner's own.

use jiff::civil::DateTime;

pub fn format(stamp: &str, pattern: &str) -> String {
    stamp.parse::<DateTime>().map_or_else(|_| stamp.to_owned(), |time| time.strftime(pattern).to_string())
}

/// "Tue 5 Jan, 09:30".
pub fn short(stamp: &str) -> String {
    format(stamp, "%a %-d %b, %H:%M")
}
