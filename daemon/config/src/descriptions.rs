//! Every setting in plain words, and the kind of control that suits it.

use schemars::JsonSchema;
use serde::Serialize;

use self::Control::*;
use crate::settings::{time, weekdays};

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, JsonSchema)]
#[serde(tag = "kind", rename_all = "snake_case")]
pub enum Control {
    Text {
        example: &'static str,
    },
    Prose,
    Number {
        unit: &'static str,
        step: &'static str,
    },
    Time,
    TimeOrOff,
    Day,
    Days,
    Zone,
    Language,
    /// Tiers and model connections, in order.
    Tier,
    Transport,
    /// The name of a chat connection.
    Channel,
    /// Model connections in order, each perhaps with a model.
    Route,
}

pub struct Description {
    pub key: &'static str,
    pub label: &'static str,
    pub control: Control,
    pub text: &'static str,
}

const fn of(key: &'static str, label: &'static str, control: Control, text: &'static str) -> Description {
    Description { key, label, control, text }
}

/// By group, in the order in which they are shown.
#[rustfmt::skip]
pub const DESCRIPTIONS: &[(&str, &[Description])] = &[
    ("You", &[
        of("timezone", "Time zone", Zone, "Routines and reminders follow it. “system” follows this machine."),
        of("language", "Language", Language,
            "Of the brief and notices. In any but the four suggested, only a model's sentences are translated."),
        of("character", "Character", Prose, "How a model should sound, such as “dry and brief”."),
        of("owner.addresses", "Your other addresses", Text { example: "me@example.org" },
            "Beyond those of your accounts and Sent folders, with commas between them."),
    ]),
    ("Your day", &[
        of("brief.time", "Morning brief", Time, "A brief that is set for the quiet hours waits for their end."),
        of("quiet_hours.start", "Quiet hours begin", Time, "Only reminders and meeting alerts come during them."),
        of("quiet_hours.end", "Quiet hours end", Time, "The same time for both turns the quiet hours off."),
        of("work_hours.start", "Work begins", Time, "On Monday to Friday."),
        of("work_hours.end", "Work ends", Time, "Outside working hours, the rules interrupt only for urgent mail."),
        of("commute.from", "You set off from", Text { example: "Long Road 1, Exampleton" },
            "With a route service connected, alerts say when to leave from here, or from the meeting before."),
        of("commute.by", "You go by", Transport, "For saying when to leave."),
    ]),
    ("Messages", &[
        of("channel", "Send messages to", Channel, "It gets whatever has no channel of its own under Routing."),
        of("check.days", "Hourly check", Days, "The days on which Matins looks for news that cannot wait."),
        of("alerts.minutes_before", "Meeting alerts", Number { unit: "minutes", step: "1" },
            "How long before a meeting, up to 240 minutes. 0 turns them off."),
        of("notices.daily_cap", "Most notices", Number { unit: "a day", step: "1" },
            "Further ones wait for the evening's digest."),
    ]),
    ("Reviews", &[
        of("evening.time", "Evening review", TimeOrOff, "Previews tomorrow, and writes the day into your journal."),
        of("weekly.day", "Last day of the week", Day, "The weekly review is on this day."),
        of("weekly.time", "Weekly review", TimeOrOff, "Looks back on the week, and at the load of the next."),
        of("monthly.time", "Monthly review", TimeOrOff, "On the last day of the month."),
        of("reading.time", "Reading suggestion", TimeOrOff,
            "On the last day of the week: one of your Kindle highlights, and a book to read next."),
    ]),
    ("Budget", &[
        of("budget.daily_usd", "Daily cap", Number { unit: "US$", step: "any" },
            "No call is made that could cost more than is left. 0 switches models off."),
        of("budget.monthly_usd", "Monthly cap", Text { example: "None" },
            "In US$, for the calendar month. You are warned at 80% of each cap."),
        of("budget.daily_tokens", "Daily cap at unknown prices", Number { unit: "tokens", step: "1" },
            "For remote models whose price is not known."),
    ]),
    ("Model of each tier", &[
        of("tiers.lite", "Lite model", Route, "For quick, cheap judgements. A connection, or connection/model."),
        of("tiers.medium", "Medium model", Route, "For most work. A connection, or connection/model."),
        of("tiers.high", "High model", Route, "For what you want done best. A connection, or connection/model."),
        of("failover.after_seconds", "Wait before a fallback", Number { unit: "seconds", step: "1" },
            "Further models after a comma stand in, in order, when one fails or is silent for this long."),
    ]),
    ("Tier or model of each process", &[
        of("processes.chat", "Tier for chat", Tier, "Answers what you write."),
        of("processes.brief", "Tier for the brief", Tier, "Orders and explains the morning brief."),
        of("processes.triage", "Tier for triage", Tier, "Skims new mail for what may not be able to wait."),
        of("processes.check", "Tier for the check", Tier, "Reads what triage passed on, and decides whether to tell you."),
        of("processes.evening", "Tier for the evening review", Tier, "Words the day's journal entry."),
        of("processes.weekly", "Tier for the weekly review", Tier, "Words the week's journal entry."),
        of("processes.monthly", "Tier for the monthly review", Tier, "Words the month's journal entry."),
        of("processes.routine", "Tier for your routines", Tier, "Carries out your own routines, and follow-ups."),
    ]),
    ("Tasks in repositories", &[
        of("tasks.budget_usd", "Budget of a task", Number { unit: "US$", step: "any" },
            "Its helpers count too. The other budgets hold all the same."),
        of("tasks.model_calls", "Most calls of a task", Number { unit: "calls", step: "1" },
            "It stops after so many, also with a free model, and can be resumed."),
        of("tasks.sandbox", "Sandbox", Text { example: "auto" },
            "auto, bubblewrap, landlock or seatbelt. With none, each command needs your approval."),
        of("tasks.readable", "Further folders that commands may read", Text { example: "~/sdk" },
            "Beside the system's programs and the usual toolchains, with commas between them."),
    ]),
    ("Storage and network", &[
        of("memory.folder", "Memory folder", Text { example: "~/Vault/Matins" },
            "Memory is copied there. Left empty, it stays with Matins's other data."),
        of("skills.folders", "Further folders of skills", Text { example: "~/.claude/skills" },
            "Those of your other agents, with commas between them. They are only read."),
        of("web.allow_hosts", "Private hosts that may be fetched", Text { example: "nas.local" },
            "With commas between them. Otherwise only public addresses can be fetched."),
        of("dashboard.origins", "Other addresses of this dashboard", Text { example: "https://matins.example.org" },
            "For reaching it through a tunnel, with commas between them."),
    ]),
];

impl Description {
    pub fn named(key: &str) -> Option<&'static Self> {
        DESCRIPTIONS.iter().flat_map(|(_, group)| *group).find(|description| description.key == key)
    }
}

impl Control {
    /// A valid value in the one spelling that its control takes: `7pm` as `19:00`, `Monday` as `mon`.
    pub fn spell(self, written: &str) -> String {
        match self {
            Time | TimeOrOff => {
                time(written).map_or_else(|_| "off".to_owned(), |time| time.strftime("%H:%M").to_string())
            }
            Day | Days => {
                let short = |day| format!("{day:?}").to_lowercase().chars().take(3).collect();
                weekdays(written).into_iter().flatten().map(short).collect::<Vec<String>>().join(",")
            }
            Transport => matins_domain::Transport::named(written).unwrap_or_default().name().to_owned(),
            _ => written.to_owned(),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::KEYS;

    #[test]
    fn every_key_is_described_once() {
        let all = || DESCRIPTIONS.iter().flat_map(|(_, group)| *group);
        for key in KEYS {
            let described = all().find(|description| description.key == key.name);
            let described = described.unwrap_or_else(|| panic!("{} needs a line in DESCRIPTIONS", key.name));
            assert!(!described.label.is_empty() && described.text.ends_with('.'), "{}", key.name);
            assert_eq!(described.control.spell(key.default), key.default, "the control of {}", key.name);
        }
        assert_eq!(all().count(), KEYS.len(), "a description is left over");
    }

    #[test]
    fn a_value_written_by_hand_fits_its_control() {
        assert_eq!(Time.spell("7:05 pm"), "19:05");
        assert_eq!(TimeOrOff.spell("Never"), "off");
        assert_eq!(Days.spell("Monday; we"), "mon,wed");
    }
}
