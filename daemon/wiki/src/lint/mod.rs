//! Orphans, broken links and front-matter drift in a folder of notes. It only reads.

mod properties;

use std::collections::{HashMap, HashSet};
use std::fmt;
use std::path::Path;

use matins_domain::text::one_line;
use matins_domain::wiki::{OUTPUTS, RAW};
use matins_domain::{Explain, Result};
use schemars::JsonSchema;
use serde::Serialize;

use self::properties::Shape;
use crate::INDEX;
use crate::folder::{files, is_note, read};
use crate::links::{self, Anchors, Link};
use crate::resolve::{Resolver, parts};

const MOST_THREADS: usize = 4;

#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum Flaw {
    Unreadable,
    BrokenLink,
    FrontMatter,
    Orphan,
}

#[derive(Debug, Clone, PartialEq, Eq, PartialOrd, Ord, Serialize, JsonSchema)]
pub struct Finding {
    pub kind: Flaw,
    /// From the folder that was checked.
    pub file: String,
    pub line: Option<usize>,
    pub text: String,
}

#[derive(Debug, Default, Serialize, JsonSchema)]
pub struct Report {
    /// How many were checked.
    pub notes: usize,
    pub findings: Vec<Finding>,
}

impl fmt::Display for Finding {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        let line = self.line.map(|line| format!(":{line}")).unwrap_or_default();
        write!(formatter, "{}{line}: {}", self.file, self.text)
    }
}

impl Report {
    pub fn summary(&self) -> String {
        let count = |kind| self.findings.iter().filter(|finding| finding.kind == kind).count();
        let [broken, drift, orphans] = [Flaw::BrokenLink, Flaw::FrontMatter, Flaw::Orphan].map(count);
        let unreadable = Some(count(Flaw::Unreadable)).filter(|count| *count > 0);
        format!(
            "Notes: {}. Broken links: {broken}. Front-matter drift: {drift}. Orphans: {orphans}.{}",
            self.notes,
            unreadable.map(|count| format!(" Unreadable: {count}.")).unwrap_or_default()
        )
    }
}

struct Scanned {
    /// Each with the place of the file that it leads to.
    links: Vec<(Link, Option<usize>)>,
    shape: Shape,
}

/// Inside an Obsidian vault, links may lead to and come from the whole of it.
pub fn lint(folder: &Path) -> Result<Report> {
    let folder = folder.canonicalize().or_fix(format_args!("cannot open {}", folder.display()))?;
    folder.read_dir().or_fix(format_args!("cannot open {}", folder.display()))?;
    let root = folder.ancestors().find(|above| above.join(".obsidian").is_dir()).unwrap_or(&folder);
    let prefix: String =
        folder.iter().skip(root.iter().count()).map(|part| format!("{}/", part.display())).collect();
    let paths = files(root, "")?;
    let scanned = scan(root, &paths);

    let (mut report, mut shapes) = (Report::default(), Vec::new());
    let (mut linked, mut anchors) = (HashSet::new(), HashMap::new());
    let own_key = |place: usize| paths[place].strip_prefix(&prefix).filter(|key| !is_template(key));
    let mut find = |kind, file: &str, line, text| {
        report.findings.push(Finding { kind, file: file.to_owned(), line, text })
    };
    for (place, outcome) in &scanned {
        let key = own_key(*place);
        let Scanned { links, shape } = match outcome {
            Ok(scanned) => scanned,
            Err(failure) => {
                key.into_iter().for_each(|key| find(Flaw::Unreadable, key, None, failure.cause.clone()));
                continue;
            }
        };
        // The index lists every article, so it would hide every orphan.
        let targets = links.iter().filter_map(|(_, target)| *target);
        linked.extend(targets.filter(|target| target != place && key != Some(INDEX)));
        let Some(key) = key else { continue };
        shapes.push((key, shape));
        for (link, target) in links {
            let fault = match *target {
                None => "leads to no file",
                Some(target) if link.anchor.is_empty() || !is_note(&paths[target]) => continue,
                Some(target) => {
                    let load = || read(&root.join(&paths[target]), "").ok().map(|page| Anchors::of(&page));
                    match anchors.entry(target).or_insert_with(load) {
                        Some(known) if !known.has(&link.anchor) => "leads to no such heading or block",
                        _ => continue,
                    }
                }
            };
            find(
                Flaw::BrokenLink,
                key,
                Some(link.line),
                format!("[[{}]] {fault}", one_line(&link.to_string(), 200)),
            );
        }
    }
    let own: Vec<(usize, &str)> =
        scanned.iter().filter_map(|(place, _)| Some((*place, own_key(*place)?))).collect();
    for (_, key) in own.iter().filter(|(place, key)| !linked.contains(place) && wants_links(key)) {
        find(Flaw::Orphan, key, None, "no other note links to it".to_owned());
    }
    properties::drift(&shapes, |key, text| find(Flaw::FrontMatter, key, None, text));
    report.notes = own.len();
    report.findings.sort_unstable();
    Ok(report)
}

/// Every note by its place among the paths.
fn scan(root: &Path, paths: &[String]) -> Vec<(usize, Result<Scanned>)> {
    let resolver = Resolver::new(paths.iter().map(String::as_str));
    let one = |place: usize| {
        let page = read(&root.join(&paths[place]), &paths[place])?;
        let mut links = links::in_body(&page);
        let shape = Shape::of(&page, |value| links::in_property(&page, value, &mut links));
        let resolved = |link: Link| {
            let target = resolver.resolve(place, &link.path);
            (link, target)
        };
        Ok(Scanned { links: links.into_iter().map(resolved).collect(), shape })
    };
    let notes: Vec<usize> = (0..paths.len()).filter(|place| is_note(&paths[*place])).collect();
    let threads = std::thread::available_parallelism().map_or(1, |cores| cores.get().min(MOST_THREADS));
    // Threads of its own, since a pool would stay in the idle daemon.
    std::thread::scope(|scope| {
        let work = |share: &[usize]| share.iter().map(|place| (*place, one(*place))).collect::<Vec<_>>();
        let shares = notes.chunks(notes.len().div_ceil(threads).max(1));
        let running: Vec<_> = shares.map(|share| scope.spawn(move || work(share))).collect();
        let ended = running.into_iter().map(|thread| thread.join());
        ended.flat_map(|ended| ended.unwrap_or_else(|panic| std::panic::resume_unwind(panic))).collect()
    })
}

/// A template's links and values are placeholders.
fn is_template(key: &str) -> bool {
    let mut folders =
        parts(key).0.split('/').map(|name| name.trim_start_matches(|c: char| !c.is_alphabetic()));
    folders.any(|name| name.eq_ignore_ascii_case("templates"))
}

fn wants_links(key: &str) -> bool {
    key != INDEX && !key.split_once('/').is_some_and(|(top, _)| [RAW, OUTPUTS].contains(&top))
}
