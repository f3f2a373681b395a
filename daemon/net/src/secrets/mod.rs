//! A home's secrets: stored by Matins, or kept by the owner and known by reference.

mod command;
mod file;
mod keychain;
mod link;
mod lookups;
pub mod reference;
mod sealed;
mod stored;

use std::collections::BTreeMap;
use std::fs::File;
use std::path::{Path, PathBuf};
use std::sync::atomic::{AtomicBool, Ordering};

use matins_domain::{Explain, Reference, Referred, Result, Secret, Vault};

use self::link::Link;
use self::lookups::Keeping;
pub use self::lookups::look_up;
use self::stored::{Entries, Stored};

/// Apart from the secrets, so that no secret's text can be taken for a reference.
const LINKS: &str = "secret-references.json";

static IS_DAEMON: AtomicBool = AtomicBool::new(false);

/// From now on no command gets the terminal, and neither one nor the keychain is waited for long.
pub fn act_as_daemon() {
    IS_DAEMON.store(true, Ordering::Relaxed);
}

fn is_daemon() -> bool {
    IS_DAEMON.load(Ordering::Relaxed)
}

/// Every method blocks.
#[derive(Debug, Clone)]
pub struct Secrets {
    home: PathBuf,
    stored: Stored,
}

impl Vault for Secrets {
    fn get(&self, name: &str) -> Result<Option<Secret>> {
        let Some(link) = self.link(name)? else { return self.stored.get(name) };
        let rest = if link.field.is_some() { self.stored.get(name)? } else { None };
        Ok(link.whole(look_up(&link.from)?, rest))
    }

    fn set(&self, name: &str, secret: &Secret) -> Result<()> {
        self.put(name, Some(secret), None)
    }

    fn remove(&self, name: &str) -> Result<()> {
        self.put(name, None, None)
    }

    /// Only the stored part is compared and written, so that a rotated refresh token is kept even
    /// while the password manager is locked.
    fn replace(&self, name: &str, old: &Secret, new: &Secret) -> Result<()> {
        let _lock = self.lock()?;
        let link = self.link(name)?;
        let part = |secret: &Secret| link.as_ref().map_or(Some(secret.clone()), |link| link.rest_of(secret));
        match part(old).zip(part(new)) {
            Some((old, new)) if self.stored.get(name)?.as_ref() == Some(&old) => {
                self.stored.put(name, Some(&new))
            }
            _ => Ok(()),
        }
    }

    fn refer(&self, name: &str, secret: &Secret, to: &Referred) -> Result<bool> {
        let Some(link) = Link::of(secret, to)? else { return Ok(false) };
        self.put(name, link.rest_of(secret).as_ref(), Some(link))?;
        // In the daemon, an earlier value or failure may be what the owner has just mended.
        if is_daemon() {
            lookups::forget(&Keeping::Command(to.reference.clone()));
        }
        Ok(true)
    }

    fn referred(&self, name: &str) -> Result<Option<Referred>> {
        let follow = |reference| Ok(Referred { value: look_up(&reference)?, reference });
        self.reference(name)?.map(follow).transpose()
    }

    fn doubt(&self, name: &str) -> bool {
        self.stored.doubt(name);
        self.reference(name).ok().flatten().map(Keeping::Command).inspect(lookups::forget).is_some()
    }
}

impl Secrets {
    pub fn new(home: &Path) -> Self {
        Self { home: home.to_owned(), stored: Stored::new(home) }
    }

    /// Where the secrets are, having checked that the stored ones can be read.
    pub fn describe(&self) -> Result<String> {
        let stored = self.stored.describe()?;
        Ok(match self.links()?.len() {
            0 => stored,
            count => format!("{stored}; {count} by reference"),
        })
    }

    pub fn has_stored(&self) -> bool {
        self.stored.path().exists()
    }

    pub fn is_in_keychain(&self) -> bool {
        !self.stored.slots().is_empty()
    }

    /// For a home that is about to be deleted. What it shares with the home that it is a copy of stays.
    pub fn clear_keychain(&self) -> Result<()> {
        self.stored
            .slots()
            .iter()
            .filter(|slot| !self.stored.is_borrowed(slot))
            .try_for_each(keychain::Slot::delete)
    }

    /// Without looking it up.
    pub fn reference(&self, name: &str) -> Result<Option<Reference>> {
        Ok(self.link(name)?.map(|link| link.from))
    }

    fn link(&self, name: &str) -> Result<Option<Link>> {
        Ok(self.links()?.remove(name))
    }

    fn links(&self) -> Result<BTreeMap<String, Link>> {
        file::load(&self.home.join(LINKS)).map(Option::unwrap_or_default)
    }

    fn put(&self, name: &str, secret: Option<&Secret>, link: Option<Link>) -> Result<()> {
        let _lock = self.lock()?;
        let mut links = self.links()?;
        self.stored.put(name, secret)?;
        if links.remove(name).is_none() && link.is_none() {
            return Ok(());
        }
        links.extend(link.map(|link| (name.to_owned(), link)));
        file::save(&self.home, LINKS, &links)
    }

    fn lock(&self) -> Result<File> {
        let file = File::create(self.home.join("secrets.lock"));
        file.and_then(|file| file.lock().map(|()| file))
            .or_fix(format_args!("cannot lock the secrets in {}", self.home.display()))
    }
}

pub(crate) fn random<const N: usize>() -> Result<[u8; N]> {
    let mut bytes = [0; N];
    getrandom::fill(&mut bytes).or_wait("the system gave no random numbers")?;
    Ok(bytes)
}
