//! Actions write times with the owner's offset, so the clock reading in a stamp is the owner's own.

use jiff::civil::DateTime;
use matins_actions::App;
use matins_domain::Result;

pub fn format(stamp: &str, pattern: &str) -> String {
    stamp.parse::<DateTime>().map_or_else(|_| stamp.to_owned(), |time| time.strftime(pattern).to_string())
}

/// "Tue 5 Jan, 09:30".
pub fn short(stamp: &str) -> String {
    format(stamp, "%a %-d %b, %H:%M")
}

/// "today, 09:30" or "tomorrow, 09:30" where that can be said, and else as [`short`], with any other year.
pub fn near(stamp: &str, now: &str) -> String {
    let (Ok(time), Ok(now)) = (stamp.parse::<DateTime>(), now.parse::<DateTime>()) else {
        return short(stamp);
    };
    match time.date().duration_since(now.date()).as_hours() / 24 {
        -1 => format(stamp, "yesterday, %H:%M"),
        0 => format(stamp, "today, %H:%M"),
        1 => format(stamp, "tomorrow, %H:%M"),
        _ if time.year() == now.year() => short(stamp),
        _ => format(stamp, "%a %-d %b %Y, %H:%M"),
    }
}

pub fn now(app: &App) -> Result<String> {
    let moment = app.scene()?.moment;
    Ok(moment.stamp(moment.now))
}

/// For a list: "09:30" today, "5 Jan" this year, and else "5 Jan 2020".
pub fn against(stamp: &str, now: &str) -> String {
    let shares = |pattern| format(stamp, pattern) == format(now, pattern);
    match (shares("%F"), shares("%Y")) {
        (true, _) => format(stamp, "%H:%M"),
        (_, true) => format(stamp, "%-d %b"),
        _ => format(stamp, "%-d %b %Y"),
    }
}
