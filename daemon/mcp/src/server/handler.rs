//! Between the protocol's requests and a host.

use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};

use matins_domain::ToolSpec;
use rmcp::model::{
    CallToolRequestParams, CallToolResponse, CallToolResult, ContentBlock, Implementation, ListToolsResult,
    PaginatedRequestParams, ServerCapabilities, ServerConfig, Tool, ToolAnnotations,
};
use rmcp::service::RequestContext;
use rmcp::{ErrorData, RoleServer, ServerHandler};
use serde_json::Value;

use super::{Conduct, ToolAnswer, ToolHost};

#[derive(Clone)]
pub(super) struct Handler {
    host: Arc<dyn ToolHost>,
    pub was_listed: Arc<AtomicBool>,
}

impl Handler {
    pub fn new(host: Arc<dyn ToolHost>) -> Self {
        Self { host, was_listed: Arc::default() }
    }

    fn tool(&self, ToolSpec { name, description, parameters }: ToolSpec) -> Tool {
        let annotations = self.host.conduct(&name).map(|conduct| {
            ToolAnnotations::new().read_only(conduct == Conduct::Reads).destructive(false).open_world(false)
        });
        let mut tool = Tool::new(name, description, parameters.as_object().cloned().unwrap_or_default());
        tool.annotations = annotations;
        tool
    }
}

impl ServerHandler for Handler {
    fn get_info(&self) -> ServerConfig {
        let mut info = ServerConfig::new(ServerCapabilities::builder().enable_tools().build())
            .with_server_info(Implementation::new("matins", env!("CARGO_PKG_VERSION")));
        info.instructions = self.host.instructions();
        info
    }

    async fn list_tools(
        &self,
        _: Option<PaginatedRequestParams>,
        _: RequestContext<RoleServer>,
    ) -> Result<ListToolsResult, ErrorData> {
        self.was_listed.store(true, Ordering::SeqCst);
        let tools = self.host.tools().into_iter().map(|spec| self.tool(spec));
        Ok(ListToolsResult::with_all_items(tools.collect()))
    }

    async fn call_tool(
        &self,
        request: CallToolRequestParams,
        context: RequestContext<RoleServer>,
    ) -> Result<CallToolResponse, ErrorData> {
        if let Some(client) = context.client_info() {
            self.host.introduce(&client.name);
        }
        let call = self.host.call(&request.name, Value::Object(request.arguments.unwrap_or_default()));
        let Some(ToolAnswer { text, is_error }) = context.ct.run_until_cancelled(call).await else {
            return Err(ErrorData::internal_error("the call was cancelled", None));
        };
        let content = vec![ContentBlock::text(text)];
        Ok(if is_error { CallToolResult::error(content) } else { CallToolResult::success(content) }.into())
    }
}
