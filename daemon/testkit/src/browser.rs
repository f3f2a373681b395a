//! Headless Chromium, used as a person would: by the words on buttons and beside fields.

use std::io::{BufRead, BufReader, Write};
use std::os::unix::fs::MetadataExt;
use std::process::{Child, ChildStdout, Command, Stdio};
use std::time::{Duration, Instant};

use serde_json::{Value, json};
use tempfile::TempDir;

use crate::home::TestHome;

const PATIENCE: Duration = Duration::from_secs(60);

/// Chromium reads the DevTools protocol from descriptor 3 and answers on 4, which takes a shell to arrange.
const LAUNCH: &str =
    r#"exec "$(command -v chromium || command -v chromium-browser)" "$@" 3<&0 4>&1 </dev/null >/dev/null"#;

const FLAGS: [&str; 11] = [
    "--headless",
    "--remote-debugging-pipe",
    "--disable-gpu",
    "--no-first-run",
    "--password-store=basic",
    // The rest keep it on loopback.
    "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1",
    "--no-proxy-server",
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-quic",
    "--disable-sync",
];

/// One tab.
pub struct Browser {
    process: Child,
    answers: BufReader<ChildStdout>,
    session: Option<Value>,
    origin: String,
    _profile: TempDir,
}

impl Browser {
    pub fn start() -> Self {
        let profile = TempDir::new().unwrap();
        let is_root = profile.path().metadata().unwrap().uid() == 0;
        let mut command = Command::new("sh");
        command.args(["-c", LAUNCH, "chromium"]).args(FLAGS).args(is_root.then_some("--no-sandbox"));
        command.arg(format!("--user-data-dir={}", profile.path().display()));
        let mut process =
            command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::null()).spawn().unwrap();
        let answers = BufReader::new(process.stdout.take().unwrap());
        let mut browser = Self { process, answers, session: None, origin: String::new(), _profile: profile };
        let tab = browser.call("Target.createTarget", json!({ "url": "about:blank" }))["targetId"].take();
        let mut attached = browser.call("Target.attachToTarget", json!({ "targetId": tab, "flatten": true }));
        browser.session = Some(attached["sessionId"].take());
        let note_faults = "window.faults = [];
            addEventListener('error', event => faults.push(event.message));
            addEventListener('unhandledrejection', event => faults.push(String(event.reason)));
            addEventListener('securitypolicyviolation', event => faults.push(event.violatedDirective));";
        browser.call("Page.enable", json!({}));
        browser.call("Page.addScriptToEvaluateOnNewDocument", json!({ "source": note_faults }));
        browser
    }

    /// A new one, at the page that the link from `matins open` leads to.
    pub fn signed_in(home: &TestHome) -> Self {
        let mut browser = Self::start();
        browser.origin = format!("http://127.0.0.1:{}", home.port);
        browser.visit(home.ok(&["open", "--print"]).trim());
        browser
    }

    /// Null if the call failed, as one does while the page is being replaced.
    pub fn call(&mut self, method: &str, params: Value) -> Value {
        let mut request = json!({ "id": 1, "method": method, "params": params });
        if let Some(session) = &self.session {
            request["sessionId"] = session.clone();
        }
        let gone = "Chromium has ended or is not installed; run `cargo xtask test`";
        write!(self.process.stdin.as_mut().unwrap(), "{request}\0").expect(gone);
        let messages = (&mut self.answers).split(0);
        let mut messages = messages.map(|bytes| serde_json::from_slice::<Value>(&bytes.unwrap()).unwrap());
        messages.find(|message| message["id"] == 1).expect(gone)["result"].take()
    }

    pub fn evaluate(&mut self, expression: &str) -> Value {
        let params = json!({ "expression": expression, "returnByValue": true, "awaitPromise": true });
        self.call("Runtime.evaluate", params)["result"]["value"].take()
    }

    /// Waits until the expression is true on a page that has loaded.
    #[track_caller]
    pub fn until(&mut self, expression: &str) {
        let (start, probe) =
            (Instant::now(), format!("document.readyState === 'complete' && !!({expression})"));
        while self.evaluate(&probe) != true {
            assert!(
                start.elapsed() < PATIENCE,
                "never true: {expression}\n{}",
                self.evaluate("document.body.innerText")
            );
            std::thread::sleep(Duration::from_millis(20));
        }
    }

    /// A whole address, or a path of the home that it is signed in to.
    #[track_caller]
    pub fn visit(&mut self, address: &str) {
        let url =
            if address.starts_with('/') { format!("{}{address}", self.origin) } else { address.to_owned() };
        self.evaluate("window.isLeft = true");
        self.call("Page.navigate", json!({ "url": url }));
        self.until("!window.isLeft");
    }

    /// Clicks the first visible button, link or summary whose name starts so, and waits for what it does.
    #[track_caller]
    pub fn press(&mut self, name: &str) {
        self.until(&format!(
            "window.found = {}",
            named("button, a, summary, [type=checkbox], [type=radio]", name)
        ));
        self.evaluate(
            "window.isLeft = found.matches('a:not([href^=\"#\"]), [data-leave] button'); found.click()",
        );
        self.until("!window.isLeft && !document.querySelector('[aria-busy]')");
    }

    /// Puts the text into the first visible field whose label starts so.
    #[track_caller]
    pub fn fill(&mut self, label: &str, text: &str) {
        self.until(&format!("window.found = {}", named("input, textarea, select", label)));
        let input = "found.dispatchEvent(new Event('input', { bubbles: true }))";
        self.evaluate(&format!("found.focus(); found.value = {}; {input}", json!(text)));
    }

    #[track_caller]
    pub fn text(&mut self, selector: &str) -> String {
        let text = self.evaluate(&format!("document.querySelector({}).innerText", json!(selector)));
        text.as_str().unwrap_or_else(|| panic!("the page has no {selector}")).to_owned()
    }

    /// Waits until the words are on the page.
    #[track_caller]
    pub fn sees(&mut self, words: &str) {
        self.until(&format!("document.body.innerText.includes({})", json!(words)));
    }

    /// Dark on a phone and light on a desktop: axe-core finds nothing serious, nothing
    /// sticks out at the side, and neither the script nor the content security policy has complained.
    #[track_caller]
    pub fn assert_sound(&mut self) {
        let axe =
            std::fs::read_to_string(crate::workspace().join("dashboard/node_modules/axe-core/axe.min.js"));
        self.evaluate(&axe.expect("axe-core is not installed; run `cargo xtask test`"));
        let findings =
            "axe.run({ preload: false, resultTypes: ['violations'] }).then(({ violations }) => violations
            .filter(rule => ['serious', 'critical'].includes(rule.impact))
            .flatMap(rule => rule.nodes.map(node => `${rule.id}: ${node.html}`))
            .concat(faults, document.documentElement.scrollWidth > innerWidth ? ['too wide'] : [],
                [...document.querySelectorAll('.tabs')].some(it => it.scrollWidth > it.clientWidth) ? ['a tab is cut off'] : []))";
        for (width, scheme) in [(390, "dark"), (1440, "light")] {
            let screen = json!({ "width": width, "height": 900, "deviceScaleFactor": 1, "mobile": false });
            self.call("Emulation.setDeviceMetricsOverride", screen);
            let theme = json!({ "features": [{ "name": "prefers-color-scheme", "value": scheme }] });
            self.call("Emulation.setEmulatedMedia", theme);
            assert_eq!(
                self.evaluate(findings),
                json!([]),
                "{} at {width} px",
                self.evaluate("location.href")
            );
        }
    }
}

/// An expression for the first visible element with that name, one in the page's content before any other.
fn named(selector: &str, name: &str) -> String {
    format!(
        "[document.querySelector('main'), document].flatMap(part => [...part.querySelectorAll({})]).find(it => it.checkVisibility()
            && [it.ariaLabel, it.labels?.[0]?.innerText, it.innerText].some(name => name?.trim().startsWith({})))",
        json!(selector),
        json!(name)
    )
}

impl Drop for Browser {
    fn drop(&mut self) {
        // Waiting closes its input, upon which Chromium quits and takes its children along.
        let _ = self.process.wait();
    }
}
