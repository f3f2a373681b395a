//! The same launch, as each system wants it written.

/// No text in it has a double quote or a control character.
pub(super) struct Launch {
    pub program: String,
    pub environment: Vec<(&'static str, String)>,
}

impl Launch {
    /// A clean exit is `matins stop`, and is left alone.
    pub fn systemd_unit(&self) -> String {
        // systemd.syntax(7) and, for "%", systemd.unit(5).
        let quoted = |text: &str| format!("\"{}\"", text.replace('\\', "\\\\").replace('%', "%%"));
        let variable =
            |(name, value): &(_, String)| format!("Environment={}\n", quoted(&format!("{name}={value}")));
        format!(
            "[Unit]\nDescription=Matins\n\n[Service]\nExecStart={} start --foreground --no-open\n{}\
             Restart=on-failure\nRestartSec=10\n\n[Install]\nWantedBy=default.target\n",
            quoted(&self.program),
            self.environment.iter().map(variable).collect::<String>(),
        )
    }

    pub fn launchd_agent(&self, label: &str) -> String {
        let string = |text: &str| {
            format!(
                "<string>{}</string>",
                text.replace('&', "&amp;").replace('<', "&lt;").replace('>', "&gt;")
            )
        };
        let variable = |(name, value): &(_, String)| format!("<key>{name}</key>{}", string(value));
        format!(
            "<?xml version=\"1.0\" encoding=\"UTF-8\"?>\n<plist version=\"1.0\">\n<dict>\n  <key>Label</key>{}\n  \
             <key>ProgramArguments</key><array>{}</array>\n  <key>EnvironmentVariables</key><dict>{}</dict>\n  \
             <key>RunAtLoad</key><true/>\n  <key>KeepAlive</key><dict><key>SuccessfulExit</key><false/></dict>\n\
             </dict>\n</plist>\n",
            string(label),
            [&self.program, "start", "--foreground", "--no-open"].map(string).concat(),
            self.environment.iter().map(variable).collect::<String>(),
        )
    }

    /// A Windows service would need an administrator, and could not read the owner's credentials.
    pub fn windows_script(&self) -> String {
        let literal = |text: &str| text.replace('%', "%%");
        let variable = |(name, value): &(_, String)| format!("set \"{name}={}\"\r\n", literal(value));
        let variables: String = self.environment.iter().map(variable).collect();
        // Code page 65001 is UTF-8, for a user's name in the path.
        format!(
            "@echo off\r\nchcp 65001 >nul\r\n{variables}\"{}\" start --no-open\r\n",
            literal(&self.program)
        )
    }
}

#[cfg(test)]
mod tests {
    use super::Launch;

    fn launch() -> Launch {
        Launch {
            program: "/opt/R&D <100%>/matins".to_owned(),
            environment: vec![("MATINS_HOME", "/h/a b%c".to_owned())],
        }
    }

    #[test]
    fn a_path_stays_one_text_in_a_property_list() {
        let agent = launch().launchd_agent("matins");
        let document = roxmltree::Document::parse(&agent).unwrap();
        let strings: Vec<_> = document
            .descendants()
            .filter(|node| node.has_tag_name("string"))
            .filter_map(|node| node.text())
            .collect();
        assert_eq!(
            strings,
            ["matins", "/opt/R&D <100%>/matins", "start", "--foreground", "--no-open", "/h/a b%c"]
        );
    }

    #[test]
    fn a_path_stays_one_text_in_a_batch_file() {
        let script = launch().windows_script();
        assert!(
            script.ends_with(
                "set \"MATINS_HOME=/h/a b%%c\"\r\n\"/opt/R&D <100%%>/matins\" start --no-open\r\n"
            ),
            "{script}"
        );
    }
}
