use std::io::{self, Write};
use std::net::{IpAddr, TcpListener};
use std::time::Duration;

use async_trait::async_trait;
use flate2::Compression;
use flate2::write::GzEncoder;
use matins_domain::{Page, Remedy, Result};
use matins_web::{Resolver, fetch_with};

use crate::{fetch, fetch_answer, fetch_typed};

const MAX_BYTES: usize = 5 * 1024 * 1024;

async fn fetch_gzipped(length: usize) -> Result<Page> {
    let mut gzip = GzEncoder::new(Vec::new(), Compression::fast());
    gzip.write_all(&vec![b'a'; length]).unwrap();
    let headers = [("content-type", "text/plain"), ("content-encoding", "gzip")];
    fetch_answer((headers, gzip.finish().unwrap())).await
}

/// The URL of a server that sends `chunk` for as long as anyone reads.
fn endless(chunk: Vec<u8>, pause: Duration) -> String {
    let listener = TcpListener::bind("127.0.0.1:0").unwrap();
    let url = format!("http://{}", listener.local_addr().unwrap());
    std::thread::spawn(move || {
        let (mut socket, _) = listener.accept().unwrap();
        socket.peek(&mut [0]).unwrap();
        socket.write_all(b"HTTP/1.1 200 OK\r\ncontent-type: text/plain\r\n\r\n").unwrap();
        while socket.write_all(&chunk).is_ok() {
            std::thread::sleep(pause);
        }
    });
    url
}

#[tokio::test]
async fn size_is_counted_after_decompression_and_as_it_arrives() {
    assert_eq!(fetch_gzipped(MAX_BYTES).await.unwrap().text.len(), MAX_BYTES);
    let flood = endless(vec![b'a'; 65_536], Duration::ZERO);
    for answer in [fetch_gzipped(MAX_BYTES + 1).await, fetch(&flood, &["127.0.0.1"]).await] {
        assert_eq!(answer.unwrap_err().cause, "127.0.0.1 sent more than the limit of 5120 KiB");
    }
}

struct Silent;

#[async_trait(?Send)]
impl Resolver for Silent {
    async fn resolve(&self, _: &str) -> io::Result<Vec<IpAddr>> {
        std::future::pending().await
    }
}

#[tokio::test]
async fn the_time_limit_covers_a_slow_drip_and_the_look_up() {
    for url in [&endless(vec![b'a'], Duration::from_millis(10)), "http://localhost/"] {
        let limit = Duration::from_millis(300);
        let failure = fetch_with(&Silent, limit, url, &["127.0.0.1".into()]).await.unwrap_err();
        assert!(failure.cause.ends_with("within the limit of 300ms"), "{failure}");
        assert_eq!(failure.remedy, Remedy::Wait);
    }
}

#[tokio::test]
async fn nesting_is_read_up_to_the_limit() {
    let nested = |depth| fetch_typed("text/html", "<div>".repeat(depth) + "deep");
    assert_eq!(nested(10_000).await.unwrap().text, "deep");
    assert_eq!(
        nested(10_001).await.unwrap_err().cause,
        "the page nests more than the limit of 10000 elements"
    );
}

/// Each of these takes a tree builder quadratic time or memory.
#[tokio::test]
async fn awkward_markup_is_read_to_its_end() {
    let many = |piece: fn(usize) -> String, count| (0..count).map(piece).collect::<String>();
    for html in [
        "<span>".repeat(9_000) + &"</b>".repeat(100_000),
        format!("<p {}>", many(|n| format!("a{n} "), 100_000)),
        format!("<p>{}{}", many(|n| format!("<b id={n}>"), 5_000), "</p><p>x".repeat(20_000)),
        format!("<table>{}", "<tr><td>a<td><p>b".repeat(20_000)),
    ] {
        assert!(fetch_typed("text/html", html + "end").await.unwrap().text.ends_with("end"));
    }
}
