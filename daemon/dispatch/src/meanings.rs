//! Keeps the embedding model up with what is new, beside all other work.

use std::time::Duration;

use matins_domain::{Explain, Result};

use crate::Dispatcher;

/// After each, the model is unloaded and the queue is looked at anew, so that what is new comes first.
const STINT: Duration = Duration::from_secs(10);
const PAUSE_AFTER_FAILURE: Duration = Duration::from_mins(10);

impl Dispatcher {
    /// Reads for a short while, and says how many items are left.
    pub async fn embed_some(&self) -> Result<usize> {
        let app = self.app.clone();
        tokio::task::spawn_blocking(move || app.embed_for(STINT)).await.or_fix("it crashed")?
    }

    /// Goes on until the future is dropped. Without an embedding model, it costs nothing.
    pub(crate) async fn keep_embedding(&self) {
        loop {
            self.may_have_news.notified().await;
            if self.app.embedding_model().is_none() {
                continue;
            }
            match self.embed_some().await {
                Ok(0) => self.app.rest(),
                Ok(_) => self.may_have_news.notify_one(),
                Err(_) => tokio::time::sleep(PAUSE_AFTER_FAILURE).await,
            }
        }
    }
}
