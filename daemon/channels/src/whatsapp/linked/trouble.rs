//! What WhatsApp and the library report, as failures with their fixes.

use std::time::Duration;

use matins_domain::Failure;
use whatsapp_rust::types::events::{ConnectFailureReason, Event};
use whatsapp_rust::{ErrorChainExt, anyhow};

const LINK_AGAIN: &str = "Run `matins connect whatsapp` to link it again.";
const HOUR: Duration = Duration::from_hours(1);
const MINUTE: Duration = Duration::from_mins(1);

/// If the event ends the connection.
pub fn of_event(event: &Event) -> Option<Failure> {
    Some(match event {
        Event::LoggedOut(out) if out.reason == ConnectFailureReason::LoggedOut => unlinked(),
        Event::LoggedOut(_) => {
            Failure::sign_in("WhatsApp has locked or banned this account, or it has moved to another phone")
                .with_fix(
                    "Open WhatsApp on your phone, which says which. After a ban, do not link Matins again.",
                )
        }
        Event::TemporaryBan(ban) => banned(ban.expire.to_std().unwrap_or_default().max(HOUR)),
        Event::ConnectFailure(refusal) => match refusal.reason {
            ConnectFailureReason::TempBanned => banned(24 * HOUR),
            reason if reason.should_reconnect() => {
                Failure::wait("WhatsApp is out of service").retry_after(MINUTE)
            }
            reason => Failure::wait(format_args!("WhatsApp refused the connection ({})", reason.code()))
                .retry_after(HOUR),
        },
        Event::ClientOutdated(_) => Failure::fix("WhatsApp no longer takes this version of its protocol")
            .with_fix("Update Matins.")
            .retry_after(HOUR),
        Event::StreamReplaced(_) => {
            Failure::fix("another program has connected to WhatsApp with the same keys")
                .with_fix("Stop the Matins that runs on a copy of this home, or link it by itself.")
                .retry_after(15 * MINUTE)
        }
        Event::PairingQrCodesExhausted(_) => {
            Failure::wait("nobody scanned the QR code in time").with_fix("Connect again for a new one.")
        }
        Event::PairError(_) | Event::QrScannedWithoutMultidevice(_) => {
            Failure::fix("the phone scanned the code, but could not link")
                .with_fix("Update WhatsApp, see that fewer than four devices are linked, and connect again.")
        }
        Event::PairPasskeyRequest(_) => {
            Failure::fix("WhatsApp wants a passkey to link this account, and Matins has none")
                .with_fix("Use another chat app.")
        }
        _ => return None,
    })
}

/// The library's own words are left out, as they may hold an address with a token in it.
pub fn of_error(doing: &str, error: &anyhow::Error) -> Failure {
    if let Some(ours) = error.chain().find_map(|cause| cause.downcast_ref::<Failure>()) {
        return ours.clone();
    }
    let error: &(dyn std::error::Error + 'static) = &**error;
    let rejection = error.server_rejection();
    match rejection.as_ref().map(|it| it.code).or(error.http_status()) {
        Some(429) => Failure::wait("WhatsApp asks Matins to slow down").retry_after(
            rejection.and_then(|it| it.backoff).map_or(MINUTE, |seconds| Duration::from_secs(seconds.into())),
        ),
        Some(code @ (413 | 415)) => Failure::rephrase(format_args!("WhatsApp takes no such file ({code})")),
        Some(code) => Failure::wait(format_args!("cannot {doing}: WhatsApp answered {code}")),
        None if error.store_failure().is_some() => {
            Failure::fix(format_args!("cannot {doing}: its keys cannot be read or written"))
                .with_fix("See that the disk has room.")
        }
        None => Failure::wait(format_args!("cannot {doing}: the exchange with WhatsApp broke off")),
    }
}

pub fn unlinked() -> Failure {
    Failure::sign_in("Matins is no longer linked to your WhatsApp").with_fix(LINK_AGAIN)
}

pub fn unreadable(error: std::io::Error) -> Failure {
    Failure::fix(format_args!("cannot use the keys for WhatsApp: {error}")).with_fix(LINK_AGAIN)
}

pub fn silence() -> Failure {
    Failure::wait("WhatsApp did not answer in time")
}

fn banned(length: Duration) -> Failure {
    let hours = length.as_secs().div_ceil(HOUR.as_secs());
    Failure::fix(format_args!("WhatsApp has banned this account for {hours} h"))
        .with_fix("Run `matins disconnect whatsapp` before that ends, since the next ban may be for good.")
        .retry_after(length)
}
