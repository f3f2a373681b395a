//! What the daemon logs on this thread, and the panics of its tasks, which tokio would swallow.

use std::cell::RefCell;
use std::io::Write;
use std::sync::Once;

use tracing::subscriber::DefaultGuard;

thread_local!(static UNREAD: RefCell<String> = const { RefCell::new(String::new()) });

struct Pen;

impl Write for Pen {
    fn write(&mut self, bytes: &[u8]) -> std::io::Result<usize> {
        UNREAD.with_borrow_mut(|log| log.push_str(&String::from_utf8_lossy(bytes)));
        Ok(bytes.len())
    }

    fn flush(&mut self) -> std::io::Result<()> {
        Ok(())
    }
}

pub fn keep() -> DefaultGuard {
    static HOOK: Once = Once::new();
    HOOK.call_once(|| {
        let usual = std::panic::take_hook();
        std::panic::set_hook(Box::new(move |panic| {
            let _ = UNREAD.try_with(|log| log.borrow_mut().push_str(&format!("ERROR {panic}\n")));
            usual(panic);
        }));
    });
    tracing::subscriber::set_default(
        tracing_subscriber::fmt().without_time().with_target(false).with_writer(|| Pen).finish(),
    )
}

/// All since the last call.
pub fn take() -> String {
    UNREAD.take()
}
