//! OpenID Connect: the authorization code flow, with PKCE, state and nonce.

use std::time::Duration;

use anyhow::{Context, anyhow, ensure};
use moka::future::Cache;
use openidconnect::{
    AdditionalClaims, AsyncHttpClient, AuthType, AuthorizationCode, ClientId, ClientSecret,
    CsrfToken, EndpointMaybeSet, EndpointNotSet, EndpointSet, HttpRequest, HttpResponse, IdToken,
    IssuerUrl, Nonce, OAuth2TokenResponse, PkceCodeChallenge, PkceCodeVerifier, RedirectUrl, Scope,
    TokenResponse, UserInfoClaims,
    core::{
        CoreAuthenticationFlow, CoreClient, CoreClientAuthMethod, CoreGenderClaim,
        CoreJweContentEncryptionAlgorithm, CoreJwsSigningAlgorithm, CoreProviderMetadata,
    },
};
use serde::{Deserialize, Serialize};
use serde_json::{Map, Value};
use url::Url;

use super::{Person, SignIn};
use crate::{auth::secure_address, domain::text::plain, web::cookies::Cookies};

const TIMEOUT: Duration = Duration::from_secs(10);
/// Short, so that the provider's new signing keys are soon known.
const REDISCOVER_AFTER: Duration = Duration::from_mins(1);

type Client = CoreClient<
    EndpointSet,
    EndpointNotSet,
    EndpointNotSet,
    EndpointNotSet,
    EndpointMaybeSet,
    EndpointMaybeSet,
>;
type Token = IdToken<
    OtherClaims,
    CoreGenderClaim,
    CoreJweContentEncryptionAlgorithm,
    CoreJwsSigningAlgorithm,
>;

/// The groups are among these, under a name that each provider chooses.
#[derive(Debug, Serialize, Deserialize)]
struct OtherClaims {
    #[serde(flatten)]
    claims: Map<String, Value>,
}

impl AdditionalClaims for OtherClaims {}

/// The gateway as a client of the identity provider.
pub struct Provider {
    pub settings: SignIn,
    issuer: IssuerUrl,
    secret: Option<ClientSecret>,
    callback: RedirectUrl,
    http: Http,
    discovered: Cache<(), Client>,
}

/// What the browser keeps while it is with the provider.
#[derive(Serialize, Deserialize)]
pub struct Attempt {
    nonce: Nonce,
    verifier: PkceCodeVerifier,
}

impl Provider {
    /// Makes no request: the tools must start even while the provider is down.
    pub fn new(settings: SignIn, public_url: &str) -> anyhow::Result<(Self, Cookies)> {
        settings.check()?;
        let issuer = IssuerUrl::new(settings.issuer.clone()).context("issuer")?;
        let callback = RedirectUrl::new(format!("{public_url}/sign-in/callback"))?;
        for (name, url) in [("issuer", issuer.url()), ("STORELINK_PUBLIC_URL", callback.url())] {
            secure_address(url.as_str()).map_err(|why| anyhow!("{name} {why}"))?;
        }
        ensure!(
            callback.url().path() == "/sign-in/callback",
            "the pages need a STORELINK_PUBLIC_URL with no path"
        );
        let cookies =
            Cookies::from_secret(&settings.session_secret()?, callback.url().scheme() == "https")?;
        let mut http =
            reqwest::Client::builder().no_proxy().redirect(reqwest::redirect::Policy::none());
        if issuer.url().scheme() == "http" {
            http = http.tls_certs_only([]);
        }
        let provider = Self {
            secret: settings.client_secret()?.map(ClientSecret::new),
            http: Http(http.timeout(TIMEOUT).build()?),
            discovered: Cache::builder().time_to_live(REDISCOVER_AFTER).build(),
            settings,
            issuer,
            callback,
        };
        Ok((provider, cookies))
    }

    /// Where to send the browser, and the `state` that it will come back with.
    pub async fn begin(&self) -> anyhow::Result<(Url, String, Attempt)> {
        let client = self.client().await?;
        let (challenge, verifier) = PkceCodeChallenge::new_random_sha256();
        let (url, state, nonce) = client
            .authorize_url(
                CoreAuthenticationFlow::AuthorizationCode,
                CsrfToken::new_random,
                Nonce::new_random,
            )
            .add_scopes(self.settings.provider_scopes.iter().cloned().map(Scope::new))
            .set_pkce_challenge(challenge)
            .url();
        Ok((url, state.into_secret(), Attempt { nonce, verifier }))
    }

    /// Exchanges the callback's code, and checks that the ID token belongs to this attempt.
    pub async fn finish(
        &self,
        code: String,
        Attempt { nonce, verifier }: Attempt,
    ) -> anyhow::Result<Person> {
        let client = self.client().await?;
        let exchange =
            client.exchange_code(AuthorizationCode::new(code))?.set_pkce_verifier(verifier);
        let tokens = exchange.request_async(&self.http).await.context("exchanging the code")?;
        let token: Token =
            tokens.id_token().context("the provider gave no ID token")?.to_string().parse()?;
        let verified = token
            .into_claims(&client.id_token_verifier(), &nonce)
            .context("checking the ID token")?;
        let mut sources = vec![serde_json::to_value(&verified)?];

        // A provider may keep the email address and the groups out of the token, for its user info
        // endpoint.
        let lacks = |claim: &str| sources.iter().all(|claims| claims.get(claim).is_none());
        let wants_groups = self.settings.access.iter().any(|grant| !grant.groups.is_empty());
        if (lacks("email") || (wants_groups && lacks(&self.settings.groups_claim)))
            && let Ok(request) =
                client.user_info(tokens.access_token().clone(), Some(verified.subject().clone()))
        {
            let info: UserInfoClaims<OtherClaims, CoreGenderClaim> =
                request.request_async(&self.http).await.context("asking for the user info")?;
            sources.push(serde_json::to_value(&info)?);
        }
        Ok(self.person(verified.subject().to_string(), &sources))
    }

    fn person(&self, subject: String, sources: &[Value]) -> Person {
        let claim = |name: &str| sources.iter().find_map(|claims| claims.get(name));
        let vouching = sources
            .iter()
            .filter(|claims| claims.get("email_verified") == Some(&Value::Bool(true)));
        let verified_email =
            vouching.filter_map(|claims| claims.get("email")?.as_str()).next().map(String::from);
        // People can choose their own display name, so the trail never has it alone.
        let display_name = claim("name")
            .and_then(Value::as_str)
            .map(|name| format!("{} ({subject})", plain(name, 80)));
        let is_member = |group: &&String| match claim(&self.settings.groups_claim) {
            Some(Value::Array(groups)) => groups.iter().any(|theirs| theirs == *group),
            only => only.is_some_and(|theirs| theirs == *group),
        };
        Person {
            name: verified_email.clone().or(display_name).unwrap_or_else(|| subject.clone()),
            // Only those that matter here: all of someone's groups may not fit a cookie.
            groups: self
                .settings
                .access
                .iter()
                .flat_map(|grant| &grant.groups)
                .filter(is_member)
                .cloned()
                .collect(),
            subject,
            verified_email,
        }
    }

    async fn client(&self) -> anyhow::Result<Client> {
        let discover = async {
            let metadata =
                CoreProviderMetadata::discover_async(self.issuer.clone(), &self.http).await?;
            let methods = metadata.token_endpoint_auth_methods_supported();
            let takes_basic = methods
                .is_none_or(|methods| methods.contains(&CoreClientAuthMethod::ClientSecretBasic));
            let id = ClientId::new(self.settings.client_id.clone());
            let client = CoreClient::from_provider_metadata(metadata, id, self.secret.clone())
                .set_auth_type(if takes_basic {
                    AuthType::BasicAuth
                } else {
                    AuthType::RequestBody
                });
            anyhow::Ok(client.set_redirect_uri(self.callback.clone()))
        };
        let client = self.discovered.try_get_with((), discover).await;
        client.map_err(|error| anyhow!("discovering {}: {error:#}", self.settings.issuer))
    }
}

struct Http(reqwest::Client);

impl<'c> AsyncHttpClient<'c> for Http {
    type Error = reqwest::Error;
    type Future = futures::future::BoxFuture<'c, reqwest::Result<HttpResponse>>;

    fn call(&'c self, request: HttpRequest) -> Self::Future {
        Box::pin(async move {
            let reply = self.0.execute(request.try_into()?).await?;
            let mut response = HttpResponse::default();
            *response.status_mut() = reply.status();
            *response.headers_mut() = reply.headers().clone();
            *response.body_mut() = reply.bytes().await?.into();
            Ok(response)
        })
    }
}
