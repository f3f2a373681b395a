//! What the owner does during a replay.

use jiff::Timestamp;
use jiff::tz::TimeZone;
use matins_domain::{Explain, Failure, Moment, Result};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

const MOST_STEPS: usize = 10_000;

/// It has one of `say` (or `forward`, or both), `press`, `lid` and `zone`.
#[derive(Debug, Default, Serialize, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub struct Step {
    at: String,
    /// The channel on which the owner writes or presses.
    on: Option<String>,
    say: Option<String>,
    forward: Option<String>,
    /// Words from the message that `say` replies to.
    reply_to: Option<String>,
    /// The label of a button.
    press: Option<String>,
    lid: Option<Lid>,
    /// The system's zone from then on.
    zone: Option<String>,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
pub enum Lid {
    Shut,
    Open,
}

pub(super) enum Deed {
    Chat { channel: String, input: Input },
    Lid(Lid),
    Zone(TimeZone),
}

pub(super) enum Input {
    Message { text: String, forwarded: Option<String>, reply_to: Option<String> },
    Press(String),
}

/// In order of time. `channels` are the names that a step may use, the default first.
pub(super) fn read(steps: Vec<Step>, moment: &Moment, channels: &[&str]) -> Result<Vec<(Timestamp, Deed)>> {
    if steps.len() > MOST_STEPS {
        return Err(Failure::rephrase(format_args!("a script has at most {MOST_STEPS} steps")));
    }
    let numbered = steps.into_iter().zip(1..).map(|(step, number)| {
        step.read(moment, channels).map_err(|failure| Failure {
            fix: failure.fix.clone(),
            ..Failure::rephrase(format_args!("step {number} of the script: {}", failure.cause))
        })
    });
    let mut deeds = numbered.collect::<Result<Vec<_>>>()?;
    deeds.sort_by_key(|(time, _)| *time);
    Ok(deeds)
}

impl Step {
    fn read(self, moment: &Moment, channels: &[&str]) -> Result<(Timestamp, Deed)> {
        let Self { at, on, say, forward, reply_to, press, lid, zone } = self;
        let chat = |input| match channels.iter().find(|name| on.as_ref().is_none_or(|on| on == *name)) {
            Some(name) => Ok(Deed::Chat { channel: (*name).to_owned(), input }),
            None => Err(Failure::rephrase(format_args!("`on` must be one of: {}", channels.join(", ")))),
        };
        let deed = match (say.is_some() || forward.is_some(), press, lid, zone) {
            (true, None, None, None) => {
                chat(Input::Message { text: say.unwrap_or_default(), forwarded: forward, reply_to })?
            }
            (false, Some(label), None, None) => chat(Input::Press(label))?,
            (false, None, Some(lid), None) => Deed::Lid(lid),
            (false, None, None, Some(zone)) => Deed::Zone(TimeZone::get(&zone).or_fix("`zone`")?),
            _ => return Err(Failure::rephrase("it needs just one of `say`, `press`, `lid` and `zone`")),
        };
        Ok((moment.parse(&at)?, deed))
    }
}
