//! Bodies, slow clients and each caller's rate.

use serde_json::json;
use tokio::{
    io::{AsyncReadExt, AsyncWriteExt},
    net::TcpStream,
};

use super::{call, order, serve, status_with, world};
use crate::support::{Http, Reply};

/// Sends `start` and no more, and gives all that comes back before the gateway hangs up.
async fn answer_to(http: &Http, start: &str) -> String {
    let mut stream = TcpStream::connect(http.url.trim_start_matches("http://")).await.unwrap();
    stream.write_all(start.as_bytes()).await.unwrap();
    let mut answer = String::new();
    let reading = tokio::time::timeout(
        std::time::Duration::from_secs(120),
        stream.read_to_string(&mut answer),
    );
    reading.await.expect("the gateway hangs up").unwrap();
    answer
}

fn head(path: &str, token: &str, framing: &str) -> String {
    format!(
        "POST {path} HTTP/1.1\r\nHost: localhost\r\nAuthorization: Bearer {token}\r\n{framing}\r\n\r\n"
    )
}

#[tokio::test]
async fn a_body_over_a_mebibyte_is_refused_at_the_endpoint_and_the_pages() {
    let world = world().await;
    let token = world.token("agent", "stock:read", None).await;
    let http = serve(&world).await;
    let padded = |bytes| {
        http.post("ping", json!({"_meta": {"padding": "x".repeat(bytes)}})).bearer_auth(&token)
    };
    assert_eq!(Reply::to(padded(1_000_000)).await.status, 200);
    for path in ["/mcp", "/approvals"] {
        let declared = head(path, &token, "Content-Length: 5000000000");
        let chunked =
            head(path, &token, "Transfer-Encoding: chunked") + "100001\r\n" + &"x".repeat(0x100001);
        for request in [declared, chunked] {
            assert!(answer_to(&http, &request).await.starts_with("HTTP/1.1 413"), "{path}");
        }
    }
}

#[tokio::test]
async fn a_client_that_stalls_is_let_go() {
    let mut world = world().await;
    world.set("STORELINK_CLIENT_TIMEOUT_MS", 1500);
    let token = world.token("agent", "stock:read", None).await;
    let http = serve(&world).await;
    let [mcp, page] =
        ["/mcp", "/approvals"].map(|path| head(path, &token, "Content-Length: 10") + "{");
    let (silent, in_head, mcp, page) = tokio::join!(
        answer_to(&http, ""),
        answer_to(&http, "POST /mcp HTTP/1.1\r\nHost: loc"),
        answer_to(&http, &mcp),
        answer_to(&http, &page)
    );
    assert_eq!((silent.as_str(), in_head.as_str()), ("", ""));
    assert!(mcp.starts_with("HTTP/1.1 408") && page.starts_with("HTTP/1.1 408"), "{mcp}\n{page}");
}

#[tokio::test]
async fn a_caller_over_its_rate_is_told_to_wait_and_others_go_on() {
    let mut world = world().await;
    world.set("STORELINK_RATE_LIMIT_PER_MINUTE", 1);
    let busy = world.token("busy", "stock:read,orders:write", None).await;
    let calm = world.token("calm", "stock:read", None).await;
    let http = serve(&world).await;
    assert_eq!(status_with(&http, &busy).await, 200);
    let refused = call(&http, &busy, order("47")).await;
    assert_eq!((refused.status, world.mock.totals().requests), (429, 0));
    assert!((1..=61).contains(&refused.header("retry-after").parse::<u32>().unwrap()));
    assert_eq!(status_with(&http, &calm).await, 200);

    let unlimited = serve(world.set("STORELINK_RATE_LIMIT_PER_MINUTE", 0)).await;
    assert_eq!(
        [status_with(&unlimited, &busy).await, status_with(&unlimited, &busy).await],
        [200, 200]
    );
}
