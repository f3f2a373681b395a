//! Seeded runs of hand edits and agent edits, in turn and at once, that must lose no line of the owner's.

use std::fs::{self, File};
use std::io::Write;
use std::path::Path;
use std::sync::atomic::{AtomicBool, Ordering};
use std::thread;
use std::time::{Duration, Instant};

use fastrand::Rng;
use matins_domain::Result;
use matins_memory::{Page, Patch};

use crate::{Folder, NOTE, SAVES, page, plan};

const SEEDS: u64 = 32;
const STEPS: usize = 70;
/// In each line that the owner typed or changed, and in no other.
const OWNED: &str = "owner";
const CLUTTER: [&str; 8] = ["", "## A", "### b", "---", "```", "<!-- open", "-->", "- twin"];

#[test]
fn no_line_of_the_owners_is_lost() {
    thread::scope(|scope| (0..SEEDS).for_each(|seed| drop(scope.spawn(move || run(seed)))));
}

fn run(seed: u64) {
    let folder = Folder::new();
    let mut random = Rng::with_seed(seed);
    let page = page(if seed.is_multiple_of(4) { "today" } else { NOTE });
    let path = folder.memory.path(&page);
    let mut owner = Owner { random: random.fork(), lines: Vec::new() };
    let mut agent =
        Agent { random: random.fork(), folder: &folder, page, patches: Vec::new(), seen: Vec::new() };
    for step in 0..STEPS {
        let before = read(&path);
        match random.u8(0..6) {
            0 => fs::write(&path, owner.edit(&before, step)).unwrap(),
            1 => save_by_renaming(&path, &owner.edit(&before, step)),
            2 | 3 => {
                if let Some(patch) = agent.act(&before, step) {
                    let accounted =
                        |text: &str, changed: Vec<&str>| sorted(lines_of(text).into_iter().chain(changed));
                    let (was, is) =
                        (accounted(&before, patch.added()), accounted(&read(&path), patch.removed()));
                    assert_eq!(was, is, "seed {seed}, step {step}: the patch is not what happened");
                }
            }
            _ => race(&path, &owner.edit(&before, step), &mut random, || drop(agent.act(&before, step))),
        }
        let after = read(&path);
        let lost: Vec<_> =
            owner.lines.iter().filter(|line| !lines_of(&after).contains(&line.as_str())).collect();
        let is_revived = |line: &&str| line.contains(OWNED) && !owner.lines.iter().any(|own| own == line);
        assert_eq!(lines_of(&after).into_iter().find(is_revived), None, "seed {seed}, step {step}: revived");
        assert!(lost.is_empty(), "seed {seed}, step {step}: lost {lost:?} between\n{before}\nand\n{after}");
    }
    assert!(owner.lines.len() > 3 && agent.patches.len() > 3, "seed {seed} tried too little");
}

struct Owner {
    random: Rng,
    /// Those that must be in the file.
    lines: Vec<String>,
}

impl Owner {
    fn edit(&mut self, text: &str, step: usize) -> String {
        let mut lines: Vec<String> = lines_of(text).into_iter().map(str::to_owned).collect();
        let at = self.random.usize(0..=lines.len());
        match self.random.u8(0..10) {
            0 if at < lines.len() => drop(lines.remove(at)),
            1 => lines.rotate_left(at),
            2 => lines.insert(at, self.random.choice(CLUTTER).unwrap().to_owned()),
            3..=5 if lines.get(at).is_some_and(|line| line.starts_with("- ")) => {
                lines[at] = format!("{} ({OWNED} {step})", lines[at].replace("[ ]", "[x]"));
            }
            _ => lines.insert(at, format!("- {OWNED} {step}")),
        }
        self.lines = lines.iter().filter(|line| line.contains(OWNED)).cloned().collect();
        self.random.choice(SAVES).unwrap()(&(lines.join("\n") + "\n"))
    }
}

struct Agent<'a> {
    random: Rng,
    folder: &'a Folder,
    page: Page,
    patches: Vec<Patch>,
    /// It acts on versions that may be out of date.
    seen: Vec<String>,
}

impl Agent<'_> {
    /// `None` if the edit was refused, or gives no patch.
    fn act(&mut self, text: &str, step: usize) -> Option<Patch> {
        self.seen.push(text.to_owned());
        let outcome = self.attempt(step);
        matins_memory::file::settle();
        let patch = outcome?.ok()?;
        self.patches.extend((!patch.is_empty()).then(|| patch.clone()));
        Some(patch)
    }

    fn attempt(&mut self, step: usize) -> Option<Result<Patch>> {
        let Self { random, folder: Folder { memory, .. }, page, patches, seen } = self;
        let seen = &seen[seen.len().saturating_sub(random.usize(1..4))];
        let is_ours = |line: &&str| line.starts_with("- ") && !line.contains(OWNED);
        let ours: Vec<&str> = lines_of(seen).into_iter().filter(is_ours).collect();
        let old = random.choice(ours).unwrap_or("- twin");
        let new = format!("- [ ] agent {step}");
        let mut generated: Vec<String> =
            (0..5).filter(|_| random.bool()).map(|n| format!("- [ ] part {n}")).collect();
        random.shuffle(&mut generated);
        Some(match random.u8(0..12) {
            0..=2 => {
                memory.append(page, random.choice([None, Some("a"), Some("B")])?, &[new, "- twin".to_owned()])
            }
            3 => memory.replace(page, old, random.bool().then_some(&new)),
            4 => memory.remove_where(page, &|line| line.trim() == old),
            5 | 6 if page.starts_sessions() => {
                let loops: Vec<&str> = generated.iter().map(String::as_str).collect();
                return memory.write_plan(&plan(5, &[&new], &loops)).err().map(Err);
            }
            5..=7 => memory.write_fenced(page, random.choice(["one", "two"])?, &generated),
            8 => {
                let mut wanted: Vec<&str> = lines_of(seen).into_iter().filter(|line| *line != old).collect();
                wanted.push(&new);
                let turn = random.usize(0..wanted.len());
                wanted.rotate_left(turn);
                memory.restore(page, seen, &wanted.join("\n"))
            }
            _ => memory.apply(&random.choice(patches.iter())?.inverse()),
        })
    }
}

/// Saves the text from another thread while the agent writes.
fn race(path: &Path, text: &str, random: &mut Rng, act: impl FnOnce()) {
    let delay = Duration::from_micros(random.u64(0..4000));
    // An editor that saves in place has opened the file, and writes early or just after the exchange.
    let opened = File::options().write(true).open(path).ok().filter(|_| random.u8(0..3) > 0);
    let is_early = random.bool();
    let (original, acted) = (read(path), AtomicBool::new(false));
    let mut unexchanged_at = Instant::now();
    let was_in_time = thread::scope(|scope| {
        let editor = scope.spawn(|| {
            thread::sleep(delay);
            let Some(mut file) = opened else {
                save_by_renaming(path, text);
                return true;
            };
            while let now = Instant::now()
                && read(path) == original
            {
                unexchanged_at = now;
                if is_early || acted.load(Ordering::Relaxed) {
                    break;
                }
                thread::sleep(Duration::from_millis(2));
            }
            file.set_len(0).and_then(|()| file.write_all(text.as_bytes())).unwrap();
            unexchanged_at.elapsed() < Duration::from_millis(50)
        });
        act();
        acted.store(true, Ordering::Relaxed);
        editor.join().unwrap()
    });
    // A busy machine held the editor up for longer than the writer promises to wait.
    if !was_in_time {
        save_by_renaming(path, text);
    }
}

fn save_by_renaming(path: &Path, text: &str) {
    let draft = path.with_extension("tmp");
    fs::write(&draft, text).and_then(|()| fs::rename(draft, path)).unwrap();
}

fn read(path: &Path) -> String {
    fs::read_to_string(path).unwrap_or_default()
}

fn lines_of(text: &str) -> Vec<&str> {
    text.trim_start_matches('\u{feff}').lines().collect()
}

fn sorted<'a>(lines: impl Iterator<Item = &'a str>) -> Vec<String> {
    let mut lines: Vec<String> = lines.filter(|line| !line.is_empty()).map(str::to_owned).collect();
    lines.sort();
    lines
}
