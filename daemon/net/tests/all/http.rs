use std::env;

use matins_domain::Result;
use matins_net::http;
use matins_testkit::loopback::{Loopback, json_response};
use serde_json::{Value, json};
use tempfile::tempdir;

use crate::{rerun, step};

async fn get(url: &str) -> Result<Value> {
    Ok(http::send(http::client()?.get(url)).await?.json().await.unwrap())
}

#[tokio::test]
async fn only_other_hosts_go_through_the_proxy() {
    if step().is_none() {
        let proxy =
            Loopback::start(|request| Some(json_response(200, json!(request.header("proxy-authorization")))));
        let address = proxy.url().replace("//", "//ann:pw@");
        return rerun("get", tempdir().unwrap().path(), &[("ALL_PROXY", &address)]);
    }
    let server = Loopback::start(|_| Some(json_response(200, json!("direct"))));
    assert_eq!(get(&server.url()).await.unwrap(), "direct");
    assert_eq!(get(&server.url().replace("127.0.0.1", "localhost")).await.unwrap(), "direct");
    assert_eq!(get("http://elsewhere.invalid/").await.unwrap(), "Basic YW5uOnB3");
    assert_eq!(get(&env::var("ALL_PROXY").unwrap().replace("ann:pw@", "")).await.unwrap(), Value::Null);
}

/// Only Linux reads `SSL_CERT_FILE`.
#[cfg(target_os = "linux")]
mod certificates {
    use std::fs;
    use std::io::{Read, Write};
    use std::net::TcpListener;
    use std::sync::Arc;

    use rustls::{ServerConfig, ServerConnection, StreamOwned};

    use super::*;

    /// Writes the certificate of a new server to `file`, and returns the server's port.
    fn serve_tls(file: &str) -> u16 {
        let identity = rcgen::generate_simple_self_signed(["localhost".to_owned()]).unwrap();
        fs::write(file, identity.cert.pem()).unwrap();
        let provider = matins_net::tls::config().unwrap().crypto_provider().clone();
        let builder =
            ServerConfig::builder_with_provider(provider).with_safe_default_protocol_versions().unwrap();
        let chain = vec![identity.cert.der().clone()];
        let config = Arc::new(
            builder.with_no_client_auth().with_single_cert(chain, identity.signing_key.into()).unwrap(),
        );
        let listener = TcpListener::bind("127.0.0.1:0").unwrap();
        let port = listener.local_addr().unwrap().port();
        std::thread::spawn(move || {
            for socket in listener.incoming() {
                let mut stream =
                    StreamOwned::new(ServerConnection::new(config.clone()).unwrap(), socket.unwrap());
                if stream.read(&mut [0; 4096]).is_ok() {
                    stream
                        .write_all(b"HTTP/1.1 200 OK\r\ncontent-length: 4\r\nconnection: close\r\n\r\ntrue")
                        .unwrap();
                }
            }
        });
        port
    }

    #[tokio::test]
    async fn are_checked_and_needed_only_for_tls() {
        let Some(step) = step() else {
            for step in ["no authorities", "one authority"] {
                rerun(step, tempdir().unwrap().path(), &[("SSL_CERT_FILE", "trusted.pem")]);
            }
            return;
        };
        let refusal = async |host, port| get(&format!("https://{host}:{port}")).await.unwrap_err().cause;
        let stranger = serve_tls("stranger.pem");
        if step == "no authorities" {
            let server = Loopback::start(|_| Some(json_response(200, json!(true))));
            assert_eq!(get(&server.url()).await.unwrap(), true);
            assert!(refusal("localhost", stranger).await.contains("No CA certificates"));
        } else {
            let trusted = serve_tls("trusted.pem");
            assert_eq!(get(&format!("https://localhost:{trusted}")).await.unwrap(), true);
            assert!(refusal("localhost", stranger).await.contains("invalid peer certificate"));
            assert!(refusal("127.0.0.1", trusted).await.contains("not valid for name"));
        }
    }
}

#[test]
fn retry_after_is_seconds_or_a_date() {
    let millis = |value: &str| {
        let headers = [("retry-after", value), ("date", "Wed, 21 Oct 2015 07:28:00 GMT")];
        let headers =
            headers.into_iter().map(|(name, value)| (name.parse().unwrap(), value.parse().unwrap()));
        http::retry_after(&headers.collect()).map(|wait| wait.as_millis())
    };
    assert_eq!(["2", "1.5", "Wed, 21 Oct 2015 07:29:00 GMT"].map(millis), [2000, 1500, 60_000].map(Some));
    assert_eq!(["-1", "inf", "soon", "Wed, 21 Oct 2015 07:27:00 GMT"].map(millis), [None; 4]);
}

#[test]
fn plain_http_is_for_private_hosts() {
    let is_allowed = |host| http::confidential_url(&format!("http://{host}/"), "it").is_ok();
    for host in ["localhost", "[::1]", "192.168.1.9", "100.64.0.1", "[fd00::1]", "gpu", "gpu.local"] {
        assert!(is_allowed(host), "{host}");
    }
    for host in ["example.org", "localhost.example.org", "203.0.113.9", "100.128.0.1", "[2001:db8::1]"] {
        assert!(!is_allowed(host), "{host}");
    }
}
