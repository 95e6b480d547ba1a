//! The one error type, with a calm sentence for people and the causes for engineers.

use std::{fmt, panic::Location};

use storelink_observability::{ErrorReport, Leg, Link};

pub use super::code::Code;

/// What anything that can fail a request returns.
pub type Result<T, E = Error> = std::result::Result<T, E>;

/// A failure that can be told to an agent, a buyer or an engineer. Boxed, to keep results small.
#[derive(Debug, Clone)]
pub struct Error(Box<Details>);

#[derive(Debug, Clone)]
struct Details {
    code: Code,
    happened: String,
    leg: Leg,
    /// Root cause first.
    causes: Vec<Link>,
    /// Source locations are compiled in, so they survive a stripped build and an `await`.
    stack: Vec<&'static Location<'static>>,
}

impl Error {
    /// `happened` is read by agents and buyers: whole sentences, with no status code or URL.
    #[track_caller]
    pub fn new(code: Code, happened: impl Into<String>) -> Self {
        let stack = vec![Location::caller()];
        Self(Box::new(Details {
            code,
            happened: happened.into(),
            leg: Leg::Agent,
            causes: Vec::new(),
            stack,
        }))
    }

    /// The caller's arguments are at fault. `happened` should name the one to correct.
    #[track_caller]
    pub fn invalid(happened: impl Into<String>) -> Self {
        Self::new(Code::InvalidArguments, happened)
    }

    /// Marks it as having arisen between the gateway and StoreLink.
    pub fn on_storelink_leg(mut self) -> Self {
        self.0.leg = Leg::StoreLink;
        self
    }

    /// Adds a cause deeper than those it has, for the technical trace alone.
    pub fn because(mut self, kind: &str, message: impl Into<String>) -> Self {
        self.0.causes.insert(0, Link { kind: kind.into(), message: message.into() });
        self
    }

    /// Adds `cause` and its sources.
    pub fn caused_by<E: std::error::Error>(self, cause: &E) -> Self {
        let mut error = self.because(std::any::type_name::<E>(), cause.to_string());
        for source in std::iter::successors(cause.source(), |source| source.source()) {
            let kind = match source.downcast_ref::<std::io::Error>() {
                Some(io) => format!("std::io::Error({:?})", io.kind()),
                None => "std::error::Error".into(),
            };
            error = error.because(&kind, source.to_string());
        }
        error
    }

    /// Says it in the words of a higher layer. What it said before becomes a cause.
    #[track_caller]
    pub fn restated(mut self, code: Code, happened: impl Into<String>) -> Self {
        let link = self.link();
        self.0.causes.push(link);
        self.0.stack.push(Location::caller());
        self.0.code = code;
        self.0.happened = happened.into();
        self
    }

    /// Adds the caller to the stack.
    #[track_caller]
    pub fn traced(mut self) -> Self {
        self.0.stack.push(Location::caller());
        self
    }

    /// What logic should branch on: the sentence may change.
    pub fn code(&self) -> Code {
        self.0.code
    }

    /// The agent's side, unless it was marked as StoreLink's.
    pub fn leg(&self) -> Leg {
        self.0.leg
    }

    /// The code, what happened, and what to do next.
    pub fn for_agent(&self) -> String {
        format!("{}: {} {}", self.0.code, self.0.happened, self.0.code.advice_for_agent())
    }

    /// What happened and what to do next, with no code.
    pub fn for_buyer(&self) -> String {
        format!("{} {}", self.0.happened, self.0.code.advice_for_buyer())
    }

    /// Every cause and source location, for the technical trace alone.
    pub fn for_engineer(&self) -> ErrorReport {
        let chain: Vec<Link> = self.0.causes.iter().cloned().chain([self.link()]).collect();
        ErrorReport {
            root: chain.first().cloned().unwrap_or_else(|| self.link()),
            wrapped_by: chain.iter().skip(1).map(|link| link.kind.clone()).collect(),
            stack: self.0.stack.iter().map(ToString::to_string).collect(),
            chain,
        }
    }

    fn link(&self) -> Link {
        Link { kind: self.0.code.to_string(), message: self.0.happened.clone() }
    }
}

impl fmt::Display for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.0.happened)
    }
}

impl std::error::Error for Error {}
