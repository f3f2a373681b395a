//! A command in a pseudo-terminal of tmux's, which also plays the terminal.

use std::path::PathBuf;
use std::process::Command;
use std::time::{Duration, Instant};

use matins_testkit::home::TestHome;

pub struct Pane(PathBuf);

impl Pane {
    /// When the command has ended, "ended with" and its status are shown.
    pub fn open(home: &TestHome, columns: usize, arguments: &[&str]) -> Self {
        let (pane, matins) =
            (Self(home.scratch().join(format!("tmux-{}", fastrand::u32(..)))), home.command(arguments));
        let mut tmux = pane.tmux();
        tmux.envs(matins.get_envs().filter_map(|(name, value)| Some((name, value?))))
            .current_dir(home.scratch());
        tmux.args(["new-session", "-d", "-x", &columns.to_string(), "-y", "30"]);
        tmux.args(["sh", "-c", "\"$@\"; echo ended with $?; read -r _", "sh"])
            .arg(matins.get_program())
            .args(arguments);
        assert!(tmux.status().unwrap().success());
        pane
    }

    fn tmux(&self) -> Command {
        let mut tmux = Command::new("tmux");
        tmux.env_clear().env("PATH", std::env::var_os("PATH").unwrap()).env("LC_ALL", "C.UTF-8");
        tmux.args(["-f", "/dev/null", "-S"]).arg(&self.0);
        tmux
    }

    pub fn run(&self, arguments: &[&str]) -> String {
        String::from_utf8(self.tmux().args(arguments).output().unwrap().stdout).unwrap()
    }

    /// By tmux's names for them.
    pub fn press(&self, keys: &str) {
        self.run(&["send-keys"].into_iter().chain(keys.split(' ')).collect::<Vec<_>>());
    }

    pub fn write(&self, text: &str) {
        self.run(&["send-keys", "-l", text]);
    }

    pub fn send(&self, text: &str) {
        self.write(text);
        self.press("Enter");
    }

    pub fn screen(&self) -> String {
        self.run(&["capture-pane", "-p"])
    }

    /// The screen, once it has these words, wherever its lines break.
    #[track_caller]
    pub fn sees(&self, words: &str) -> String {
        let squeezed = |text: &str| text.replace([' ', '\n', '┃'], "");
        let start = Instant::now();
        loop {
            let screen = self.screen();
            if squeezed(&screen).contains(&squeezed(words)) {
                return screen;
            }
            assert!(start.elapsed() < Duration::from_secs(60), "no {words:?} in:\n{screen}");
            std::thread::sleep(Duration::from_millis(30));
        }
    }
}

impl Drop for Pane {
    fn drop(&mut self) {
        self.run(&["kill-server"]);
    }
}
