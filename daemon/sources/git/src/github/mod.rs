//! Pull requests, issues and checks, through GitHub's REST API.

mod build;
mod checks;
mod client;
mod demands;
mod log;
mod poll;
mod progress;
mod thread;
mod wire;
mod write;

pub use client::Client;
use matins_domain::{Delivery, Secret};
pub use poll::Poller;
use ring::hmac;
pub use wire::Repository;

/// ring compares in constant time.
pub fn is_signed(delivery: &Delivery, secret: &Secret) -> bool {
    let signature = (delivery.header)("x-hub-signature-256").and_then(|value| value.strip_prefix("sha256="));
    let key = hmac::Key::new(hmac::HMAC_SHA256, secret.expose().as_bytes());
    signature
        .and_then(|it| hex::decode(it).ok())
        .is_some_and(|it| hmac::verify(&key, delivery.body, &it).is_ok())
}

#[cfg(test)]
mod tests {
    use super::*;

    /// The example in GitHub's "Validating webhook deliveries".
    #[test]
    fn a_signature_holds_for_its_own_body_and_secret_only() {
        let good = "sha256=757107ea0eb2509fc211221cce984b8a37570b6d7586c22c46f4379c8b043e17";
        let holds = |signature: Option<&'static str>, body: &str, secret: &str| {
            is_signed(&Delivery { header: &|_| signature, body: body.as_bytes() }, &Secret::new(secret))
        };
        let (body, secret) = ("Hello, World!", "It's a Secret to Everybody");
        assert!(holds(Some(good), body, secret));
        assert!(!holds(Some(good), "Hello, World?", secret) && !holds(Some(good), body, "another"));
        assert!([None, Some("sha256="), Some("sha256=757107ea")].iter().all(|it| !holds(*it, body, secret)));
    }
}
