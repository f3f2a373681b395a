use base64::prelude::{BASE64_URL_SAFE_NO_PAD, Engine};
use matins_backends::ConnectorIntegration;
use matins_domain::{Called, Connection, Integration, Port, Remedy, Setup, Tier};
use matins_testkit::agent_clis::{isolated, wrap, write};
use matins_testkit::claude_account::StandInAccount;
use matins_testkit::dialog::ScriptedDialog;
use matins_testkit::loopback::{Loopback, json_response};
use serde_json::{Value, json};

use super::{MODELS, block_on, home, open};

/// With a program of its own, which these shell commands come before.
fn wrapped(kind: &str, mut settings: Value, program: &str, commands: &str) -> Connection {
    wrap(&home().join(program), program, commands);
    settings["program"] = json!(home().join(program));
    Connection::new("it", kind, &settings, None).unwrap()
}

fn as_model(target: &str, model: &str) -> Value {
    json!({ "target": target, "lite": model, "medium": model, "high": model })
}

fn leading_to(account: &StandInAccount) -> String {
    account.variables(&home()).map(|(name, value)| format!("export {name}='{value}'\n")).concat()
}

fn connect(target: &str) -> matins_domain::Result<Connection> {
    block_on(
        MODELS.connect(
            &Setup { target: target.to_owned(), ..Setup::default() },
            &mut ScriptedDialog::default(),
        ),
    )
}

#[test]
fn one_that_is_not_signed_in_is_refused_with_what_to_run() {
    isolated(|| {
        for (target, command) in
            [("Claude Code", "`claude auth login`"), ("codex", "`codex login`"), ("gemini-cli", "`gemini`")]
        {
            let failure = connect(target).unwrap_err();
            assert_eq!(failure.remedy, Remedy::SignIn, "{failure}");
            assert!(failure.fix.unwrap().contains(command));
        }
        // It has free models that need no sign-in, and none of them is chosen unasked.
        assert_eq!(connect("opencode").unwrap_err().cause, "OpenCode has no usual model");
    });
}

#[test]
fn a_subscription_has_no_price_and_its_end_is_noticed() {
    isolated(|| {
        let (account, file) = (StandInAccount::start(), home().join(".claude/.credentials.json"));
        write(&file, &StandInAccount::credentials("token", false));
        let backend = open(&connect("claude").unwrap());
        assert_eq!((backend.model_for(Tier::Lite), backend.price("haiku")), ("haiku".to_owned(), None));
        assert!(block_on(backend.models()).unwrap().unwrap().iter().any(|model| model.id == "sonnet"));

        write(&file, &StandInAccount::credentials("token", true));
        let connection = wrapped("model", as_model("claude", "haiku"), "claude", &leading_to(&account));
        assert_eq!(block_on(MODELS.check(&connection)).unwrap_err().remedy, Remedy::SignIn);
        assert!(account.received().iter().all(|request| request.uri.path() != "/v1/messages"));
    });
}

#[test]
fn codex_refreshes_the_owners_own_sign_in_or_says_that_it_cannot() {
    isolated(|| {
        let token = |expiry: u64| {
            let account = json!({ "chatgpt_plan_type": "plus", "chatgpt_account_id": "one" });
            let claims = json!({ "exp": expiry, "https://api.openai.com/auth": account });
            format!("e30.{}.x", BASE64_URL_SAFE_NO_PAD.encode(claims.to_string()))
        };
        let tokens = move |expiry, refresh: &str| json!({ "id_token": token(expiry), "access_token": token(expiry), "refresh_token": refresh, "account_id": "one" });
        let issuer = Loopback::start(move |request| {
            Some(match request.body.contains("good") {
                _ if !request.body.contains("refresh_token") => json_response(404, json!({})),
                true => json_response(200, tokens(4_102_444_800, "rotated")),
                false => json_response(401, json!({ "error": { "code": "refresh_token_expired" } })),
            })
        });
        write(&home().join(".codex/config.toml"), &format!("chatgpt_base_url = '{}'", issuer.url()));
        let commands = format!("export CODEX_REFRESH_TOKEN_URL_OVERRIDE={}", issuer.url());
        let (connection, file) = (
            wrapped("model", as_model("codex", "gpt-6-luna"), "codex", &commands),
            home().join(".codex/auth.json"),
        );
        let check_with = |refresh| {
            let sign_in = json!({ "auth_mode": "chatgpt", "tokens": tokens(1, refresh), "last_refresh": "2020-01-01T00:00:00Z" });
            write(&file, &sign_in.to_string());
            block_on(MODELS.check(&connection)).err().map(|failure| failure.remedy)
        };
        assert_eq!(check_with("spent"), Some(Remedy::SignIn));
        // ChatGPT itself serves nothing here, which is no reason to sign in again.
        assert_ne!(check_with("good"), Some(Remedy::SignIn));
        assert!(std::fs::read_to_string(&file).unwrap().contains("rotated"));
    });
}

#[test]
fn a_claude_connector_makes_the_one_call_and_asks_no_model() {
    isolated(|| {
        let (account, connectors) = (StandInAccount::start(), ConnectorIntegration { folder: MODELS.folder });
        let named = |name: &str| {
            wrapped("claude-connector", json!({ "target": name }), "claude", &leading_to(&account))
        };
        let check = |name| block_on(connectors.check(&named(name))).unwrap_err();
        assert_eq!(check("Gmail").remedy, Remedy::SignIn);
        write(&home().join(".claude/.credentials.json"), &StandInAccount::credentials("token", false));
        assert_eq!(check("Gmail").cause, "your Claude account has no connector Gmail, only Google Calendar");

        let Port::Tools(server) = connectors.open(&named("google calendar")).unwrap() else {
            panic!("not a server")
        };
        let mut tools: Vec<_> =
            block_on(server.tools()).unwrap().into_iter().map(|it| (it.name, it.claims_read_only)).collect();
        tools.sort();
        assert_eq!(tools, [("delete_event".to_owned(), false), ("list_events".to_owned(), true)]);
        // Far more than Claude Code would show a model.
        let arguments = json!({ "query": "@/etc/hostname ".repeat(20_000) });
        let Called::Answered(output) = block_on(server.call("list_events", &arguments)).unwrap() else {
            panic!("no answer")
        };
        let echo = arguments.to_string();
        assert!(!output.is_error && output.text == echo, "{:.600}", output.text);
        let failed = block_on(server.call("list_events", &json!({ "fails": true }))).unwrap();
        assert!(!matches!(&failed, Called::Answered(output) if !output.is_error), "{failed:?}");
        assert!(block_on(server.call("send_mail", &arguments)).is_err());

        let received = account.received();
        let calls =
            received.iter().map(|request| request.json()).filter(|body| body["method"] == "tools/call");
        assert_eq!(calls.map(|call| call["params"]["name"].clone()).collect::<Vec<_>>(), ["list_events"; 2]);
        assert!(received.iter().all(|request| request.uri.path() != "/v1/messages"));
    });
}
