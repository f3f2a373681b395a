//! The laptop with its daemon, and what the plan's happenings do to it.

use std::pin::Pin;
use std::sync::Arc;
use std::time::Duration;

use jiff::{SignedDuration, Timestamp};
use matins_actions::{App, Wiring};
use matins_config::Home;
use matins_dispatch::{Dispatcher, Exchange};
use matins_domain::{Clock, Id, Incoming};
use matins_net::secrets::Secrets;
use serde_json::json;
use tempfile::TempDir;
use tokio::runtime::Runtime;

use super::clock::LaptopClock;
use super::doubles::{CONNECTIONS, DICTATION, integrations};
use super::plan::{Fault, Happening, Plan, STORM, Service};
use super::promises::{DAILY_REMINDER, DAILY_TIME, DAILY_USD, GRACE, Tally};
use super::world::World;
use super::{log, post};

/// With their write-ahead logs. Most of the index is the storm.
const MOST_BYTES: [(&str, u64); 2] = [("matins.db", 20_000_000), ("index.db", 20_000_000)];

/// Dropping it is `kill -9`: each task ends wherever it waits.
pub struct Daemon {
    serving: Pin<Box<dyn Future<Output = ()>>>,
    runtime: Runtime,
    pub dispatcher: Arc<Dispatcher>,
}

impl Daemon {
    fn start(home: &Home, wiring: Arc<Wiring>, clock: &Arc<LaptopClock>) -> Self {
        let runtime =
            tokio::runtime::Builder::new_current_thread().enable_time().start_paused(true).build().unwrap();
        clock.follow(runtime.handle());
        let app = App::executing(home, wiring, clock.clone(), || ()).unwrap();
        let dispatcher = Arc::new(Dispatcher::new(app.into()));
        Self { serving: Box::pin(dispatcher.clone().serve()), runtime, dispatcher }
    }

    pub fn serve_during(&mut self, work: impl Future<Output = ()>) {
        self.runtime.block_on(async {
            tokio::select! {
                biased;
                () = &mut self.serving => panic!("the dispatcher has ended"),
                () = work => {}
            }
        });
    }
}

/// Sources have threads of their own, for which tokio's paused clock would not wait.
async fn sync(dispatcher: &Dispatcher, world: &World) {
    let (_until_dropped, blocking) = std::sync::mpsc::channel::<()>();
    tokio::task::spawn_blocking(move || blocking.recv());
    for (name, service) in [("mail", Service::Mail), ("calendar", Service::Calendar)] {
        if world.fault(service) != Some(Fault::Hangs) {
            dispatcher.wake_source(name).await;
        }
    }
}

pub struct Laptop {
    daemon: Option<Daemon>,
    pub world: Arc<World>,
    wiring: Arc<Wiring>,
    pub home: Home,
    is_open: bool,
    /// The true time since which nothing has held the daemon up.
    calm_since: Timestamp,
    /// The latest approval that the owner has answered.
    decided: Option<Id>,
    messages: usize,
    history: Vec<String>,
    _kept: (TempDir, tracing::subscriber::DefaultGuard),
}

impl Laptop {
    pub fn new(seed: u64, plan: &Plan) -> Self {
        let world = Arc::new(World::new(seed, Arc::new(LaptopClock::new(plan.start, plan.home.clone()))));
        let folder = tempfile::tempdir().unwrap();
        let home = Home::create(&folder.path().join("home")).unwrap();
        std::fs::write(home.config(), format!("[budget]\ndaily_usd = {DAILY_USD}\n{CONNECTIONS}")).unwrap();
        let wiring = Arc::new(Wiring {
            integrations: integrations(&world),
            fetcher: &matins_web::WebFetcher,
            extractor: matins_documents::Supervisor::of_this_program,
            vault: Arc::new(Secrets::new(home.root())),
            understudy: None,
            manual: &[],
        });
        let mut laptop = Self {
            daemon: None,
            world,
            wiring,
            home,
            is_open: false,
            calm_since: plan.start,
            decided: None,
            messages: 0,
            history: Vec::new(),
            _kept: (folder, log::keep()),
        };
        laptop.remind(&format!("every day at {}", DAILY_TIME.strftime("%H:%M")), DAILY_REMINDER);
        laptop
    }

    /// Starts it if it has been killed.
    pub fn daemon(&mut self) -> &mut Daemon {
        self.daemon.get_or_insert_with(|| {
            let daemon = Daemon::start(&self.home, self.wiring.clone(), &self.world.clock);
            daemon.runtime.block_on(sync(&daemon.dispatcher, &self.world));
            daemon
        })
    }

    pub fn wait_until(&mut self, time: Timestamp) {
        let clock = self.world.clock.clone();
        if !self.is_open {
            return clock.sleep_until(time);
        }
        while let Ok(rest @ 1..) = u64::try_from(time.duration_since(clock.true_time()).as_secs()) {
            let step = Duration::from_secs(rest).min(GRACE.unsigned_abs());
            self.daemon().serve_during(async { tokio::time::sleep(step).await });
            self.check();
        }
    }

    pub fn undergo(&mut self, happening: Happening) {
        let world = self.world.clone();
        let (clock, now) = (&world.clock, world.clock.true_time());
        self.history.push(format!("{now} ({}): {happening:?}", clock.moment().stamp(clock.now())));
        match happening {
            Happening::Open => self.disturb(|laptop| laptop.is_open = true),
            Happening::Shut => self.is_open = false,
            Happening::Restart => self.disturb(|laptop| laptop.daemon = None),
            Happening::Clock(error) => self.disturb(|_| {
                clock.set_error(error);
                world.state().witness.note_clock_set(&clock.moment());
            }),
            Happening::Zone(zone) => self.disturb(|_| clock.set_zone(zone)),
            Happening::Fault(service, fault) => {
                match fault {
                    Some(fault) => world.state().faults.insert(service, fault),
                    None => world.state().faults.remove(&service),
                };
                world.timed_out.notify_waiters();
                match service {
                    Service::Phone | Service::Spare => self.calm_since = now,
                    _ => self.push(),
                }
            }
            Happening::Mails(count) => {
                for _ in 0..count {
                    let state = &mut *world.state();
                    state.mails.push(post::mail(state.mails.len(), now, count == STORM, &mut state.random));
                }
                self.push();
            }
            Happening::Meeting(lead) => {
                let number = world.state().events.len();
                world.state().events.push(post::meeting(number, now + lead));
                self.push();
            }
            Happening::Remind(delay) => {
                let due = Timestamp::from_second((clock.now() + delay).as_second()).unwrap();
                let text = world.state().witness.expect_reminder(due);
                self.remind(&due.to_string(), &text);
            }
            Happening::Dictate => self.say(&format!("{DICTATION}matter {}", self.messages)),
            Happening::Decide if self.is_open => self.decide(),
            Happening::Decide => {}
        }
    }

    /// After such a change the daemon catches up with its sources, and tries three times, two seconds apart.
    fn disturb(&mut self, change: impl FnOnce(&mut Self)) {
        change(self);
        let world = self.world.clone();
        self.calm_since = world.clock.true_time();
        if self.is_open {
            let dispatcher = self.daemon().dispatcher.clone();
            dispatcher.app.stirred.notify_one();
            self.daemon().serve_during(async {
                for _ in 0..3 {
                    sync(&dispatcher, &world).await;
                    tokio::time::sleep(Duration::from_secs(2)).await;
                }
            });
            self.check();
        }
    }

    /// A server says that something has changed.
    fn push(&mut self) {
        if let (true, Some(daemon)) = (self.is_open, &self.daemon) {
            daemon.runtime.block_on(sync(&daemon.dispatcher, &self.world));
        }
    }

    fn remind(&mut self, when: &str, text: &str) {
        let app = &self.daemon().dispatcher.app;
        app.as_owner().perform_named("remind", &json!({ "when": when, "text": text })).unwrap();
        app.stirred.notify_one();
    }

    fn say(&mut self, words: &str) {
        self.messages += 1;
        let incoming =
            Incoming { key: self.messages.to_string(), text: words.to_owned(), ..Incoming::default() };
        let dispatcher = self.daemon().dispatcher.clone();
        self.daemon().serve_during(async {
            let exchange = Exchange::new(&incoming, Some("phone"), &drop);
            dispatcher.converse(exchange, std::future::pending()).await.unwrap();
            dispatcher.tidy_conversation(None).await;
            dispatcher.app.stirred.notify_one();
        });
    }

    /// The owner also presses "Approve" under old messages, whatever was decided there.
    fn decide(&mut self) {
        let world = self.world.clone();
        let pending = self.daemon().dispatcher.app.records.pending_approvals(world.clock.now()).unwrap();
        let earlier = self.decided;
        for approval in pending {
            let subject = approval.calls[0].arguments["subject"].as_str().unwrap_or_default().to_owned();
            world.state().witness.tally.mails_proposed += 1;
            let is_wanted = subject.starts_with("matter") && world.state().random.u8(0..3) > 0;
            if is_wanted {
                world.state().witness.approve(&subject);
            }
            self.say(&format!("/{} {}", if is_wanted { "approve" } else { "deny" }, approval.id));
            self.decided = Some(approval.id);
        }
        earlier.inspect(|id| self.say(&format!("/approve {id}")));
    }

    fn check(&mut self) {
        let (clock, moment) = (&self.world.clock, self.world.clock.moment());
        let has_channel = [Service::Phone, Service::Spare].iter().any(|it| self.world.fault(*it).is_none());
        let is_calm = has_channel && clock.true_time().duration_since(self.calm_since) >= GRACE;
        let witness = &mut self.world.state().witness;
        let log = log::take();
        witness.see_log(&log, &moment);
        self.history.extend(log.lines().map(|line| format!("  {}", line.trim())));
        if clock.error() > SignedDuration::from_hours(1) {
            witness.note_clock_ahead(&moment);
        } else if is_calm && clock.error().is_zero() {
            witness.miss_what_is_due(&moment);
        }
        let mut verdict = witness.verdict();
        for (file, most) in MOST_BYTES.into_iter().filter(|(file, most)| self.bytes_of(file) > *most) {
            verdict = Err(format!("{file} has {} bytes, more than {most}", self.bytes_of(file)));
        }
        if let Err(broken) = verdict {
            let lately = self.history[self.history.len().saturating_sub(40)..].join("\n");
            panic!("{broken}\nat {}, after:\n{lately}", moment.stamp(moment.now));
        }
    }

    fn bytes_of(&self, database: &str) -> u64 {
        let size =
            |ending| self.home.root().join(format!("{database}{ending}")).metadata().map(|it| it.len());
        ["", "-wal"].into_iter().flat_map(size).sum()
    }

    /// Gives what the year has put to the test.
    pub fn end(mut self) -> Tally {
        self.world.state().faults.clear();
        self.world.timed_out.notify_waiters();
        self.undergo(Happening::Open);
        let stored = self.daemon().dispatcher.app.index.count("mail").unwrap();
        let mut state = self.world.state();
        assert_eq!(stored as usize, state.mails.len(), "each mail is stored once");
        let database_bytes = MOST_BYTES.map(|(file, _)| self.bytes_of(file));
        Tally { database_bytes, ..std::mem::take(&mut state.witness.tally) }
    }
}
