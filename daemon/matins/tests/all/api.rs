//! Everything but `/health` needs the token, and comes from this machine's own pages.

use std::io::{Read, Write};
use std::net::TcpStream;

use matins_actions::ACTIONS;
use serde_json::Value;

use crate::fixtures::*;

#[test]
fn only_the_owner_gets_past_the_guard() {
    let desk = Desk::with_mail(&[letter(DANA, "Contract", "Could you sign it?")]);
    desk.set("dashboard.origins", "https://Matins.example.org:443/");
    let _daemon = desk.start();
    let ask = |request: &str, headers: &[&str]| ask(&desk, request, headers);
    let host = &*format!("Host: 127.0.0.1:{}", desk.port);
    let bearer = &*format!("Authorization: Bearer {}", desk.ok(&["token"]).trim());
    let cases: &[(&str, &[&str], u16, bool)] = &[
        ("GET /health", &[host], 200, false),
        ("GET /", &[host], 401, false),
        ("GET /api/loops", &[host], 401, false),
        ("GET /api/loops", &[host, "Authorization: Bearer "], 401, false),
        ("GET /login?code=", &[host], 401, false),
        ("POST /api/stop", &[host], 401, false),
        ("GET /", &["Host: rebound.example", bearer], 403, false),
        ("POST /api/stop", &[host, bearer, "Origin: http://127.0.0.1:1"], 403, false),
        ("GET /api/disconnect?name=mail", &[host, bearer], 404, false),
        ("GET /live", &[host], 401, false),
        ("GET /live", &[host, bearer, "Origin: http://127.0.0.1:1"], 403, false),
        ("POST /do/resume", &[host, bearer, "Origin: null"], 403, false),
        ("GET /assets/matins.js", &[host], 401, false),
        ("GET /", &["Host: matins.example.org"], 401, false),
        ("GET /", &["Host: matins.example.org:8443", bearer], 403, false),
        ("GET /", &["Host: matins.example.org.rebound.example", bearer], 403, false),
        ("GET /", &["Host: matins.example.org", bearer, "Origin: http://matins.example.org"], 403, false),
        ("GET /", &["Host: matins.example.org", bearer, "Origin: https://matins.example.org"], 200, true),
        ("GET /", &[host, bearer, "Origin: https://matins.example.org"], 200, true),
        ("GET /", &[host, bearer], 200, true),
        ("GET /api/search?query=sign&limit=1", &[host, bearer], 200, true),
    ];
    for (request, headers, status, is_private) in cases {
        let response = ask(request, headers);
        assert!(response.starts_with(&format!("HTTP/1.1 {status}")), "{request} {headers:?}: {response}");
        assert_eq!(response.contains("Contract"), *is_private, "{request} {headers:?}");
    }

    let link = desk.ok(&["open", "--print"]);
    let login = format!("GET /login{}", link.trim().split_once("/login").unwrap().1);
    let response = ask(&login, &[host]);
    let cookie = response.lines().find_map(|line| line.strip_prefix("set-cookie: ")).unwrap();
    assert!(cookie.contains("HttpOnly") && cookie.contains("SameSite=Strict"));
    assert!(
        ask("GET /", &[host, &format!("Cookie: {}", cookie.split(';').next().unwrap())]).contains("Contract")
    );
    assert!(ask(&login, &[host]).starts_with("HTTP/1.1 401"), "the link works once");

    let link = desk.json(&["open", "--print"])["tunnels"][0].take();
    let login = link.as_str().unwrap().replace("https://matins.example.org", "GET ");
    assert!(ask(&login, &["Host: matins.example.org"]).contains("; Secure"));
}

#[test]
fn the_openapi_document_has_every_action_and_each_read_answers_as_it_says() {
    let desk = Desk::with_mail(&[letter(DANA, "Contract", "Could you sign it?")]);
    desk.ok(&["remind", "tomorrow", "Water the fig"]);
    let _daemon = desk.start();
    let bearer = format!("Authorization: Bearer {}", desk.ok(&["token"]).trim());
    let get = |path: &str| {
        let response =
            ask(&desk, &format!("GET {path}"), &[&format!("Host: 127.0.0.1:{}", desk.port), &bearer]);
        assert!(response.starts_with("HTTP/1.1 200"), "{path}: {response}");
        serde_json::from_str::<Value>(response.split_once("\r\n\r\n").unwrap().1).unwrap()
    };
    let document = get("/api/openapi.json");
    let paths = document["paths"].as_object().unwrap();
    for action in ACTIONS.iter().filter(|action| action.effect.is_open_to_the_owner()) {
        assert!(paths.contains_key(&format!("/api/actions/{}", action.name)), "{}", action.name);
    }
    let text = document.to_string();
    for reference in text.split("\"$ref\":\"#").skip(1).map(|rest| rest.split('"').next().unwrap()) {
        assert!(document.pointer(reference).is_some(), "{reference}");
    }

    let resolved = |schema: &Value| {
        schema["$ref"]
            .as_str()
            .map_or(schema, |to| document.pointer(to.trim_start_matches('#')).unwrap())
            .clone()
    };
    let mut compared = 0;
    for (path, operation) in paths.iter().map(|(path, item)| (path, &item["get"])) {
        let is_plain = operation["parameters"]
            .as_array()
            .is_some_and(|all| all.iter().all(|it| it["required"] == false));
        // These have no answer in a home without a message, a place, a meeting, a repository, a rule, a server or a task.
        let needs_more =
            ["why", "leave", "prep", "git_", "build_", "rule_", "mcp_", "task_show", "task_diff"]
                .iter()
                .any(|name| path.contains(name));
        if is_plain && !needs_more {
            let (mut answer, mut schema) = (
                get(path),
                resolved(&operation["responses"]["200"]["content"]["application/json"]["schema"]),
            );
            if answer.is_array() {
                (answer, schema) = (answer[0].clone(), resolved(&schema["items"]));
            }
            for field in answer.as_object().into_iter().flat_map(|fields| fields.keys()) {
                assert!(!schema["properties"][field].is_null(), "{path}: {field}");
                compared += 1;
            }
        }
    }
    assert!(compared > 40, "{compared}");
    assert_eq!(
        get("/api/search?query=31337&limit=1"),
        serde_json::json!([]),
        "a text stays one, and a number is one"
    );
}

fn ask(desk: &Desk, request: &str, headers: &[&str]) -> String {
    let mut stream = TcpStream::connect(("127.0.0.1", desk.port)).unwrap();
    write!(stream, "{request} HTTP/1.1\r\nConnection: close\r\n{}\r\n\r\n", headers.join("\r\n")).unwrap();
    let mut response = String::new();
    stream.read_to_string(&mut response).unwrap();
    response
}
