use super::*;

impl Rig {
    async fn admin(&self, method: Method, path: &str, body: Value) -> (u16, Value) {
        let request = self.client.request(method, format!("{}/__admin{path}", self.mock.url()));
        let reply = request.json(&body).send().await.unwrap();
        (reply.status().as_u16(), reply.json().await.unwrap_or_default())
    }

    async fn ask(&self, method: Method, path: &str, body: Value) -> Value {
        let (status, reply) = self.admin(method, path, body).await;
        assert_eq!(status, 200, "{path}: {reply}");
        reply
    }
}

#[tokio::test]
async fn a_fault_can_be_set_and_its_effects_read() {
    let rig = Rig::start().await;
    let posts = json!({"method": "POST", "path": "/v1/stores/*/replenishment"});
    rig.ask(
        Method::POST,
        "/stubs",
        json!({"match": posts, "accept": true, "drop": true, "times": 1}),
    )
    .await;
    assert!(rig.order().send().await.is_err());
    rig.ask(Method::PATCH, "/orders/R-1042", json!({"status": "shipped"})).await;
    assert_eq!(rig.ask(Method::GET, "/orders", Value::Null).await[0]["status"], "shipped");
    rig.ask(Method::PATCH, "/orders/R-1042", json!({"quantity": 5})).await;
    assert_eq!(rig.ask(Method::GET, "/orders", Value::Null).await[0]["quantity"], 5);
    assert_eq!(rig.admin(Method::PATCH, "/orders/R-1042", json!({"quantity": -1})).await.0, 422);
    assert_eq!(rig.admin(Method::PATCH, "/orders/R-9", json!({"quantity": 5})).await.0, 404);
    assert_eq!(rig.ask(Method::GET, "/journal", Value::Null).await[0]["store_id"], "47");
    assert_eq!(rig.ask(Method::GET, "/totals", Value::Null).await["requests"], 1);
    assert_eq!(
        rig.ask(Method::POST, "/count", json!({"match": posts, "expect": 1})).await["count"],
        1
    );
    assert_eq!(
        rig.admin(Method::POST, "/count", json!({"match": posts, "expect": 2})).await.0,
        409
    );
    rig.ask(Method::POST, "/reset", Value::Null).await;
    assert_eq!(rig.mock.orders(), []);
}

#[tokio::test]
async fn keys_data_and_settings_can_be_changed() {
    let rig = Rig::start().await;
    let keys =
        rig.ask(Method::POST, "/keys/rotate", json!({"store_id": "47", "key": "next"})).await;
    assert_eq!((&keys["47"], rig.status_for("next").await), (&json!("next"), 200));
    rig.ask(Method::POST, "/keys/revoke", json!({"store_id": "47"})).await;
    rig.ask(Method::POST, "/keys/accept", json!({"store_id": "47", "key": "given"})).await;
    assert_eq!((rig.status_for("next").await, rig.status_for("given").await), (401, 200));

    let sales = [1, 100].map(|hours| json!({"timestamp": hours_ago(hours), "quantity": hours}));
    rig.ask(Method::PATCH, "/positions/5/8847291", json!({"on_hand": -3, "sales": sales})).await;
    rig.ask(Method::PATCH, "/settings", json!({"history_limit": {"clamp_to_days": 2}})).await;
    rig.ask(Method::PATCH, "/skus/8847291", json!({"name": "Máslo"})).await;
    assert_eq!(rig.on_hand("5", BUTTER).await, -3);
    assert_eq!(units(&rig.sales("5", BUTTER, hours_ago(200)).await), 1.0);
    assert_eq!(rig.json("/v1/skus/8847291").await["name"], "Máslo");
}

#[tokio::test]
async fn an_unknown_field_is_refused_and_no_caller_names_a_file() {
    let rig = Rig::start().await;
    let folder = tempfile::tempdir().unwrap();
    let file = folder.path().join("keys.json");
    assert_eq!(rig.admin(Method::POST, "/stubs", json!({"staus": 500})).await.0, 422);
    assert_eq!(rig.admin(Method::PATCH, "/settings", json!({"latency": 5})).await.0, 400);
    assert_eq!(rig.admin(Method::POST, "/keys/rotate", json!({"keys_file": file})).await.0, 422);
    assert!(!file.exists());
}
