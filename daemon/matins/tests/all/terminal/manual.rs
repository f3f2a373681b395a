//! Completions and man pages, through the programs that read them.

use std::process::Command;

use crate::talk::assert_has;

#[cfg(unix)]
#[test]
fn bash_completes_commands_options_and_values() {
    let home = crate::home();
    std::fs::write(home.scratch().join("matins.bash"), home.ok(&["completions", "bash"])).unwrap();
    for (line, offered) in
        [("cha", "chat"), ("task rew", "rewind"), ("exec --tier h", "high"), ("connect hoo", "hook")]
    {
        let script = format!(
            ". ./matins.bash; COMP_WORDS=(matins {line}); COMP_CWORD=$((${{#COMP_WORDS[@]}} - 1))
             _matins matins \"${{COMP_WORDS[-1]}}\" \"${{COMP_WORDS[-2]}}\"; echo \"${{COMPREPLY[@]}}\""
        );
        let output = Command::new("bash").args(["-c", &script]).current_dir(home.scratch()).output().unwrap();
        assert_eq!(String::from_utf8_lossy(&output.stdout).trim(), offered);
    }
    for shell in ["zsh", "fish", "powershell"] {
        assert_has(&home.ok(&["completions", shell]), &["output-schema"]);
    }
}

#[cfg(unix)]
#[test]
fn each_command_has_a_man_page() {
    let home = crate::home();
    home.ok(&["man", "pages"]);
    let page = Command::new("groff")
        .args(["-man", "-Tascii", "-P-cbou"])
        .arg(home.scratch().join("pages/matins-task-rewind.1"))
        .output();
    assert_has(
        &String::from_utf8_lossy(&page.unwrap().stdout),
        &["SYNOPSIS", "matins task rewind", "0 is the start"],
    );
    assert_has(&home.ok(&["man"]), &[".TH matins 1", "matins\\-chat"]);
}
