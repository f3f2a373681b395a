//! The big providers, which need no look-up and have rules of their own.

use matins_domain::{Failure, Result};

use crate::server::Server;

pub struct Provider {
    /// Speaks IMAP over TLS on port 993.
    pub host: &'static str,
    /// Takes the same sign-in.
    smtp: &'static str,
    /// Separated by spaces: those of its addresses, and those of its MX hosts.
    domains: &'static str,
    /// How to get a password that IMAP accepts.
    pub advice: &'static str,
    pub daily_download_mb: Option<u64>,
}

const GMAIL: &str = "imap.gmail.com";
const OUTLOOK: &str = "outlook.office365.com";

const fn provider(
    host: &'static str,
    smtp: &'static str,
    domains: &'static str,
    advice: &'static str,
) -> Provider {
    Provider { host, smtp, domains, advice, daily_download_mb: None }
}

static PROVIDERS: [Provider; 10] = [
    Provider {
        // Google suspends an account at 2,500 MB a day, which other clients draw on too.
        daily_download_mb: Some(1_800),
        ..provider(
            GMAIL,
            "smtps://smtp.gmail.com:465",
            "gmail.com googlemail.com google.com",
            "Gmail needs an app password: turn on 2-Step Verification, then make one at \
             https://myaccount.google.com/apppasswords.",
        )
    },
    provider(
        "imap.mail.me.com",
        "smtp://smtp.mail.me.com:587",
        "icloud.com me.com mac.com",
        "iCloud needs an app-specific password: make one under Sign-In and Security at \
         https://account.apple.com.",
    ),
    provider(
        "imap.fastmail.com",
        "smtps://smtp.fastmail.com:465",
        "fastmail.com fastmail.fm messagingengine.com",
        "Fastmail needs an app password: make one with IMAP and SMTP access under Settings, Privacy & Security.",
    ),
    provider(
        "imap.mail.yahoo.com",
        "smtps://smtp.mail.yahoo.com:465",
        "yahoo.com yahoo.co.uk yahoo.ca yahoo.de yahoo.fr yahoo.es yahoo.it ymail.com rocketmail.com",
        "Yahoo needs an app password: make one at https://login.yahoo.com/account/security.",
    ),
    provider(
        "imap.aol.com",
        "smtps://smtp.aol.com:465",
        "aol.com aim.com",
        "AOL needs an app password: make one at https://login.aol.com/account/security.",
    ),
    provider(
        "imap.gmx.net",
        "smtps://mail.gmx.net:465",
        "gmx.net gmx.de gmx.at gmx.ch",
        "GMX needs IMAP turned on in its mail settings, and an app password if you use two-factor sign-in.",
    ),
    provider(
        "imap.web.de",
        "smtp://smtp.web.de:587",
        "web.de",
        "WEB.DE needs IMAP turned on in its mail settings, and an app password if you use two-factor sign-in.",
    ),
    provider(
        "imap.qq.com",
        "smtps://smtp.qq.com:465",
        "qq.com foxmail.com",
        "QQ Mail needs the authorisation code that it shows when you turn on IMAP in its settings.",
    ),
    provider(
        "imap.163.com",
        "smtps://smtp.163.com:465",
        "163.com",
        "NetEase needs the authorisation code that it shows when you turn on IMAP in its settings.",
    ),
    provider(
        OUTLOOK,
        "smtp://smtp.office365.com:587",
        "outlook.com outlook.de hotmail.com hotmail.co.uk hotmail.de hotmail.fr live.com msn.com",
        "Forward the mail to another account, or connect a Maildir or mbox that another program fills.",
    ),
];

pub fn by_domain(domain: &str) -> Option<&'static Provider> {
    PROVIDERS.iter().find(|provider| provider.domains.split(' ').any(|known| known == domain))
}

/// By its IMAP or its SMTP host.
pub fn by_host(host: &str) -> Option<&'static Provider> {
    PROVIDERS.iter().find(|provider| {
        provider.host.eq_ignore_ascii_case(host)
            || provider.smtp().is_some_and(|smtp| smtp.host().eq_ignore_ascii_case(host))
    })
}

pub fn is_gmail(host: &str) -> bool {
    by_host(host).is_some_and(|provider| provider.host == GMAIL)
}

/// What to do when this host refuses a password.
pub fn password_advice(host: &str) -> &'static str {
    by_host(host).map_or("Check both, then run `matins connect mail` again.", |provider| provider.advice)
}

impl Provider {
    pub fn smtp(&self) -> Option<Server> {
        Server::smtp(self.smtp).ok()
    }

    pub fn takes_passwords(&self) -> Result<()> {
        if self.host != OUTLOOK {
            return Ok(());
        }
        let cause = "Outlook and Microsoft 365 take only OAuth sign-in, which Matins does not have yet";
        Err(Failure::fix(cause).with_fix(self.advice))
    }
}
