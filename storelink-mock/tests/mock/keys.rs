use std::{collections::BTreeMap, path::Path};

use storelink_mock::Rotation;

use super::*;

pub fn read_keys(path: &Path) -> BTreeMap<String, String> {
    serde_json::from_slice(&std::fs::read(path).unwrap()).unwrap()
}

#[tokio::test]
async fn a_key_opens_its_own_store_only_until_it_is_rotated_or_revoked() {
    let rig = Rig::start().await;
    let keys = rig.mock.keys();
    assert_eq!(rig.status_for(&keys["47"]).await, 200);
    assert_eq!(rig.status_for(&keys["48"]).await, 403);
    assert_eq!(rig.status_for("wrong").await, 401);
    let new = rig.mock.rotate_key("47");
    assert_eq!((rig.status_for(&keys["47"]).await, rig.status_for(&new).await), (401, 200));
    rig.mock.revoke_key("47");
    rig.mock.accept_key("47", "given");
    assert_eq!((rig.status_for(&new).await, rig.status_for("given").await), (401, 200));
    assert_eq!(keys, MockStoreLink::start().await.unwrap().keys());
}

#[tokio::test]
async fn a_scheduled_rotation_refuses_the_nth_request_and_writes_the_file() {
    let rig = Rig::start().await;
    let folder = tempfile::tempdir().unwrap();
    let file = folder.path().join("keys.json");
    let old = rig.mock.key("47").unwrap();
    rig.mock.rotate(Rotation::of("47").to("next").on_request(3).keys_file(&file)).unwrap();
    assert_eq!(
        (rig.status_for(&old).await, rig.status_for(&old).await, file.exists()),
        (200, 200, false)
    );
    assert_eq!((rig.status_for(&old).await, rig.status_for("next").await), (401, 200));
    assert_eq!(read_keys(&file)["47"], "next");
    assert!(rig.mock.rotate(Rotation::of("999")).is_err());
}

#[tokio::test]
async fn either_side_of_a_rotation_can_change_first() {
    let folder = tempfile::tempdir().unwrap();
    let file = folder.path().join("keys.json");
    let rig = Rig::with(MockStoreLink::builder().keys_file(&file)).await;
    let never = Duration::from_secs(3600);
    let soon = Duration::from_millis(20);
    let sides = async |key: &str| (rig.status_for(key).await == 200, read_keys(&file)["47"] == key);

    rig.mock.rotate(Rotation::of("47").to("a").file_delay(never)).unwrap();
    assert_eq!(sides("a").await, (true, false));
    rig.mock.rotate(Rotation::of("47").to("b").switch_delay(never)).unwrap();
    assert_eq!(sides("b").await, (false, true));
    rig.mock.rotate(Rotation::of("47").to("c").switch_delay(soon).file_delay(soon)).unwrap();
    eventually("both sides", async || sides("c").await == (true, true)).await;
}
