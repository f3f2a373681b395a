//! Talks to `matins mcp` line by line, and so can also say what no real client would.

use std::io::{BufRead, BufReader, Write};
use std::process::{Child, Stdio};
use std::sync::mpsc::{self, Receiver};
use std::time::Duration;

use serde_json::{Value, json};

use crate::home::TestHome;

const PATIENCE: Duration = Duration::from_secs(60);

/// Dropping it closes the server's input, which ends it.
pub struct McpClient {
    server: Child,
    lines: Receiver<String>,
    requests: u64,
}

impl McpClient {
    /// Without a handshake.
    pub fn start(home: &TestHome, options: &[&str]) -> Self {
        let mut command = home.command(&[&["mcp"], options].concat());
        let mut server = command.stdin(Stdio::piped()).stdout(Stdio::piped()).spawn().unwrap();
        let (output, (sender, lines)) = (BufReader::new(server.stdout.take().unwrap()), mpsc::channel());
        std::thread::spawn(move || output.lines().map_while(Result::ok).try_for_each(|it| sender.send(it)));
        Self { server, lines, requests: 0 }
    }

    pub fn connect(home: &TestHome, name: &str, options: &[&str]) -> Self {
        let (mut client, info) = (Self::start(home, options), json!({ "name": name, "version": "1" }));
        let hello = json!({ "protocolVersion": "2025-06-18", "capabilities": {}, "clientInfo": info });
        assert_eq!(client.request("initialize", hello)["result"]["serverInfo"]["name"], "matins");
        client.write(r#"{"jsonrpc":"2.0","method":"notifications/initialized"}"#.as_bytes());
        client
    }

    pub fn write(&mut self, line: &[u8]) {
        self.server.stdin.as_mut().unwrap().write_all(&[line, b"\n"].concat()).unwrap();
    }

    /// Gives the whole response. Any line on the way to it must be JSON-RPC too.
    pub fn request(&mut self, method: &str, params: Value) -> Value {
        self.requests += 1;
        let request = json!({ "jsonrpc": "2.0", "id": self.requests, "method": method, "params": params });
        self.write(request.to_string().as_bytes());
        loop {
            let message: Value = serde_json::from_str(&self.lines.recv_timeout(PATIENCE).unwrap()).unwrap();
            assert_eq!(message["jsonrpc"], "2.0");
            if message["id"] == self.requests {
                return message;
            }
        }
    }

    /// The JSON in the tool's answer, which has an `error` exactly if it is marked as one.
    pub fn call(&mut self, tool: &str, arguments: Value) -> Value {
        let result =
            self.request("tools/call", json!({ "name": tool, "arguments": arguments }))["result"].take();
        let answer: Value = serde_json::from_str(result["content"][0]["text"].as_str().unwrap()).unwrap();
        assert_eq!(result["isError"] == true, answer.get("error").is_some(), "{result}");
        answer
    }

    /// Closes the server's input, and gives its exit status.
    pub fn hang_up(mut self) -> Option<i32> {
        self.server.wait().unwrap().code()
    }
}

impl Drop for McpClient {
    fn drop(&mut self) {
        let _ = self.server.wait();
    }
}
