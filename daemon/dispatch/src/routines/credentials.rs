//! Notices a key that has expired before a brief needs it. The check is `doctor`'s, and spends no tokens.

use std::collections::BTreeSet;

use matins_domain::{Connection, Port, Purpose, Remedy, Result, Tier};

use crate::Dispatcher;
use crate::outbox::check_live;

/// The connections that failed their last check.
const SIGNED_OUT: &str = "signed-out models";

impl Dispatcher {
    pub(crate) async fn check_credentials(&self) -> Result<()> {
        let (app, config) = (&self.app, self.app.config.current());
        let (earlier, mut signed_out): (BTreeSet<String>, _) =
            (app.records.routine_state(SIGNED_OUT)?, BTreeSet::new());
        let models = app.wiring.serving(&config, Purpose::Backend).filter(|model| self.signs_in(model));
        for name in models.map(|model| model.name.clone()).collect::<Vec<_>>() {
            let outcome = check_live(app.clone(), name.clone()).await;
            match outcome.as_ref().map_err(|failure| failure.remedy) {
                Err(Remedy::SignIn) => {
                    app.note_outcome(&name, &outcome);
                    signed_out.insert(name);
                }
                // A key may be good for the list and not for a call, so a check ends only what a check has found.
                Ok(()) if earlier.contains(&name) => {
                    app.note_outcome(&name, &outcome);
                    app.records.forget_rests(&name)?;
                }
                // Being offline says nothing about a key.
                _ => signed_out.extend(earlier.get(&name).cloned()),
            }
        }
        app.records.keep_routine_state(SIGNED_OUT, &signed_out)
    }

    /// All do but a local server that takes no key.
    fn signs_in(&self, model: &Connection) -> bool {
        let wiring = &self.app.wiring;
        let is_local = |port| matches!(port, Port::Backend(it) if it.is_local(&it.model_for(Tier::Medium)));
        !(wiring.with_secret(model).is_ok_and(|model| model.secret.is_none())
            && wiring.open(model).is_ok_and(is_local))
    }
}
