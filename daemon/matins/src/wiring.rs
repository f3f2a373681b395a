//! The one place that names the integrations and the secret store.

use std::path::PathBuf;
use std::sync::Arc;

use matins_actions::{App, Wiring};
use matins_config::Home;
use matins_domain::{Integration, Result, SystemClock};
use matins_mcp::delegated::DelegatedIntegration;
use matins_net::secrets::Secrets;

use crate::allocator;
use crate::lock::Lock;

pub static DELEGATED_SOURCES: DelegatedIntegration =
    DelegatedIntegration { integrations: || INTEGRATIONS, html_to_text: matins_mail::html_to_text };

pub static INTEGRATIONS: &[&dyn Integration] = &[
    &matins_mail::MailIntegration,
    &matins_calendar::CalendarIntegration,
    &matins_calendar::GOOGLE_CALENDAR,
    &matins_calendar::OUTLOOK_CALENDAR,
    &matins_git::GIT,
    &matins_git::GITHUB,
    &matins_notes::NotesIntegration,
    &matins_notes::WikiIntegration { home: || Ok(Home::from_env()?.root().to_owned()) },
    &matins_notion::NotionIntegration,
    &matins_slack::SlackInboxIntegration,
    &DELEGATED_SOURCES,
    &matins_backends::Models { folder: agent_clis },
    &matins_channels::TelegramIntegration,
    &matins_channels::SlackIntegration,
    &matins_channels::DiscordIntegration,
    &matins_channels::MatrixIntegration,
    &matins_channels::NtfyIntegration,
    &matins_channels::WhatsAppIntegration::new(|| Ok(Home::from_env()?.root().to_owned())),
    &matins_channels::WebhookIntegration,
    &matins_channels::DesktopIntegration,
    &matins_mail::EmailIntegration { plain_text: matins_channels::chat::plain_text },
    &matins_mcp::client::McpIntegration,
    &matins_channels::HookIntegration,
    &matins_web::SearxngIntegration,
    &matins_web::BraveIntegration,
    &matins_web::GoogleRoutesIntegration,
    &matins_web::OsrmIntegration,
    &matins_speech::WhisperIntegration {
        models: || Home::from_env().map(|home| home.models()),
        is_built_in: cfg!(feature = "speech"),
    },
    &matins_backends::ConnectorIntegration { folder: agent_clis },
    &matins_embeddings::EmbeddingsIntegration {
        models: || Home::from_env().map(|home| home.models()),
        is_built_in: cfg!(feature = "embeddings"),
    },
];

fn agent_clis() -> Result<PathBuf> {
    Home::from_env().map(|home| home.agent_clis())
}

pub fn wiring(home: &Home) -> Arc<Wiring> {
    Arc::new(Wiring {
        integrations: INTEGRATIONS,
        fetcher: &matins_web::WebFetcher,
        extractor: matins_documents::Supervisor::of_this_program,
        manual: include!(concat!(env!("OUT_DIR"), "/manual.rs")),
        vault: Arc::new(Secrets::new(home.root())),
        understudy: None,
    })
}

/// Opens the home for writing, which only the holder of its lock may do.
pub fn executing(home: &Home, lock: &Lock) -> Result<Arc<App>> {
    crate::databases::prepare(home, lock)?;
    allocator::keep_little();
    App::executing(home, wiring(home), Arc::new(SystemClock), allocator::return_free_memory).map(Arc::new)
}
