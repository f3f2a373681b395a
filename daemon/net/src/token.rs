//! Bearer tokens for what Matins itself serves.

use matins_domain::Result;
use subtle::ConstantTimeEq;

pub const LENGTH: usize = 64;

/// 256 random bits in hexadecimal.
pub fn random() -> Result<String> {
    crate::secrets::random::<{ LENGTH / 2 }>().map(hex::encode)
}

/// Takes as long wherever the two differ.
pub fn same(offered: &str, secret: &str) -> bool {
    offered.trim().as_bytes().ct_eq(secret.as_bytes()).into()
}
