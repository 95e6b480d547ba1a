//! `storelink-mcp token`, and its file.

use std::fs;

use futures::future::join_all;

use super::{serve, status_with, until_event, until_status, world};

#[tokio::test]
async fn a_token_is_printed_alone_and_only_its_hash_is_kept() {
    let world = world().await;
    let create =
        ["token", "create", "duvo", "--scopes", "orders:write, stock:read", "--stores", "102, 47"];
    let printed = world.run(&create).await.ok();
    let token = printed.strip_suffix('\n').unwrap();
    assert!(token.len() == 70 && token.starts_with("slmcp_"), "{token}");
    assert!(!fs::read_to_string(world.path("tokens.json")).unwrap().contains(&token[6..]));
    #[cfg(unix)]
    assert_eq!(
        std::os::unix::fs::MetadataExt::mode(&fs::metadata(world.path("tokens.json")).unwrap())
            & 0o777,
        0o600
    );
    let listed = world.run(&["token", "list"]).await.ok();
    let row: Vec<_> = listed.lines().nth(1).unwrap().split_whitespace().collect();
    assert_eq!([row[0], row[2], row[3]], ["duvo", "stock:read,orders:write", "47,102"]);
}

#[cfg(unix)]
#[tokio::test]
async fn whoever_could_read_the_file_still_can_after_a_revocation() {
    use std::os::unix::fs::PermissionsExt;
    let world = world().await;
    world.token("duvo", "stock:read", None).await;
    fs::set_permissions(world.path("tokens.json"), fs::Permissions::from_mode(0o640)).unwrap();
    world.run(&["token", "revoke", "duvo"]).await.ok();
    assert_eq!(
        fs::metadata(world.path("tokens.json")).unwrap().permissions().mode() & 0o777,
        0o640
    );
}

#[tokio::test]
async fn a_mistake_is_named_and_changes_nothing() {
    let world = world().await;
    world.token("duvo", "stock:read", None).await;
    let before = fs::read(world.path("tokens.json")).unwrap();
    let mistakes: [(&[&str], &str); 6] = [
        (&["create", "duvo", "--scopes", "stock:read"], "already a token named duvo"),
        (&["create", "other", "--scopes", "orders:approve"], "approve its own orders"),
        (
            &["create", "other", "--scopes", "stock"],
            "scopes are stock:read, orders:write and audit:read",
        ),
        (&["create", "other", "--scopes", "stock:read", "--stores", ""], "--stores"),
        (&["create", "two\nlines", "--scopes", "stock:read"], "on one line"),
        (&["revoke", "other"], "no token has that name"),
    ];
    for (args, cause) in mistakes {
        let said = world.run(&[&["token"], args].concat()).await.err();
        assert!(said.contains(cause), "{said}");
    }
    assert_eq!(fs::read(world.path("tokens.json")).unwrap(), before);
}

#[tokio::test]
async fn tokens_created_at_the_same_moment_are_all_kept() {
    let world = world().await;
    let names: Vec<_> = (0..8).map(|number| format!("agent-{number}")).collect();
    let tokens = join_all(names.iter().map(|name| world.token(name, "stock:read", None))).await;
    let http = serve(&world).await;
    for token in tokens {
        assert_eq!(status_with(&http, &token).await, 200);
    }
}

#[tokio::test]
async fn a_running_gateway_follows_creation_revocation_and_deletion() {
    let world = world().await;
    let http = serve(&world).await;
    let first = world.token("first", "stock:read", None).await;
    let second = world.token("second", "stock:read", None).await;
    until_status(&http, &second, 200).await;
    world.run(&["token", "revoke", "first"]).await.ok();
    until_status(&http, &first, 401).await;
    assert_eq!(status_with(&http, &second).await, 200);
    fs::remove_file(world.path("tokens.json")).unwrap();
    until_status(&http, &second, 401).await;
}

#[tokio::test]
async fn a_half_written_file_keeps_the_last_good_tokens_but_stops_a_start_and_an_edit() {
    let world = world().await;
    let token = world.token("agent", "stock:read", None).await;
    let http = serve(&world).await;
    let whole = fs::read(world.path("tokens.json")).unwrap();
    fs::write(world.path("tokens.json"), &whole[..whole.len() / 2]).unwrap();
    let asking = async {
        loop {
            assert_eq!(status_with(&http, &token).await, 200);
            tokio::time::sleep(std::time::Duration::from_millis(100)).await;
        }
    };
    tokio::select! { _ = until_event(&world, "tokens_unreadable") => {}, () = asking => {} }
    assert_eq!(status_with(&http, &token).await, 200);
    for args in [
        &["serve", "--http", "--port", "0"][..],
        &["token", "create", "new", "--scopes", "stock:read"],
    ] {
        assert!(world.run(args).await.err().contains("tokens.json: line"));
    }
}
