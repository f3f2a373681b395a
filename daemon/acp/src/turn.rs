//! One prompt: its events as updates, and its approvals as requests for permission.

use std::sync::atomic::{AtomicU64, Ordering};

use agent_client_protocol::Error;
use agent_client_protocol::v1::schema::{
    ContentBlock, EmbeddedResourceResource, PermissionOption, PermissionOptionKind, PromptResponse,
    RequestPermissionOutcome, RequestPermissionRequest, SessionUpdate, StopReason, ToolCall, ToolCallStatus,
    ToolCallUpdate, ToolCallUpdateFields,
};
use matins_actions::read::Waiting;
use matins_dispatch::{Event, Exec, Finished, warning};
use matins_domain::Failure;
use tokio::sync::mpsc;

use crate::refusal;
use crate::session::Session;

static CALLS: AtomicU64 = AtomicU64::new(1);

impl Session {
    pub async fn answer(self, prompt: Vec<ContentBlock>) -> Result<PromptResponse, Error> {
        let (exec, mut cancelled) =
            (self.message(prompt).map_err(|failure| refusal(&failure))?, self.cancelled.clone());
        let whole = async {
            let (finished, approvals) = self.say(exec).await?;
            for approval in approvals {
                self.ask_about(approval).await?;
            }
            finished.failure.map_or(Ok(StopReason::EndTurn), |failure| Err(refusal(&failure)))
        };
        let reason = tokio::select! {
            biased;
            _ = cancelled.changed() => StopReason::Cancelled,
            reason = whole => reason?,
        };
        Ok(PromptResponse::new(reason))
    }

    /// Only what is typed is the owner's. A file that the editor adds is outside text.
    fn message(&self, prompt: Vec<ContentBlock>) -> Result<Exec, Failure> {
        let (mut text, mut files) = (String::new(), Vec::new());
        let not_text = || Failure::rephrase("only text can be sent from an editor");
        for block in prompt {
            match block {
                ContentBlock::Text(typed) => text += &typed.text,
                ContentBlock::ResourceLink(link) => {
                    files.push(format!("{}, whose text was not sent", link.uri))
                }
                ContentBlock::Resource(embedded) => match embedded.resource {
                    EmbeddedResourceResource::TextResourceContents(file) => {
                        files.push(format!("{}:\n{}", file.uri, file.text))
                    }
                    _ => return Err(not_text()),
                },
                _ => return Err(not_text()),
            }
        }
        Ok(Exec { text, input: Some(files.join("\n\n")), ..self.manner.clone() })
    }

    /// Dropping it stops the turn.
    async fn say(&self, exec: Exec) -> Result<(Finished, Vec<Waiting>), Error> {
        let (sender, mut events) = mpsc::unbounded_channel();
        let _stops_on_drop = self.line.clone().say(exec, Box::new(move |event| drop(sender.send(event))));
        let (mut running, mut approvals) = (None, Vec::new());
        while let Some(event) = events.recv().await {
            if let Some(call) = running.take() {
                let has_failed = matches!(event, Event::ToolFailed { .. });
                self.settle(
                    call,
                    if has_failed { ToolCallStatus::Failed } else { ToolCallStatus::Completed },
                )?;
            }
            match event {
                Event::Text { text } => self.write(&text)?,
                Event::Tool { name, arguments } => {
                    let id =
                        running.insert(format!("call-{}", CALLS.fetch_add(1, Ordering::Relaxed))).clone();
                    let call =
                        ToolCall::new(id, name).status(ToolCallStatus::InProgress).raw_input(arguments);
                    self.update(SessionUpdate::ToolCall(call))?;
                }
                Event::Approval(approval) => approvals.push(approval),
                Event::Result(finished) => {
                    return self.write_plain(&finished.remarks).map(|()| (*finished, approvals));
                }
                Event::ToolFailed { .. } | Event::Change(_) => {}
            }
        }
        Err(Error::internal_error())
    }

    fn settle(&self, call: String, status: ToolCallStatus) -> Result<(), Error> {
        self.update(SessionUpdate::ToolCallUpdate(ToolCallUpdate::new(
            call,
            ToolCallUpdateFields::new().status(status),
        )))
    }

    /// Without a clear answer it goes on waiting, as any approval does.
    async fn ask_about(&self, Waiting { id, tool, arguments, text, .. }: Waiting) -> Result<(), Error> {
        let (call, shown) = (format!("approval-{id}"), vec![matins_domain::text::fenced(&text).into()]);
        let asked = ToolCall::new(call.clone(), tool)
            .status(ToolCallStatus::Pending)
            .content(shown)
            .raw_input(arguments);
        self.update(SessionUpdate::ToolCall(asked.clone()))?;
        let options = vec![
            PermissionOption::new("approve", "Approve", PermissionOptionKind::AllowOnce),
            PermissionOption::new("deny", "Deny", PermissionOptionKind::RejectOnce),
        ];
        let request = RequestPermissionRequest::new(self.id.clone(), asked.into(), options);
        let verb = match self.editor.send_request(request).block_task().await.map(|answer| answer.outcome) {
            Ok(RequestPermissionOutcome::Selected(chosen))
                if ["approve", "deny"].contains(&&*chosen.option_id.0) =>
            {
                chosen.option_id.0
            }
            _ => return self.write_plain(&format!("It waits: /approve {id} · /deny {id}")),
        };
        let (Finished { failure, .. }, _) =
            self.say(Exec { text: format!("/{verb} {id}"), ..self.manner.clone() }).await?;
        let has_run = &*verb == "approve" && failure.is_none();
        self.settle(call, if has_run { ToolCallStatus::Completed } else { ToolCallStatus::Failed })?;
        self.write_plain(&failure.as_ref().map(warning).unwrap_or_default())
    }
}
