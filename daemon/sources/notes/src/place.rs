//! Works out where a note goes, and refuses any place that is not for notes. It writes nothing.

use std::path::{Component, Path, PathBuf};

use matins_domain::text::{head, is_invisible};
use matins_domain::{Explain, Failure, NotePlace, NoteWish, Result, WhichNote};

use crate::daily::Daily;
use crate::links::Links;
use crate::vault::Vault;
use crate::{note, scan};

/// What Windows or Obsidian's links forbid, and the mark of code, which plugins run.
const FORBIDDEN: &str = "/\\:*?\"<>|#^[]`";
/// In bytes. It leaves room within the usual 255 for the name of a file that is being replaced.
const LONGEST_NAME: usize = 180;

pub fn place(root: &Path, wish: &NoteWish) -> Result<NotePlace> {
    let vault = Vault::around(root);
    let (top, vault) = (vault.as_ref().map_or(root, |vault| &vault.root), vault.as_ref());
    let settings = vault.map(|vault| vault.settings("app.json")).transpose()?.unwrap_or_default();
    let is_own = |path: &Path| confine(root, vault, path).is_ok();
    let links = Links::of(top, &is_own);
    let (path, opening, words) = match &wish.note {
        WhichNote::New { title, folder } => {
            let usual =
                settings["newFileFolderPath"].as_str().filter(|_| settings["newFileLocation"] == "folder");
            let usual =
                usual.map(|usual| top.join(usual.trim_matches('/'))).filter(|usual| usual.starts_with(root));
            let folder = folder.as_deref().map(subfolder).transpose()?.map(|folder| root.join(folder));
            let name = file_name(title)?;
            let path = folder.or(usual).unwrap_or_else(|| root.to_owned()).join(format!("{name}.md"));
            // In a vault, a second note of the same name would draw the links to the first.
            let is_twin = |twin: &PathBuf| vault.is_some() && is_own(twin) || twin.parent() == path.parent();
            if let Some(twin) = links.matching(&name).into_iter().map(|twin| links.file(twin)).find(is_twin) {
                let twin = twin.strip_prefix(root).unwrap_or(&twin).display();
                return Err(Failure::rephrase(format_args!("there is a note \"{twin}\" already"))
                    .with_fix("Choose another title."));
            }
            (path, String::new(), format!("{title}\n{}", wish.text))
        }
        WhichNote::Daily(day) => {
            let daily = Daily::of(vault)?;
            let path = top.join(daily.path(*day));
            let template = daily.template.as_ref().filter(|_| !path.exists());
            let template = template.map(|name| read_template(&links, name)).transpose()?;
            (path, daily.fill(&template.unwrap_or_default(), *day), wish.text.clone())
        }
    };
    let key = confine(root, vault, &path)?;
    let write = |note| links.write(note, &path, &settings);
    let mut named = wish.links.iter().map(|name| links.find(name).map(write)).collect::<Result<Vec<_>>>()?;
    named.dedup();
    let mentioned = links.mentioned(&words).into_iter().filter(|note| links.file(note) != path);
    let mentioned = mentioned.map(write).filter(|link| !named.contains(link)).collect();
    Ok(NotePlace { unresolved: links.unresolved(&wish.text), links: named, mentioned, opening, key, path })
}

/// The key of a path at which a scan would find a note.
fn confine(root: &Path, vault: Option<&Vault>, path: &Path) -> Result<String> {
    let key = path.strip_prefix(root).unwrap_or(path);
    let refuse =
        |why: &str| Err(Failure::rephrase(format_args!("no note can go to \"{}\": {why}", key.display())));
    if !key.components().all(|part| matches!(part, Component::Normal(_))) {
        return refuse("that is outside the connected folder");
    }
    if path.ancestors().any(scan::is_memory) {
        return refuse("that is Matins's memory");
    }
    if path.ancestors().any(scan::is_of_a_wiki) {
        return refuse("that is part of a wiki");
    }
    for step in path.ancestors().take_while(|step| *step != root) {
        if step.is_symlink() {
            return refuse("the way there is a symbolic link");
        }
        if scan::is_ignored_name(&step.file_name().unwrap_or_default().to_string_lossy())
            || vault.is_some_and(|vault| vault.is_template(step))
        {
            return refuse("that is hidden, a template or a conflict copy");
        }
    }
    Ok(key.display().to_string())
}

fn read_template(links: &Links, name: &str) -> Result<String> {
    let missing = || {
        Failure::fix(format_args!("the daily note's template \"{name}\" is missing"))
            .with_fix("Choose another in Obsidian's settings for daily notes.")
    };
    let template = links.matching(name).pop().ok_or_else(missing)?;
    note::read(&links.file(template)).or_fix(format_args!("cannot read the template \"{name}\""))
}

/// The title, as a name that every system takes and Obsidian can link to.
fn file_name(title: &str) -> Result<String> {
    let title = title.trim();
    let visible = title.strip_suffix(".md").unwrap_or(title).replace(is_invisible, "").replace("%%", "%");
    let words = visible.split(|c: char| c.is_whitespace() || FORBIDDEN.contains(c));
    let words = words.filter(|word| !word.is_empty()).collect::<Vec<_>>().join(" ");
    let name = head(words.trim_start_matches(['.', ' ']), LONGEST_NAME).trim_end_matches(['.', ' ']);
    let stem = name.split('.').next().unwrap_or_default().to_uppercase();
    let is_port =
        ["COM", "LPT"].iter().any(|port| stem.strip_prefix(port).is_some_and(|n| n.parse::<u8>().is_ok()));
    if name.is_empty() || is_port || ["CON", "PRN", "AUX", "NUL"].contains(&stem.as_str()) {
        return Err(Failure::rephrase(format_args!("\"{title}\" cannot be the name of a note")));
    }
    Ok(name.to_owned())
}

fn subfolder(typed: &str) -> Result<PathBuf> {
    let parts = typed.split(['/', '\\']).map(str::trim).filter(|part| !["", "."].contains(part));
    let check = |part| match file_name(part) {
        Ok(name) if name == part => Ok(name),
        _ => Err(Failure::rephrase(format_args!("\"{typed}\" cannot be a folder for notes"))
            .with_fix("Name one inside the connected folder, such as Projects/Garden.")),
    };
    parts.map(check).collect()
}
