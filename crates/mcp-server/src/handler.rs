//! The protocol's side of the tools. It keeps nothing between requests.

use ingrain_remote::Remote;
use ingrain_service::Service;
use ingrain_text::preview;
use rmcp::model::{
    CallToolRequestParams, CallToolResponse, CallToolResult, ContentBlock, Implementation, ListToolsResult,
    PaginatedRequestParams, ServerCapabilities, ServerConfig, Tool,
};
use rmcp::service::RequestContext;
use rmcp::{ErrorData, RoleServer, ServerHandler};
use serde_json::{Value, json};
use url::form_urlencoded::byte_serialize;

use crate::call::{Call, TOOLS};

/// Where the agent lives.
#[derive(Clone)]
pub enum Backend {
    Local {
        service: Service,
        agent: String,
    },
    /// Without a name, the token's own agent or the default one.
    Remote {
        remote: Remote,
        agent: Option<String>,
    },
}

impl Backend {
    /// `call` is `{name, arguments}`. An error is for the model to read.
    async fn call(&self, call: Value) -> Result<CallToolResult, String> {
        match self {
            Self::Local { service, agent } => {
                let call: Call =
                    serde_json::from_value(call).map_err(|error| preview(&error.to_string(), 400))?;
                let (service, agent) = (service.clone(), agent.clone());
                // What writes reaches its end, even if the client goes away.
                let answer = tokio::spawn(async move { Box::pin(call.answer(&service, &agent)).await }).await;
                answer
                    .map_err(|error| error.to_string())?
                    .map(CallToolResult::structured)
                    .map_err(|error| error.message)
            }
            Self::Remote { remote, agent } => {
                let query = agent
                    .iter()
                    .map(|it| format!("?agent={}", String::from_iter(byte_serialize(it.as_bytes()))));
                let request = json!({"jsonrpc": "2.0", "id": 1, "method": "tools/call", "params": call});
                let path = format!("/mcp{}", String::from_iter(query));
                let answer: Value = remote.post(&path, &request).await.map_err(|error| error.to_string())?;
                match &answer["result"]["structuredContent"] {
                    Value::Null => {
                        let said = answer["result"]["content"][0]["text"]
                            .as_str()
                            .or(answer["error"]["message"].as_str());
                        Err(said.unwrap_or("the server's answer is not MCP").to_owned())
                    }
                    value => Ok(CallToolResult::structured(value.clone())),
                }
            }
        }
    }
}

impl ServerHandler for Backend {
    fn get_info(&self) -> ServerConfig {
        ServerConfig::new(ServerCapabilities::builder().enable_tools().build())
            .with_server_info(Implementation::new("ingrain", env!("CARGO_PKG_VERSION")))
            .with_instructions(include_str!("../prompts/instructions.md"))
    }

    fn get_tool(&self, name: &str) -> Option<Tool> {
        TOOLS.iter().find(|tool| tool.name == name).cloned()
    }

    async fn list_tools(
        &self,
        _: Option<PaginatedRequestParams>,
        _: RequestContext<RoleServer>,
    ) -> Result<ListToolsResult, ErrorData> {
        Ok(ListToolsResult::with_all_items(TOOLS.clone()))
    }

    async fn call_tool(
        &self,
        request: CallToolRequestParams,
        _: RequestContext<RoleServer>,
    ) -> Result<CallToolResponse, ErrorData> {
        if self.get_tool(&request.name).is_none() {
            let message = format!("there is no tool `{}`; tools/list names them", preview(&request.name, 80));
            return Err(ErrorData::invalid_params(message, None));
        }
        let call = json!({"name": request.name, "arguments": request.arguments.unwrap_or_default()});
        let failure = |message| CallToolResult::error(vec![ContentBlock::text(message)]);
        Ok(self.call(call).await.unwrap_or_else(failure).into())
    }
}
