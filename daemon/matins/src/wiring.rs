//! The one place that names the integrations and the secret store.

use std::sync::Arc;

use matins_actions::{App, Vault, Wiring};
use matins_config::Home;
use matins_domain::{Integration, Result, Secret, SystemClock};
use matins_net::secrets::Secrets;

use crate::allocator;
use crate::lock::Lock;

pub static INTEGRATIONS: &[&dyn Integration] = &[
    &matins_mail::MailIntegration,
    &matins_calendar::CalendarIntegration,
    &matins_git::GitIntegration,
    &matins_notes::NotesIntegration,
    &matins_backends::ModelIntegration,
    &matins_channels::TelegramIntegration,
    &matins_channels::WebhookIntegration,
    &matins_web::SearxngIntegration,
    &matins_web::BraveIntegration,
];

pub fn wiring(home: &Home) -> Arc<Wiring> {
    Arc::new(Wiring {
        integrations: INTEGRATIONS,
        fetcher: &matins_web::WebFetcher,
        vault: Box::new(HomeVault(Secrets::new(home.root()))),
    })
}

/// Opens the home for writing, which only the holder of its lock may do.
pub fn executing(home: &Home, _proof: &Lock) -> Result<Arc<App>> {
    allocator::keep_little();
    App::executing(home, wiring(home), Arc::new(SystemClock), allocator::return_free_memory).map(Arc::new)
}

struct HomeVault(Secrets);

impl Vault for HomeVault {
    fn get(&self, name: &str) -> Result<Option<Secret>> {
        self.0.get(name)
    }

    fn set(&self, name: &str, secret: &Secret) -> Result<()> {
        self.0.set(name, secret)
    }

    fn remove(&self, name: &str) -> Result<()> {
        self.0.remove(name)
    }
}
