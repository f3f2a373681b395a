use std::time::Duration;

use matins_domain::{Connection, Integration, Port, Remedy, Result, SearchEngine, Setup};
use matins_testkit::dialog::ScriptedDialog;
use matins_testkit::search::{BRAVE_KEY, Hit, SearchServer};
use matins_web::{BraveIntegration, SearxngIntegration};
use serde_json::json;

const WITH_JSON: &[&str] = &["html", "json"];
const HIT: Hit = ["https://example.org/", "Title", "Text"];

async fn connect_searxng(url: &str, mut dialog: ScriptedDialog) -> Result<Connection> {
    SearxngIntegration.connect(&Setup { target: url.into(), ..Setup::default() }, &mut dialog).await
}

async fn connect_brave(url: &str, key: &str) -> Result<Connection> {
    let setup = Setup { options: [("api-url".into(), url.into())].into(), ..Setup::default() };
    BraveIntegration.connect(&setup, &mut ScriptedDialog::with_secret(key)).await
}

fn open(integration: &dyn Integration, connection: Result<Connection>) -> Box<dyn SearchEngine> {
    let Ok(Port::Search(engine)) = integration.open(&connection.unwrap()) else { panic!("not a search") };
    engine
}

async fn searxng(hits: &[Hit]) -> (SearchServer, Box<dyn SearchEngine>) {
    let server = SearchServer::searxng(WITH_JSON, hits);
    let connection = connect_searxng(&format!(" {}/\n", server.url()), ScriptedDialog::default()).await;
    (server, open(&SearxngIntegration, connection))
}

async fn brave(hits: &[Hit]) -> (SearchServer, Box<dyn SearchEngine>) {
    let server = SearchServer::brave(hits);
    let connection = connect_brave(&server.url(), &format!("\u{feff}{BRAVE_KEY}\r\n")).await;
    (server, open(&BraveIntegration, connection))
}

async fn both(hits: &[Hit]) -> [(SearchServer, Box<dyn SearchEngine>); 2] {
    [searxng(hits).await, brave(hits).await]
}

#[tokio::test]
async fn results_are_plain_text_and_on_the_web() {
    let hits = [
        ["javascript:alert(1)", "Script", ""],
        ["https://example.org/a", "Q&amp;A: Vec<T>", "It&#x27;s <strong>high</strong>\n tide<br>if a<b & c"],
        ["magnet:?xt=1", "Torrent", ""],
        ["https://bank.example@example.org/", "Disguised", ""],
        ["http://example.org/b", "Bare", ""],
    ];
    for (_server, engine) in both(&hits).await {
        let pages = engine.search("tides", 10).await.unwrap();
        let found: Vec<_> = pages.iter().map(|page| [&*page.url, &page.title, &page.text]).collect();
        assert_eq!(found, [["https://example.org/a", "Q&A: Vec<T>", "It's high tide if a<b & c"], hits[4]]);
    }
}

#[tokio::test]
async fn results_are_as_many_as_asked_for_up_to_twenty() {
    for (_server, engine) in both(&[HIT; 30]).await {
        for (limit, count) in [(0, 0), (3, 3), (usize::MAX, 20)] {
            assert_eq!(engine.search("tides", limit).await.unwrap().len(), count);
        }
    }
    for (_server, engine) in both(&[]).await {
        assert_eq!(engine.search("tides", 5).await.unwrap(), []);
    }
}

#[tokio::test]
async fn a_query_arrives_as_text_or_not_at_all() {
    for (server, engine) in both(&[HIT]).await {
        for query in [" \n".to_owned(), "é".repeat(401), "a ".repeat(51)] {
            assert_eq!(engine.search(&query, 1).await.unwrap_err().remedy, Remedy::Rephrase);
        }
        let longest = "é".repeat(400);
        engine.search(" c++ &format=csv#\r\n100% 会議", 1).await.unwrap();
        engine.search(&longest, 1).await.unwrap();
        assert_eq!(server.queries(), ["weather", "c++ &format=csv# 100% 会議", &longest]);
    }
}

#[tokio::test]
async fn redirects_and_foreign_answers_are_refused() {
    for (server, engine) in both(&[HIT]).await {
        server.answer_next(307, &[("location", "/elsewhere")], json!({}));
        assert!(engine.search("tides", 1).await.unwrap_err().cause.contains("never redirected"));
        assert_eq!(server.requests().len(), 2);
        server.answer_next(200, &[], json!("welcome"));
        assert!(engine.search("tides", 1).await.unwrap_err().cause.contains("did not answer as"));
        server.answer_next(200, &[], json!("a".repeat(3 << 20)));
        assert!(engine.search("tides", 1).await.unwrap_err().cause.contains("limit of 2048 KiB"));
    }
}

#[tokio::test]
async fn statuses_are_sorted_by_what_to_do() {
    for (server, engine) in both(&[HIT]).await {
        for (status, remedy) in [(401, Remedy::SignIn), (503, Remedy::Wait), (422, Remedy::Fix)] {
            server.answer_next(status, &[], json!({}));
            assert_eq!(engine.search("tides", 1).await.unwrap_err().remedy, remedy);
        }
        server.answer_next(429, &[("retry-after", "7")], json!({}));
        let failure = engine.search("tides", 1).await.unwrap_err();
        assert_eq!((failure.remedy, failure.retry_after), (Remedy::Wait, Some(Duration::from_secs(7))));
    }
}

#[tokio::test]
async fn searxng_is_given_no_commands() {
    let (server, engine) = searxng(&[HIT]).await;
    engine.search("!!g hi! !! !images\u{1f}!!ddg :fr <3 site:example.org", 1).await.unwrap();
    assert_eq!(server.queries()[1], r#""!!g" hi! "!!" "!images" "!!ddg" ":fr" "<3" site:example.org"#);
}

#[tokio::test]
async fn searxng_explains_a_failed_connection() {
    let server = SearchServer::searxng(&["html"], &[]);
    for (url, fix) in
        [(server.url(), "`search.formats` in its settings.yml"), (server.url() + "/search", "front page")]
    {
        let failure = connect_searxng(&url, ScriptedDialog::default()).await.unwrap_err();
        assert_eq!(failure.remedy, Remedy::Fix);
        assert!(failure.fix.unwrap().contains(fix));
    }
}

#[tokio::test]
async fn searxng_with_failed_engines_has_not_simply_found_nothing() {
    let (server, engine) = searxng(&[]).await;
    server.answer_next(200, &[], json!({"results": [], "unresponsive_engines": [["google", "CAPTCHA"]]}));
    let failure = engine.search("tides", 1).await.unwrap_err();
    assert_eq!(failure.cause, "SearXNG found nothing, and engines failed (google: CAPTCHA)");
}

#[tokio::test]
async fn searxng_signs_in_to_a_reverse_proxy() {
    let server = SearchServer::searxng(WITH_JSON, &[]);
    let connect = async |secret| connect_searxng(&server.url(), ScriptedDialog::with_secret(secret)).await;
    assert!(connect("pw").await.unwrap_err().cause.contains("USER:PASSWORD"));
    SearxngIntegration.check(&connect("ann:pw\r\n").await.unwrap()).await.unwrap();
    assert_eq!(server.requests()[1].header("authorization"), Some("Basic YW5uOnB3"));
}

#[tokio::test]
async fn brave_keeps_its_key_secret_and_knows_a_wrong_one() {
    let server = SearchServer::brave(&[]);
    let failure = connect_brave(&server.url(), "BSA-wrong").await.unwrap_err();
    assert_eq!(failure.remedy, Remedy::SignIn);
    let connection = connect_brave(&server.url(), BRAVE_KEY).await.unwrap();
    assert!(!format!("{failure:?} {connection:?}").contains("BSA"));
    BraveIntegration.check(&connection).await.unwrap();
    let keyless = Connection { secret: None, ..connection };
    assert_eq!(BraveIntegration.check(&keyless).await.unwrap_err().remedy, Remedy::SignIn);
}

#[tokio::test]
async fn brave_waits_for_the_window_that_is_spent() {
    let (server, engine) = brave(&[]).await;
    for (limit, remaining, seconds) in
        [("1, 15000", "0, 1000", 1), ("1, 15000", "0, 0", 1_419_704), ("50, 0", "0, 0", 1)]
    {
        let headers = [
            ("x-ratelimit-limit", limit),
            ("x-ratelimit-remaining", remaining),
            ("x-ratelimit-reset", "1, 1419704"),
        ];
        server.answer_next(429, &headers, json!({}));
        assert_eq!(
            engine.search("tides", 1).await.unwrap_err().retry_after,
            Some(Duration::from_secs(seconds))
        );
    }
}
