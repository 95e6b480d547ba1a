//! An OAuth provider that signs whatever a test asks for, and fails on request.

use std::sync::{Arc, Mutex};

use aws_lc_rs::{
    rand::SystemRandom,
    signature::{ECDSA_P256_SHA256_FIXED_SIGNING, EcdsaKeyPair},
};
use axum::{Json, Router, http::StatusCode, routing::get};
use jsonwebtoken::{Algorithm, EncodingKey, Header, get_current_timestamp, jwk::Jwk};
use serde_json::{Value, json};

use super::stand_in;

pub const AUDIENCE: &str = "https://mcp.korral.example/mcp";

pub struct Issuer {
    pub url: String,
    pub state: Arc<Mutex<State>>,
}

#[derive(Default)]
pub struct State {
    pub keys: Vec<Value>,
    pub is_down: bool,
    pub key_fetches: u64,
}

pub struct Key {
    pub id: &'static str,
    secret: EncodingKey,
}

impl Key {
    pub fn new(id: &'static str) -> Self {
        let pair =
            EcdsaKeyPair::generate_pkcs8(&ECDSA_P256_SHA256_FIXED_SIGNING, &SystemRandom::new());
        Self { id, secret: EncodingKey::from_ec_der(pair.unwrap().as_ref()) }
    }

    pub fn public(&self) -> Value {
        let mut jwk = Jwk::from_encoding_key(&self.secret, Algorithm::ES256).unwrap();
        jwk.common.key_id = Some(self.id.into());
        json!(jwk)
    }

    pub fn sign(&self, claims: &Value) -> String {
        let mut header = Header::new(Algorithm::ES256);
        header.kid = Some(self.id.into());
        jsonwebtoken::encode(&header, claims, &self.secret).unwrap()
    }
}

impl Issuer {
    /// It has a path, and RFC 8414 metadata only. The real provider's test covers OpenID discovery.
    pub async fn start(key: &Key) -> Self {
        let keys = vec![json!({"kty": "yet to be invented"}), key.public()];
        let state = Arc::new(Mutex::new(State { keys, ..State::default() }));
        let shared = Arc::clone(&state);
        let keys = async move || {
            let mut state = shared.lock().unwrap();
            state.key_fetches += 1;
            if state.is_down {
                Err(StatusCode::BAD_GATEWAY)
            } else {
                Ok(Json(json!({"keys": state.keys})))
            }
        };
        let routes = |url: &str| {
            let metadata =
                json!({"issuer": format!("{url}/korral"), "jwks_uri": format!("{url}/keys")});
            Router::new()
                .route("/.well-known/oauth-authorization-server/korral", get(Json(metadata)))
                .route("/keys", get(keys))
        };
        Self { url: stand_in(routes).await + "/korral", state }
    }

    /// Good claims, with `changes`. A `null` removes one.
    pub fn claims(&self, changes: Value) -> Value {
        let expiry = get_current_timestamp() + 3600;
        let mut claims = json!({"iss": self.url, "aud": AUDIENCE, "exp": expiry, "sub": "duvo", "scope": "openid stock:read"});
        let members = claims.as_object_mut().unwrap();
        members.extend(changes.as_object().unwrap().clone());
        members.retain(|_, value| !value.is_null());
        claims
    }
}
