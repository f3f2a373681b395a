//! Warns while there is still room to: a message is recorded before it is sent, so a full disk is silent.

use std::sync::Arc;
use std::time::Duration;

use indicatif::DecimalBytes;
use matins_actions::App;
use matins_domain::{Failure, Result};
use matins_store::Trouble;

use crate::platform;

pub const FIX: &str = "Free some space; old backups are in backups/ in the home.";
/// With less, the next sync or the write-ahead log may not fit.
const LEAST_FREE_BYTES: u64 = 100_000_000;
const PERIOD: Duration = Duration::from_mins(5);

pub fn require_room(free: u64) -> Result<()> {
    if free >= LEAST_FREE_BYTES {
        return Ok(());
    }
    Err(Failure::fix(format_args!("only {} free", DecimalBytes(free))).with_fix(FIX))
}

pub async fn watch(app: Arc<App>) {
    while let Some(free) = platform::free_bytes(app.home.root()) {
        let room = require_room(free);
        // Or free space that wavers around the limit would be news again and again.
        if room.is_err() || free > 2 * LEAST_FREE_BYTES {
            app.note_outcome(Trouble::DISK, &room);
        }
        if room.is_err() {
            app.stirred.notify_one();
        }
        tokio::time::sleep(PERIOD).await;
    }
}
