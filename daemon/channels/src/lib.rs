//! Ways to reach the owner.

pub mod chat;
mod desktop;
mod discord;
mod hook;
mod live;
mod matrix;
mod ntfy;
mod slack;
mod telegram;
pub mod text;
mod webhook;
pub mod whatsapp;

pub use desktop::DesktopIntegration;
pub use discord::DiscordIntegration;
pub use hook::HookIntegration;
pub use matrix::MatrixIntegration;
pub use ntfy::NtfyIntegration;
pub use slack::SlackIntegration;
pub use telegram::TelegramIntegration;
pub use webhook::WebhookIntegration;
pub use whatsapp::WhatsAppIntegration;
