//! Reading a file that another program wrote.

use std::fs;
use std::path::Path;

use matins_domain::{Explain, Result};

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
    let text = matins_memory::decode(&bytes(path, limit_mib)?, &path.display().to_string())?;
    Ok(text.replace('\u{feff}', ""))
}
