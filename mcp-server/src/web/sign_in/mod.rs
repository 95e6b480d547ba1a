//! How a person gets a session: from an OpenID Connect provider, or from the link that `web`
//! prints.

mod access;
mod provider;
mod settings;

use std::{
    sync::{
        Arc,
        atomic::{AtomicBool, Ordering},
    },
    time::Duration,
};

pub use access::{Access, Person};
use axum::{
    extract::{Query, Request, State},
    http::{HeaderMap, Method, StatusCode, header, request::Parts, uri::Authority},
    middleware::Next,
    response::{IntoResponse, Redirect, Response},
};
use base64::{Engine, prelude::BASE64_STANDARD};
use maud::{PreEscaped, html};
use openidconnect::CsrfToken;
pub use provider::Provider;
use serde::{Deserialize, Serialize};
pub use settings::SignIn;
use sha2::{Digest, Sha256};

use super::{
    POLICY, Site,
    cookies::Jar,
    layout::{bare_page, bare_page_with_head, link},
};
use crate::{auth::is_loopback, domain::text::plain};

const TIME_TO_SIGN_IN: Duration = Duration::from_mins(15);
/// In practice it ends with the process, whose key it is sealed with.
const LOCAL_SESSION: Duration = Duration::from_hours(30 * 24);
/// A server never sees the `#reference` of a link, and a provider's form loses it. Without this,
/// only that is lost.
const KEEP_FRAGMENT: &str =
    "location.replace(document.links[0].href+encodeURIComponent(location.hash))";

/// A provider under `serve --http`, and a link under `web`.
pub enum SignInMethod {
    Provider(Box<Provider>),
    Local(LocalSignIn),
}

/// The sign-in of `web`: one person, and a code that works once.
pub struct LocalSignIn {
    person: Person,
    code: String,
    used: AtomicBool,
}

impl LocalSignIn {
    /// With the code that opens it.
    pub fn new(name: &str) -> (Self, String) {
        let code = CsrfToken::new_random_len(32).into_secret();
        let person = Person { name: name.into(), ..Person::default() };
        (Self { person, code: code.clone(), used: AtomicBool::new(false) }, code)
    }
}

impl SignInMethod {
    /// Asked on every request, so that a change of configuration needs no new sign-in.
    pub fn access(&self, person: &Person) -> Option<Access> {
        match self {
            Self::Provider(provider) => Access::granted(person, &provider.settings.access),
            Self::Local(_) => Some(Access::full(person)),
        }
    }
}

/// Kept in the browser's encrypted cookie and nowhere else, so any instance can serve it.
#[derive(Serialize, Deserialize)]
pub struct Session {
    pub person: Person,
    /// Every form carries it, and no other site can know it.
    pub form_token: String,
}

impl Session {
    /// The cookie's name, before the jar adds its prefix.
    pub const COOKIE: &str = "session";

    fn start(jar: Jar, person: Person, life: Duration, next: &str) -> Response {
        let session = Self { person, form_token: CsrfToken::new_random().into_secret() };
        (jar.with(Self::COOKIE, &session, life).cookies, Redirect::to(next)).into_response()
    }
}

/// The query of `/sign-in` and of its callback. What is absent is empty.
#[derive(Default, Deserialize)]
#[serde(default)]
pub struct Parameters {
    next: String,
    code: String,
    state: String,
    error: String,
}

/// The answer to someone without a session.
pub fn ask(sign_in_method: &SignInMethod, request: &Parts) -> Response {
    if matches!(sign_in_method, SignInMethod::Local(_)) {
        return use_the_link();
    }
    if request.method == Method::POST {
        return try_again(
            StatusCode::UNAUTHORIZED,
            "Your sign-in has ended",
            "Nothing was changed.",
        );
    }
    let start = link(
        "/sign-in",
        &[("next", request.uri.path_and_query().map_or("/", |path| path.as_str()))],
    );
    if request.headers.get("sec-fetch-mode").is_none_or(|mode| mode != "navigate") {
        return Redirect::to(&start).into_response();
    }
    // A page, because `form-action` forbids a filter form to be redirected on to the provider.
    let head = html! { noscript { meta http-equiv="refresh" content={ "0; url=" (start) }; } };
    let text =
        html! { p { a.button href=(start) { "Sign in" } } script { (PreEscaped(KEEP_FRAGMENT)) } };
    let policy = format!(
        "{POLICY}; script-src 'sha256-{}'",
        BASE64_STANDARD.encode(Sha256::digest(KEEP_FRAGMENT))
    );
    let page = bare_page_with_head(StatusCode::UNAUTHORIZED, "Taking you to sign in", head, text);
    ([(header::CONTENT_SECURITY_POLICY, policy)], page).into_response()
}

/// `/sign-in`: spends the one-time code, or sends the browser to the provider.
pub async fn begin(
    State(site): State<Arc<Site>>,
    headers: HeaderMap,
    Query(given): Query<Parameters>,
) -> Response {
    let jar = site.cookies.jar(&headers, site.clock.now());
    match &site.sign_in_method {
        SignInMethod::Local(local)
            if same_secret(&given.code, &local.code)
                && !local.used.swap(true, Ordering::SeqCst) =>
        {
            Session::start(jar, local.person.clone(), LOCAL_SESSION, "/")
        }
        SignInMethod::Local(_) if jar.get::<Session>(Session::COOKIE).is_some() => {
            Redirect::to("/").into_response()
        }
        SignInMethod::Local(_) => use_the_link(),
        SignInMethod::Provider(provider) => match provider.begin().await {
            Ok((url, state, attempt)) => {
                let kept = (attempt, own_page(&given.next));
                let jar = jar.with(&attempt_cookie(&state), &kept, TIME_TO_SIGN_IN);
                (jar.cookies, Redirect::to(url.as_str())).into_response()
            }
            Err(error) => failed(&error),
        },
    }
}

/// `/sign-in/callback`: starts a session, if this browser began the sign-in.
pub async fn finish(
    State(site): State<Arc<Site>>,
    headers: HeaderMap,
    Query(given): Query<Parameters>,
) -> Response {
    let SignInMethod::Provider(provider) = &site.sign_in_method else { return use_the_link() };
    let jar = site.cookies.jar(&headers, site.clock.now());
    let cookie = attempt_cookie(&given.state);
    let Some((attempt, next)) = jar.get::<(_, String)>(&cookie) else {
        let why = "It took too long, was already used, or began in another browser.";
        return try_again(StatusCode::BAD_REQUEST, "That sign-in is out of date", why);
    };
    let jar = jar.without(&cookie);
    let refusal = match given.error.as_str() {
        "" => match provider.finish(given.code, attempt).await {
            Ok(person) if site.sign_in_method.access(&person).is_none() => no_access(&person),
            Ok(person) => {
                return Session::start(jar, person, provider.settings.session_life(), &next);
            }
            Err(error) => failed(&error),
        },
        "access_denied" => try_again(
            StatusCode::FORBIDDEN,
            "You are not signed in",
            "It was cancelled or refused.",
        ),
        error => failed(&anyhow::anyhow!("the provider answered {}", plain(error, 100))),
    };
    (jar.cookies, refusal).into_response()
}

/// Removes this browser's cookie. The session at the provider goes on.
pub fn end_session(method: &SignInMethod, jar: Jar) -> Response {
    let page = match method {
        SignInMethod::Provider(_) => {
            try_again(StatusCode::OK, "You have signed out", "You can close this tab.")
        }
        SignInMethod::Local(_) => {
            bare_page(StatusCode::OK, "You have signed out", new_link_advice())
        }
    };
    (jar.without(Session::COOKIE).cookies, page).into_response()
}

/// The page for someone whom the provider knows, and no grant covers.
pub fn no_access(person: &Person) -> Response {
    let advice = format!("You signed in as {}. Ask Korral IT to give you access.", person.name);
    try_again(StatusCode::FORBIDDEN, "You have no access yet", &advice)
}

/// A site that points its own name at 127.0.0.1 still sends that name.
pub async fn only_loopback_hosts(request: Request, next: Next) -> Response {
    let host = request
        .headers()
        .get(header::HOST)
        .and_then(|host| Authority::try_from(host.as_bytes()).ok());
    if host
        .and_then(|host| format!("http://{host}").parse().ok())
        .is_some_and(|url| is_loopback(&url))
    {
        return next.run(request).await;
    }
    bare_page(
        StatusCode::FORBIDDEN,
        "Wrong address",
        html! { p { "These pages answer only at 127.0.0.1." } },
    )
}

/// Compares hashes, so that the time taken says nothing about the secret.
pub fn same_secret(one: &str, other: &str) -> bool {
    Sha256::digest(one) == Sha256::digest(other)
}

/// Named after the `state`, so that only the browser that began can finish, and tabs do not undo
/// each other.
fn attempt_cookie(state: &str) -> String {
    format!("sign-in-{state}")
}

/// Anything but a path on this site becomes the first page.
fn own_page(next: &str) -> &str {
    let is_plain =
        next.len() <= 1500 && next.bytes().all(|byte| byte.is_ascii_graphic() && byte != b'\\');
    if is_plain && next.starts_with('/') && !next.starts_with("//") { next } else { "/" }
}

fn failed(error: &anyhow::Error) -> Response {
    tracing::error!(event = "sign_in_failed", "A sign-in could not be completed: {error:#}");
    let advice =
        "The sign-in service did not answer as it should. If this goes on, tell Korral IT.";
    try_again(StatusCode::BAD_GATEWAY, "Sign-in did not work", advice)
}

fn try_again(status: StatusCode, title: &str, text: &str) -> Response {
    bare_page(
        status,
        title,
        html! { p { (text) } p { a.button href="/sign-in" { "Sign in again" } } },
    )
}

fn use_the_link() -> Response {
    bare_page(StatusCode::UNAUTHORIZED, "Open your sign-in link", new_link_advice())
}

fn new_link_advice() -> maud::Markup {
    html! { p { code { "storelink-mcp web" } " prints a link when it starts. It works once: for \
    another, start it again." } }
}

#[cfg(test)]
mod tests {
    use super::own_page;

    #[test]
    fn a_sign_in_leads_back_only_to_our_own_pages() {
        assert_eq!(own_page("/approvals?plan=KR-1#KR-2"), "/approvals?plan=KR-1#KR-2");
        for next in [
            "",
            "//other.example",
            "/\\other.example",
            "/\t/other.example",
            "https://other.example",
        ] {
            assert_eq!(own_page(next), "/", "{next}");
        }
    }
}
