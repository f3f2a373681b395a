//! The programs that tests and benchmarks run, and how to come by them.

use std::path::{Path, PathBuf};
use std::process::Command;

use anyhow::{Context, Result, ensure};

use crate::{is_root, read, run};

pub struct Tool {
    name: &'static str,
    /// Any one of these will do: a name on the PATH, or a full path.
    programs: &'static [&'static str],
    /// In Debian and Ubuntu.
    package: &'static str,
}

const DOVECOT: Tool = Tool { name: "Dovecot 2.3", programs: &["dovecot"], package: "dovecot-imapd" };
const SYNAPSE: &str = "matrix-synapse==1.163.2";
const KILL: Tool = Tool { name: "kill", programs: &["kill"], package: "procps" };

pub const FOR_TESTS: &[Tool] = &[
    DOVECOT,
    KILL,
    Tool {
        name: "Dovecot's submission server",
        programs: &["/usr/lib/dovecot/submission", "/usr/libexec/dovecot/submission"],
        package: "dovecot-submissiond",
    },
    Tool { name: "aiosmtpd", programs: &["aiosmtpd"], package: "python3-aiosmtpd" },
    Tool { name: "Radicale", programs: &["radicale"], package: "radicale" },
    Tool { name: "Chromium", programs: &["chromium", "chromium-browser"], package: "chromium" },
    Tool { name: "npm", programs: &["npm"], package: "npm" },
    Tool { name: "pip", programs: &["pip3"], package: "python3-pip" },
    Tool { name: "git", programs: &["git"], package: "git" },
    Tool { name: "pass", programs: &["pass"], package: "pass" },
    Tool { name: "curl", programs: &["curl"], package: "curl" },
    Tool { name: "eSpeak NG", programs: &["espeak-ng"], package: "espeak-ng" },
    Tool { name: "FFmpeg", programs: &["ffmpeg"], package: "ffmpeg" },
    #[cfg(target_os = "linux")]
    Tool { name: "iproute2", programs: &["ip"], package: "iproute2" },
    Tool { name: "tmux", programs: &["tmux"], package: "tmux" },
    Tool { name: "groff", programs: &["groff"], package: "groff-base" },
    #[cfg(target_os = "linux")]
    Tool { name: "bubblewrap", programs: &["bwrap"], package: "bubblewrap" },
    #[cfg(target_os = "linux")]
    Tool { name: "systemd-analyze", programs: &["systemd-analyze"], package: "systemd" },
    // This package brings the programs without the system bus, which is a service.
    #[cfg(target_os = "linux")]
    Tool { name: "D-Bus", programs: &["dbus-daemon"], package: "dbus-x11" },
    #[cfg(target_os = "linux")]
    Tool { name: "GNOME Keyring", programs: &["gnome-keyring-daemon"], package: "gnome-keyring" },
    #[cfg(target_os = "linux")]
    Tool { name: "dunst", programs: &["dunst"], package: "dunst" },
    #[cfg(target_os = "linux")]
    Tool { name: "Xvfb", programs: &["Xvfb"], package: "xvfb" },
];

pub const FOR_BENCHMARKS: &[Tool] = &[
    DOVECOT,
    KILL,
    Tool { name: "GNU time", programs: &["time"], package: "time" },
    Tool { name: "iproute2", programs: &["ip"], package: "iproute2" },
    Tool { name: "util-linux", programs: &["unshare"], package: "util-linux" },
];

pub const VALGRIND: Tool = Tool { name: "Valgrind", programs: &["valgrind"], package: "valgrind" };

pub const PEERS: &[Tool] = &[
    Tool { name: "isync", programs: &["mbsync"], package: "isync" },
    Tool { name: "mu", programs: &["mu"], package: "maildir-utils" },
];

/// Installs those that are missing, or says how to.
pub fn provide(tools: &[Tool]) -> Result<()> {
    let packages: Vec<_> = missing(tools).map(|tool| tool.package).collect();
    if packages.is_empty() {
        return Ok(());
    }
    ensure!(locate("apt-get").is_ok(), "this system has no apt-get. {}", advice(tools));
    eprintln!("Installing {}", packages.join(", "));
    let shell: &[&str] = if is_root()? { &["sh"] } else { &["sudo", "sh"] };
    let mut install = Command::new(shell[0]);
    install.args(&shell[1..]).args(["-c", include_str!("install.sh"), "install"]).args(packages);
    run(&mut install).with_context(|| format!("the installation failed. {}", advice(tools)))?;
    ensure!(missing(tools).next().is_none(), "the packages lack a program. {}", advice(tools));
    Ok(())
}

/// Installs axe-core, the script's checkers and oauth2-mock-server, unless they are there as the lock files have them.
pub fn provide_from_npm() -> Result<()> {
    for folder in ["dashboard", "daemon/testkit/servers"].map(in_workspace) {
        let changed = |file: &str| folder.join(file).metadata().and_then(|facts| facts.modified()).ok();
        if changed("node_modules/.package-lock.json") < changed("package-lock.json") {
            read(Command::new("npm").args(["ci", "--no-audit", "--no-fund"]).current_dir(&folder))?;
        }
    }
    Ok(())
}

/// Installs what the lock file in daemon/testkit/npm/NAME lists into target/tools/NAME.
pub fn provide_npm_tool(name: &str) -> Result<()> {
    provide_locked(name, &[&["ci"]])
}

/// Their tests need Linux's network namespaces.
pub fn provide_agent_clis() -> Result<()> {
    // These two put their native programs in place. The other scripts would compile what no test uses.
    let steps: [&[&str]; 2] =
        [&["ci", "--ignore-scripts"], &["rebuild", "@anthropic-ai/claude-code", "opencode-ai"]];
    if cfg!(target_os = "linux") { provide_locked("agent-clis", &steps) } else { Ok(()) }
}

fn provide_locked(name: &str, steps: &[&[&str]]) -> Result<()> {
    let (source, folder) =
        (in_workspace("daemon/testkit/npm").join(name), in_workspace("target/tools").join(name));
    // It is written last, and `npm ci` clears its folder first.
    let (lock, mark) = (std::fs::read(source.join("package-lock.json"))?, folder.join("node_modules/.whole"));
    if std::fs::read(&mark).is_ok_and(|installed| installed == lock) {
        return Ok(());
    }
    eprintln!("Installing {name} into {}", folder.display());
    std::fs::create_dir_all(&folder)?;
    for file in ["package.json", "package-lock.json"] {
        std::fs::copy(source.join(file), folder.join(file))?;
    }
    for step in steps {
        read(Command::new("npm").args(*step).args(["--no-audit", "--no-fund"]).current_dir(&folder))?;
    }
    Ok(std::fs::write(mark, lock)?)
}

/// What Debian lacks comes from conda-forge into target/tools, unless it is on the PATH.
pub fn provide_from_conda(program: &str, version: &str) -> Result<PathBuf> {
    let folder = in_workspace("target/tools").join(program);
    let find = || Some(folder.join("bin").join(program)).filter(|own| own.is_file()).or(locate(program).ok());
    if let Some(found) = find() {
        return Ok(found);
    }
    let advice = format!("Put `{program}` {version} on the PATH, or install micromamba, and try again");
    let installer = ["micromamba", "mamba", "conda"].into_iter().find_map(|program| locate(program).ok());
    let mut install =
        Command::new(installer.with_context(|| format!("{program} is not installed. {advice}"))?);
    eprintln!("Installing {program} into {}", folder.display());
    install.args([
        "create",
        "--yes",
        "--quiet",
        "--override-channels",
        "--channel",
        "conda-forge",
        "--prefix",
    ]);
    run(install.arg(&folder).arg([program, version].concat()))
        .with_context(|| format!("the installation failed. {advice}"))?;
    find().with_context(|| format!("the package lacks its program. {advice}"))
}

pub fn in_workspace(path: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("../..").join(path)
}

/// Unpacks OSRM's programs from its makers' wheel. They need no Python, so any version's will do.
pub fn provide_osrm() -> Result<()> {
    let folder = in_workspace("target/tools/osrm");
    if !cfg!(target_os = "linux") || folder.join("osrm/bin/osrm-routed").exists() {
        return Ok(());
    }
    let mut install = Command::new("pip3");
    install.args(["install", "--no-deps", "--only-binary=:all:", "--python-version=3.12", "--target"]);
    read(install.arg(folder).arg("osrm-bindings==26.10.0")).map(drop)
}

/// Installs the Matrix homeserver from its makers' wheel, in an environment of its own.
pub fn provide_synapse() -> Result<()> {
    let folder = in_workspace("target/tools/synapse");
    let mark = folder.join(SYNAPSE);
    if mark.exists() {
        return Ok(());
    }
    eprintln!("Installing Synapse into {}", folder.display());
    // With the system's pip, since Debian packages apart what a venv needs to have its own.
    read(Command::new("python3").args(["-m", "venv", "--without-pip"]).arg(&folder))?;
    let mut install = Command::new("pip3");
    install.arg("--python").arg(folder.join("bin/python"));
    read(install.args(["install", "--only-binary=matrix-synapse", SYNAPSE]))?;
    Ok(std::fs::write(mark, "")?)
}

pub fn provide_whisper() -> Result<()> {
    provide_model("openai/whisper-tiny", &["generation_config.json", "vocab.json"])
}

pub fn provide_embedding_model() -> Result<()> {
    provide_model("intfloat/e5-small-v2", &["vocab.txt"])
}

/// Fetches its shape, its weights, these files, and last of all the hub's list, which marks it as whole.
fn provide_model(model: &str, files: &[&str]) -> Result<()> {
    let folder = in_workspace("target/tools").join(model.rsplit('/').next().unwrap_or(model));
    if folder.join("tree.json").exists() {
        return Ok(());
    }
    let hub = std::env::var("HF_ENDPOINT").unwrap_or_else(|_| "https://huggingface.co".to_owned());
    let mut fetch = Command::new("curl");
    fetch.args([
        "--silent",
        "--show-error",
        "--fail",
        "--fail-early",
        "--location",
        "--retry",
        "3",
        "--create-dirs",
    ]);
    for file in ["config.json", "model.safetensors"].iter().chain(files) {
        fetch.arg("--output").arg(folder.join(file)).arg(format!("{hub}/{model}/resolve/main/{file}"));
    }
    fetch.arg("--output").arg(folder.join("tree.json")).arg(format!("{hub}/api/models/{model}/tree/main"));
    read(&mut fetch).map(drop).with_context(|| format!("cannot download {model}"))
}

/// Looks on the PATH, and in sbin, which an ordinary user's PATH lacks.
pub fn locate(program: &str) -> Result<PathBuf> {
    let path = std::env::var_os("PATH").unwrap_or_default();
    let folders = std::env::split_paths(&path).chain(["/usr/sbin".into()]);
    let found = folders.map(|folder| folder.join(program)).find(|file| file.is_file());
    found.with_context(|| format!("{program} is not installed"))
}

fn missing(tools: &[Tool]) -> impl Iterator<Item = &Tool> {
    tools.iter().filter(|tool| tool.programs.iter().all(|program| locate(program).is_err()))
}

fn advice(tools: &[Tool]) -> String {
    let line = |Tool { name, programs, package }: &Tool| {
        format!("\n  {name}: `{}` (in Debian, the package {package})", programs.join("` or `"))
    };
    format!("Install these and try again:{}", missing(tools).map(line).collect::<String>())
}
