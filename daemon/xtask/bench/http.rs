//! A bare HTTP client, which adds next to nothing to the time that is measured.

use std::io::{Read, Write};
use std::net::{Ipv4Addr, TcpStream};
use std::time::Duration;

use anyhow::{Result, ensure};
use serde_json::{Value, json};

/// The whole answer, on a new connection. Its status must be 200.
pub fn get(port: u16, path: &str, token: Option<&str>) -> Result<String> {
    ask(port, "GET", path, token, "")
}

/// The answer's body.
pub fn post(port: u16, path: &str, token: &str, json: &str) -> Result<String> {
    ask(port, "POST", path, Some(token), json).map(|answer| body(&answer).to_owned())
}

/// One turn of the conversation, which must not fail.
pub fn say(port: u16, token: &str, text: &str) -> Result<()> {
    let events = post(port, "/api/exec", token, &json!({ "text": text }).to_string())?;
    let result: Value = serde_json::from_str(events.lines().last().unwrap_or_default())?;
    ensure!(result["failure"].is_null(), "{}", result["failure"]["cause"]);
    Ok(())
}

pub fn body(answer: &str) -> &str {
    answer.split_once("\r\n\r\n").unwrap_or_default().1
}

pub fn encoded(value: &str) -> String {
    value.bytes().map(|byte| format!("%{byte:02X}")).collect()
}

/// In HTTP/1.0, so that no answer comes in chunks.
fn ask(port: u16, method: &str, path: &str, token: Option<&str>, json: &str) -> Result<String> {
    let bearer = token.map(|token| format!("Authorization: Bearer {token}\r\n")).unwrap_or_default();
    let request = format!(
        "{method} {path} HTTP/1.0\r\nHost: 127.0.0.1:{port}\r\n{bearer}\
         Content-Type: application/json\r\nContent-Length: {}\r\n\r\n{json}",
        json.len()
    );
    let mut stream = TcpStream::connect((Ipv4Addr::LOCALHOST, port))?;
    stream.set_read_timeout(Some(Duration::from_secs(60)))?;
    stream.write_all(request.as_bytes())?;
    let mut answer = String::new();
    stream.read_to_string(&mut answer)?;
    let status = answer.split(' ').nth(1).unwrap_or_default();
    ensure!(status == "200", "{path} answered {status}: {:.200}", body(&answer));
    Ok(answer)
}
