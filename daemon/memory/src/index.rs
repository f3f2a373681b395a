//! `index.md`: a link to each page, by folder.

use std::collections::BTreeMap;

use matins_domain::Result;

use crate::escape::{fits_a_link, inert};
use crate::generated::Generated;
use crate::inbox::INBOX;
use crate::page::INDEX;
use crate::{Memory, Page};

const FENCE: &str = "index";
/// How many of the latest pages are linked, for the folders that only grow.
const JOURNALS: [(&str, usize); 3] = [("daily", 7), ("weekly", 4), ("monthly", 3)];

impl Memory {
    /// Brings the links in `index.md` up to date, unless the owner has deleted it.
    pub fn write_index(&self) -> Result<()> {
        let index = Page::index();
        if self.read(&index)?.is_none() && !Generated::of_fence(&self.folder, &index, FENCE)?.is_empty() {
            return Ok(());
        }
        let pages = self.pages()?;
        let mut folders: BTreeMap<&str, Vec<String>> = BTreeMap::new();
        for page in
            pages.iter().map(|listed| &listed.page).filter(|page| !page.is(INDEX) && !page.is_in(INBOX))
        {
            let path = page.name();
            let (folder, name) = path.split_once('/').unwrap_or(("", path));
            if fits_a_link(path) && !path.contains(['#', '^', '|']) {
                // Without `./`, Obsidian prefers a note that has this path from the vault's root.
                folders.entry(folder).or_default().push(format!("- [[./{path}|{name}]]"));
            }
        }
        let mut lines = Vec::new();
        for (folder, mut links) in folders {
            if let Some((_, latest)) = JOURNALS.iter().find(|(journal, _)| *journal == folder) {
                links.reverse();
                links.truncate(*latest);
            }
            if !folder.is_empty() {
                lines.extend([String::new(), format!("## {}", inert(folder)), String::new()]);
            }
            lines.extend(links);
        }
        self.write_fenced(&index, FENCE, &lines).map(|_| ())
    }
}
