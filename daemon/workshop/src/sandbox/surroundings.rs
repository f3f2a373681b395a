//! What a command is given: the system's programs, the owner's toolchains, and a home of its own.

use std::env;
use std::ffi::OsString;
use std::fs;
use std::io;
use std::path::{Path, PathBuf};

use super::Reach;
use crate::{Job, Origin, Worktree};

#[rustfmt::skip]
const SYSTEM: &[&str] = &[
    "/usr", "/bin", "/sbin", "/lib", "/lib32", "/lib64", "/opt", "/snap", "/nix/store", "/sys/devices/system/cpu",
    "/System/Library", "/System/Cryptexes", "/Library/Developer", "/Library/Frameworks", "/Library/Java",
    "/Applications/Xcode.app", "/private/var/db/timezone", "/private/var/select",
];
/// How the names in /etc begin that programs need. Others may hold keys.
#[rustfmt::skip]
const IN_ETC: &[&str] = &[
    "alternatives", "fonts", "group", "hosts", "java", "ld.so.", "localtime", "maven", "mime.types", "nsswitch.conf",
    "os-release", "passwd", "perl", "protocols", "python", "services", "timezone",
];
/// In the owner's home. None of them holds a registry's token.
#[rustfmt::skip]
const TOOLCHAINS: &[&str] = &[
    ".cargo/bin", ".cargo/git", ".cargo/registry", ".rustup", ".pyenv", ".nvm", ".volta", ".rbenv", ".asdf",
    ".sdkman/candidates", ".m2/repository", "go/pkg/mod", ".local/lib", ".local/share/mise", ".local/share/uv/python",
];
/// What the owner has installed in their checkout.
const INSTALLED: [&str; 2] = ["node_modules", ".venv"];

pub(crate) struct Surroundings {
    pub reach: Reach,
    pub environment: Vec<(&'static str, OsString)>,
}

impl Surroundings {
    pub fn of(worktree: &Worktree, origin: &Origin, job: &Job) -> io::Result<Self> {
        let (home, temporary) = (worktree.scratch().join("home"), worktree.scratch().join("tmp"));
        let owners_home = env::home_dir().unwrap_or_else(|| "/nonexistent".into());
        let mut toolchains: Vec<PathBuf> = TOOLCHAINS.iter().map(|path| owners_home.join(path)).collect();
        toolchains.extend(cargo_settings(&owners_home).into_iter().chain(job.readable.iter().cloned()));
        toolchains.retain(|path| path.exists() && *path != owners_home);
        let toolchains = outermost(toolchains);
        // Only into a new folder: a command may since have put links of its own there.
        if fs::create_dir(worktree.scratch()).is_ok() {
            [&home, &temporary].into_iter().try_for_each(fs::create_dir)?;
            for (path, within) in
                toolchains.iter().filter_map(|it| Some((it, it.strip_prefix(&owners_home).ok()?)))
            {
                link(path, &home.join(within));
            }
        }
        let installed = INSTALLED.map(|name| origin.0.join(name));
        // Node looks for packages in the folders above.
        link(&installed[0], &worktree.folder().join(INSTALLED[0]));
        let search_path = env::var_os("PATH").unwrap_or_default();
        let programs = [installed[1].join("bin")].into_iter().chain(env::split_paths(&search_path));
        let programs: Vec<PathBuf> =
            programs.filter(|folder| folder.is_absolute() && folder.is_dir()).collect();

        let named = ["RUSTUP_HOME", "JAVA_HOME", "GOROOT"].into_iter();
        let mut environment: Vec<_> = named.filter_map(|name| Some((name, env::var_os(name)?))).collect();
        let editable = editable_installs(&installed[1], origin, worktree);
        let real = |path: &Path| path.canonicalize().unwrap_or_else(|_| path.into());
        let homes = [job.matins_home, &owners_home].map(real);
        let private: Vec<PathBuf> =
            homes.iter().cloned().chain(job.connected.iter().map(|path| real(path))).collect();
        let system = SYSTEM.iter().flat_map(|path| without_private(path.into(), &private));
        let wanted = (system.chain(in_etc()).chain(toolchains).chain(installed))
            .chain(environment.iter().map(|(_, folder)| folder.into()))
            .chain(programs.iter().flat_map(|folder| with_libraries(folder)))
            .chain(borrowed_objects(worktree));
        let mut readable = outermost(wanted.flat_map(|path| without_private(path, &homes)).collect());
        readable.push(worktree.folder().to_owned());

        environment.extend([
            ("PATH", env::join_paths(programs).unwrap_or_default()),
            ("HOME", home.into()),
            ("TMPDIR", temporary.into()),
            ("LANG", "C.UTF-8".into()),
            ("TERM", "dumb".into()),
            ("NO_COLOR", "1".into()),
            ("CARGO_NET_OFFLINE", "true".into()),
            ("GIT_CONFIG_NOSYSTEM", "1".into()),
            ("GIT_OPTIONAL_LOCKS", "0".into()),
        ]);
        environment.extend(editable.map(|folders| ("PYTHONPATH", folders)));
        Ok(Self {
            reach: Reach { readable, writable: vec![worktree.root(), worktree.scratch()] },
            environment,
        })
    }
}

/// The worktree's twins of the folders that `pip install -e` or `uv sync` has put on Python's path.
fn editable_installs(venv: &Path, origin: &Origin, worktree: &Worktree) -> Option<OsString> {
    let entries =
        |folder: PathBuf| folder.read_dir().into_iter().flatten().flatten().map(|entry| entry.path());
    let installed = entries(venv.join("lib")).flat_map(|python| entries(python.join("site-packages")));
    let lists: Vec<String> = installed
        .filter(|file| file.extension() == Some("pth".as_ref()))
        .flat_map(fs::read_to_string)
        .collect();
    let within =
        lists.iter().flat_map(|list| list.lines()).flat_map(|line| Path::new(line).strip_prefix(&origin.0));
    env::join_paths(within.map(|folder| worktree.root().join(folder))).ok().filter(|paths| !paths.is_empty())
}

fn outermost(mut paths: Vec<PathBuf>) -> Vec<PathBuf> {
    paths.sort();
    paths.dedup_by(|inner, outer| inner.starts_with(outer));
    paths
}

fn in_etc() -> impl Iterator<Item = PathBuf> {
    let all = Path::new("/etc").read_dir().into_iter().flatten().flatten();
    let is_needed = |name: OsString| IN_ETC.iter().any(|start| name.to_string_lossy().starts_with(start));
    let certificates = ["/etc/ssl/certs", "/etc/ssl/openssl.cnf"].map(PathBuf::from);
    all.filter(move |entry| is_needed(entry.file_name())).map(|entry| entry.path()).chain(certificates)
}

/// Cargo finds what it has downloaded only by the mirror that is named there.
fn cargo_settings(home: &Path) -> Option<PathBuf> {
    let file = home.join(".cargo/config.toml");
    let text = fs::read_to_string(&file).ok()?.to_lowercase();
    (!["token", "secret", "key", "password", "@"].iter().any(|sign| text.contains(sign))).then_some(file)
}

/// A folder of programs, and what those need beside it.
fn with_libraries(folder: &Path) -> [PathBuf; 2] {
    let beside = match folder.parent() {
        Some(manager) if folder.ends_with("shims") => manager.to_owned(),
        _ => folder.with_file_name("lib"),
    };
    [folder.to_owned(), beside]
}

/// The history of the owner's repository, but not its settings, which may hold a password.
fn borrowed_objects(worktree: &Worktree) -> Vec<PathBuf> {
    let list = fs::read_to_string(worktree.git_dir().join("objects/info/alternates"));
    list.unwrap_or_default().lines().map(PathBuf::from).collect()
}

/// The path, or if it holds a private folder, all else that it holds. Of the first of those no part is given.
fn without_private(path: PathBuf, private: &[PathBuf]) -> Vec<PathBuf> {
    match path.canonicalize() {
        Ok(real) if real.starts_with(&private[0]) || private.contains(&real) => Vec::new(),
        Ok(real) if private.iter().any(|home| home.starts_with(&real)) => {
            let entries = real.read_dir().into_iter().flatten().flatten();
            let inner = entries.map(|entry| entry.path()).filter(|inner| !inner.is_symlink());
            inner.flat_map(|inner| without_private(inner, private)).collect()
        }
        Ok(_) => vec![path],
        Err(_) => Vec::new(),
    }
}

/// A tool that lacks it says so itself.
fn link(target: &Path, at: &Path) {
    #[cfg(unix)]
    if target.exists() {
        let _ = at.parent().map(fs::create_dir_all);
        let _ = std::os::unix::fs::symlink(target, at);
    }
}
