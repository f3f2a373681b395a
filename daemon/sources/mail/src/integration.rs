//! `matins connect mail`.

use std::path::{Path, PathBuf};

use async_trait::async_trait;
use matins_domain::{
    Connection, Description, Dialog, Explain, Failure, Field, Input, Integration, Place, Port, Purpose,
    Remedy, Result, Secret, Setup, Suggestion, Topic,
};
use matins_net::path;
use serde::{Deserialize, Serialize};

use crate::discover::{self, Directory, providers};
use crate::imap::Account;
use crate::outgoing::Smtp;
use crate::server::Server;
use crate::source::{MailSource, Mailbox};

pub struct MailIntegration;

static DESCRIPTION: Description = Description {
    kind: "mail",
    purpose: Purpose::Source,
    topic: Topic::Mail,
    title: "Mail",
    about: "Read mail from an IMAP account or from files, and send it",
    target: Some(
        Field::new(
            "target",
            "Mail address",
            Input::Address,
            "An address, imaps://user@host:port, a Maildir, an mbox, an .eml or a folder of them",
        )
        .hint("Matins finds the server. It also takes `imaps://user@host`, or the path of a Maildir or mbox.")
        .example("you@example.com"),
    ),
    options: &[
        Field::new(
            "smtp",
            "Outgoing server",
            Input::Address,
            "The server for outgoing mail, such as smtps://host:465",
        )
        .advanced(),
        Field::new(
            "address",
            "Your address",
            Input::Address,
            "Your address on this account, if the login is not one",
        )
        .advanced(),
    ],
    secret: Some(Field::secret(
        "Password",
        Place::WhenAsked,
        "It is kept on this machine, and no model ever sees it",
    )),
    keys: &["target", "address", "smtp", "daily_download_mb"],
};

#[derive(Default, Serialize, Deserialize)]
struct Settings {
    target: String,
    address: Option<String>,
    smtp: Option<String>,
    daily_download_mb: Option<u64>,
}

#[async_trait(?Send)]
impl Integration for MailIntegration {
    fn describe(&self) -> &'static Description {
        &DESCRIPTION
    }

    async fn connect(&self, request: &Setup, dialog: &mut dyn Dialog) -> Result<Connection> {
        let target = request.target.trim();
        let named = request.parse("smtp", Server::smtp)?;
        let address = request.parse("address", own_address)?;
        let (mut settings, secret, guessed) = if is_url(target) {
            let (server, password) = Server::imap(target)?;
            let (settings, password) = sign_in(&server, &server.user, password, dialog)?;
            (settings, Some(password), providers::by_host(server.host()).and_then(providers::Provider::smtp))
        } else if is_address(target) && !Path::new(target).exists() {
            let found = discover::servers(target, &Directory::from_environment()).await?;
            dialog.tell(&format!("The mail of {target} is on {}.", found.imap.host()));
            let (settings, password) = sign_in(&found.imap, target, None, dialog)?;
            (settings, Some(password), found.smtp)
        } else {
            (Settings { target: absolute(target)?.display().to_string(), ..Settings::default() }, None, None)
        };
        let smtp_login = named.as_ref().and_then(|server| own_address(&server.user).ok());
        settings.address = address.or(settings.address).or(smtp_login);
        settings.smtp = named.as_ref().or(guessed.as_ref()).map(Server::target);

        let mut connection = Connection::new("mail", DESCRIPTION.kind, &settings, secret)?;
        let (mailbox, smtp) = parts(&connection)?;
        mailbox.check().await?;
        let Some(mut smtp) = smtp else { return Ok(connection) };
        match check_sending(&mut smtp, dialog).await {
            Ok(()) => connection.secret = smtp.password,
            Err(failure) if named.is_some() && failure.remedy == Remedy::SignIn => return Err(failure),
            Err(failure) if named.is_some() => return Err(failure.in_field("smtp")),
            Err(failure) => dialog.tell(&format!(
                "Mail can be read, but not sent for now: {failure}. `--smtp` names another server."
            )),
        }
        Ok(connection)
    }

    async fn check(&self, connection: &Connection) -> Result<()> {
        let (mailbox, smtp) = parts(connection)?;
        mailbox.check().await?;
        let Some(smtp) = smtp else { return Ok(()) };
        let of_sending =
            |failure| Failure { cause: format!("mail can be read, but not sent: {failure}"), ..failure };
        smtp.check().await.map_err(of_sending)
    }

    fn open(&self, connection: &Connection) -> Result<Port> {
        let (mailbox, smtp) = parts(connection)?;
        Ok(Port::Source(Box::new(MailSource::new(mailbox, smtp))))
    }

    async fn suggest(&self) -> Vec<Suggestion> {
        let maildir = path::typed("~/Maildir");
        maildir.join("cur").is_dir().then(|| Suggestion::folder(&maildir)).into_iter().collect()
    }
}

/// Files bring no password with them, so one is asked for if the server turns out to want it.
async fn check_sending(smtp: &mut Smtp, dialog: &mut dyn Dialog) -> Result<()> {
    if smtp.user.is_some() && smtp.password.is_none() {
        smtp.password = dialog.offered_secret();
    }
    match (smtp.check().await, &smtp.user) {
        (Err(failure), Some(user)) if failure.remedy == Remedy::SignIn && smtp.password.is_none() => {
            smtp.password = Some(ask_password(user, smtp.server.host(), dialog)?);
            smtp.check().await
        }
        (checked, _) => checked,
    }
}

fn sign_in(
    server: &Server,
    address: &str,
    password: Option<Secret>,
    dialog: &mut dyn Dialog,
) -> Result<(Settings, Secret)> {
    providers::by_host(server.host()).map(providers::Provider::takes_passwords).transpose()?;
    let password = password.map_or_else(|| ask_password(&server.user, server.host(), dialog), Ok)?;
    Ok((
        Settings { target: server.target(), address: own_address(address).ok(), ..Settings::default() },
        password,
    ))
}

fn ask_password(user: &str, host: &str, dialog: &mut dyn Dialog) -> Result<Secret> {
    if let Some(password) = dialog.offered_secret() {
        return Ok(password);
    }
    providers::by_host(host).inspect(|provider| dialog.tell(provider.advice));
    dialog.secret(&format!("the password of {user} on {host}"))
}

fn parts(connection: &Connection) -> Result<(Mailbox, Option<Smtp>)> {
    let settings: Settings = connection.parse_settings()?;
    let mailbox = mailbox(connection, &settings)?;
    let smtp = settings.smtp.as_deref().map(Server::smtp).transpose()?.map(|server| {
        let user = match &mailbox {
            _ if !server.user.is_empty() => Some(server.user.clone()),
            Mailbox::Imap(account) => Some(account.server.user.clone()),
            Mailbox::Files(_) => settings.address,
        };
        Smtp { server, user, password: connection.secret.clone() }
    });
    Ok((mailbox, smtp))
}

fn mailbox(connection: &Connection, settings: &Settings) -> Result<Mailbox> {
    let target = settings.target.trim();
    if !is_url(target) {
        return absolute(target).map(Mailbox::Files);
    }
    let reconnect = "Run `matins connect mail` again, which keeps the password among the secrets.";
    let (server, None) = Server::imap(target)? else {
        let cause = format!("the target of {} in config.toml holds a password", connection.name);
        return Err(Failure::fix(cause).with_fix(reconnect));
    };
    let password = connection.secret.clone().ok_or_else(|| {
        Failure::sign_in(format_args!("no password is stored for {}", server.user)).with_fix(reconnect)
    })?;
    let daily_mb =
        settings.daily_download_mb.or_else(|| providers::by_host(server.host())?.daily_download_mb);
    Ok(Mailbox::Imap(Account { server, password, daily_mb: daily_mb.filter(|limit| *limit > 0) }))
}

fn own_address(typed: &str) -> Result<String> {
    Some(typed.trim().to_lowercase())
        .filter(|address| is_address(address))
        .ok_or_else(|| Failure::fix(format_args!("\"{typed}\" is not a mail address")))
}

fn is_url(target: &str) -> bool {
    target.contains("://")
}

fn is_address(text: &str) -> bool {
    let is_domain = |domain: &str| {
        domain.contains('.') && domain.chars().all(|c| c.is_alphanumeric() || matches!(c, '.' | '-'))
    };
    text.split_once('@').is_some_and(|(local, domain)| {
        !local.is_empty() && !local.contains(['/', ':', ' ']) && is_domain(domain)
    })
}

fn absolute(typed: &str) -> Result<PathBuf> {
    std::path::absolute(path::typed(typed)).or_fix("the mail's path is not valid")
}
