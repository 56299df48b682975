//! Memory, rules, confidence, predictions and the drive, as an MCP server. One connection is for one
//! agent, and whatever its model writes is that agent's text, whoever's token opened it.

mod answer;
mod call;
mod handler;
mod http;
mod stdio;

pub use handler::Backend;
pub use http::routes;
pub use stdio::{StdioError, serve_stdio};
