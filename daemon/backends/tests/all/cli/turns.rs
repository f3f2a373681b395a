use std::sync::Mutex;
use std::time::Duration;

use matins_domain::{Backend, Completion, Id, Image, Remedy, ToolCall, ToolResult, Turn, Usage};
use matins_testkit::agent_clis::{AgentCli, CLAUDE, CODEX, GEMINI, OPENCODE, isolated, write};
use matins_testkit::files::files_in;
use matins_testkit::model::{Answer, Asked, StandInModel};
use serde_json::json;

use super::{block_on, connect, home, open, request, runs};

const LONG_NAME: &str = "a_server_with_a_long_name__and_a_tool_with_a_longer_one_still";
/// One pixel.
const PNG: &[u8] = b"\x89PNG\r\n\x1a\n\0\0\0\rIHDR\0\0\0\x01\0\0\0\x01\x08\x06\0\0\0\x1f\x15\xc4\x89\0\0\0\rIDATx\xdac\xfc\xcf\xc0P\x0f\0\x04\x85\x01\x80\x84\xa9\x8c!\0\0\0\0IEND\xaeB`\x82";

macro_rules! for_each_cli {
    ($($name:ident: $cli:ident),*) => {$(
        #[test]
        fn $name() {
            isolated(|| block_on(serves_as_a_model(&$cli)));
        }
    )*};
}

for_each_cli!(claude: CLAUDE, codex: CODEX, gemini: GEMINI, opencode: OPENCODE);

fn script(cli: &AgentCli, asked: &Asked) -> Answer {
    let status = asked.last_user.split_once("Fail with ").and_then(|(_, rest)| rest.get(..3)?.parse().ok());
    if let Some(status) = status {
        return Answer::Error {
            status,
            message: "No.".to_owned(),
            retry_after: (status == 429).then_some(40),
        };
    }
    if !asked.last_user.trim_end().ends_with("Look for both") || !asked.new_results.is_empty() {
        return Answer::text("There are two of them.");
    }
    let long = asked.tools.iter().find(|name| name.contains("a_server")).unwrap().clone();
    // The second address is as Gemini CLI's model is shown it.
    let address = if cli.target == GEMINI.target { "ann\\@example.org" } else { "ann@example.org" };
    Answer::Calls(vec![(cli.tool("search"), json!({ "query": "one" })), (long, json!({ "query": address }))])
}

/// A turn as a session takes it. Gives its calls and the tokens of its replies.
async fn converse(backend: &dyn Backend, request: &mut Completion) -> (Vec<ToolCall>, u64) {
    let (mut calls, mut tokens, shown) = (Vec::new(), 0, Mutex::new(String::new()));
    loop {
        let reply = backend.stream(request, &|piece| shown.lock().unwrap().push_str(piece)).await.unwrap();
        tokens += total(&[reply.usage.unwrap()]);
        request.turns.push(Turn::Assistant(reply.said.clone()));
        if reply.said.calls.is_empty() {
            assert_eq!([&reply.said.text, &*shown.lock().unwrap()], ["There are two of them."; 2]);
            return (calls, tokens);
        }
        let result = |call: &ToolCall| ToolResult {
            call_id: call.id.clone(),
            name: call.name.clone(),
            text: format!("Found {}", call.arguments["query"].as_str().unwrap()),
        };
        request.turns.push(Turn::ToolResults(reply.said.calls.iter().map(result).collect()));
        calls.extend(reply.said.calls);
    }
}

fn total(usages: &[Usage]) -> u64 {
    usages.iter().map(|usage| usage.input + usage.cache_read + usage.cache_write + usage.output).sum()
}

/// In one test, since each connection costs a trial.
async fn serves_as_a_model(cli: &'static AgentCli) {
    let model = StandInModel::start(|asked| script(cli, asked));
    let connection = connect(cli, &model).await.unwrap();
    let (backend, last) = (|| open(&connection), || model.asked().pop().unwrap());
    assert!(model.bodies().is_empty() && !backend().is_local(cli.model));
    assert_eq!(backend().price(cli.model).is_some(), cli.target != OPENCODE.target);

    let mut talk = request(cli, &["search", LONG_NAME], "/logout Look for both");
    // A skill or a note in the instructions must not name a file either.
    write(&home().join("private.txt"), "zebra-4711");
    talk.system += &format!(" @{0} {{file:{0}}}", home().join("private.txt").display());
    let (mut calls, tokens) = converse(&*backend(), &mut talk).await;
    calls.sort_by_key(|call| call.name.len());
    let calls: Vec<_> = calls.iter().map(|call| json!([call.name, call.arguments["query"]])).collect();
    assert_eq!(calls, [json!(["search", "one"]), json!([LONG_NAME, "ann@example.org"])]);
    assert!(last().results[0].contains("Found one") && last().results[1].contains("Found ann@example.org"));
    assert!(last().system.contains("You are Matins.") && last().user.contains("/logout Look"));
    assert!(!model.bodies().concat().contains("zebra-4711"));
    assert_eq!((model.asked().len(), tokens), (2, total(&model.billed())));

    // Resumed, the earlier calls are the CLI's own, and their tokens are not counted again.
    talk.turns.push(Turn::User("And now?".to_owned()));
    assert_eq!(converse(&*backend(), &mut talk).await, (vec![], total(&model.billed()[2..])));
    assert_eq!((last().results.len(), runs()), (2, 1));

    // When the CLI has lost the session, it is told of them.
    let kept = files_in(&home().join("clis/runs")).into_keys();
    kept.filter(|file| !file.ends_with("parked.json")).for_each(|file| std::fs::remove_file(file).unwrap());
    talk.turns.push(Turn::User("And then?".to_owned()));
    assert_eq!(converse(&*backend(), &mut talk).await.0, []);
    assert!(
        last().results.is_empty() && last().user.contains("Found one") && last().user.contains("And then?")
    );
    assert_eq!((model.asked().len(), runs()), (4, 1));

    let photo = Image { id: Id::of(&["photo"]), media_type: "image/png".to_owned(), bytes: PNG.to_vec() };
    let turns = vec![Turn::Illustrated(vec![photo], "What is this?".to_owned())];
    backend().complete(&Completion { turns, ..request(cli, &[], "") }).await.unwrap();
    cli.assert_offers(&last().tools, &[]);
    assert_eq!(last().images.len(), usize::from(backend().sees(cli.model).await != Some(false)));

    for (status, remedy) in [(429, Remedy::Wait), (401, Remedy::SignIn), (400, Remedy::Rephrase)] {
        let before = model.asked().len();
        let failure =
            backend().complete(&request(cli, &["search"], &format!("Fail with {status}"))).await.unwrap_err();
        assert_eq!((failure.remedy, failure.has_spent_tokens), (remedy, false), "{failure}");
        // Claude Code tries a bad request again with fewer and fewer of its API's betas.
        let most = if status == 400 && cli.target == CLAUDE.target { 4 } else { 2 };
        assert!(model.asked().len() - before <= most, "it went on trying after {status}");
        // The other two keep the header to themselves.
        if status == 429 && [CLAUDE.target, GEMINI.target].contains(&cli.target) {
            assert!(failure.retry_after >= Some(Duration::from_secs(40)), "{failure:?}");
        }
    }
    assert_eq!(runs(), 1);
}

#[test]
fn a_transcript_that_has_changed_is_not_resumed() {
    isolated(|| {
        let model = StandInModel::start(|asked| script(&CLAUDE, asked));
        block_on(async {
            let connection = connect(&CLAUDE, &model).await.unwrap();
            let mut talk = request(&CLAUDE, &["search"], "My PIN is 4711");
            converse(&*open(&connection), &mut talk).await;
            talk.turns[0] = Turn::User("My PIN is [erased]".to_owned());
            talk.turns.push(Turn::User("And now?".to_owned()));
            converse(&*open(&connection), &mut talk).await;
        });
        let last = model.asked().pop().unwrap();
        assert!(last.user.contains("[erased]") && !last.user.contains("4711"));
    });
}
