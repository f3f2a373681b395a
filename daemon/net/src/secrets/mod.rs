//! A home's secrets: in the OS keychain, or without one in a file that only the owner can read.

mod keychain;
mod sealed;

use std::collections::BTreeMap;
use std::fs::{self, File};
use std::io::{ErrorKind, Write};
use std::path::{Path, PathBuf};

use matins_domain::{Explain, Failure, Result, Secret, Vault};
use serde::{Deserialize, Serialize};
use tempfile::NamedTempFile;

use sealed::Sealed;

const FILE: &str = "secrets.json";

type Entries = BTreeMap<String, Secret>;

/// The content of the file. Its variant is chosen at the first `set` and never changes.
#[derive(Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
enum Store {
    Keychain(BTreeMap<String, keychain::Slot>),
    Plain(Entries),
    Encrypted(Sealed),
}

/// Every method blocks.
#[derive(Debug, Clone)]
pub struct Secrets {
    home: PathBuf,
}

impl Vault for Secrets {
    fn get(&self, name: &str) -> Result<Option<Secret>> {
        match self.load()? {
            None => Ok(None),
            Some(Store::Keychain(slots)) => slots.get(name).map(|slot| slot.read(name)).transpose(),
            Some(Store::Plain(mut entries)) => Ok(entries.remove(name)),
            Some(Store::Encrypted(sealed)) => Ok(sealed.open()?.remove(name)),
        }
    }

    fn set(&self, name: &str, secret: &Secret) -> Result<()> {
        let _lock = self.lock()?;
        match self.load()? {
            Some(store) => self.change(store, name, Some(secret)),
            None => self.save(&self.first_store(name, secret)?),
        }
    }

    fn remove(&self, name: &str) -> Result<()> {
        let _lock = self.lock()?;
        self.load()?.map_or(Ok(()), |store| self.change(store, name, None))
    }

    fn replace(&self, name: &str, old: &Secret, new: &Secret) -> Result<()> {
        let _lock = self.lock()?;
        match self.load()? {
            Some(store) if self.get(name)?.as_ref() == Some(old) => self.change(store, name, Some(new)),
            _ => Ok(()),
        }
    }
}

impl Secrets {
    pub fn new(home: &Path) -> Self {
        Self { home: home.to_owned() }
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
    fn is_borrowed(&self, slot: &keychain::Slot) -> bool {
        let original = Self::new(&slot.home);
        slot.home.canonicalize().ok() != self.home.canonicalize().ok()
            && matches!(original.load(), Ok(Some(Store::Keychain(slots))) if slots.values().any(|kept| kept == slot))
    }

    fn path(&self) -> PathBuf {
        self.home.join(FILE)
    }

    fn lock(&self) -> Result<File> {
        let file = File::create(self.home.join("secrets.lock"));
        file.and_then(|file| file.lock().map(|()| file))
            .or_fix(format_args!("cannot lock the secrets in {}", self.home.display()))
    }

    fn load(&self) -> Result<Option<Store>> {
        let path = self.path();
        let bytes = match fs::read(&path) {
            Err(error) if error.kind() == ErrorKind::NotFound => return Ok(None),
            read => read.or_fix(format_args!("cannot read {}", path.display()))?,
        };
        // serde's own message may quote a secret.
        serde_json::from_slice(&bytes).map(Some).map_err(|error| {
            Failure::fix(format_args!("{} is damaged at line {}", path.display(), error.line()))
                .with_fix("Restore it from a backup, or delete it and connect your accounts again.")
        })
    }

    fn save(&self, store: &Store) -> Result<()> {
        let write = || -> std::io::Result<()> {
            // A temporary file has mode 0600 from its creation.
            let mut file = NamedTempFile::new_in(&self.home)?;
            file.write_all(&serde_json::to_vec_pretty(store)?)?;
            file.as_file().sync_all()?;
            file.persist(self.path())?;
            File::open(&self.home)?.sync_all()
        };
        write().or_fix(format_args!("cannot write {}", self.path().display()))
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

pub(crate) fn random<const N: usize>() -> Result<[u8; N]> {
    let mut bytes = [0; N];
    getrandom::fill(&mut bytes).or_wait("the system gave no random numbers")?;
    Ok(bytes)
}
