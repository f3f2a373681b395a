//! Which file a link means, by Obsidian's rules. An alias is no target: Obsidian writes `[[Note|Alias]]`.

use std::collections::HashMap;

use crate::page::folded;

pub(crate) struct Resolver {
    /// From the vault's root, folded.
    paths: Vec<String>,
    /// Places in `paths`, by the file's name.
    by_name: HashMap<String, Vec<usize>>,
}

impl Resolver {
    pub fn new<'a>(paths: impl Iterator<Item = &'a str>) -> Self {
        let (paths, mut by_name) = (paths.map(folded).collect::<Vec<_>>(), HashMap::<_, Vec<_>>::new());
        for (place, path) in paths.iter().enumerate() {
            by_name.entry(parts(path).1.to_owned()).or_default().push(place);
        }
        Self { paths, by_name }
    }

    /// The place of the file that `link` means in the note at place `from`.
    pub fn resolve(&self, from: usize, link: &str) -> Option<usize> {
        if link.is_empty() {
            return Some(from);
        }
        let (folder, link) = (parts(&self.paths[from]).0, folded(link));
        let as_written = link.contains('.').then(|| self.find(folder, &link));
        as_written.flatten().or_else(|| self.find(folder, &format!("{link}.md")))
    }

    /// A whole path; else, of the paths that end so, the shortest in the note's own folder, or anywhere.
    fn find(&self, folder: &str, link: &str) -> Option<usize> {
        let namesakes = || self.by_name.get(parts(link).1).into_iter().flatten().copied();
        let exactly = |path: &str| namesakes().find(|place| self.paths[*place] == path);
        if link.starts_with("./") || link.starts_with("../") {
            return exactly(&beside(folder, link)?);
        }
        if let Some(from_root) = link.strip_prefix('/') {
            return exactly(from_root);
        }
        let ends_so =
            |place: &usize| self.paths[*place].strip_suffix(link).is_some_and(|above| above.ends_with('/'));
        let distance = |place: &usize| (!self.paths[*place].starts_with(folder), self.paths[*place].len());
        exactly(link).or_else(|| namesakes().filter(ends_so).min_by_key(distance))
    }
}

/// The folder with its final slash, and the file's name.
pub(crate) fn parts(path: &str) -> (&str, &str) {
    path.split_at(path.rfind('/').map_or(0, |slash| slash + 1))
}

fn beside(folder: &str, link: &str) -> Option<String> {
    let mut steps: Vec<&str> = folder.split_terminator('/').collect();
    for step in link.split('/').filter(|step| *step != ".") {
        match step {
            ".." => steps.truncate(steps.len().checked_sub(1)?),
            step => steps.push(step),
        }
    }
    Some(steps.join("/"))
}
