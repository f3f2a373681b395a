use axum::http::StatusCode;
use matins_domain::Remedy;

use crate::{fetch_answer, fetch_typed};

#[tokio::test]
async fn an_article_comes_first_and_without_its_furniture() {
    let html = r#"<!doctype html><html><head><title> Tides &amp;
        currents </title><style>p { color: red }</style><script>if (a<b) write("<p>no")</script></head>
        <body><header>Harbour news<nav><a href="/">Home</a></nav></header>
        <main><h1>Tides</h1><svg><title>icon</title></svg><p>High   water is at <b>six</b>,
        says <a href="/office">the office</a>.<!-- unsaid --></p></main>
        <footer>Open 9&ndash;5</footer></body></html>"#;
    let page = fetch_typed("text/html", html).await.unwrap();
    assert_eq!(page.title, "Tides & currents");
    assert_eq!(page.text, "Tides\n\nHigh water is at six, says the office.\n\nHarbour news\n\nOpen 9–5");
}

#[tokio::test]
async fn any_page_gives_its_text() {
    for (html, text) in [
        ("Closed today", "Closed today"),
        ("\u{feff}<p>one\r\ntwo<br>three<p>1 < 2\u{1b}", "one two\nthree\n\n1 < 2"),
        ("<ul><li>tea<li><li><p>milk</ul>after", "- tea\n\n- milk\n\nafter"),
        ("<table><tr><th><th>Mon<th>Tue<tr><td>Ann<td><td>9</table>", "| Mon | Tue\nAnn | | 9"),
        ("<p>Run:<pre>if a:\r\n    b()\n</pre>Done", "Run:\n\nif a:\n    b()\n\nDone"),
        ("<nav><a href=a>Only</a> a menu</nav>", "Only a menu"),
        ("<div role=navigation>Menu</div>last<div role=main>first</div>", "first\n\nlast"),
        ("<div id=app></div><noscript><p>No <b>script</b></p></noscript>", "No script"),
        ("<p hidden>no<p>yes<i style='color:red; DISPLAY: none'>no<b>no</b></i>", "yes"),
        ("<div><div hidden><div>no</div>no</div>yes</div><template>no</template>", "yes"),
        ("<body style=display:none><div hidden=until-found>folded</div>", "folded"),
        ("<svg><style/><path/></svg>drawn</b></div>", "drawn"),
        ("<title>Only a title</title>", ""),
    ] {
        assert_eq!(fetch_typed("text/html", html).await.unwrap().text, text, "{html}");
    }
}

#[tokio::test]
async fn text_passes_as_it_is() {
    let body = "# A <b>title</b>\n\n  {\"a\": \"&amp;\"}\n";
    for kind in ["text/plain", "Text/Markdown ; charset=UTF-8", "application/json", "application/ld+json"] {
        assert_eq!(fetch_typed(kind, body).await.unwrap().text, body, "{kind}");
    }
}

#[tokio::test]
async fn the_charset_is_the_marks_the_headers_or_the_pages() {
    let cases: [(_, &[u8], _); 7] = [
        ("text/plain; charset=\"ISO-8859-1\"", b"caf\xe9", "café"),
        ("text/html", b"<meta charset=Shift_JIS>\x89\xef\x8b\x63", "会議"),
        ("text/html", b"<meta http-equiv=content-type content='text/html; Charset=koi8-r'>\xc4\xc1", "да"),
        ("text/html; charset=utf-8", "<meta charset=latin1>café".as_bytes(), "café"),
        ("text/html", "<meta charset=utf-16>café".as_bytes(), "café"),
        ("text/html; charset=unheard-of", "café".as_bytes(), "café"),
        ("text/plain; charset=latin1", b"\xff\xfe\xe9\0", "é"),
    ];
    for (kind, body, text) in cases {
        assert_eq!(fetch_typed(kind, body).await.unwrap().text, text, "{kind}");
    }
}

#[tokio::test]
async fn what_cannot_be_read_is_named() {
    for (answer, cause) in [
        (fetch_typed("application/pdf", "%PDF").await, "127.0.0.1 sent application/pdf, and only HTML"),
        (fetch_answer(()).await, "no stated type"),
        (fetch_typed("text/html", "<script>draw()</script>").await, "may need JavaScript"),
        (fetch_answer(([("content-encoding", "br")], "?")).await, "a compression that was not asked for"),
        (fetch_answer(StatusCode::NOT_FOUND).await, "answered 404"),
        (fetch_answer(StatusCode::FORBIDDEN).await, "answered 403"),
        (fetch_answer(StatusCode::FOUND).await, "without saying where to"),
    ] {
        let failure = answer.unwrap_err();
        assert!(failure.cause.contains(cause), "{failure}");
        assert_eq!(failure.remedy, Remedy::Fix, "{failure}");
    }
}
