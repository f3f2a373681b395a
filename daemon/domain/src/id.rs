use std::fmt::{self, Write};
use std::str::FromStr;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::Failure;

/// Crockford's base 32, which has no letters that look like digits.
const ALPHABET: &[u8; 32] = b"0123456789abcdefghjkmnpqrstvwxyz";
const LENGTH: usize = 10;
const CHECK_BITS: u32 = 12;

/// The short id of an item or a loop: a hash of its identity, so it survives moves and rescans.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize, JsonSchema)]
#[serde(into = "String", try_from = "String")]
#[schemars(with = "String")]
pub struct Id(u64);

impl Id {
    /// The first part names the kind of thing, which keeps different kinds apart.
    pub fn of<Part: AsRef<[u8]>>(parts: &[Part]) -> Self {
        let mut hasher = blake3::Hasher::new();
        for part in parts.iter().map(AsRef::as_ref) {
            hasher.update(&(part.len() as u64).to_le_bytes()).update(part);
        }
        let mut head = [0; 8];
        hasher.finalize_xof().fill(&mut head);
        Self::from_bits(u64::from_le_bytes(head))
    }

    /// Loops are not stored, so their ids end in check bits: one that is not open just now can still
    /// be told from a slip of the finger.
    pub fn of_loop<Part: AsRef<[u8]>>(parts: &[Part]) -> Self {
        Self::of(parts).with_check_bits()
    }

    pub fn is_of_a_loop(self) -> bool {
        self == self.with_check_bits()
    }

    fn with_check_bits(self) -> Self {
        let body = self.0 >> CHECK_BITS;
        Self(body << CHECK_BITS | Self::of(&[body.to_le_bytes()]).0 & ((1 << CHECK_BITS) - 1))
    }

    pub fn from_bits(bits: u64) -> Self {
        Self(bits & ((1 << (5 * LENGTH)) - 1))
    }

    pub fn bits(self) -> u64 {
        self.0
    }
}

impl fmt::Display for Id {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        (0..LENGTH).rev().try_for_each(|place| {
            formatter.write_char(ALPHABET[(self.0 >> (5 * place)) as usize % 32].into())
        })
    }
}

impl fmt::Debug for Id {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Display::fmt(self, formatter)
    }
}

impl FromStr for Id {
    type Err = Failure;

    fn from_str(text: &str) -> Result<Self, Failure> {
        let digit = |byte: u8| ALPHABET.iter().position(|known| *known == byte.to_ascii_lowercase());
        // Models copy an id with the brackets in which they were shown it.
        Some(text.trim().trim_matches(['[', ']']))
            .filter(|text| text.len() == LENGTH)
            .and_then(|text| text.bytes().try_fold(0, |bits, byte| Some(bits << 5 | digit(byte)? as u64)))
            .map(Self)
            .ok_or_else(|| Failure::fix(format_args!("nothing has the id \"{text}\"")))
    }
}

impl From<Id> for String {
    fn from(id: Id) -> Self {
        id.to_string()
    }
}

impl TryFrom<String> for Id {
    type Error = Failure;

    fn try_from(text: String) -> Result<Self, Failure> {
        text.parse()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn an_id_reads_back_in_either_case() {
        let id = Id::of(&["mail", "a@b"]);
        assert_eq!(id.to_string().to_uppercase().parse(), Ok(id));
        assert!("short".parse::<Id>().is_err());
    }

    #[test]
    fn the_border_between_parts_counts() {
        assert_ne!(Id::of(&["ab", "c"]), Id::of(&["a", "bc"]));
    }
}
