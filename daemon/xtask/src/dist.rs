//! `cargo xtask dist`: the release archive for this machine's system.

use std::collections::{BTreeMap, BTreeSet};
use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;

use anyhow::{Context, Result, bail, ensure};
use serde_json::Value;

use crate::tools::in_workspace;
use crate::{cargo, read, run};

/// With every optional part.
const PACKAGE: [&str; 4] = ["--locked", "--package", "matins", "--all-features"];
const COMPLETIONS: [(&str, &str); 3] = [("bash", "matins.bash"), ("fish", "matins.fish"), ("zsh", "_matins")];

/// Returns the archive.
pub fn make(arguments: &[String]) -> Result<PathBuf> {
    let (mut binary, mut folder) = (None, None);
    for option in arguments.chunks(2) {
        match option {
            [name, path] if name == "--binary" => binary = Some(PathBuf::from(path)),
            [name, path] if name == "--out" => folder = Some(PathBuf::from(path)),
            _ => bail!("dist takes --binary FILE and --out FOLDER, not \"{}\"", option.join(" ")),
        }
    }
    let host = read(Command::new("rustc").args(["--print", "host-tuple"]))?.trim().to_owned();
    let metadata = read(cargo("metadata").args([
        "--locked",
        "--all-features",
        "--format-version=1",
        "--filter-platform",
        &host,
    ]))?;
    let metadata: Value = serde_json::from_str(&metadata)?;
    let target = Path::new(metadata["target_directory"].as_str().context("cargo names no target folder")?);
    let binary = match binary {
        Some(binary) => binary,
        None => run(cargo("build").arg("--release").args(PACKAGE)).map(|()| target.join("release/matins"))?,
    };

    let folder = std::path::absolute(folder.unwrap_or_else(|| target.join("dist")))?;
    let name = format!("matins-{}-{host}", env!("CARGO_PKG_VERSION"));
    fs::create_dir_all(&folder)?;
    let stage = tempfile::tempdir_in(&folder)?;
    let content = stage.path().join(&name);
    fs::create_dir(&content)?;
    fs::copy(&binary, content.join("matins")).with_context(|| format!("cannot copy {}", binary.display()))?;
    let documents = ["README.md", "CHANGELOG.md", "LICENSE", "docs"].map(in_workspace);
    run(Command::new("cp").arg("-R").args(documents).arg(&content))?;
    fs::write(content.join("THIRD-PARTY.txt"), notices(&metadata)?)?;
    add_generated(&content, stage.path())?;

    let archive = format!("{name}.tar.gz");
    run(Command::new("tar").args(["-czf", &archive, &name]).current_dir(&stage))?;
    fs::rename(stage.path().join(&archive), folder.join(&archive))?;
    Ok(folder.join(archive))
}

/// By the packed program itself, which so also shows that it runs away from the checkout.
fn add_generated(content: &Path, scratch: &Path) -> Result<()> {
    let matins = |arguments: &[&str]| {
        let mut command = Command::new(content.join("matins"));
        command.args(arguments).current_dir(content).env_clear().env("HOME", scratch);
        read(command.envs(std::env::var_os("PATH").map(|path| ("PATH", path))))
    };
    ensure!(!matins(&["demo"])?.is_empty(), "`matins demo` printed nothing");
    fs::create_dir(content.join("completions"))?;
    for (shell, file) in COMPLETIONS {
        fs::write(content.join("completions").join(file), matins(&["completions", shell])?)?;
    }
    fs::create_dir(content.join("man"))?;
    matins(&["man", "man"]).map(drop)
}

/// The licence of every crate in the program, and each of their notices once.
fn notices(metadata: &Value) -> Result<String> {
    let tree = read(cargo("tree").args(PACKAGE).args(["--edges=normal,no-proc-macro", "--prefix=none"]))?;
    let linked: BTreeSet<_> = tree.lines().map(|line| line.trim_end_matches(" (*)")).collect();
    let (mut list, mut texts) = (String::new(), BTreeMap::<String, Vec<String>>::new());
    for package in metadata["packages"].as_array().context("cargo lists no packages")? {
        let field = |name: &str| package[name].as_str().unwrap_or_default();
        let name = format!("{} v{}", field("name"), field("version"));
        if !linked.contains(name.as_str()) {
            continue;
        }
        list += &format!("{name}  {}  {}\n", field("license"), field("repository"));
        for file in Path::new(field("manifest_path")).with_file_name(".").read_dir()? {
            let file = file?;
            let shouted = file.file_name().to_string_lossy().to_uppercase();
            if ["LICEN", "COPYING", "NOTICE"].iter().any(|start| shouted.starts_with(start))
                && let Ok(text) = fs::read_to_string(file.path())
            {
                texts.entry(text).or_default().push(name.clone());
            }
        }
    }
    let texts: String =
        texts.iter().map(|(text, crates)| format!("\n==== {}\n\n{text}", crates.join(", "))).collect();
    Ok(format!("Matins contains these crates. Their notices follow.\n\n{list}{texts}"))
}
