//! Replays the last seven days in a home where nothing arrived in them, while old loops stay open,
//! meetings recur and tasks fall due.

use anyhow::{Result, ensure};
use jiff::tz::TimeZone;

use crate::made_up::days;
use crate::made_up::mailbox::{Mailbox, USUAL};
use crate::report::Row;
use crate::stage::{Stage, list};

pub fn run(stage: &Stage) -> Result<Vec<Row>> {
    let to = stage.now.to_zoned_datetime(TimeZone::UTC).start_of_day()?.timestamp();
    let from = to - days(7);
    let home = stage.home_with_mail(|root| {
        Mailbox::create(root, stage.options.seed)?.fill(600, from - days(30)..from, USUAL)
    })?;

    let loops = home.json(&["loops", "--now", &from.to_string()]);
    for kind in ["reply", "waiting", "task"] {
        ensure!(list(&loops).iter().any(|open| open["kind"] == kind), "no {kind} loop is open");
    }
    let (week, requests) = stage.replay(&home, from, to);
    let briefs = list(&week["messages"]).iter().filter(|message| message["kind"] == "brief").count();
    ensure!(briefs == 7, "the week had {briefs} briefs");
    // Otherwise a model that is never called at all would pass.
    let (_, with_news) = stage.replay(&home, from - days(1), from);
    ensure!(!with_news.is_empty(), "the day before, which had mail, made no model call either");

    let reviews = list(&week["sessions"]).iter().filter(|session| session["process"] == "monthly").count();
    let (calls, loops) = (requests.len(), list(&loops).len());
    let result = format!("{calls} (with {loops} loops open; {briefs} briefs and {reviews} monthly reviews)");
    Ok(vec![Row::new("Model calls in a week with nothing new", result).target(0, requests.is_empty())])
}
