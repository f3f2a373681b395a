//! The secrets that Matins keeps itself: in the OS keychain, or without one in a file.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use matins_domain::{Failure, Result, Secret};
use serde::{Deserialize, Serialize};

use super::lookups::{self, Keeping};
use super::sealed::{self, Sealed};
use super::{file, keychain};

const FILE: &str = "secrets.json";

pub(super) type Entries = BTreeMap<String, Secret>;

/// The content of the file. Its variant is chosen at the first `set` and never changes.
#[derive(Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
enum Store {
    Keychain(BTreeMap<String, keychain::Slot>),
    Plain(Entries),
    Encrypted(Sealed),
}

#[derive(Debug, Clone)]
pub(super) struct Stored {
    home: PathBuf,
}

impl Stored {
    pub fn new(home: &Path) -> Self {
        Self { home: home.to_owned() }
    }

    pub fn get(&self, name: &str) -> Result<Option<Secret>> {
        match self.load()? {
            None => Ok(None),
            Some(Store::Keychain(mut slots)) => {
                let read = |slot: keychain::Slot| match super::is_daemon() {
                    true => lookups::ask(&Keeping::Keychain { name: name.to_owned(), slot }),
                    false => slot.read(name),
                };
                slots.remove(name).map(read).transpose()
            }
            Some(Store::Plain(mut entries)) => Ok(entries.remove(name)),
            Some(Store::Encrypted(sealed)) => Ok(sealed.open()?.remove(name)),
        }
    }

    /// The owner may have changed it in the keychain.
    pub fn doubt(&self, name: &str) {
        if let Ok(Some(Store::Keychain(mut slots))) = self.load()
            && let Some(slot) = slots.remove(name)
        {
            lookups::forget(&Keeping::Keychain { name: name.to_owned(), slot });
        }
    }

    /// `None` removes it. The caller holds the lock.
    pub fn put(&self, name: &str, secret: Option<&Secret>) -> Result<()> {
        match (self.load()?, secret) {
            (Some(store), _) => self.change(store, name, secret),
            (None, Some(secret)) => self.save(&self.first_store(name, secret)?),
            (None, None) => Ok(()),
        }
    }

    /// Where the secrets are, having checked that they can be read.
    pub fn describe(&self) -> Result<String> {
        let path = self.path();
        Ok(match self.load()? {
            None => "none stored yet".to_owned(),
            Some(Store::Keychain(slots)) => {
                slots.iter().try_for_each(|(name, slot)| slot.read(name).map(drop))?;
                "in the OS keychain".to_owned()
            }
            Some(Store::Plain(_)) => format!("in {}, not encrypted", path.display()),
            Some(Store::Encrypted(sealed)) => {
                sealed.open()?;
                format!("in {}, encrypted with your passphrase", path.display())
            }
        })
    }

    fn first_store(&self, name: &str, secret: &Secret) -> Result<Store> {
        // Only a write shows that a keychain is usable: one may answer and yet be locked for good.
        if !file_is_forced()?
            && let Ok(slot) = keychain::Slot::write(&self.home, name, secret)
        {
            return Ok(Store::Keychain([(name.to_owned(), slot)].into()));
        }
        let entries = Entries::from([(name.to_owned(), secret.clone())]);
        Ok(match sealed::passphrase()? {
            Some(_) => Store::Encrypted(Sealed::new(&entries)?),
            None => Store::Plain(entries),
        })
    }

    fn change(&self, store: Store, name: &str, secret: Option<&Secret>) -> Result<()> {
        let changed = |mut entries: Entries| {
            entries.remove(name);
            entries.extend(secret.map(|secret| (name.to_owned(), secret.clone())));
            entries
        };
        match store {
            Store::Plain(entries) => self.save(&Store::Plain(changed(entries))),
            Store::Encrypted(sealed) => self.save(&Store::Encrypted(sealed.with(&changed(sealed.open()?))?)),
            Store::Keychain(mut slots) => {
                let old = slots.remove(name).filter(|slot| !self.is_borrowed(slot));
                let delete_old = || old.as_ref().map_or(Ok(()), keychain::Slot::delete);
                let Some(secret) = secret else {
                    return delete_old().and_then(|()| self.save(&Store::Keychain(slots)));
                };
                slots.insert(name.to_owned(), keychain::Slot::write(&self.home, name, secret)?);
                self.save(&Store::Keychain(slots)).and_then(|()| delete_old())
            }
        }
    }

    /// Whether this home is a copy, and the original still uses the slot.
    pub fn is_borrowed(&self, slot: &keychain::Slot) -> bool {
        let original = Self::new(&slot.home);
        slot.home.canonicalize().ok() != self.home.canonicalize().ok()
            && matches!(original.load(), Ok(Some(Store::Keychain(slots))) if slots.values().any(|kept| kept == slot))
    }

    /// Its entries in the keychain, as far as the file still names them.
    pub fn slots(&self) -> Vec<keychain::Slot> {
        match self.load() {
            Ok(Some(Store::Keychain(slots))) => slots.into_values().collect(),
            _ => Vec::new(),
        }
    }

    pub fn path(&self) -> PathBuf {
        self.home.join(FILE)
    }

    fn load(&self) -> Result<Option<Store>> {
        file::load(&self.path())
    }

    fn save(&self, store: &Store) -> Result<()> {
        file::save(&self.home, FILE, store)
    }
}

fn file_is_forced() -> Result<bool> {
    match std::env::var("MATINS_SECRETS").unwrap_or_default().trim() {
        "" => Ok(false),
        "file" => Ok(true),
        _ => {
            Err(Failure::fix("MATINS_SECRETS has an unknown value")
                .with_fix("Set it to `file`, or unset it."))
        }
    }
}
