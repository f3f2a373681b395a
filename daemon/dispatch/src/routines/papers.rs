//! Has the lite tier read the new mail that looks like a booking or a receipt, where code found none.

use matins_domain::{Purpose, Result};

use crate::Dispatcher;

const MOST_IN_A_DAY: usize = 30;

impl Dispatcher {
    /// With nothing new, this costs one query.
    pub async fn read_papers(&self) {
        let _alone = self.reading_papers.lock().await;
        if let Err(failure) = self.read_waiting_papers().await {
            tracing::info!("bookings are read without a model for now: {failure}");
        }
    }

    async fn read_waiting_papers(&self) -> Result<()> {
        let app = &self.app;
        let has_model = app.wiring.has(&app.config.current(), Purpose::Backend);
        let Some(agent) = self.agent.as_ref().filter(|_| has_model && !app.is_replay()) else {
            return Ok(());
        };
        let waiting = app.index.awaiting_a_model(app.clock.now(), MOST_IN_A_DAY)?;
        if waiting.is_empty() || app.records.paused_until(app.clock.now())?.is_some() {
            return Ok(());
        }
        let scene = app.scene()?;
        for mail in waiting {
            let read = agent.read_papers(&scene, &mail).await;
            app.writer()?.save_reading(mail, read.clone().ok().flatten(), app.clock.now())?;
            if let Err(failure) = read {
                return app.writer()?.put_off_readings(app.clock.now()).and(Err(failure));
            }
        }
        Ok(())
    }
}
