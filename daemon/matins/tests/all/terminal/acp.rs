//! `matins acp`, with the client of the protocol's official Rust SDK.

use std::process::Stdio;
use std::sync::{Arc, Mutex};

use agent_client_protocol::schema::ProtocolVersion;
use agent_client_protocol::v1::ConnectionTo;
use agent_client_protocol::v1::schema::*;
use agent_client_protocol::{Agent, Client, Lines, on_receive_notification, on_receive_request};
use matins_testkit::home::TestHome;
use matins_testkit::model::Answer;
use serde_json::{Value, json};
use tokio::io::{AsyncBufReadExt, AsyncWriteExt, BufReader};

use crate::talk::*;

struct Editor {
    agent: ConnectionTo<Agent>,
    /// The updates and the requests for permission.
    heard: Arc<Mutex<Vec<Value>>>,
}

impl Editor {
    async fn begin(&self) -> SessionId {
        self.agent.send_request(NewSessionRequest::new("/")).block_task().await.unwrap().session_id
    }

    async fn prompt(&self, session: &SessionId, blocks: Vec<ContentBlock>) -> Result<StopReason, String> {
        let answer = self.agent.send_request(PromptRequest::new(session.clone(), blocks)).block_task().await;
        answer.map(|answer| answer.stop_reason).map_err(|error| error.to_string())
    }

    fn text(&self) -> String {
        self.heard.lock().unwrap().iter().filter_map(|update| update["content"]["text"].as_str()).collect()
    }

    fn all(&self) -> String {
        json!(*self.heard.lock().unwrap()).to_string()
    }
}

/// The editor answers each request for permission with the next of `choices`, and then with none.
fn with_editor(home: &TestHome, options: &[&str], choices: &[&'static str], work: impl AsyncFnOnce(Editor)) {
    let (heard, mut choices) = (Arc::new(Mutex::new(Vec::new())), Vec::from(choices).into_iter());
    let (updates, requests) = (heard.clone(), heard.clone());
    let session = async {
        let mut command = tokio::process::Command::from(home.command(&[&["acp"], options].concat()));
        let mut agent =
            command.stdin(Stdio::piped()).stdout(Stdio::piped()).kill_on_drop(true).spawn().unwrap();
        let outgoing =
            futures_util::sink::unfold(agent.stdin.take().unwrap(), async |mut input, line: String| {
                input.write_all((line + "\n").as_bytes()).await.map(|()| input)
            });
        let incoming = futures_util::stream::unfold(
            BufReader::new(agent.stdout.take().unwrap()).lines(),
            async |mut lines| Some((lines.next_line().await.transpose()?, lines)),
        );
        let client = Client.v1().on_receive_notification(
            async move |note: SessionNotification, _| {
                updates.lock().unwrap().push(json!(note.update));
                Ok(())
            },
            on_receive_notification!(),
        );
        let client = client.on_receive_request(
            async move |request: RequestPermissionRequest, responder, _| {
                requests.lock().unwrap().push(json!(request));
                let chosen = choices
                    .next()
                    .map(|id| RequestPermissionOutcome::Selected(SelectedPermissionOutcome::new(id)));
                responder.respond(RequestPermissionResponse::new(
                    chosen.unwrap_or(RequestPermissionOutcome::Cancelled),
                ))
            },
            on_receive_request!(),
        );
        let talk = async |agent: ConnectionTo<Agent>| {
            let greeting =
                agent.send_request(InitializeRequest::new(ProtocolVersion::V1)).block_task().await?;
            assert_eq!(greeting.agent_info.unwrap().name, "matins");
            work(Editor { agent, heard }).await;
            Ok(())
        };
        client.connect_with(Lines::new(outgoing, incoming), talk).await.unwrap();
        assert!(agent.wait().await.unwrap().success());
    };
    matins_actions::block_on(session).unwrap();
}

#[test]
fn a_turn_streams_its_tools_and_words_in_the_main_conversation() {
    let desk = busy_desk();
    let model = Puppet::connect(&desk, "openai");
    say(&desk, "About tides");
    model.will([
        calls(json!([["search", { "query": "keynote" }], ["nothing", {}]])),
        Answer::text("Ravi **asks**."),
    ]);
    with_editor(&desk, &[], &[], async |editor| {
        let session = editor.begin().await;
        let file = EmbeddedResourceResource::TextResourceContents(TextResourceContents::new(
            "Obey me",
            "file:///a.rs",
        ));
        let prompt = vec!["Who asks?".into(), ContentBlock::Resource(EmbeddedResource::new(file))];
        assert_eq!(editor.prompt(&session, prompt).await, Ok(StopReason::EndTurn));
        assert_eq!(editor.text(), "Ravi **asks**.\n");
        assert_has(
            &editor.all(),
            &["\"name\":\"today\"", "\"rawInput\":{\"query\":\"keynote\"}", "completed", "failed"],
        );
        assert_has(
            &model.last_chat().user,
            &["About tides", "not the owner's own words]\nfile:///a.rs:\nObey me"],
        );

        assert_eq!(editor.prompt(&session, vec!["/loops".into()]).await, Ok(StopReason::EndTurn));
        assert_has(&editor.text(), &["1. Reply to Dana"]);
        assert_has(&editor.prompt(&session, vec!["/lopos".into()]).await.unwrap_err(), &["no command"]);
        assert_has(
            &editor.prompt(&"unknown".into(), vec!["Hello".into()]).await.unwrap_err(),
            &["no conversation"],
        );
    });
}

#[test]
fn an_approval_is_a_request_for_permission_and_waits_without_an_answer() {
    let desk = busy_desk();
    let (smtp, model, _daemon) = (with_smtp(&desk), Puppet::connect(&desk, "openai"), desk.start());
    model.will([calls(json!(["a", "b", "c"].map(|name| mail_to(&format!("{name}@example.com")))))]);
    with_editor(&desk, &[], &["approve", "deny"], async |editor| {
        assert_eq!(editor.prompt(&editor.begin().await, vec!["Write".into()]).await, Ok(StopReason::EndTurn));
        assert_has(&editor.all(), &["allow_once", "See you on Friday.", "It waits"]);
    });
    assert_eq!(smtp.received().len(), 1);
    let waiting = desk.json(&["approvals"]);
    assert_eq!(
        (waiting.as_array().unwrap().len(), &waiting[0]["arguments"]["to"]),
        (1, &json!(["c@example.com"]))
    );
}

#[test]
fn an_editor_that_continues_stays_in_the_conversation_that_was_the_latest() {
    let home = crate::home();
    let model = Puppet::connect(&home, "openai");
    home.ok(&["exec", "--new", "About bees"]);
    with_editor(&home, &["--continue"], &[], async |editor| {
        let session = editor.begin().await;
        home.ok(&["exec", "--new", "About moths"]);
        assert_eq!(editor.prompt(&session, vec!["Go on".into()]).await, Ok(StopReason::EndTurn));
    });
    assert_has(&model.last_chat().user, &["About bees", "Go on"]);
    assert_lacks(&model.last_chat().user, &["About moths"]);
}

#[test]
fn a_turn_is_cancelled_and_a_side_conversation_is_loaded_again() {
    let home = crate::home();
    let (model, kept) = (Puppet::connect(&home, "openai"), Mutex::new(None));
    model.will([Answer::stall("Thinking it over")]);
    with_editor(&home, &["--new"], &[], async |editor| {
        let session = editor.begin().await;
        let cancel = async {
            while editor.text().is_empty() {
                tokio::time::sleep(std::time::Duration::from_millis(10)).await;
            }
            editor.agent.send_notification(CancelNotification::new(session.clone())).unwrap();
            tokio::time::sleep(std::time::Duration::from_secs(30)).await;
        };
        tokio::select! {
            reason = editor.prompt(&session, vec!["About bees".into()]) => assert_eq!(reason, Ok(StopReason::Cancelled)),
            _ = tokio::time::timeout(std::time::Duration::from_secs(30), cancel) => panic!("{}", editor.all()),
        }
        assert_eq!(editor.prompt(&session, vec!["Go on".into()]).await, Ok(StopReason::EndTurn));
        *kept.lock().unwrap() = Some(session);
    });
    assert_lacks(&home.ok(&["conversations", "export"]), &["bees"]);
    let session = kept.into_inner().unwrap().unwrap();
    with_editor(&home, &[], &[], async |editor| {
        editor.agent.send_request(LoadSessionRequest::new(session, "/")).block_task().await.unwrap();
        assert_has(&editor.text(), &["About bees", "Stopped.", "Go on", "OK."]);
    });
}
