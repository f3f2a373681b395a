//! Reading a file that another program wrote.

use std::fs;
use std::path::Path;

use matins_domain::{Explain, Failure, Result};

pub fn bytes(path: &Path, limit_mib: u64) -> Result<Vec<u8>> {
    let doing = format!("cannot read {}", path.display());
    let metadata = fs::metadata(path).or_fix(&doing)?;
    match metadata.len() {
        _ if !metadata.is_file() => Err("it is not a file".to_owned()).or_fix(doing),
        length if length > limit_mib << 20 => Err(format!("it is larger than {limit_mib} MiB")).or_fix(doing),
        _ => fs::read(path).or_fix(doing),
    }
}

/// With `\n` line ends and no byte-order mark. A Kindle writes one before any entry.
pub fn text(path: &Path, limit_mib: u64) -> Result<String> {
    let bytes = bytes(path, limit_mib)?;
    let (mut text, ..) = encoding_rs::UTF_8.decode(&bytes);
    // A few damaged bytes do not make it another encoding.
    let damaged = text.matches(char::REPLACEMENT_CHARACTER).count();
    if 2 * damaged > text.chars().filter(|c| !c.is_ascii()).count() {
        let mut detector = chardetng::EncodingDetector::new();
        detector.feed(&bytes, true);
        text = detector.guess(None, true).decode(&bytes).0;
    }
    if text.matches('\0').count() > text.len() / 100 {
        return Err(Failure::fix(format_args!("{} is not a text file", path.display()))
            .with_fix("If it is one, save it as UTF-8."));
    }
    Ok(text.replace("\r\n", "\n").replace('\r', "\n").replace(['\u{feff}', '\0'], ""))
}
