//! Access tokens from an OAuth provider: JWTs, checked here against the provider's public keys.

use std::collections::BTreeSet;

use anyhow::{Context, ensure};
use jsonwebtoken::{Algorithm, AlgorithmFamily, Validation, errors::ErrorKind};
use serde::Deserialize;
use serde_json::{Map, Value};

use super::{
    Refusal,
    signing_keys::{SigningKeys, secure_address},
};
use crate::domain::{caller::Caller, ids::StoreId};

const CLOCK_SKEW_SECONDS: u64 = 30;

type Claims = Map<String, Value>;

/// The config file's `[oauth]` table.
#[derive(Debug, Clone, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct OAuth {
    /// Exactly as in a token's `iss`.
    pub issuer: String,
    /// By default, the public address of `/mcp`.
    audience: Option<String>,
    #[serde(default = "default_algorithms")]
    algorithms: Vec<Algorithm>,
    /// By default, `sub`, else `client_id`.
    name_claim: Option<String>,
    /// By default, `scope`, else `scp`.
    scopes_claim: Option<String>,
    /// Once it is named, a token must have it. By default `stores`, and a token without that has
    /// every store.
    stores_claim: Option<String>,
}

fn default_algorithms() -> Vec<Algorithm> {
    vec![Algorithm::RS256, Algorithm::ES256]
}

impl OAuth {
    /// Refuses an issuer that could be impersonated, and algorithms with a shared secret.
    pub fn check(&self) -> anyhow::Result<()> {
        secure_address(&self.issuer).context("issuer")?;
        let is_public_key = |algorithm: &Algorithm| algorithm.family() != AlgorithmFamily::Hmac;
        ensure!(
            !self.algorithms.is_empty() && self.algorithms.iter().all(is_public_key),
            "algorithms must list public-key algorithms only, such as RS256 or ES256"
        );
        Ok(())
    }

    fn caller(&self, claims: &Claims) -> Result<Caller, Refusal> {
        if claims.contains_key("cnf") {
            return Err(Refusal::bad(
                "The token is bound to a key. Only bearer tokens are accepted.",
            ));
        }
        let claim = |chosen: &Option<String>, usual: &[&str]| match chosen {
            Some(name) => claims.get(name),
            None => usual.iter().find_map(|name| claims.get(*name)),
        };
        let name = claim(&self.name_claim, &["sub", "client_id"]).and_then(Value::as_str);
        let name = name.filter(|name| !name.trim().is_empty());
        let name = name.ok_or_else(|| Refusal::bad("The token does not name its caller."))?;
        let scopes = claim(&self.scopes_claim, &["scope", "scp"]).map(words).unwrap_or_default();
        let stores = match claim(&self.stores_claim, &["stores"]) {
            Some(listed) => Some(stores(listed)?),
            None if self.stores_claim.is_none() => None,
            None => return Err(Refusal::bad("The token does not list its stores.")),
        };
        Ok(Caller::agent(name, scopes.iter().filter_map(|scope| scope.parse().ok()), stores))
    }
}

/// Providers write a list as an array, or as one string.
fn words(claim: &Value) -> Vec<String> {
    match claim {
        Value::Array(items) => items.iter().flat_map(words).collect(),
        Value::String(text) => {
            text.split([' ', ',']).filter(|word| !word.is_empty()).map(Into::into).collect()
        }
        Value::Null => Vec::new(),
        other => vec![other.to_string()],
    }
}

fn stores(claim: &Value) -> Result<BTreeSet<StoreId>, Refusal> {
    let ids = words(claim).iter().map(|id| id.parse()).collect::<Result<_, _>>();
    ids.map_err(|_| Refusal::bad("The token's stores are not a list of store ids."))
}

/// Checks a token's signature, issuer, audience and times.
pub struct Verifier {
    settings: OAuth,
    /// One for each algorithm, because the library takes one family of them at a time.
    validations: Vec<Validation>,
    keys: SigningKeys,
}

impl Verifier {
    /// Asks nothing of the provider, which may be down.
    pub fn new(settings: OAuth, resource: &str) -> anyhow::Result<Self> {
        let validation = |algorithm: &Algorithm| {
            let mut validation = Validation::new(*algorithm);
            validation.set_issuer(&[&settings.issuer]);
            validation.set_audience(&[settings.audience.as_deref().unwrap_or(resource)]);
            validation.set_required_spec_claims(&["exp", "iss", "aud"]);
            validation.validate_nbf = true;
            validation.leeway = CLOCK_SKEW_SECONDS;
            validation
        };
        let validations = settings.algorithms.iter().map(validation).collect();
        Ok(Self { keys: SigningKeys::new(&settings.issuer)?, validations, settings })
    }

    /// Exactly as it is configured.
    pub(super) fn issuer(&self) -> &str {
        &self.settings.issuer
    }

    /// The agent that a valid token names. It may wait while the provider's keys are fetched.
    pub(super) async fn caller(&self, token: &str) -> Result<Caller, Refusal> {
        let header = jsonwebtoken::decode_header(token).map_err(refusal)?;
        let validation =
            self.validations.iter().find(|rules| rules.algorithms.contains(&header.alg));
        let validation = validation.ok_or_else(|| refusal(ErrorKind::InvalidAlgorithm.into()))?;
        let key = self.keys.find(header.kid.as_deref(), header.alg.family()).await?;
        self.settings
            .caller(&jsonwebtoken::decode(token, &key, validation).map_err(refusal)?.claims)
    }
}

fn refusal(error: jsonwebtoken::errors::Error) -> Refusal {
    Refusal::bad(match error.kind() {
        ErrorKind::ExpiredSignature => "The token has expired.",
        ErrorKind::ImmatureSignature => "The token is not valid yet.",
        ErrorKind::InvalidAudience => "The token is meant for another audience.",
        ErrorKind::InvalidIssuer => "The token is from another issuer.",
        ErrorKind::InvalidSignature => "The token's signature is wrong.",
        ErrorKind::InvalidAlgorithm => "The token's algorithm is not accepted.",
        ErrorKind::MissingRequiredClaim(claim) => {
            return Refusal::bad(format!("The token has no {claim} claim."));
        }
        _ => "The token is not a signed JWT.",
    })
}
