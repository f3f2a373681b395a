//! Outputs as lines of text, the same on a terminal and in a chat.

use std::fmt::{self, Display, Formatter};

use matins_domain::text::{head, one_line};

use super::{Costs, Event, Found, Period, Planned, Upcoming, Waiting};

/// "2027-03-14 09:30" of an RFC 3339 time.
pub fn minute(stamp: &str) -> String {
    head(stamp, 16).replace('T', " ")
}

pub(super) fn calls(count: u64) -> String {
    format!("{count} {}", if count == 1 { "call" } else { "calls" })
}

impl Display for Event {
    fn fmt(&self, formatter: &mut Formatter<'_>) -> fmt::Result {
        let (day, until) = (head(&self.start, 10), minute(&self.end));
        let last_day = self.end.parse().and_then(jiff::civil::Date::yesterday);
        let when = match until.strip_prefix(day) {
            _ if self.all_day && last_day.is_ok_and(|last| last.to_string() == day) => {
                format!("{day} all day")
            }
            _ if self.all_day => format!("{day} up to {until}"),
            same_day => format!("{}–{}", minute(&self.start), same_day.unwrap_or(&until).trim()),
        };
        write!(formatter, "{when:<22}  {}", one_line(&self.title, 100))?;
        self.for_information.iter().try_for_each(|note| write!(formatter, " ({note})"))
    }
}

impl Display for Found {
    fn fmt(&self, formatter: &mut Formatter<'_>) -> fmt::Result {
        let from = self.from.as_ref().map(|from| format!("{}: ", one_line(from, 40))).unwrap_or_default();
        write!(formatter, "{}  {:<6}  {from}{}", head(&self.time, 10), self.kind, one_line(&self.title, 80))?;
        match self.snippet.as_str() {
            "" => Ok(()),
            snippet => write!(formatter, "\n            {}", one_line(snippet, 200)),
        }
    }
}

impl Display for Upcoming {
    fn fmt(&self, formatter: &mut Formatter<'_>) -> fmt::Result {
        write!(formatter, "{}: {}", self.when, one_line(&self.text, 100))
    }
}

impl Display for Planned {
    fn fmt(&self, formatter: &mut Formatter<'_>) -> fmt::Result {
        let name = self.name.as_deref().unwrap_or("follow-up");
        let sent = self.channel.as_ref().map(|channel| format!(", to {channel}")).unwrap_or_default();
        write!(formatter, "{name}, {}{sent}: {}", self.when, one_line(&self.prompt, 100))?;
        self.runs
            .iter()
            .take(3)
            .try_for_each(|run| write!(formatter, "\n  {} {}", minute(&run.time), run.outcome))
    }
}

impl Display for Waiting {
    fn fmt(&self, formatter: &mut Formatter<'_>) -> fmt::Result {
        write!(
            formatter,
            "{} (until {})\n  {}",
            self.id,
            minute(&self.expires),
            self.text.replace('\n', "\n  ")
        )
    }
}

impl Display for Period {
    fn fmt(&self, formatter: &mut Formatter<'_>) -> fmt::Result {
        write!(formatter, "${:.4} in {}", self.usd, calls(self.calls))?;
        self.by_process.iter().try_for_each(|spent| {
            let usd = spent.usd.map_or_else(|| "price unknown".to_owned(), |usd| format!("${usd:.4}"));
            let tokens = format!(
                "{} in, {} cached, {} out",
                spent.input_tokens, spent.cached_tokens, spent.output_tokens
            );
            write!(
                formatter,
                "\n  {} on {}{}: {}, {tokens}, {usd}",
                spent.process,
                spent.connection.as_ref().map(|connection| format!("{connection}/")).unwrap_or_default(),
                spent.model,
                calls(spent.calls)
            )
        })
    }
}

impl Display for Costs {
    fn fmt(&self, formatter: &mut Formatter<'_>) -> fmt::Result {
        let Self { today, this_month, last_30_days, daily_cap_usd, monthly_cap_usd, process_caps_usd } = self;
        write!(formatter, "Today: {today}\nLast 30 days: {last_30_days}\nDaily cap: ${daily_cap_usd:.2}")?;
        process_caps_usd
            .iter()
            .try_for_each(|(process, usd)| write!(formatter, "\n  for {process}: ${usd:.2}"))?;
        monthly_cap_usd.iter().try_for_each(|usd| {
            write!(formatter, "\nMonthly cap: ${usd:.2}, of which ${:.2} is used", this_month.usd)
        })
    }
}
