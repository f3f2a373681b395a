//! The conversation over the Agent Client Protocol, on stdio.

mod session;
mod turn;

use std::sync::Arc;

use agent_client_protocol::schema::ProtocolVersion;
use agent_client_protocol::v1::ConnectionTo;
use agent_client_protocol::v1::schema::{
    AgentCapabilities, CancelNotification, Implementation, InitializeRequest, InitializeResponse,
    LoadSessionRequest, LoadSessionResponse, NewSessionRequest, NewSessionResponse, PromptCapabilities,
    PromptRequest,
};
use agent_client_protocol::{
    Agent, Client, Error, ErrorCode, Stdio, on_receive_notification, on_receive_request,
};
use matins_dispatch::{Exec, Line, warning};
use matins_domain::{Explain, Failure, Remedy, Result};

use crate::session::Sessions;

/// Returns when the editor hangs up. Each message is sent in the `manner` of this one. With
/// `has_sides`, each of the editor's threads is a side conversation.
pub async fn serve(line: Arc<dyn Line>, manner: Exec, has_sides: bool) -> Result<()> {
    let sessions = Arc::new(Sessions::new(line, manner, has_sides));
    let [beginning, loading, prompted, cancelled] = [(); 4].map(|()| sessions.clone());
    let agent = Agent.v1().name("matins");
    let agent = agent.on_receive_request(
        async |_: InitializeRequest, responder, _| {
            let prompts = PromptCapabilities::new().embedded_context(true);
            let greeting = InitializeResponse::new(ProtocolVersion::V1)
                .agent_capabilities(AgentCapabilities::new().load_session(true).prompt_capabilities(prompts))
                .agent_info(Implementation::new("matins", env!("CARGO_PKG_VERSION")).title("Matins"));
            responder.respond(greeting)
        },
        on_receive_request!(),
    );
    let agent = agent.on_receive_request(
        async move |_: NewSessionRequest, responder, editor: ConnectionTo<Client>| match beginning
            .begin(editor)
        {
            Ok(session) => {
                responder.respond(NewSessionResponse::new(session.id.clone())).and(session.offer_commands())
            }
            Err(failure) => responder.respond_with_error(refusal(&failure)),
        },
        on_receive_request!(),
    );
    let agent = agent.on_receive_request(
        async move |request: LoadSessionRequest, responder, editor: ConnectionTo<Client>| {
            let loaded = loading.find(request.session_id, editor).and_then(|session| session.replay());
            responder.respond_with_result(loaded.map(|()| LoadSessionResponse::new()))
        },
        on_receive_request!(),
    );
    let agent = agent.on_receive_request(
        async move |request: PromptRequest, responder, editor: ConnectionTo<Client>| {
            let session = prompted.find(request.session_id, editor.clone());
            // Beside the loop that reads the editor, which has a cancellation or a permission to pass on.
            editor.spawn(async move {
                let answered = async { session?.answer(request.prompt).await };
                responder.respond_with_result(answered.await)
            })
        },
        on_receive_request!(),
    );
    let agent = agent.on_receive_notification(
        async move |cancel: CancelNotification, _| {
            cancelled.cancel(&cancel.session_id);
            Ok(())
        },
        on_receive_notification!(),
    );
    agent.connect_to(Stdio::new()).await.or_fix("the editor broke off")
}

fn refusal(failure: &Failure) -> Error {
    let code = if failure.remedy == Remedy::Rephrase {
        ErrorCode::INVALID_PARAMS
    } else {
        ErrorCode::INTERNAL_ERROR
    };
    Error::new(code, warning(failure))
}
