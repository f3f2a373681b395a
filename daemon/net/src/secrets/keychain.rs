//! Entries in the OS keychain.

use std::path::{Path, PathBuf};

use keyring::{Entry, Error};
use matins_domain::{Explain, Failure, Result, Secret};
use serde::{Deserialize, Serialize};

const SERVICE: &str = "matins";
/// In characters. Windows takes 2,560 bytes of UTF-16 in an entry, and Microsoft's refresh tokens are longer.
const PIECE: usize = 640;

/// Where one secret is. The account is random and written once, so no home overwrites another's.
#[derive(Clone, PartialEq, Serialize, Deserialize)]
pub struct Slot {
    account: String,
    /// How many more entries the secret goes on in.
    #[serde(default)]
    sequels: usize,
    /// Where the home was at the time, which tells a copied home from a moved one.
    pub home: PathBuf,
}

impl Slot {
    pub fn write(home: &Path, name: &str, secret: &Secret) -> Result<Self> {
        let account = format!("{name}.{}", hex::encode(super::random::<8>()?));
        let characters: Vec<char> = secret.expose().chars().collect();
        let sequels = characters.len().saturating_sub(1) / PIECE;
        let slot = Self { account, sequels, home: home.canonicalize().or_fix(home.display())? };
        for (entry, place) in slot.entries()?.iter().zip(0..) {
            let piece: String = characters.iter().skip(place * PIECE).take(PIECE).collect();
            entry.set_password(&piece).map_err(|error| unreachable(&error))?;
        }
        Ok(slot)
    }

    pub fn read(&self, name: &str) -> Result<Secret> {
        let pieces: Result<String, Error> = self.entries()?.iter().map(Entry::get_password).collect();
        pieces.map(Secret::new).map_err(|error| match error {
            Error::NoEntry => Failure::sign_in(format_args!("the OS keychain has lost the secret of {name}"))
                .with_fix("Connect it again."),
            other => unreachable(&other),
        })
    }

    pub fn delete(&self) -> Result<()> {
        self.entries()?.iter().try_for_each(|entry| match entry.delete_credential() {
            Ok(()) | Err(Error::NoEntry) => Ok(()),
            Err(error) => Err(unreachable(&error)),
        })
    }

    fn entries(&self) -> Result<Vec<Entry>> {
        Entry::store_status().as_ref().map_err(unreachable)?;
        let sequels = (1..=self.sequels).map(|number| format!("{}.{number}", self.account));
        let accounts = [self.account.clone()].into_iter().chain(sequels);
        accounts.map(|account| Entry::new(SERVICE, &account).map_err(|error| unreachable(&error))).collect()
    }
}

fn unreachable(error: &Error) -> Failure {
    // keyring connects once per process, hence the restart.
    Failure::fix(format_args!("this home's secrets are in the OS keychain, which is out of reach: {error}"))
        .with_fix("Unlock the keychain and restart Matins from your desktop session.")
}
