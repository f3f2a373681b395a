//! Every setting: its name, its default and what makes a value valid.

use std::collections::BTreeMap;
use std::path::PathBuf;

use jiff::civil::{Time, Weekday};
use jiff::tz::TimeZone;
use matins_domain::{Failure, Result, Transport};

use crate::{Hours, ModelRoutes, Work, models};

#[derive(Debug, Clone, Default)]
pub struct Settings {
    /// `None` follows the system. The zone in force is a `Moment`'s.
    pub pinned_zone: Option<TimeZone>,
    pub owner_addresses: Vec<String>,
    pub quiet_hours: Hours,
    pub work_hours: Hours,
    pub brief_time: Time,
    /// `None` for a review that is switched off.
    pub evening_time: Option<Time>,
    pub weekly_time: Option<Time>,
    pub monthly_time: Option<Time>,
    pub reading_time: Option<Time>,
    pub weekly_day: LastDay,
    pub check_days: Vec<Weekday>,
    pub alert_minutes: u32,
    pub commute_from: String,
    pub commute_by: Transport,
    pub daily_notices: u32,
    pub daily_usd: f64,
    pub daily_tokens: u64,
    pub monthly_usd: Option<f64>,
    /// The daily cap of each process that has been given one.
    pub process_usd: BTreeMap<String, f64>,
    pub character: String,
    pub language: String,
    pub channel: String,
    pub models: ModelRoutes,
    pub failover_seconds: u32,
    /// `None` keeps memory in the home.
    pub memory_folder: Option<PathBuf>,
    /// Further folders of skills, beside that in the home.
    pub skill_folders: Vec<PathBuf>,
    pub task_usd: f64,
    pub task_calls: u64,
    /// `auto`, `none`, or the name of one.
    pub task_sandbox: String,
    /// What a task's commands may read besides the usual.
    pub task_readable: Vec<PathBuf>,
    pub allowed_hosts: Vec<String>,
    /// As browsers write them: in lower case, with no default port and no slash at the end.
    pub dashboard_origins: Vec<String>,
}

/// The day on which the owner's week ends.
#[derive(Debug, Clone, Copy)]
pub struct LastDay(pub Weekday);

impl Default for LastDay {
    fn default() -> Self {
        Self(Weekday::Sunday)
    }
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum Shape {
    Text,
    Number,
    List,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Reach {
    /// It can be changed by saying so.
    Spoken,
    /// It decides on money, identity or where data goes, so no model can change it.
    OwnerOnly,
}

pub struct Key {
    pub name: &'static str,
    pub default: &'static str,
    pub reach: Reach,
    pub(crate) shape: Shape,
    /// Takes the name, which tells the keys of a family apart, and the value.
    store: fn(&mut Settings, &str, &str) -> Parsed<()>,
}

/// The error says what was expected.
pub(crate) type Parsed<T> = Result<T, &'static str>;

macro_rules! key {
    ($reach:ident $name:literal, $default:literal, $shape:ident, $parse:expr, $($field:tt)+) => {
        Key {
            name: $name,
            default: $default,
            reach: Reach::$reach,
            shape: Shape::$shape,
            store: |settings, _, value| $parse(value).map(|parsed| settings.$($field)+ = parsed),
        }
    };
}

pub const KEYS: &[Key] = &[
    key!(Spoken "timezone", "system", Text, zone, pinned_zone),
    key!(Spoken "language", "English", Text, words, language),
    key!(Spoken "character", "", Text, words, character),
    key!(OwnerOnly "channel", "", Text, words, channel),
    key!(OwnerOnly "owner.addresses", "", List, addresses, owner_addresses),
    key!(Spoken "quiet_hours.start", "22:00", Text, time, quiet_hours.start),
    key!(Spoken "quiet_hours.end", "07:00", Text, time, quiet_hours.end),
    key!(Spoken "work_hours.start", "09:00", Text, time, work_hours.start),
    key!(Spoken "work_hours.end", "18:00", Text, time, work_hours.end),
    key!(Spoken "brief.time", "07:30", Text, time, brief_time),
    key!(Spoken "evening.time", "20:00", Text, time_or_off, evening_time),
    key!(Spoken "weekly.day", "sun", Text, weekday, weekly_day.0),
    key!(Spoken "weekly.time", "20:00", Text, time_or_off, weekly_time),
    key!(Spoken "monthly.time", "20:00", Text, time_or_off, monthly_time),
    key!(Spoken "reading.time", "off", Text, time_or_off, reading_time),
    key!(Spoken "check.days", "mon,tue,wed,thu,fri,sat,sun", List, weekdays, check_days),
    key!(Spoken "alerts.minutes_before", "10", Number, minutes, alert_minutes),
    key!(Spoken "commute.from", "", Text, words, commute_from),
    key!(Spoken "commute.by", "car", Text, transport, commute_by),
    key!(Spoken "notices.daily_cap", "5", Number, count, daily_notices),
    key!(OwnerOnly "budget.daily_usd", "2", Number, dollars, daily_usd),
    key!(OwnerOnly "budget.monthly_usd", "", Number, dollars_or_none, monthly_usd),
    key!(OwnerOnly "budget.daily_tokens", "200000", Number, count, daily_tokens),
    key!(OwnerOnly "tiers.lite", "", Text, words, models.of_tiers[0]),
    key!(OwnerOnly "tiers.medium", "", Text, words, models.of_tiers[1]),
    key!(OwnerOnly "tiers.high", "", Text, words, models.of_tiers[2]),
    key!(OwnerOnly "failover.after_seconds", "120", Number, seconds, failover_seconds),
    route("processes.chat", "medium"),
    route("processes.brief", "medium"),
    route("processes.triage", "lite"),
    route("processes.check", "medium"),
    route("processes.evening", "medium"),
    route("processes.weekly", "medium"),
    route("processes.monthly", "medium"),
    route("processes.routine", "medium"),
    key!(OwnerOnly "memory.folder", "", Text, folder, memory_folder),
    key!(OwnerOnly "skills.folders", "", List, folders, skill_folders),
    key!(OwnerOnly "tasks.budget_usd", "1", Number, dollars, task_usd),
    key!(OwnerOnly "tasks.model_calls", "100", Number, count, task_calls),
    key!(OwnerOnly "tasks.sandbox", "auto", Text, sandbox, task_sandbox),
    key!(OwnerOnly "tasks.readable", "", List, folders, task_readable),
    key!(OwnerOnly "dashboard.origins", "", List, origins, dashboard_origins),
    key!(OwnerOnly "web.allow_hosts", "", List, hosts, allowed_hosts),
];

/// Two families of keys, each with a member for every process. They are listed only once they are set.
const ROUTES: Key = route("processes.*", "");
const PROCESS_CAPS: Key = Key {
    name: "budget.processes.*",
    default: "",
    reach: Reach::OwnerOnly,
    shape: Shape::Number,
    store: |settings, name, value| {
        let cap = capped_process(name).map(str::to_owned).zip(dollars_or_none(value)?);
        settings.process_usd.extend(cap);
        Ok(())
    },
};

const fn route(name: &'static str, default: &'static str) -> Key {
    Key {
        name,
        default,
        reach: Reach::Spoken,
        shape: Shape::Text,
        store: |settings, name, value| {
            models::route(value).map(|route| drop(settings.models.of_work.insert(spelled(name), route)))
        },
    }
}

fn capped_process(key: &str) -> Option<&str> {
    key.strip_prefix("budget.processes.").filter(|name| Work::processes().any(|known| known == *name))
}

/// A key as it is written to the file.
pub(crate) fn spelled(name: &str) -> String {
    Work::of_key(name).map_or_else(|| name.to_owned(), Work::key)
}

impl Key {
    pub(crate) fn find(name: &str) -> Option<&'static Self> {
        let family = || Work::of_key(name).map(|_| &ROUTES).or(capped_process(name).map(|_| &PROCESS_CAPS));
        KEYS.iter().find(|key| key.name == name).or_else(family)
    }

    pub fn named(name: &str) -> Result<&'static Self> {
        Self::find(name).ok_or_else(|| {
            let failure = Failure::rephrase(format_args!("there is no setting \"{name}\""));
            match KEYS.iter().min_by_key(|key| strsim::osa_distance(key.name, name)) {
                Some(near) if strsim::osa_distance(near.name, name) <= 3 => {
                    failure.with_fix(format_args!("Did you mean {}?", near.name))
                }
                _ if name.contains("processes.") => failure.with_fix(format_args!(
                    "The processes are {}. A route can also be given to processes.skills.NAME and processes.routines.NAME.",
                    Work::processes().collect::<Vec<_>>().join(", ")
                )),
                _ => failure.with_fix("`matins config list`, or /set in a chat, shows them."),
            }
        })
    }

    pub(crate) fn apply(&self, settings: &mut Settings, name: &str, value: &str) -> Result<()> {
        (self.store)(settings, name, value.trim())
            .map_err(|expected| Failure::fix(format_args!("{name}: \"{value}\" is not {expected}")))
    }
}

pub(crate) fn list(value: &str) -> impl Iterator<Item = &str> {
    value.split([',', ';']).map(str::trim).filter(|entry| !entry.is_empty())
}

fn zone(value: &str) -> Parsed<Option<TimeZone>> {
    if value.is_empty() || value == "system" {
        return Ok(None);
    }
    let known = TimeZone::get(value).ok().filter(|zone| !zone.is_unknown());
    known.map(Some).ok_or("a time zone such as Europe/Berlin, or \"system\"")
}

fn words(value: &str) -> Parsed<String> {
    (value.len() <= 2000).then(|| value.to_owned()).ok_or("a text of at most 2,000 bytes")
}

pub(crate) fn time(value: &str) -> Parsed<Time> {
    let compact = value.replace(' ', "");
    let forms = ["%H:%M", "%H:%M:%S", "%H.%M", "%H", "%I:%M%p", "%I%p"];
    forms.iter().find_map(|form| Time::strptime(form, &compact).ok()).ok_or("a time of day such as 07:30")
}

fn time_or_off(value: &str) -> Parsed<Option<Time>> {
    if ["off", "never", "false"].iter().any(|off| value.eq_ignore_ascii_case(off)) {
        return Ok(None);
    }
    time(value).map(Some).map_err(|_| "a time of day such as 20:00, or \"off\"")
}

fn weekday(value: &str) -> Parsed<Weekday> {
    match weekdays(value).as_deref() {
        Ok([day]) => Ok(*day),
        _ => Err("one day, such as fri"),
    }
}

fn addresses(value: &str) -> Parsed<Vec<String>> {
    let address = |entry: &str| {
        let (user, domain) = entry.split_once('@')?;
        let plain = !entry.contains([' ', '<', '>']) && !domain.contains('@');
        (plain && !user.is_empty() && !domain.is_empty()).then(|| entry.to_lowercase())
    };
    list(value).map(address).collect::<Option<_>>().ok_or("a comma-separated list of bare mail addresses")
}

pub(crate) fn weekdays(value: &str) -> Parsed<Vec<Weekday>> {
    const NAMES: [&str; 7] = ["monday", "tuesday", "wednesday", "thursday", "friday", "saturday", "sunday"];
    let day = |entry: &str| {
        let entry = entry.to_lowercase();
        let mut days = NAMES.iter().zip(Weekday::Monday.cycle_forward());
        days.find(|(name, _)| entry.len() >= 2 && name.starts_with(&entry)).map(|(_, day)| day)
    };
    list(value).map(day).collect::<Option<_>>().ok_or("a list of days such as mon,tue,wed")
}

fn transport(value: &str) -> Parsed<Transport> {
    Transport::named(value).ok_or(Transport::EXPECTED)
}

fn folder(value: &str) -> Parsed<Option<PathBuf>> {
    let in_home = value.strip_prefix("~/").and_then(|rest| Some(std::env::home_dir()?.join(rest)));
    let path = in_home.unwrap_or_else(|| value.into());
    match value {
        "" => Ok(None),
        _ => path.is_absolute().then_some(Some(path)).ok_or("a full path, or one that starts with ~/"),
    }
}

fn folders(value: &str) -> Parsed<Vec<PathBuf>> {
    list(value).filter_map(|entry| folder(entry).transpose()).collect()
}

fn sandbox(value: &str) -> Parsed<String> {
    let known = ["auto", "bubblewrap", "landlock", "seatbelt", "none"].into_iter();
    let mut named = known.filter(|name| name.eq_ignore_ascii_case(value)).map(str::to_owned);
    named.next().ok_or("auto, bubblewrap, landlock, seatbelt or none")
}

fn hosts(value: &str) -> Parsed<Vec<String>> {
    let host = |entry: &str| (!entry.contains([' ', '*', '@'])).then(|| entry.to_owned());
    list(value).map(host).collect::<Option<_>>().ok_or("a list of hosts such as nas.local,192.168.1.5:8080")
}

fn origins(value: &str) -> Parsed<Vec<String>> {
    let origin = |entry: &str| {
        let entry = entry.trim_end_matches('/').to_lowercase();
        let (scheme, host) = entry.split_once("://").unwrap_or(("https", &entry));
        let default_port = [("https", ":443"), ("http", ":80")].iter().find(|(known, _)| *known == scheme)?.1;
        let is_host =
            !host.is_empty() && host.chars().all(|c| c.is_ascii_alphanumeric() || "-._:[]".contains(c));
        is_host.then(|| format!("{scheme}://{}", host.strip_suffix(default_port).unwrap_or(host)))
    };
    list(value)
        .map(origin)
        .collect::<Option<_>>()
        .ok_or("a list of addresses such as https://matins.example.org")
}

fn minutes(value: &str) -> Parsed<u32> {
    value.parse().ok().filter(|minutes| *minutes <= 240).ok_or("a number of minutes from 0 to 240")
}

fn seconds(value: &str) -> Parsed<u32> {
    value
        .parse()
        .ok()
        .filter(|seconds| (1..=3600).contains(seconds))
        .ok_or("a number of seconds from 1 to 3600")
}

fn dollars_or_none(value: &str) -> Parsed<Option<f64>> {
    Some(value).filter(|value| !value.is_empty()).map(dollars).transpose()
}

fn count<T: std::str::FromStr>(value: &str) -> Parsed<T> {
    value.parse().map_err(|_| "a whole number, 0 or more")
}

fn dollars(value: &str) -> Parsed<f64> {
    value.parse().ok().filter(|usd: &f64| usd.is_finite() && *usd >= 0.0).ok_or("an amount such as 1.50")
}
