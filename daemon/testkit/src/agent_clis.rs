//! The real agent CLIs, which call their makers if they can, and so run where they cannot.

use std::fs;
use std::os::unix::fs::PermissionsExt;
use std::path::{Path, PathBuf};
use std::process::Command;

use tempfile::TempDir;

const INSIDE: &str = "MATINS_TEST_IS_ISOLATED";

pub struct AgentCli {
    pub target: &'static str,
    /// One that the stand-in lists.
    pub model: &'static str,
    prefix: &'static str,
    /// Those that reach only Matins's MCP server, and cannot be taken away.
    own_tools: &'static [&'static str],
}

pub const CLAUDE: AgentCli =
    AgentCli { target: "claude", model: "claude-sonnet-5-5", prefix: "mcp__matins__", own_tools: &[] };
pub const CODEX: AgentCli = AgentCli {
    target: "codex",
    model: "gpt-6.1-terra",
    prefix: "mcp__matins__",
    own_tools: &["list_mcp_resources", "list_mcp_resource_templates", "read_mcp_resource"],
};
pub const GEMINI: AgentCli =
    AgentCli { target: "gemini-cli", model: "gemini-3.8-flash", prefix: "mcp_matins_", own_tools: &[] };
pub const OPENCODE: AgentCli =
    AgentCli { target: "opencode", model: "stand-in", prefix: "matins_", own_tools: &[] };

impl AgentCli {
    /// What its model calls one of Matins's tools.
    pub fn tool(&self, name: &str) -> String {
        format!("{}{name}", self.prefix)
    }

    /// That a request offered these of Matins's tools, and nothing else.
    #[track_caller]
    pub fn assert_offers(&self, offered: &[String], tools: &[&str]) {
        let own = self.own_tools.iter().map(|name| (*name).to_owned());
        let mut lists = [offered.to_vec(), tools.iter().map(|name| self.tool(name)).chain(own).collect()];
        lists.iter_mut().for_each(|list| list.sort());
        assert_eq!(lists[0], lists[1]);
    }
}

pub fn packages() -> PathBuf {
    crate::workspace().join("target/tools/agent-clis/node_modules")
}

/// Runs the calling test again, by itself: with a network of nothing but loopback, a scratch `HOME`
/// and no other environment. `test` must be a closure in the test's own function.
pub fn isolated<Test: FnOnce()>(test: Test) {
    if std::env::var_os(INSIDE).is_some() {
        return test();
    }
    let programs = packages().join(".bin");
    assert!(programs.exists(), "the agent CLIs are not installed; run `cargo xtask test`");
    let name = std::any::type_name::<Test>().trim_end_matches("::{{closure}}").split_once("::").unwrap().1;
    let path = format!("{}:{}:/usr/sbin:/sbin", programs.display(), std::env::var("PATH").unwrap());
    let (home, mut unshare) = (TempDir::new().unwrap(), Command::new("unshare"));
    let is_root = std::os::unix::fs::MetadataExt::uid(&home.path().metadata().unwrap()) == 0;
    unshare.args((!is_root).then_some("--map-root-user"));
    unshare.args(["--net", "sh", "-c", "ip link set lo up && exec \"$@\"", "sh"]);
    unshare.arg(std::env::current_exe().unwrap()).args(["--exact", name]);
    let output =
        unshare.env_clear().env(INSIDE, "1").env("HOME", home.path()).env("PATH", path).output().unwrap();
    let said = String::from_utf8_lossy(&[output.stdout, output.stderr].concat()).into_owned();
    assert!(output.status.success() && said.contains(" 1 passed"), "{said}");
}

/// With the folders above it.
pub fn write(file: &Path, text: &str) {
    fs::create_dir_all(file.parent().unwrap()).unwrap();
    fs::write(file, text).unwrap();
}

/// Makes `file` a program that runs these shell commands and then the real CLI.
pub fn wrap(file: &Path, program: &str, commands: &str) {
    write(
        file,
        &format!(
            "#!/bin/sh\n{commands}\nexec '{}' \"$@\"\n",
            packages().join(".bin").join(program).display()
        ),
    );
    fs::set_permissions(file, fs::Permissions::from_mode(0o755)).unwrap();
}
