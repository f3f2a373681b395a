//! Which repository, pull request or issue is meant.

use matins_attention::Scene;
use matins_domain::text::one_line;
use matins_domain::{Codebase, Connection, Details, Failure, Id, Label, Mention, Result, Ticket, Topic};
use matins_store::Stored;

use crate::App;
use crate::gate::Cleared;
use crate::outward::with_source;
use crate::read::item_or_source;

#[derive(Debug, Clone)]
pub struct Repository {
    pub connection: String,
    /// Its web address, if it is connected to GitHub.
    pub url: Option<String>,
}

impl App {
    pub fn repositories(&self) -> Vec<Repository> {
        let is_code = |connection: &&Connection| {
            connection.is_on()
                && self
                    .wiring
                    .integration(&connection.kind)
                    .is_ok_and(|it| it.describe().topic == Topic::Code)
        };
        let repository = |connection: &Connection| Repository {
            connection: connection.name.clone(),
            url: connection.setting(Ticket::REPOSITORY).map(str::to_owned),
        };
        self.config
            .current()
            .connections
            .iter()
            .map(|known| &known.connection)
            .filter(is_code)
            .map(repository)
            .collect()
    }
}

impl Repository {
    /// `owner/name`, or else that of its connection.
    pub fn name(&self) -> &str {
        self.url.as_ref().and_then(|url| url.splitn(4, '/').nth(3)).unwrap_or(&self.connection)
    }

    pub(super) fn label(&self) -> Label {
        Label::of(&[&self.connection])
    }

    /// By its connection, its name with or without the owner, or its address. The only one needs none.
    pub(crate) fn find(cleared: &Cleared, scene: &Scene, typed: Option<&str>) -> Result<Self> {
        let mut all = cleared.app.repositories();
        all.retain(|it| scene.lets_through(&it.label()));
        all.retain(|it| {
            cleared.mandate().is_none_or(|mandate| !mandate.terms.is_remote || scene.may_leave(&it.label()))
        });
        let typed = typed.unwrap_or_default().trim().trim_end_matches('/');
        let is_meant = |it: &&Self| {
            let names = [Some(it.name()), it.name().rsplit('/').next(), it.url.as_deref()];
            typed.is_empty() || names.into_iter().flatten().any(|name| name.eq_ignore_ascii_case(typed))
        };
        let meant: Vec<&Self> = all.iter().filter(is_meant).collect();
        // Two clones of one repository are no choice, once it is named.
        let is_one = meant
            .windows(2)
            .all(|pair| !typed.is_empty() && pair[0].url.is_some() && pair[0].url == pair[1].url);
        let by_connection = all.iter().find(|it| it.connection == typed);
        if let Some(found) = by_connection.or(meant.first().copied().filter(|_| is_one)) {
            return Ok(found.clone());
        }
        let names: Vec<&str> = all.iter().map(|it| it.connection.as_str()).collect();
        let cause = match meant.is_empty() {
            _ if all.is_empty() => {
                return Err(
                    Failure::fix("no repository is connected").with_fix("Run `matins connect git PATH`.")
                );
            }
            true => format!("no repository \"{}\" is connected", one_line(typed, 80)),
            false => "that could be in several repositories".to_owned(),
        };
        Err(Failure::rephrase(cause).with_fix(format_args!("Name one of {}.", names.join(", "))))
    }

    /// The same, for an action that shows what is in it.
    pub(crate) fn open(cleared: &Cleared, scene: &Scene, typed: Option<&str>) -> Result<Self> {
        let found = Self::find(cleared, scene, typed)?;
        cleared
            .shows(scene, &found.label())
            .then_some(found)
            .ok_or_else(|| Failure::fix("that repository is private"))
    }

    pub(super) fn holding(cleared: &Cleared, scene: &Scene, item: &Stored) -> Result<Self> {
        let all = cleared.app.repositories();
        let holders =
            all.into_iter().filter(|it| item.connections.iter().any(|name| **name == it.connection));
        let holder =
            holders.min_by_key(|it| it.url.is_none()).filter(|_| cleared.admits(scene, item.mention()));
        holder.ok_or_else(|| {
            Failure::rephrase(format_args!("{} is nothing in a connected repository", item.id))
        })
    }

    pub(super) fn address(&self) -> Result<&str> {
        self.url.as_deref().ok_or_else(|| {
            Failure::fix(format_args!("\"{}\" is not connected to GitHub", self.connection))
                .with_fix("Run `matins connect github PATH`.")
        })
    }

    pub(crate) fn ask<T: Send>(
        &self,
        cleared: &Cleared,
        question: impl AsyncFnOnce(&dyn Codebase) -> Result<T> + Send,
    ) -> Result<T> {
        with_source(cleared.app, &self.connection, async |source| {
            question(source.codebase().ok_or_else(|| Failure::fix("that is no repository"))?).await
        })
    }
}

/// A pull request or an issue.
pub(super) struct Subject {
    pub repository: Repository,
    pub ticket: Ticket,
    pub title: String,
}

impl Subject {
    /// By the id of its item or loop, `12`, `REPOSITORY#12` or its address. One that is not stored is fetched.
    pub fn find(cleared: &Cleared, scene: &Scene, typed: &str) -> Result<Self> {
        let (repository, title, details) = match (typed.parse::<Id>(), numbered(typed)) {
            (Ok(id), _) => {
                let item = item_or_source(scene, id)?;
                (Repository::holding(cleared, scene, &item)?, item.title, item.details)
            }
            (_, Some((name, number))) => {
                let repository = Repository::open(cleared, scene, Some(name))?;
                match scene.index.ticket(&repository.connection, number)? {
                    Some(item) => {
                        cleared.names(Mention { label: repository.label(), ..item.mention() });
                        (repository, item.title, item.details)
                    }
                    None => {
                        let item = repository.ask(cleared, async |code| code.ticket(number).await)?;
                        (repository, item.title, item.details)
                    }
                }
            }
            _ => return Err(no_ticket(typed)),
        };
        let Details::Ticket(ticket) = details else { return Err(no_ticket(typed)) };
        // Between connecting another repository and the next sync, the same number is another ticket.
        if ticket.repository != repository.name() {
            return Err(Failure::wait(format_args!("\"{}\" has not been synced yet", repository.connection)));
        }
        Ok(Self { repository, ticket: *ticket, title })
    }

    /// What `find` takes for this one and no other, whatever is connected later.
    pub fn pinned(&self) -> Result<String> {
        Ok(format!("{}#{}", self.repository.address()?, self.ticket.number))
    }

    pub fn in_words(&self) -> String {
        format!("{}: {}", self.ticket.reference(), matins_prose::shorten(&self.title, 200))
    }
}

fn no_ticket(typed: &str) -> Failure {
    Failure::rephrase(format_args!("\"{}\" is no pull request or issue", one_line(typed, 80)))
        .with_fix("Give its id, or its number as in owner/name#12.")
}

fn numbered(typed: &str) -> Option<(&str, u64)> {
    let typed = typed.trim();
    let in_address = ["/pull/", "/issues/"].iter().find_map(|part| typed.rsplit_once(part));
    let (name, rest) = in_address.or(typed.split_once('#')).unwrap_or(("", typed));
    Some((name, rest.split(['/', '#', '?']).next()?.parse().ok()?))
}
