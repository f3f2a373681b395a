//! Goes back to a message for its attachments.

use std::collections::HashMap;
use std::fs::File;
use std::io::{self, Read, Seek, SeekFrom};
use std::path::Path;

use async_trait::async_trait;
use matins_domain::{Attached, Location, Result, Sink};

use super::mbox::{self, Mbox};
use super::{stamp, without_bom};
use crate::parse::{self, MAX_BYTES};
use crate::source::Revisit;

#[derive(Default)]
pub struct FileRevisit {
    /// By the path of an mbox: its stamp, and where each of its messages began at that time.
    offsets: HashMap<String, (String, HashMap<String, u64>)>,
}

#[async_trait(?Send)]
impl Revisit for FileRevisit {
    async fn attached(&mut self, mail: &Location, _: &mut dyn Sink) -> Result<Attached> {
        Ok(self.raw(mail).await?.map_or(Attached::Missing, |raw| parse::attached(&raw)))
    }

    async fn raw(&mut self, mail: &Location) -> Result<Option<Vec<u8>>> {
        let path = mail.path.as_deref().unwrap_or_default();
        // A file of one message is named after its key, and an mbox is not.
        let is_one =
            Path::new(path).file_name().is_some_and(|name| name.to_string_lossy().starts_with(&mail.key));
        let raw = if is_one { whole(Path::new(path)) } else { self.in_mbox(path, &mail.key) };
        // The sync reports a file that cannot be opened.
        Ok(raw.ok().map(|raw| without_bom(&raw).trim_ascii_start().to_vec()))
    }
}

impl FileRevisit {
    /// The file is read through once, and not once for each message.
    fn in_mbox(&mut self, path: &str, key: &str) -> io::Result<Vec<u8>> {
        let file = File::open(path)?;
        let (now, mut mbox) = (stamp(&file.metadata()?), Mbox::over(file));
        let (scanned, offsets) = self.offsets.entry(path.to_owned()).or_default();
        if *scanned != now {
            offsets.clear();
            let mut offset = 0;
            while let Some((_, raw)) = mbox.next()? {
                offsets.insert(mbox::key(&raw), offset);
                offset = mbox.reader.stream_position()?;
            }
            *scanned = now;
        }
        mbox.reader.seek(SeekFrom::Start(*offsets.get(key).ok_or(io::ErrorKind::NotFound)?))?;
        let raw = mbox.next()?.map(|(_, raw)| raw).filter(|raw| mbox::key(raw) == key);
        Ok(raw.ok_or(io::ErrorKind::NotFound)?)
    }
}

fn whole(path: &Path) -> io::Result<Vec<u8>> {
    let mut raw = Vec::new();
    File::open(path)?.take(MAX_BYTES as u64 + 1).read_to_end(&mut raw).map(|_| raw)
}
