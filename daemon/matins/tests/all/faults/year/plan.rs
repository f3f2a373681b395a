//! What happens in a seed's year, and when.

use std::ops::Range;

use fastrand::Rng;
use jiff::civil::date;
use jiff::tz::TimeZone;
use jiff::{SignedDuration, Timestamp, ToSpan};

pub const STORM: usize = 5000;
const DAYS: i64 = 365;
/// How often the laptop is opened. The first seeds are the quickest, and meet as many faults as the others.
const DAYS_APART: [i64; 5] = [6, 7, 5, 2, 1];
/// Santiago changes its clocks at midnight, and Lord Howe by half an hour.
const HOMES: [&str; 4] = ["Europe/Berlin", "America/New_York", "America/Santiago", "Australia/Lord_Howe"];
const DESTINATIONS: [&str; 4] =
    ["Asia/Kolkata", "America/Los_Angeles", "Pacific/Kiritimati", "Pacific/Pago_Pago"];

#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub enum Service {
    Mail,
    Calendar,
    Model,
    Phone,
    Spare,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Fault {
    Down,
    SignedOut,
    Limited,
    Hangs,
    Rubbish,
}

#[derive(Debug, Clone)]
pub enum Happening {
    Open,
    Shut,
    /// As by `kill -9`.
    Restart,
    /// The clock is wrong by so much.
    Clock(SignedDuration),
    Zone(TimeZone),
    Fault(Service, Option<Fault>),
    Mails(usize),
    /// The owner is invited to one that starts so much later.
    Meeting(SignedDuration),
    Remind(SignedDuration),
    /// The owner has the model write a mail.
    Dictate,
    /// The owner approves or denies each mail that waits.
    Decide,
}

pub struct Plan {
    pub start: Timestamp,
    pub home: TimeZone,
    pub happenings: Vec<(Timestamp, Happening)>,
    random: Rng,
    /// When the laptop is open.
    sittings: Vec<Range<Timestamp>>,
}

impl Plan {
    pub fn of(seed: u64) -> Self {
        let mut random = Rng::with_seed(seed);
        let home = TimeZone::get(HOMES[seed as usize % HOMES.len()]).unwrap();
        let first_day = date(2026, 1, 1) + random.i64(0..DAYS).days();
        let start = first_day.at(6, 0, 0, 0).to_zoned_datetime(home.clone()).unwrap().timestamp();
        let mut plan = Self { start, home, happenings: Vec::new(), random, sittings: Vec::new() };
        plan.open_and_shut(DAYS_APART[seed as usize % DAYS_APART.len()]);
        plan.work();
        plan.break_things();
        plan.travel_and_misset_the_clock();
        plan.happenings.sort_by_key(|(time, _)| *time);
        plan
    }

    fn minutes(&mut self, range: Range<i64>) -> SignedDuration {
        SignedDuration::from_secs(self.random.i64(range.start * 60..range.end * 60))
    }

    fn any_time(&mut self) -> Timestamp {
        self.start + self.minutes(60..DAYS * 24 * 60)
    }

    fn waking_time(&mut self) -> Timestamp {
        let Range { start, end } = self.sittings[self.random.usize(1..self.sittings.len())];
        start + SignedDuration::from_secs(self.random.i64(1..end.duration_since(start).as_secs()))
    }

    /// For a while at a time, and through the nights in which the clocks change.
    fn open_and_shut(&mut self, days_apart: i64) {
        let end = self.start + SignedDuration::from_hours(24 * DAYS);
        let changes = self.home.following(self.start).map(|change| change.timestamp());
        let mut changes: Vec<Timestamp> = changes.take_while(|time| *time < end).collect();
        let mut opened = self.start;
        while opened < end {
            let mut shut = opened + self.minutes(5..70);
            if changes.first().is_some_and(|change| *change <= shut + SignedDuration::from_hours(3)) {
                shut = shut.max(changes.remove(0)) + self.minutes(500..700);
            }
            self.happenings.extend([(opened, Happening::Open), (shut, Happening::Shut)]);
            self.sittings.push(opened..shut);
            let gap = match self.random.u8(0..100) {
                0..2 => self.minutes(3 * 1440..12 * 1440),
                2..20 => self.minutes(1..300),
                _ => self.minutes(900..days_apart * 2100),
            };
            let before_change = changes.first().map(|change| *change - SignedDuration::from_hours(2));
            opened = before_change.map_or(shut + gap, |time| time.min(shut + gap));
            opened = opened.max(shut + SignedDuration::from_mins(1));
        }
    }

    fn work(&mut self) {
        for _ in 0..150 {
            let happenings = [
                (self.any_time(), Happening::Mails(self.random.usize(1..4))),
                (self.waking_time(), Happening::Remind(self.minutes(1..2000))),
            ];
            self.happenings.extend(happenings);
        }
        for _ in 0..40 {
            let (asked, pause) = (self.waking_time(), self.minutes(1..10));
            let happenings = [
                (self.waking_time(), Happening::Meeting(self.minutes(5..60))),
                (self.waking_time(), Happening::Remind(self.minutes(1..20))),
                (asked, Happening::Dictate),
                (asked + pause, Happening::Decide),
            ];
            self.happenings.extend(happenings);
        }
        let storm = (self.waking_time(), Happening::Mails(STORM));
        self.happenings.push(storm);
    }

    fn break_things(&mut self) {
        use Service::{Calendar, Mail, Model, Phone, Spare};
        let faults = [Fault::Down, Fault::SignedOut, Fault::Limited, Fault::Hangs, Fault::Rubbish];
        let victims: [&[Service]; 7] = [
            &[Mail],
            &[Calendar],
            &[Model],
            &[Model],
            &[Phone],
            &[Phone, Spare],
            &[Mail, Calendar, Model, Phone, Spare],
        ];
        for services in victims {
            for fault in faults {
                let (from, length) = (self.waking_time(), self.minutes(1..3000));
                self.outage(services, fault, from..from + length);
                // With luck in mid-sync, mid-call or mid-send.
                let soon = from + self.minutes(1..3);
                self.happenings.push((from, Happening::Remind(SignedDuration::from_mins(1))));
                self.happenings.push((soon, Happening::Restart));
            }
        }
    }

    fn outage(&mut self, services: &[Service], fault: Fault, Range { start, end }: Range<Timestamp>) {
        for service in services {
            self.happenings.push((start, Happening::Fault(*service, Some(fault))));
            self.happenings.push((end, Happening::Fault(*service, None)));
        }
    }

    fn travel_and_misset_the_clock(&mut self) {
        for _ in 0..3 {
            let there = TimeZone::get(self.random.choice(DESTINATIONS).unwrap()).unwrap();
            let (from, length) = (self.any_time(), self.minutes(600..14 * 1440));
            self.happenings.push((from, Happening::Zone(there)));
            self.happenings.push((from + length, Happening::Zone(self.home.clone())));
        }
        for most in [5, 180, 1440, 20 * 1440, 800 * 1440] {
            for sign in [1, -1] {
                let (from, length) = (self.waking_time(), self.minutes(1..40));
                let error = self.minutes(most / 5..most) * sign;
                self.happenings.push((from, Happening::Clock(error)));
                self.happenings.push((from + length, Happening::Clock(SignedDuration::ZERO)));
                // A laptop without a network is the likeliest to have the time wrong.
                if self.random.bool() {
                    let services = [Service::Model, Service::Phone, Service::Spare];
                    let fault = self.random.choice([Fault::Down, Fault::Limited]).unwrap();
                    self.outage(&services, fault, from..from + length);
                }
            }
        }
    }
}
