//! When to look at the clone, and when to fetch.

use std::time::{Duration, SystemTime};

use matins_domain::{Result, Sink};
use matins_net::watch::Watch;

use crate::commits::History;
use crate::leftovers::Leftovers;
use crate::program::{Config, Git, Layout};
use crate::settings::Settings;
use crate::{branches, fetch};

const FETCH_MINUTES: u32 = 15;
const FETCH_TIMEOUT_SECONDS: u32 = 60;
const MOST_DOUBLINGS: u32 = 4;
/// The work tree is not watched: a build would wake us thousands of times.
const LOOK_EVERY: Duration = Duration::from_secs(3 * 60);

pub struct LocalClone {
    pub git: Git,
    /// `None` for never.
    fetch_every: Option<Duration>,
    fetch_timeout: Duration,
    /// By the wall clock, which goes on during sleep.
    fetched_at: SystemTime,
    /// How many fetches in a row broke off in mid-download, which the next has to begin anew.
    broken_off: u32,
    /// Stands until a fetch succeeds, so that a sync in between does not look like a recovery.
    pub fetch_failure: Option<String>,
    looked_at: SystemTime,
    /// On the branches and on `HEAD`.
    watches: Option<(Watch, Watch)>,
}

impl LocalClone {
    pub fn new(git: Git, settings: &Settings) -> Self {
        let minutes = settings.fetch_minutes.unwrap_or(FETCH_MINUTES);
        let timeout = settings.fetch_timeout_seconds.map_or(FETCH_TIMEOUT_SECONDS, Into::into);
        Self {
            git,
            fetch_every: (minutes > 0).then(|| Duration::from_mins(minutes.into())),
            fetch_timeout: Duration::from_secs(timeout.into()),
            fetched_at: SystemTime::UNIX_EPOCH,
            broken_off: 0,
            fetch_failure: None,
            looked_at: SystemTime::UNIX_EPOCH,
            watches: None,
        }
    }

    fn until_fetch(&self) -> Option<Duration> {
        let interval = self.fetch_every? * (1 << self.broken_off.min(MOST_DOUBLINGS));
        Some(interval.saturating_sub(self.fetched_at.elapsed().unwrap_or(Duration::MAX)))
    }

    async fn read(&self, config: &Config, sink: &mut dyn Sink) -> Result<()> {
        let history = History { git: &self.git, own_address: config.get("user.email").map(str::trim) };
        let refs = branches::list(&self.git).await?;
        history.sync(refs.iter().map(|found| found.tip.as_str()).collect(), sink).await?;
        branches::sync(&history, &refs, sink).await
    }

    pub async fn sync(&mut self, sink: &mut dyn Sink, was_asked_for: bool) -> Result<()> {
        self.looked_at = SystemTime::now();
        let layout = self.git.own_layout().await.inspect_err(|_| self.watches = None)?;
        self.watches.get_or_insert_with(|| watch(&layout));
        let config = self.git.config().await?;
        // What is here already does not wait for the network.
        self.read(&config, sink).await?;
        if self.until_fetch().is_some_and(|wait| was_asked_for || wait.is_zero()) {
            let leftovers = Leftovers::before_fetch(&layout, sink)?;
            self.fetch_failure = fetch::all(&self.git, &config, self.fetch_timeout).await;
            let has_broken_off = self.fetch_failure.is_some() && leftovers.note(sink)?;
            self.broken_off = if has_broken_off { self.broken_off + 1 } else { 0 };
            self.fetched_at = SystemTime::now();
            self.read(&config, sink).await?;
        }
        Ok(())
    }

    fn until_look(&self) -> Duration {
        LOOK_EVERY.saturating_sub(self.looked_at.elapsed().unwrap_or(Duration::MAX))
    }

    pub fn is_due(&self) -> bool {
        self.until_look().is_zero()
    }

    pub async fn changed(&self) {
        // A fetch is overdue only after a failed sync, which must not turn into a busy loop.
        let until_fetch = self.until_fetch().filter(|wait| !wait.is_zero());
        let wait = until_fetch.into_iter().fold(self.until_look(), Duration::min);
        match &self.watches {
            Some((branches, head)) => tokio::select! {
                () = branches.changed(wait) => {}
                () = head.changed(wait) => {}
            },
            None => tokio::time::sleep(wait).await,
        }
    }
}

fn watch(layout: &Layout) -> (Watch, Watch) {
    let reftable = layout.common_dir.join("reftable");
    let refs = if reftable.is_dir() { reftable } else { layout.common_dir.join("refs") };
    (Watch::tree(&refs, |_| true), Watch::file(&layout.git_dir.join("HEAD")))
}
