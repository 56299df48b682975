use std::io::Write;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};

use axum::Router;
use axum::response::{Html, Redirect};
use axum::routing::get;
use flate2::write::GzEncoder;
use ingrain_text::Origin;
use ingrain_tools::Outcome;
use serde_json::json;

use crate::fixture::{Site, done, refused, serve};

async fn fetch(listed: &str, url: &str) -> Outcome {
    let mut site = Site::new();
    site.access.private_hosts = listed.split_whitespace().map(Into::into).collect();
    site.run("web_fetch", json!({"url": url})).await
}

async fn fetch_from(routes: Router) -> Outcome {
    fetch("127.0.0.1", &format!("http://127.0.0.1:{}/", serve(routes).await)).await
}

async fn fetch_body(content_type: &'static str, body: impl Into<Vec<u8>>) -> Outcome {
    fetch_from(Router::new().route("/", get(([("content-type", content_type)], body.into())))).await
}

#[tokio::test]
async fn a_page_comes_as_markdown_and_as_outside_text() {
    let prose = "Green tea is steeped for two minutes, in water just off the boil. ".repeat(12);
    let html = format!(
        "<title>Tea</title><script>track()</script><article><h2>Steeping</h2><p>{prose}<a href='/a_b.html'>More</a></p></article>"
    );
    let routes = Router::new().route("/", get(Redirect::to("/tea"))).route("/tea", get(Html(html)));
    let Outcome { text, origin, .. } = fetch_from(routes).await;
    assert!(
        text.starts_with("# Tea") && text.contains("off the boil. Green") && !text.contains("track"),
        "{text}"
    );
    assert!(text.contains("[More](http://127.0.0.1:") && text.contains("/a_b.html)"), "{text}");
    assert_eq!(origin, Origin::Outside);
}

#[tokio::test]
async fn short_pages_other_encodings_and_plain_data_are_read() {
    let gbk = encoding_rs::GBK.encode("<meta charset=\"gb2312\"><p>你好</p>").0;
    assert_eq!(done(fetch_body("text/html", gbk).await), "你好");
    assert_eq!(done(fetch_body("application/json", "{\"a\": \"<b>\"}").await), "{\"a\": \"<b>\"}");
    assert!(done(fetch_body("text/html", "<script>app()</script>").await).contains("JavaScript"));
    assert_eq!(done(fetch_body("text/html", "<div>".repeat(190) + "deep").await), "deep");
}

#[tokio::test]
async fn an_unlisted_loopback_server_is_never_contacted_by_name_number_or_redirect() {
    let contacted = Arc::new(AtomicBool::new(false));
    let seen = contacted.clone();
    let port = serve(Router::new().route("/", get(async move || seen.store(true, Ordering::SeqCst)))).await;
    for host in ["127.0.0.1", "localhost", "2130706433", "[::ffff:127.0.0.1]"] {
        refused(fetch("", &format!("http://{host}:{port}/")).await, "private_hosts");
    }
    let listed =
        serve(Router::new().route("/", get(Redirect::to(&format!("http://127.0.0.1:{port}/"))))).await;
    refused(
        fetch("localhost", &format!("http://localhost:{listed}/")).await,
        "127.0.0.1 is a private address",
    );
    assert!(!contacted.load(Ordering::SeqCst));
}

#[tokio::test]
async fn what_cannot_be_read_says_why() {
    refused(fetch("", "file:///notes.txt").await, "http(s)");
    refused(fetch_from(Router::new()).await, "HTTP 404");
    refused(fetch_from(Router::new().route("/", get(Redirect::to("/")))).await, "more than 10");
    refused(fetch_body("image/png", *b"\x89PNG\0").await, "binary");
    refused(fetch_body("text/html", "<div>".repeat(500_000)).await, "nested");
    refused(fetch_body("text/html", "<div>".repeat(300)).await, "nested");
}

#[tokio::test]
async fn the_size_cap_counts_decompressed_bytes() {
    let mut packed = GzEncoder::new(Vec::new(), flate2::Compression::fast());
    packed.write_all(&vec![b'a'; 6 << 20]).unwrap();
    let response = ([("content-encoding", "gzip")], packed.finish().unwrap());
    refused(fetch_from(Router::new().route("/", get(response))).await, "5 MiB");
}

#[tokio::test]
async fn code_on_a_page_keeps_its_backslashes() {
    let prose = "Green tea is steeped for two minutes, in water just off the boil. ".repeat(12);
    let html = format!(
        r"<article><p>{prose} Set tea_time to <code>a\_b</code>.</p><pre>grep '\(v1\.2\)\_'</pre></article>"
    );
    let text = done(fetch_body("text/html", html).await);
    assert!(text.contains(r"tea_time to `a\_b`") && text.contains(r"grep '\(v1\.2\)\_'"), "{text}");
}
