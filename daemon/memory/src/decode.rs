//! Text files that people and other programs have saved.

use matins_domain::{Failure, Result};

/// UTF-8, or UTF-16 with its mark, as text with `\n` line ends. `name` is for the failure.
pub fn decode(bytes: &[u8], name: &str) -> Result<String> {
    let (text, _, is_garbled) = encoding_rs::UTF_8.decode(bytes);
    if is_garbled || text.contains('\0') {
        return Err(Failure::fix(format_args!("{name} is not text in UTF-8 or UTF-16"))
            .with_fix("If it is text, save it as UTF-8."));
    }
    Ok(if text.contains('\r') { text.replace("\r\n", "\n").replace('\r', "\n") } else { text.into_owned() })
}
