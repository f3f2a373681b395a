//! The home as one caller sees it.

use std::ops::Deref;

use matins_attention::{Audience, Scene};
use matins_domain::{Result, Spheres};

use super::{Caller, Context, Effect};
use crate::App;

/// What an action has in place of the app, so that none can forget whom it answers.
pub(crate) struct Narrowed<'a> {
    app: &'a App,
    audience: Audience,
}

impl<'a> Narrowed<'a> {
    pub fn scene(&self) -> Result<Scene<'a>> {
        Ok(self.app.scene()?.asked_by(&self.audience))
    }

    pub fn spheres(&self) -> Spheres {
        self.audience.spheres
    }
}

impl Deref for Narrowed<'_> {
    type Target = App;

    fn deref(&self) -> &App {
        self.app
    }
}

impl<'a> Context<'a> {
    /// Only what is missing from a reading is worth a word to the owner.
    pub(crate) fn narrowed(self, effect: Effect) -> Narrowed<'a> {
        let mut audience = self.occasion.map(|occasion| occasion.audience.clone()).unwrap_or_default();
        if let Caller::Session(mandate) = self.caller {
            audience.spheres = audience.spheres & mandate.terms.spheres;
        }
        Narrowed { app: self.app, audience: if effect == Effect::Read { audience } else { audience.anew() } }
    }
}
